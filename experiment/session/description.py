"""What a session file says about its person, its settings and its stimuli."""

import json
import platform
from importlib.metadata import version

from ...acquisition.recording import Recording, opening_attrs
from ...configs.blocks.web import WebBlock
from ...configs.ledger import Entry
from ...configs.model import read_text
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.shown.edition import HASHES, SHOWN, list_stimuli
from ...stimuli.shown.store import keep
from ...stimuli.web.experiences import WebContent
from ..screen.stage import Stage
from .design import condition_name


def keep_shown(study: Study, rig: Rig, hashes: dict[str, str]) -> str:
    """Copy what the store lacks of today's stimuli, and return the document that lists them.

    Call it before a session, so that the participant does not wait for the copying. `describe_session` calls
    it again, which copies nothing more but notices a file that was changed in between.
    """
    for name, sha256 in hashes.items():
        if keep(study, study.folder / name) != sha256:
            raise UserError(f"{name} was changed while the session was being prepared. Start it again.")
    web = {}
    for block in study.blocks_of(WebBlock):
        from ...stimuli.shown.web import keep_web

        web[block.name] = keep_web(WebContent(study, block), rig)._asdict()
    return json.dumps({"stimuli": [one._asdict() for one in list_stimuli(study)], "web": web})


def describe_session(
    stage: Stage, recording: Recording, entry: Entry, hashes: dict[str, str], part: int
) -> None:
    study = stage.study
    recording.set_attrs(
        {
            "participant": entry.participant,
            "session_id": entry.session_id,
            "part": part,
            "origin": "simulated" if study.simulated else "person",
            "condition": condition_name(entry.levels),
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
    recording.add_document(SHOWN, keep_shown(study, stage.rig, hashes))
    recording.add_document(HASHES, json.dumps(hashes))
