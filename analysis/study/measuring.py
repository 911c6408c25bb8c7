"""Measures everyone in parallel, and remembers each person's tables until something changes."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import discard
from ...core.parallel import in_parallel
from ...stimuli.catalogue import Catalogue
from ...stimuli.stimulus import VideoStimulus
from ...stimuli.video.survey import is_surveyed, survey_video
from .cache import cache_folder, fetch, is_stored, store
from .exclusion_messages import why_left_out
from .inputs import Inputs, remember_heads
from .moved_regions import kept_looks
from .person import Person
from .person_rows import Measured, measure_person
from .rows import Rows

# Members of a person's cache file. ROWS holds all but the bulky tables.
HEAD, ROWS = "head", "rows"


class CacheHeader(NamedTuple):
    """What a person's cache file says of itself."""

    # Why they could not be measured, if so.
    problem: str = ""
    # `Inputs.drawn` as it was, of the stimuli whose regions have a say in their rows.
    drawn: Mapping[str, str] = {}
    # By the member of their file of looks: the stimuli in it.
    looks: Mapping[str, set[str]] = {}

    def moved(self, inputs: Inputs) -> set[str]:
        return {stimulus for stimulus, then in self.drawn.items() if inputs.drawn.get(stimulus, "") != then}


def looks_path(kept: Path) -> Path:
    return kept.with_suffix(".looks.zip")


def measure_everyone(inputs: Inputs) -> None:
    """Bring each person's cache file up to date. Needs the study's lock."""
    kept, cache = inputs.kept, cache_folder(inputs.study)
    heads: dict[str, CacheHeader] = {
        name: fetch(path, HEAD) for name, path in kept.items() if is_stored(path)
    }
    # What went wrong may have passed, as when another program held a file.
    todo = [name for name in kept if name not in heads or heads[name].problem or heads[name].moved(inputs)]
    study = _without_named_exclusions(inputs.study)
    catalogue = Catalogue(study, inputs.catalogue.regions)
    jobs = [(catalogue, inputs.people[name], inputs.drawn, kept[name]) for name in todo]
    if todo:
        _survey_videos(inputs, people=len(todo))
        in_parallel(_measure, jobs, "Measuring", people=len(todo))
        remember_heads(inputs)
    for stale in set(cache.glob("*")) - {path.parent for path in kept.values()}:
        shutil.rmtree(stale, ignore_errors=True)
    for half_written in cache.glob(".*.partial.*"):
        discard(half_written)


def _survey_videos(inputs: Inputs, people: int) -> None:
    """Beforehand, or each process would decode every ad for the first person's pupil."""
    cache = inputs.study.cache_folder
    ads = [one for one in inputs.catalogue.stimuli if one.use == "ad"]
    paths = [one.path for one in ads if isinstance(one, VideoStimulus)]
    jobs = [(path, cache) for path in dict.fromkeys(paths) if path.exists() and not is_surveyed(path, cache)]
    if jobs:
        in_parallel(_survey, jobs, "Reading the videos", people)


def _survey(path: Path, cache: Path) -> None:
    with suppress(UserError):  # the results say what a damaged video leaves unknown
        survey_video(path, cache)


def _without_named_exclusions(study: Study) -> Study:
    """Those who are excluded by name are measured too, so that they can be taken back at once."""
    rules = study.config.exclusions.model_copy(update={"participants": {}})
    return replace(study, config=study.config.model_copy(update={"exclusions": rules}))


def _measure(catalogue: Catalogue, paths: Sequence[Path], drawn: Mapping[str, str], kept: Path) -> None:
    try:
        person = Person(catalogue.study, paths, catalogue=catalogue)
        measured = measure_person(person)
        looks = {str(number): one for number, one in enumerate(kept_looks(person))}
    except UserError as error:
        shutil.rmtree(kept.parent, ignore_errors=True)
        store(kept, {HEAD: CacheHeader(why_left_out(error, paths)), ROWS: None})
        return
    head = CacheHeader(
        drawn={stimulus: drawn.get(stimulus, "") for stimulus in _stimuli_with_a_say(person)},
        looks={member: one.looks.stimuli for member, one in looks.items()},
    )
    bulky: dict[str, pd.DataFrame] = {}
    by_block = {block: _set_aside(rows, kept, bulky) for block, rows in measured.by_block.items()}
    # The files are replaced, never absent, since a page may be reading them.
    store(looks_path(kept), looks)
    store(kept, {HEAD: head, ROWS: Measured(measured.common, by_block), **bulky})
    for earlier in set(kept.parent.iterdir()) - {kept, looks_path(kept)}:
        discard(earlier)


def _stimuli_with_a_say(person: Person) -> list[str]:
    """What the person saw, with the other pages of those ads. A magazine also has rows for unseen ads."""
    shown = set(person.session["scenes"]["stimulus"].unique())
    labels = {one.label for one in person.catalogue.stimuli if one.id in shown}
    return [one.id for one in person.catalogue.stimuli if one.label in labels or one.use == "page"]


def _set_aside(rows: Rows, kept: Path, bulky: dict[str, pd.DataFrame]) -> Rows:
    """Move each bulky table to `bulky`, and leave in its place where it will be found in the cache."""
    places: dict[str, dict[str, tuple[Path, str]]] = {}
    for field, tables in vars(rows).items():
        if not isinstance(tables, pd.DataFrame):
            places[field] = {}
            for name, table in tables.items():
                member = f"{field}/{len(bulky)}"
                bulky[member] = table
                places[field][name] = kept, member
    return replace(rows, **places)
