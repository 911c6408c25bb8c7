"""What a session file says about its person, its settings and its stimuli."""

import json
import platform
from importlib.metadata import version

from ...acquisition.recording import Recording, opening_attrs
from ...configs.model import read_text
from ..screen.stage import Stage
from .ledger import Entry


def describe(stage: Stage, recording: Recording, entry: Entry, hashes: dict[str, str], part: int) -> None:
    study = stage.study
    recording.set_attrs(
        {
            "participant": entry.participant,
            "session_id": entry.session_id,
            "part": part,
            "origin": "simulated" if study.simulated else "person",
            "condition": "+".join(entry.levels.values()),
            "clock": "real" if stage.display.live else "virtual",
            "refresh_hz": 1 / stage.display.frame_s,
            "psychopy_version": version("psychopy"),
            "python_version": platform.python_version(),
            "system": f"{platform.system()} {platform.release()}",
            **opening_attrs(stage.rig, entry.seed),
        }
    )
    for name in ("study.toml", "rig.toml", "regions.toml"):
        if (study.folder / name).exists():
            recording.add_document(name, read_text(study.folder / name))
    recording.add_document("assignment.json", json.dumps(entry.assignment))
    recording.add_document("design.json", json.dumps({"levels": entry.levels, "versions": entry.versions}))
    recording.add_document("stimulus_hashes.json", json.dumps(hashes))
