"""A study as its people met it: every edition of it, put in terms of today's names."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from ...configs.blocks import Block
from ...configs.blocks.judgments import DetectionBlock, JudgmentBlock
from ...configs.blocks.web import WebBlock
from ...configs.questions import Question, TextQuestion
from ...configs.regions import load_regions
from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.heads import read_head
from ...core.session import Session
from ..ad_parts import part_ids
from ..catalogue import Catalogue, question_picture_id
from ..ids import id_prefix
from ..still.judged import MASKS, mask_id, scrambled_id
from ..stimulus import Stimulus
from .blocks import BlockMatcher, plain_settings
from .changes import Changes, names_in
from .earlier import Earlier, EarlierWeb, StudyWithEarlier
from .edition import Edition, edition_key, read_edition
from .markings import Markings
from .matching import StimulusMatch, StimulusMatcher, marking_then
from .questions import Recoding, judgment_question, questions_in, recoding, wording
from .store import digest, earlier_name
from .translation import BlockTranslation, Translation


@dataclass(frozen=True)
class ShownStudy(StudyWithEarlier):
    """Its `config` also has the blocks that have been removed."""

    # As the folder has it.
    today: Study | None = field(default=None, compare=False, repr=False)
    # By the key of the edition.
    translations: dict[str, Translation] = field(default_factory=dict, compare=False, repr=False)
    changes: Changes = field(default_factory=Changes, compare=False, repr=False)

    @property
    def fingerprint(self) -> str:
        """Changes whenever anyone's data would be put in other terms."""
        altered = {key: one for key, one in self.translations.items() if one.changes_anything}
        return digest(repr(sorted(altered.items())), repr(self.earlier.regions), repr(self.earlier.questions))

    def with_settings(self, **changes: object) -> "ShownStudy":
        return as_shown((self.today or self).with_settings(**changes))


def as_shown(study: Study, paths: Iterable[Path] | None = None) -> ShownStudy:
    """The study with all that its sessions, or only these, showed. Analysis takes this in its place."""
    if isinstance(study, ShownStudy) and paths is None:
        return study
    heads: list[Session] = []
    for path in study.sessions_folder.glob("[!.]*.h5") if paths is None else paths:
        with suppress(UserError, OSError):  # it is reported by whatever reads its data
            heads.append(read_head(path))
    heads.sort(key=lambda head: (str(head.attrs.get("started", "")), head.path.name))
    documents = {edition_key(head.documents): head.documents for head in heads}
    documents.pop("", None)  # imports
    if isinstance(study, ShownStudy):
        if study.today is None or documents.keys() <= study.translations.keys():
            return study
        study = study.today
    unchanged = ShownStudy(study.folder, study.config, study.simulated, today=study)
    if not documents or not study.settings_path.is_file():
        return unchanged
    try:
        regions = load_regions(study.folder)
        catalogue = Catalogue(study, regions)
        present = list(dict.fromkeys(one.source[0] for one in catalogue.listed if one.source))
    except (UserError, OSError):  # gaze can be replayed without stimuli; an analysis meets the error itself
        return unchanged
    editions = {key: read_edition(study, own, present) for key, own in documents.items()}
    return _History(study, catalogue, Markings(catalogue, regions), editions).study()


def refuse_moved(study: Study, participant: str, paths: Iterable[Path]) -> None:
    """A session's plan names blocks and stimuli, so it cannot go on where those names mean others."""
    if moved := as_shown(study, paths).changes.moved:
        was, now = next(iter(moved.items()))
        raise UserError(
            f"What was '{was}' when {participant} began is now '{now}', so they would be shown some things "
            "twice and others never. Undo that until they have finished."
        )


