"""A simulated cohort, on the virtual clock."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import count, islice
from pathlib import Path

from ..acquisition.virtual import VirtualRecording
from ..configs.blocks.questions import QuestionsBlock
from ..configs.ledger import Entry
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.locking import study_lock
from ..core.parallel import in_parallel
from ..core.progress import track
from .screen.stage import Stage
from .screen.virtual_display import VirtualDisplay
from .session.conduct import conduct, rig_for
from .session.description import keep_shown
from .session.design import new_entry
from .session.ledger import read_ledger
from .session.plan import prepare_blocks, stimulus_hashes
from .session.screening import SCREENED_OUT, Counts, count_answers, foresee
from .session.tally import Tally
from .simulated.answers import simulated_answer
from .simulated.effect_checks import check_effects
from .simulated.participant import SimulatedParticipant

MAX_PARTICIPANTS = 20_000
# People are assigned this many at a time, so that an adaptive design learns from those who came before.
_ROUND = 16


def simulate(
    folder: str | Path, participants: int, *, seed: int = 0, condition: str = "", rigs: Mapping[int, Rig] = {}
) -> list[Path]:
    """Add simulated participants to the study's `simulated` folder, and return their session files.

    Those who are screened out count among them. `rigs` gives some of them, counted from 0, devices
    of their own, such as a tracker that drifts.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS or seed < 0:
        raise UserError(f"Simulate from 1 to {MAX_PARTICIPANTS} participants, with a seed of 0 or more.")
    study = load_study(folder, simulated=True)
    with study_lock(study.folder, "simulation"):
        paths = _run(study, participants, seed, condition, rigs)
        return list(track(paths, "Simulating", participants))


def _run(
    study: Study, participants: int, seed: int, condition: str, rigs: Mapping[int, Rig]
) -> Iterator[Path]:
    rig = load_rig(study.folder / "rig.toml")
    prepare_blocks(study, rig, live=False)
    check_effects(study)
    hashes = stimulus_hashes(study)
    ledger = read_ledger(study)
    keep_shown(study, rig, hashes)
    tally = Tally(ledger)
    todo = enumerate(islice(_free_names(study, ledger), participants))
    counts = count_answers(ledger)
    while people := list(islice(todo, _ROUND)):
        jobs, expected = [], []
        for index, name in people:
            entry = new_entry(study, name, tally, seed, condition, cohort=True)
            jobs.append((study, rigs.get(index, rig), entry, hashes, counts.copy()))
            outcome = _foreseen(study, rig, entry, counts)
            expected.append(outcome)
            tally.add(outcome)
            counts.update(count_answers([outcome]))
        done = in_parallel(_take_part, jobs, description="", people=participants)
        for outcome, (entry, path) in zip(expected, done, strict=True):
            outcome.memory.update(entry.memory)
            ledger.append(entry)
            yield path
        if any(entry.is_unfinished for entry, _ in done):
            tally, counts = Tally(ledger), count_answers(ledger)


def _foreseen(study: Study, rig: Rig, entry: Entry, counts: Counts) -> Entry:
    """The entry as screening will leave it. The next people are assigned before this one has answered."""
    memory = {}
    if any(block.screens_out for block in study.blocks_of(QuestionsBlock)):
        stage = _stage(study, rig, entry)
        stage.levels, stage.versions = entry.levels, entry.versions
        memory = foresee(study, entry, partial(simulated_answer, stage, stimulus="", appeal=None), counts)
    return replace(entry, status="screened_out" if SCREENED_OUT in memory else "complete", memory=memory)


def _free_names(study: Study, ledger: list[Entry]) -> Iterator[str]:
    used = {name.casefold() for entry in ledger for name in (entry.participant, *entry.former_ids)}
    used |= {path.stem.casefold() for path in study.sessions_folder.glob("*.h5")}
    names = (f"sim{number:03}" for number in count(1))
    return (name for name in names if name not in used)


def _stage(study: Study, rig: Rig, entry: Entry) -> Stage:
    display = VirtualDisplay(rig.screen.refresh_hz or 60)
    return Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))


def _take_part(
    study: Study, rig: Rig, entry: Entry, hashes: dict[str, str], counts: Counts
) -> tuple[Entry, Path]:
    rig = rig_for(rig, entry, simulate_devices=False)  # a virtual recording simulates them all itself
    stage = _stage(study, rig, entry)
    path = study.sessions_folder / f"{entry.participant}.h5"
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, stage.now, entry.seed), counts=counts)
    return entry, path


def count_screened_out(folder: str | Path, paths: Iterable[Path]) -> int:
    """How many of these simulated sessions a screener or a quota ended."""
    names = {path.stem for path in paths}
    ledger = read_ledger(load_study(folder, simulated=True))
    return sum(entry.status == "screened_out" for entry in ledger if entry.participant in names)
