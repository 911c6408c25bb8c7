"""Tells quickly whether anything that results depend on has changed, without opening a recording."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...configs.ledger import withdrawals_folder
from ...configs.study import Study
from ...stimuli.shown.store import store_folder
from .cache import code_version, fingerprint

# A recording's journal, which grows all the time. Results only say that it is there.
_JOURNALS = "[!.]*.journal"


def study_state(study: Study) -> str:
    """Changes with the settings, the regions, the stimuli, the sessions and their corrections."""
    regions = study.folder / "regions.toml"
    journals = sorted(study.sessions_folder.glob(_JOURNALS))
    facts = [code_version(), study.simulated, study.config.model_dump_json(), journals]
    # By its content, since some disks stamp two saves in a row with the same time.
    facts.append(regions.read_bytes() if regions.is_file() else b"")
    folders = (study.sessions_folder, store_folder(study))
    files = [path for folder in folders for path in sorted(folder.rglob("[!.]*.*")) if path not in journals]
    files += sorted(withdrawals_folder(study).glob("*"))
    return fingerprint(repr(facts), [*files, *named_files(study.config)])


def is_recording(study: Study) -> bool:
    """Whether a session is under way, or one was cut off and has yet to be recovered."""
    return any(study.folder.glob(f"*/{_JOURNALS}"))


def named_files(setting: Any) -> Iterator[Path]:
    """Every file that the settings point to."""
    if isinstance(setting, Path):
        yield from sorted(setting.rglob("*")) if setting.is_dir() else [setting]
    elif isinstance(setting, BaseModel | dict):
        yield from named_files(list(dict(setting).values()))
    elif isinstance(setting, list | tuple):
        for one in setting:
            yield from named_files(one)
