"""What an analysis starts from, read once: the people, the study as they saw it, and its stimuli."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ...configs.regions import Marking
from ...configs.study import Study
from ...core.files import digest, safe_name
from ...core.heads import add_known_heads, known_heads
from ...stimuli.catalogue import Catalogue
from ...stimuli.shown.changes import refuse_lost
from ...stimuli.shown.history import ShownStudy, as_shown
from ..measures.recall_codes import recall_corrections_path
from .cache import NotKept, cache_folder, code_version, fetch, fingerprint, store_in_place_of_earlier
from .moved_regions import REDRAWN_BLOCKS
from .personal_files import correction_files, correction_paths
from .roll import Roll, take_roll
from .sessions import FilesByPerson, find_participants
from .state import named_files
from .variables import check_result_settings

# The settings that have no say in what is measured of a person.
_APPLIED_AFTERWARDS = {"title": True, "simulation": True, "results": True, "exclusions": {"participants"}}
_NO_SAY_IN_BLOCKS = {"title": True, "simulation": True, "results": {"segments"}}
_HEADS = "heads"


@dataclass(frozen=True)
class Inputs:
    study: ShownStudy
    roll: Roll
    people: FilesByPerson
    # A sentence for each file that cannot be used.
    problems: list[str]
    catalogue: Catalogue

    @cached_property
    def drawn(self) -> dict[str, str]:
        """By the id of each stimulus that has regions: what stands for those regions."""
        markings = self.catalogue.regions.stimuli
        return {
            one.id: digest(markings[one.id].model_dump_json(include={"regions"}))
            for one in self.catalogue.stimuli
            if one.id in markings and markings[one.id].regions
        }

    @cached_property
    def kept(self) -> dict[str, Path]:
        """Where each person's rows are remembered. Regions of `REDRAWN_BLOCKS` have no say in it."""
        study = self.study
        files = {}
        cache = cache_folder(study)
        are_any_corrected = bool(correction_files(study))
        for name, paths in self.people.items():
            corrections = correction_paths(study, name).values() if are_any_corrected else ()
            own = fingerprint(self._shared, [*paths, *corrections])
            files[name] = cache.joinpath(safe_name(name), f"{own}.zip")
        return files

    @cached_property
    def _shared(self) -> str:
        study, regions = self.study, self.catalogue.regions
        blocks = {block.name for block in study.blocks if isinstance(block, REDRAWN_BLOCKS)}
        redrawn = {name for one in self.catalogue.stimuli for name in (one.id, one.name)}
        redrawn -= {one.id for one in self.catalogue.stimuli if one.block not in blocks}
        markings = {}
        for name, marking in sorted(regions.stimuli.items()):
            regions_with_a_say = [] if name in redrawn else marking.regions
            rest = marking.model_copy(update={"content": "", "regions": regions_with_a_say})
            if rest != Marking():
                markings[name] = rest
        facts = [
            code_version(),
            study.config.model_dump_json(exclude=_APPLIED_AFTERWARDS),
            replace(study, earlier=replace(study.earlier, regions=None)).fingerprint,
            markings,
            sorted(regions.ads.items()),
            regions.version_of,
        ]
        # The lab's variables are joined afterwards, and change often.
        files = [path for path in named_files(study.config) if path != study.config.results.variables]
        return fingerprint(repr(facts), files)

    @cached_property
    def details_path(self) -> Path:
        """Where the blocks' own tables and findings are remembered."""
        study, variables = self.study, self.study.config.results.variables
        facts = [
            list(self.kept.values()),
            self.drawn,
            study.config.model_dump_json(exclude=_NO_SAY_IN_BLOCKS),
        ]
        files = [recall_corrections_path(study), *([variables] if variables else [])]
        return cache_folder(study) / f"details.{fingerprint(repr(facts), files)}.zip"


def read_inputs(study: Study) -> Inputs:
    """Refuses a study whose settings or lost stimuli would make its results wrong."""
    if not known_heads(study.session_paths[:1]):
        with suppress(NotKept):
            add_known_heads(fetch(_heads_path(study), _HEADS))
    roll = take_roll(study)
    people, problems = find_participants(study, roll)
    study = as_shown(study, [path for own in people.values() for path in own])
    refuse_lost(study, study.changes.lost)
    check_result_settings(study)
    return Inputs(study, roll, people, problems, Catalogue(study))


def remember_heads(inputs: Inputs) -> None:
    """So that the next process need not open every session file to learn whose it is. Needs the lock."""
    # Not those of withdrawn people, whose files may have come back.
    paths = [part.path for record in inputs.roll.records for part in (*record.parts, *record.copies)]
    store_in_place_of_earlier(_heads_path(inputs.study), {_HEADS: known_heads(paths)})


def _heads_path(study: Study) -> Path:
    return cache_folder(study) / f"{_HEADS}.{code_version()}.zip"