class _History:
    def __init__(
        self, study: Study, catalogue: Catalogue, markings: Markings, editions: dict[str, Edition]
    ) -> None:
        self._today = study
        self._markings = markings
        self._editions = editions
        self._earlier = Earlier()
        self._changes = Changes(unmatched=names_in(study.config.same))
        self._blocks = BlockMatcher(study, [edition.study for edition in editions.values()])
        # From the latest, which has the last word on how an earlier stimulus was marked.
        self._pairs = {key: self._blocks.match(editions[key].study.blocks) for key in reversed(editions)}
        self._study = replace(study, config=self._blocks.config())
        self._stimuli = StimulusMatcher(self._study, catalogue.listed)

    def study(self) -> ShownStudy:
        matches = {
            (key, old): self._stimuli.match(self._editions[key], old, block)
            for key, pairs in self._pairs.items()
            for old, block in pairs.items()
        }
        joined = self._stimuli.joined
        apart = [(edition, match) for edition, match in self._stimuli.earlier if match.now.name not in joined]
        self._markings.restore(apart)
        translations = {}
        for key, pairs in self._pairs.items():
            edition = self._editions[key]
            blocks = {
                old.name: self._translate(edition, old, pairs[old.name], matches[key, old.name])
                for old in edition.study.blocks
            }
            translations[key] = Translation(edition.study, blocks)
            self._changes.lost |= edition.hashes.keys() - edition.files.keys()
        self._earlier.stimuli = [self._with_own_ad(match) for _, match in apart]
        self._earlier.regions = self._markings.regions()
        self._note(apart)
        study = self._study
        return ShownStudy(
            study.folder,
            study.config,
            study.simulated,
            earlier=self._earlier,
            today=self._today,
            translations=translations,
            changes=self._changes,
        )

    def _with_own_ad(self, match: StimulusMatch) -> Stimulus:
        """The pages of a version that has changed are no longer a version of today's ad."""
        one = match.now
        is_replaced = one.use == "page" and one.name != match.shown.name
        return replace(one, ad="", version="", place_in_version=0) if is_replaced else one

    def _note(self, apart: list[tuple[Edition, StimulusMatch]]) -> None:
        changes = self._changes
        names = {(one.block, one.name) for one in self._stimuli.today}
        put_back = {block.name for block in self._blocks.put_back}
        for _, match in apart:
            if match.now.block not in put_back:
                has_successor = (match.now.block, match.shown.name) in names
                changes.stimuli[match.now.name] = match.shown.name if has_successor else ""
        for name in put_back:
            changes.blocks[name] = name.rpartition("@")[0]
        changes.joined |= self._stimuli.joined | self._blocks.joined
        changes.unmatched -= changes.joined

    def _translate(
        self, edition: Edition, old: Block, new: Block, matches: list[StimulusMatch]
    ) -> BlockTranslation:
        own = BlockTranslation(new.name)
        for match in matches:
            own.ids |= dict(self._ids(edition, old, new, match))
            if self._stimuli.file_of(match.then) != self._stimuli.file_of(match.now):
                own.sizes_px[match.now.id] = match.now.size_px
                if not match.is_earlier and match.then.size_px != match.now.size_px:
                    self._changes.resized.add(match.now.name)
            elif edition.files[match.shown.file] == self._today.folder / match.shown.file:
                own.sizes_px[match.now.id] = match.now.size_px  # taken on the researcher's word
            if not match.is_earlier:
                self._markings.follow(edition, match)
                if match.shown.name != match.now.name:
                    self._changes.moved[match.shown.name] = match.now.name
        if isinstance(old, DetectionBlock) and isinstance(new, DetectionBlock):
            own.ids |= {mask_id(old, number): mask_id(new, number) for number in range(MASKS)}
        own.ids = {was: now for was, now in own.ids.items() if was != now}
        if isinstance(old, WebBlock) and isinstance(new, WebBlock):
            self._translate_web(edition, old, new, own)
        replaced = {match.shown.id for match in matches if match.is_earlier and new in self._blocks.today}
        own.questions = dict(self._questions(old, new, replaced))
        if old.name != new.name and new in self._blocks.today:
            self._changes.moved[old.name] = new.name
        self._changes.note_settings(new.name, plain_settings(old))
        return own

    def _ids(
        self, edition: Edition, old: Block, new: Block, match: StimulusMatch
    ) -> Iterator[tuple[str, str]]:
        shown, now = match.shown, match.now
        yield shown.id, now.id
        if isinstance(old, JudgmentBlock) and isinstance(new, JudgmentBlock):
            yield shown.name, now.name
            yield scrambled_id(old, shown.name), scrambled_id(new, now.name)
        marking = marking_then(edition, shown)
        keys = self._markings.keys.get(now.id, {})
        parts = [part.model_copy(update={"ad": keys.get(part.ad, part.ad)}) for part in marking.parts]
        renamed = marking.model_copy(update={"parts": parts})
        yield from zip(part_ids(shown.id, marking), part_ids(now.id, renamed), strict=True)

    def _translate_web(self, edition: Edition, old: WebBlock, new: WebBlock, own: BlockTranslation) -> None:
        from .web import match_web

        earlier = self._earlier.web.setdefault(new.name, EarlierWeb())
        own.levels = match_web(self._study, edition, old, new, earlier)
        own.prefix_then = id_prefix(edition.study, old)
        own.prefix_now = id_prefix(self._study, new)
        for was, now in own.levels["experience"].items():
            if now in earlier.experiences:
                self._changes.stimuli[now] = was if was != now else ""
            else:
                self._changes.joined.add(was)
                stated = self._today.config.same.stimuli
                self._changes.unmatched -= {name for name in stated if name.partition("@")[0] == was}
        self._changes.pages |= {*own.levels["article"].values(), *own.levels["creative"].values()}

    def _questions(self, old: Block, new: Block, replaced: set[str]) -> Iterator[tuple[str, Recoding]]:
        today = questions_in(new)
        for name, asked in questions_in(old).items():
            picture_changed = question_picture_id(old.name, name) in replaced
            now = today.get(name)
            if now is None or picture_changed or wording(asked) != wording(now):
                now = self._earlier_question(asked, new, today, picture_changed)
            found = recoding(asked, now)
            if found and found != Recoding(name):
                yield name, found
                if found.options and wording(asked) == wording(now):
                    self._changes.reordered[now.name] = found.labels_in_order
        if isinstance(old, JudgmentBlock) and isinstance(new, JudgmentBlock):
            asked = judgment_question(old)
            found = recoding(asked, judgment_question(new))
            if found and found != Recoding(asked.name):
                yield asked.name, found
                if found.options:
                    self._changes.reordered[new.name] = found.labels_in_order

    def _earlier_question(
        self, asked: Question, block: Block, today: dict[str, Question], picture_changed: bool
    ) -> Question:
        known = self._earlier.questions.setdefault(block.name, [])
        is_taken = asked.name in today or any(
            one.name == asked.name and wording(one) != wording(asked) for one in known
        )
        name = earlier_name(asked.name, wording(asked), picture_changed) if is_taken else asked.name
        if target := self._today.config.same.questions.get(name):
            place = f"{self._today.settings_path}: same.questions joins '{name}' to '{target}'"
            if target not in today:
                raise UserError(
                    f"{place}, which the block '{block.name}' does not ask. {suggest(target, today)}"
                )
            if recoding(asked, today[target]) is None:
                raise UserError(
                    f"{place}, but they differ in type, range or number of options. Remove that line."
                )
            self._changes.joined.add(name)
            return today[target]
        if not any(one.name == name for one in known):
            changes: dict[str, object] = {"name": name, "picture": None}
            successor = today.get(asked.name)
            if isinstance(asked, TextQuestion) and isinstance(successor, TextQuestion):
                changes["codes"] = successor.codes
            known.append(asked.model_copy(update=changes))
            self._changes.questions[name] = asked.name if successor else ""
            if successor and recoding(asked, successor) is None:
                self._changes.unjoinable.add(name)
        return next(one for one in known if one.name == name)
