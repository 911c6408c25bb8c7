"""A simulated cohort, on the virtual clock."""

from collections.abc import Iterator, Mapping
from itertools import count, islice
from pathlib import Path

from joblib import Parallel, delayed

from ..acquisition.virtual import VirtualRecording
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.locking import study_lock
from ..core.progress import track
from ..core.workers import workers
from .screen.stage import Stage
from .screen.virtual_display import VirtualDisplay
from .session.conduct import conduct, rig_for
from .session.design import new_entry
from .session.ledger import Entry, read_ledger
from .session.plan import prepare_blocks, stimulus_hashes
from .session.tally import Tally
from .simulated.checks import check_effects
from .simulated.participant import SimulatedParticipant

MAX_PARTICIPANTS = 20_000
# People are assigned this many at a time, so that an adaptive design learns from those who came before.
_ROUND = 16


def simulate(
    folder: str | Path, participants: int, *, seed: int = 0, condition: str = "", rigs: Mapping[int, Rig] = {}
) -> list[Path]:
    """Add simulated participants to the study's `simulated` folder, and return their session files.

    `rigs` gives some of them, counted from 0, devices of their own, such as a tracker that drifts.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS or seed < 0:
        raise UserError(f"Simulate from 1 to {MAX_PARTICIPANTS} participants, with a seed of 0 or more.")
    study = load_study(folder, simulated=True)
    with study_lock(study.folder, "simulation"), workers(participants) as parallel:
        paths = _run(study, participants, seed, condition, rigs, parallel)
        return list(track(paths, "Simulating", participants))


def _run(
    study: Study, participants: int, seed: int, condition: str, rigs: Mapping[int, Rig], parallel: Parallel
) -> Iterator[Path]:
    rig = load_rig(study.folder / "rig.toml")
    prepare_blocks(study, rig, live=False)
    check_effects(study)
    hashes, ledger = stimulus_hashes(study), read_ledger(study)
    tally, todo = Tally(ledger), enumerate(islice(_free_names(study, ledger), participants))
    while people := list(islice(todo, _ROUND)):
        jobs, memories = [], []
        for index, name in people:
            entry = new_entry(study, name, tally, seed, condition, cohort=True)
            tally.add(entry)
            memories.append(entry.memory)
            jobs.append(delayed(_take_part)(study, rigs.get(index, rig), entry, hashes))
        done: list = list(parallel(jobs))  # type: ignore[arg-type]
        for memory, (entry, path) in zip(memories, done, strict=True):
            memory.update(entry.memory)
            ledger.append(entry)
            yield path
        if any(entry.is_unfinished for entry, _ in done):
            tally = Tally(ledger)


def _free_names(study: Study, ledger: list[Entry]) -> Iterator[str]:
    used = {entry.participant.casefold() for entry in ledger}
    used |= {path.stem.casefold() for path in study.sessions_folder.glob("*.h5")}
    return (name for number in count(1) if (name := f"sim{number:03}") not in used)


def _take_part(study: Study, rig: Rig, entry: Entry, hashes: dict[str, str]) -> tuple[Entry, Path]:
    rig = rig_for(rig, entry, simulate_devices=False)  # a virtual recording simulates them all itself
    display = VirtualDisplay(rig.screen.refresh_hz or 60)
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    path = study.sessions_folder / f"{entry.participant}.h5"
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, display.now, entry.seed))
    return entry, path
