"""What an edit would mean for the data of a study that people have already taken part in."""

from dataclasses import replace

from ...analysis.study.person import shown_study
from ...configs.study import Study, StudyConfig, load_study
from ...core.errors import UserError
from ...core.words import counted
from .ledger import has_participants, read_ledger
from .resume import StudyState


def changes_for_participants(study: Study) -> list[str]:
    """How these settings differ from the saved ones in what people get. Nothing, if nobody has come yet."""
    if not has_participants(study):
        return []
    try:
        saved = load_study(study.folder, need_files=False).config
    except UserError:
        return []  # it is being mended, and `run` still lists what differs from the last session
    changes = StudyState(saved, {}).changes_to(StudyState(study.config, {}))
    return [change.removeprefix("study.toml: ") for change in changes]


def consequences(study: Study, new: StudyConfig) -> list[str]:
    """Sentences on what the results would keep apart or pool, as the report would give them."""
    ledger = read_ledger(study)
    before = _pooling_sentences(study)
    after = _pooling_sentences(replace(study, config=new))
    sentences = [sentence for sentence in after if sentence not in before]
    people = counted(sum(entry.holds_place for entry in ledger), "person", "people")
    if new.factors != study.config.factors:
        sentences.append(f"Conditions are balanced anew from now on. The {people} so far keep what they had.")
    if new.seed != study.config.seed:
        sentences.append("Later people get other random orders.")
    had = {block.name: block for block in study.blocks}
    for block in new.session_blocks:
        if block.name not in had:
            sentences.append(f"Only later people get the block '{block.name}', unless it was merely renamed.")
        elif added := {one.name for one in block.asked} - {one.name for one in had[block.name].asked}:
            sentences.append(f"Only later people are asked {', '.join(map(repr, sorted(added)))}.")
    if not sentences:
        sentences.append("People from before and after this change are pooled in the results.")
    if unfinished := [entry.participant for entry in ledger if entry.is_unfinished]:
        sentences.append(
            f"Unfinished: {', '.join(unfinished)}. They cannot be resumed while one of their stimuli or "
            "blocks is gone or has another name."
        )
    return ["Nothing that was recorded is changed or lost.", *sentences]


def _pooling_sentences(study: Study) -> list[str]:
    try:
        changes = shown_study(study).changes
    except UserError as error:
        return [f"The analysis would stop: {error}"]
    return changes.kept_apart() + changes.pooled()
