"""A study's recordings as a dataset in the Brain Imaging Data Structure (BIDS)."""

import hashlib
import re
import shutil
from collections import Counter
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from joblib import cpu_count

from ....configs.regions import Regions
from ....configs.study import Study
from ....core.errors import UserError
from ....core.files import move
from ....core.locking import study_lock
from ....core.progress import track
from ....core.session import Session, read_session
from ....core.staging import staging
from ....stimuli.catalogue import Catalogue
from ...study.exclusion_messages import nobody_left, why_left_out
from ...study.person import Person, shown_study
from ...study.sessions import find_participants
from ..office_text import SIMULATED
from .events import ANSWER_COLUMNS, EVENT_COLUMNS, answers_table, attempts, events_table
from .participants import BidsParticipant, participant_of, participants_file
from .physio import RunFiles, gaze_files, heart_files
from .text import DescribedTable, column, write_json, write_tsv

BIDS_VERSION = "1.11.1"


class BidsExport(NamedTuple):
    folder: Path
    # The BIDS label of each ID that was exported.
    labels: dict[str, str]
    # A sentence for each file or person that was left out.
    problems: list[str]


def export_bids(study: Study, out: str | Path) -> BidsExport:
    """Write gaze, pulse, ECG, events, fixations and answers as a BIDS dataset, in a new or empty folder.

    Nobody is dropped under the study's exclusion rules: the events mark what those rules leave out.

    References
    ----------
    BIDS specification 1.11.1, "Physiological recordings", https://bids-specification.readthedocs.io.
    """
    out = Path(out).resolve()
    require_new_folder(out)
    # Built beside its place and moved there, so that half a dataset is never taken for a whole one.
    with study_lock(study.folder, "export"), staging(study.folder, out.parent) as root:
        labels, problems = _write_dataset(study, root)
        if out.exists():
            out.rmdir()
        move(root, out)
    return BidsExport(out, labels, problems)


