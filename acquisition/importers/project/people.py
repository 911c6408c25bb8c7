"""Who is in the study already, and whose a new recording is."""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ....configs.ledger import read_entries, read_withdrawals, token_of
from ....configs.study import Study
from ....core.copies import numbered_names
from ....core.errors import UserError
from ....core.files import file_hash, safe_name
from ....core.names import spelling_key
from ....core.session import read_session
from ..export import Export
from ..writing import Identity

# The attributes that say whose a session file is, and from what recording.
_WHOSE = ("participant", "session_id", "part", "imported_sha256", "imported_names", "imported_variables")
# What programs put after the person's name in that of a file.
_ENDINGS = re.compile(r"(\.\w{2,4})+$")
_WORDS_AFTER_NAME = re.compile(r"[ _-]+(samples|data[ _]export|export|gaze|eyetrack(ing)?)$", re.IGNORECASE)


class SessionFile(NamedTuple):
    """The session file that a recording has in the study, or is about to get."""

    path: Path
    attrs: dict[str, Any]

    @property
    def participant(self) -> str:
        return str(self.attrs.get("participant", self.path.stem))

    @property
    def part(self) -> int:
        return int(self.attrs.get("part", 1))

    def samples_gained(self, identity: Identity) -> int:
        """How much longer another copy of its recording is. It is 0 for any other recording."""
        is_copy = self.attrs.get("imported_opening") == identity.opening
        return identity.samples - int(self.attrs["imported_samples"]) if is_copy else 0

    @property
    def whose(self) -> dict[str, Any]:
        return {name: self.attrs[name] for name in _WHOSE if name in self.attrs}


class People:
    def __init__(self, folder: Path, study: Study | None) -> None:
        self._folder = folder / "sessions"
        self._files: list[SessionFile] = []
        for path in sorted(self._folder.glob("[!.]*.h5"), key=lambda path: path.stat().st_mtime_ns):
            with suppress(UserError):  # Analysis reports it, and its name stays taken.
                self._files.append(SessionFile(path, read_session(path, tables=()).attrs))
        entries = read_entries(study)[0] if study else []
        self._listed_ids = {
            spelling_key(one) for entry in entries for one in (entry.participant, *entry.former_ids)
        }
        self._ids = {entry.session_id: entry.participant for entry in entries}
        self._withdrawals = read_withdrawals(study) if study else set()
        self._withdrawn_names: set[str] = set()
        self._hash = cache(file_hash)

    @property
    def has_gaze(self) -> bool:
        return any("gaze_rate_hz" in file.attrs for file in self._files)

    def id_of(self, file: SessionFile) -> str:
        """Today's, which is not the file's if the person has been given another."""
        return self._ids.get(file.attrs.get("session_id", ""), file.participant)

    def file_of(self, export: Export, identity: Identity) -> SessionFile | None:
        """Where this very recording is, if it was imported before, in whole or in part."""
        for file in self._files:
            if file.attrs.get("imported_identity") == identity.whole or file.samples_gained(identity):
                return file
            # Earlier versions noted only the file.
            is_earlier = "imported_sha256" in file.attrs and "imported_identity" not in file.attrs
            is_theirs = export.program != "table" or export.participant in (None, file.participant)
            if is_earlier and is_theirs and file.attrs["imported_sha256"] == self._hash(export.path):
                return file
        return None

    def was_withdrawn(self, export: Export, identity: Identity) -> bool:
        """A person's session has the identity of their first recording. Their others go by the name."""
        is_first = bool({token_of(identity.opening), token_of(identity.whole)} & self._withdrawals)
        if is_first and export.participant:
            self._withdrawn_names.add(export.participant)
        return is_first or export.participant in self._withdrawn_names

    def earlier_options(self, export: Export, file: SessionFile | None) -> str:
        """What the import of this recording was told, or else the last one from the same program."""
        same_program = (
            one for one in reversed(self._files) if one.attrs.get("imported_from") == export.program
        )
        earlier = file or next(same_program, None)
        return earlier.attrs.get("imported_options", "{}") if earlier else "{}"

    def new_file(self, export: Export, identity: Identity, name: str) -> SessionFile:
        """A further recording of a person is a further part of their session."""
        attrs: dict[str, Any] = {
            "imported_names": json.dumps([export.participant, export.recording]),
            "imported_variables": json.dumps(export.variables),
        }
        if own := self._earlier_parts(export):
            attrs |= {"participant": own[0].participant, "session_id": own[0].attrs["session_id"]}
            attrs["part"] = max(file.part for file in own) + 1
        else:
            # The opening stays the same if the rest of the recording comes later.
            is_taken = any(file.attrs.get("session_id") == identity.opening for file in self._files)
            session_id = identity.whole if is_taken else identity.opening
            attrs |= {"participant": self._free_id(name), "session_id": session_id, "part": 1}
        stem = safe_name(attrs["participant"].replace(" ", "_"))
        if attrs["part"] > 1:
            stem += f"_part{attrs['part']}"
        taken = {path.stem.casefold() for path in self._folder.glob("*")}
        return SessionFile(self._folder / f"{_first_free(stem, taken, str.casefold)}.h5", attrs)

    def _earlier_parts(self, export: Export) -> list[SessionFile]:
        """A name such as Participant1 comes again in another project, for someone else."""
        if not export.participant:
            return []
        sessions: dict[str, list[SessionFile]] = {}
        for file in self._files:
            participant, _ = json.loads(file.attrs.get("imported_names", "[null, null]"))
            if participant and spelling_key(participant) == spelling_key(export.participant):
                sessions.setdefault(file.attrs["session_id"], []).append(file)
        for parts in reversed(sessions.values()):
            if all(_may_be_same_person(part, export) for part in parts):
                return parts
        return []

    def _free_id(self, name: str) -> str:
        taken = self._listed_ids | {spelling_key(file.participant) for file in self._files}
        return _first_free(name, taken, spelling_key)

    def remember(self, path: Path) -> None:
        self._files = [file for file in self._files if file.path != path]
        self._files.append(SessionFile(path, read_session(path, tables=()).attrs))

    def viewings_before(self, file: SessionFile) -> Counter[str]:
        """How often the person saw each video in their earlier recordings."""
        viewings: Counter[str] = Counter()
        for one in self._files:
            if one.part < file.part and one.attrs.get("session_id") == file.attrs.get("session_id"):
                trials = read_session(one.path, ["events"]).trials
                viewings.update(trials["stimulus"][trials["kind"] == "video"])
        return viewings


def _may_be_same_person(file: SessionFile, export: Export) -> bool:
    _, recording = json.loads(file.attrs["imported_names"])
    variables = json.loads(file.attrs["imported_variables"])
    agrees = all(
        variables.get(name) in (None, "", value) for name, value in export.variables.items() if value
    )
    return agrees and (recording is None or recording != export.recording)


def _first_free(name: str, taken: set[str], key: Callable[[str], str]) -> str:
    return next(one for one in numbered_names(name) if key(one) not in taken)


def name_of(export: Export, paths: list[Path]) -> str:
    """The participant, or else the recording, or else the file. Files of one name go by their folders."""
    if name := (export.participant or export.recording or "").strip():
        return name
    path = export.path.resolve()
    if sum(other.name == path.name for other in paths) > 1:
        return path.parent.name
    stem = _ENDINGS.sub("", path.name) or path.name
    return _WORDS_AFTER_NAME.sub("", stem) or stem
