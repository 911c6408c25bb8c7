"""Pools the gaze of session files, leaving out what their study leaves out."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import pandas as pd

from ...configs.model import parse_toml
from ...configs.regions import Regions
from ...configs.study import Study, StudyConfig, load_study
from ...core.errors import UserError
from ...core.names import require_one_spelling
from ...core.parts import OwnFiles, read_part
from ...core.progress import track
from ...core.session import Session, read_session
from ...core.signals import HEART_SIGNALS
from ...stimuli.shown.changes import refuse_lost
from ...stimuli.shown.edition import HASHES
from ...stimuli.video import VIDEO_SUFFIXES
from ..quality.exclusions import repeated_exposures, unmatched_exclusions
from ..study.epochs import video_epochs
from ..study.exclusion_messages import why_left_out
from ..study.person import Person, shown_study
from ..study.sessions import FilesByPerson, find_participants, group_sessions
from ..study.timeline import load_timeline

_SESSION_FOLDERS = ("sessions", "simulated")


def pooled_epochs(paths: Sequence[Path], study_folder: Path | None = None) -> tuple[pd.DataFrame, list[str]]:
    """Everyone's usable `video_epochs`, and sentences on who was left out and by which rules.

    The rules are those of `study_folder`, or else of the study in whose folder a file lies, or else
    those stored in the file.
    """
    people, problems = group_sessions(list(dict.fromkeys(Path(path).resolve() for path in paths)))
    if problems:
        raise UserError("\n".join(problems))
    require_one_spelling(people, "participant")
    heads = {name: read_session(own[0], tables=()) for name, own in people.items()}
    if len({head.attrs.get("origin") == "simulated" for head in heads.values()}) > 1:
        raise UserError("Some of these sessions are simulated and some are not. The two are never pooled.")

    if not study_folder:
        _refuse_mixed_videos([heads[name] for name, own in people.items() if not _folder_around(own[0])])

    open_study = cache(_open_study)
    tables, notes = [], []
    for name, own in track(people.items(), "Reading sessions", len(people)):
        folder = study_folder or _folder_around(own[0])
        if folder:
            study, recorded = open_study(folder, heads[name].attrs.get("origin") == "simulated")
            own = _as_in_study(own, recorded, notes)
            name = own.participant
            notes += unmatched_exclusions(study.config.exclusions, {*recorded, *people})
        else:
            study = _stored_study(heads[name], notes)
        try:
            epochs = _usable_epochs(study, own, notes)
        except UserError as error:
            notes.append(f"Left out {name}: {why_left_out(error, own)}")
            continue
        if len(epochs):
            tables.append(epochs.assign(participant=name))
    notes = list(dict.fromkeys(notes))
    if not tables:
        raise UserError("\n".join(["These session files hold no usable viewing of a video ad.", *notes]))
    return pd.concat(tables, ignore_index=True), notes


def _refuse_mixed_videos(heads: Sequence[Session]) -> None:
    """Only their study has the files, which tell a re-export from another ad."""
    seen: dict[str, str] = {}
    for head in heads:
        for name, sha256 in json.loads(head.documents.get(HASHES, "{}")).items():
            first_sha256 = seen.setdefault(name, sha256)
            if Path(name).suffix.lower() in VIDEO_SUFFIXES and sha256 != first_sha256:
                raise UserError(
                    f"These sessions showed different files as {name}. Name the study that they are from.",
                    arguments=["study"],
                )


def _folder_around(path: Path) -> Path | None:
    folder = path.parent.parent
    return folder if path.parent.name in _SESSION_FOLDERS and (folder / "study.toml").is_file() else None


def _open_study(folder: Path, simulated: bool) -> tuple[Study, FilesByPerson]:
    study = shown_study(load_study(folder, simulated=simulated, need_files=False))
    # Gaze needs no picture, so a file may be absent. Another file in its place is another ad.
    refuse_lost(study, [name for name in study.changes.lost if (folder / name).exists()])
    return study, find_participants(study)[0]


def _as_in_study(given: OwnFiles, recorded: FilesByPerson, notes: list[str]) -> OwnFiles:
    """A study knows a person's ID today, and judges a resumed session as a whole."""
    keys = {read_part(path).key for path in given}
    for own in recorded.values():
        others = [path.name for path in own if read_part(path).key not in keys]
        if len(own) - len(others) == len(keys):
            if others:
                notes.append(f"Also read {', '.join(others)}, of the same session as {given[0].name}.")
            return own
    return given


def _stored_study(head: Session, notes: list[str]) -> Study | None:
    if "study.toml" not in head.documents:
        notes.append(
            "Some files belong to no study, so no exclusion rules apply. Name the study to apply its rules."
        )
        return None
    notes.append(
        "Files outside their study's folder were judged by the exclusion rules stored in them, which lack "
        "anyone who was excluded after the recording. Name the study for today's rules."
    )
    config = parse_toml(head.documents["study.toml"], StudyConfig, head.path, need_files=False)
    return Study(head.path.parent, config)


def _usable_epochs(study: Study | None, paths: list[Path], notes: list[str]) -> pd.DataFrame:
    if study is None:
        session = load_timeline(paths)
        trials = session.trials[~session.trials["trial"].isin(repeated_exposures(session))]
        return video_epochs(session, trials[trials["outcome"] == "complete"])
    person = Person(study, paths, Regions())
    # Heartbeats take time to find, and do not bear on whether gaze is used.
    for signal in HEART_SIGNALS:
        person.session.tables.pop(signal, None)
    trials = person.session.trials
    viewings = trials["trial"][trials["kind"] == "video"]
    excluded = person.exclusions.query("measure == 'gaze'")
    excluded = excluded[excluded["trial"].isin(viewings)]
    if len(excluded):
        which = "" if len(excluded) == len(viewings) else f"{', '.join(excluded['trial'])} of "
        notes.append(f"Left out {which}{person.id}: {'; '.join(excluded['reason'].unique())}.")
    return video_epochs(person.session, person.trials("gaze"))
