"""A simulated cohort, on the virtual clock."""

from collections.abc import Iterator, Mapping
from itertools import count, islice
from pathlib import Path

from joblib import Parallel, delayed

from ..acquisition.virtual import VirtualRecording
from ..configs.rig import Rig, load_rig
from ..configs.study import Study, load_study
from ..core.errors import UserError
from ..core.progress import track
from ..core.workers import workers
from .screen.stage import Stage
from .screen.virtual_display import VirtualDisplay
from .session.conduct import conduct, rig_for
from .session.design import new_entry
from .session.ledger import Entry, read_ledger
from .session.plan import prepare_blocks, stimulus_hashes
from .simulated.participant import SimulatedParticipant

MAX_PARTICIPANTS = 20_000


def simulate(
    folder: str | Path, participants: int, *, seed: int = 0, condition: str = "", rigs: Mapping[int, Rig] = {}
) -> list[Path]:
    """Add simulated participants to the study's `simulated` folder, and return their session files.

    `rigs` gives some of them, counted from 0, devices of their own, such as a tracker that drifts.
    """
    if not 1 <= participants <= MAX_PARTICIPANTS or seed < 0:
        raise UserError(f"Simulate from 1 to {MAX_PARTICIPANTS} participants, with a seed of 0 or more.")
    study = load_study(folder, simulated=True)
    rig = load_rig(study.folder / "rig.toml")
    prepare_blocks(study, rig, live=False)
    hashes, ledger = stimulus_hashes(study), read_ledger(study)
    used = {entry.participant.casefold() for entry in ledger}
    used |= {path.stem.casefold() for path in study.sessions_folder.glob("*.h5")}
    names = (name for number in count(1) if (name := f"sim{number:03}") not in used)
    todo = enumerate(islice(names, participants))

    def run(parallel: Parallel) -> Iterator[Path]:
        # In rounds, so that an adaptive design learns from those who came before.
        while people := list(islice(todo, 16)):
            jobs = []
            for index, name in people:
                ledger.append(entry := new_entry(study, name, ledger, seed, condition, cohort=True))
                jobs.append(delayed(_take_part)(study, rigs.get(index, rig), entry, hashes))
            done: list = list(parallel(jobs))  # type: ignore[arg-type]
            ledger[-len(done) :] = [entry for entry, _ in done]
            yield from (path for _, path in done)

    with workers(participants) as parallel:
        return list(track(run(parallel), "Simulating", participants))


def _take_part(study: Study, rig: Rig, entry: Entry, hashes: dict[str, str]) -> tuple[Entry, Path]:
    rig = rig_for(rig, entry, simulate_devices=False)  # a virtual recording simulates them all itself
    display = VirtualDisplay(rig.screen.refresh_hz or 60)
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    path = study.sessions_folder / f"{entry.participant}.h5"
    conduct(stage, entry, hashes, lambda: VirtualRecording(path, rig, display.now, entry.seed))
    return entry, path