def require_new_folder(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already exists, and an export never overwrites. Choose a new folder.")


def _write_dataset(study: Study, root: Path) -> tuple[dict[str, str], list[str]]:
    study = shown_study(study)
    people, problems = find_participants(study)
    labels = subject_labels(people)
    regions = Catalogue(study).regions
    # Most of the time goes into formatting and compressing, which threads can share. After an error
    # the pool waits for those under way, so that nothing writes into a folder that is being removed.
    with ThreadPoolExecutor(min(cpu_count(), 4)) as threads:
        jobs = threads.map(
            lambda name: _export_person(study, people[name], regions, root, labels[name]), people
        )
        with closing(jobs):  # type: ignore[type-var]
            done = list(track(jobs, "Exporting", len(people)))
    problems += [one for one in done if isinstance(one, str)]
    exported = [one for one in done if isinstance(one, BidsParticipant)]
    if not exported:
        raise nobody_left(study, "that can be exported", problems)
    _describe_dataset(study, root, exported)
    return {one.id: labels[one.id] for one in exported}, problems


def subject_labels(ids: Collection[str]) -> dict[str, str]:
    """Labels may hold only letters and digits. An ID that has to change gets an ending of its own."""
    uses = Counter(name.casefold() for name in ids)  # Windows does not tell p01's folder from P01's

    def label(name: str) -> str:
        plain = re.sub("[^A-Za-z0-9]", "", name)[:40]
        if plain == name and uses[name.casefold()] == 1:
            return name
        return f"{plain}x{hashlib.sha256(name.encode()).hexdigest()[:8]}"

    return {name: label(name) for name in ids}


def _export_person(
    study: Study, paths: Sequence[Path], regions: Regions, root: Path, label: str
) -> BidsParticipant | str:
    """The person's row of participants.tsv, or why there is none."""
    subject = f"sub-{label}"
    try:
        person = Person(study, paths, regions)
        runs = [_read_run(path) for path in paths]
        if len(person.session["gaze"]):
            _ = person.screen  # refuses gaze on a screen of unknown size, which BIDS cannot describe
        for at, (run, end_s) in enumerate(runs):
            later = {name for other, _ in runs[at + 1 :] for name in other.trials["trial"]}
            trials = attempts(run, person.exclusions, later)
            number = f"_run-{int(run.attrs.get('part', 1))}" if len(runs) > 1 else ""
            _write_run(study, run, trials, end_s, root, subject, number)
        return participant_of(person, subject, len(runs))
    except UserError as error:
        for folder in (root / subject, root / "sourcedata" / subject):
            shutil.rmtree(folder, ignore_errors=True)
        return why_left_out(error, paths)


def _read_run(path: Path) -> tuple[Session, float]:
    """A session file with every attempt, timed from its start and by the rig's latencies; and its length."""
    session = read_session(path)
    timed = {name: table for name, table in session.tables.items() if "time_s" in table and len(table)}
    first_s, last_s = session.extent_s()
    for name, table in timed.items():
        table["time_s"] += session.latency_shifts_s.get(name, 0) - first_s
    session.tables["scenes"] = session["scenes"].sort_values("time_s", kind="stable", ignore_index=True)
    return session, last_s - first_s


def _write_run(
    study: Study, run: Session, trials: pd.DataFrame, end_s: float, root: Path, subject: str, number: str
) -> None:
    """`number` tells the runs apart in file names, and is empty for a person's only run."""
    folder = root / subject / "beh"
    folder.mkdir(parents=True, exist_ok=True)

    def write(task: str, files: RunFiles) -> None:
        about = {"TaskName": task, "TaskDescription": _title(study), "Simulated": study.simulated}
        for ending, (table, sidecar) in files.items():
            name = f"{subject}_task-{task}{number}_{ending}"
            suffix = ".tsv.gz" if "physio" in ending else ".tsv"
            write_tsv(folder / f"{name}{suffix}", table)
            write_json(folder / f"{name}.json", about | sidecar)

    events_sidecar = EVENT_COLUMNS | {"StimulusPresentation": _presentation(run)}
    events = DescribedTable(events_table(run, trials, end_s), events_sidecar)
    write(study.kind, {"events": events} | gaze_files(run, study.config.fixations) | heart_files(run))
    for name, rows in run.tables.items():
        if len(rows) and (name == "answers" or name.startswith("block_")):
            table = answers_table(rows, trials)
            own = column(f"The column of this name in adgaze's table {name}.")
            sidecar = {heading: ANSWER_COLUMNS.get(heading, own) for heading in table.columns}
            task = study.kind if name == "answers" else name.removeprefix("block_")
            write(task, {"beh": DescribedTable(table, sidecar)})
    if len(run["scenes"]):
        source = root / "sourcedata" / subject
        source.mkdir(parents=True, exist_ok=True)
        write_tsv(source / f"{subject}_task-{study.kind}{number}_scenes.tsv", run["scenes"].round(6))


def _presentation(session: Session) -> dict[str, Any] | None:
    if (screen := session.screen) is None:
        return None
    known = {
        "ScreenDistance": screen.distance_mm / 1000,
        "ScreenSize": [screen.width_mm / 1000, screen.height_mm / 1000],
        "ScreenResolution": [int(screen.width_px), int(screen.height_px)],
        "ScreenOrigin": ["top", "left"],
        "ScreenRefreshRate": session.attrs.get("refresh_hz"),
        "OperatingSystem": session.attrs.get("system"),
    }
    if session.attrs.get("origin") != "imported":
        known |= {"SoftwareName": "adgaze", "SoftwareVersion": session.attrs.get("adgaze_version")}
    return {name: value for name, value in known.items() if value}


def _title(study: Study) -> str:
    return f"{study.config.title} (simulated data)" if study.simulated else study.config.title


def _describe_dataset(study: Study, root: Path, people: list[BidsParticipant]) -> None:
    description = {"Name": _title(study), "BIDSVersion": BIDS_VERSION, "DatasetType": "raw"}
    made_by = [{"Name": "adgaze", "Version": version("adgaze")}]
    write_json(root / "dataset_description.json", description | {"GeneratedBy": made_by})
    table, sidecar = participants_file(study, people)
    write_tsv(root / "participants.tsv", table)
    write_json(root / "participants.json", sidecar)
    guide = Path(__file__).with_name("guide.md").read_text(encoding="utf-8")
    head = [f"# {_title(study)}"]
    if study.simulated:
        head.append(SIMULATED)
    (root / "README").write_text("\n\n".join([*head, guide]), encoding="utf-8")
    if (regions := study.folder / "regions.toml").exists():
        (root / "sourcedata").mkdir(exist_ok=True)
        shutil.copyfile(regions, root / "sourcedata" / regions.name)
