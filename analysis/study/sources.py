"""Tells whether everyone who went into an analysis is still in the study."""

from ...configs.study import Study
from ...core.errors import UserError

# By path within the sessions' folder: when the file was written, or 0 for one that changes in normal use.
Sources = dict[str, int]


def current_sources(study: Study) -> Sources:
    folder = study.sessions_folder
    entries = {f"ledger/{path.name}": 0 for path in folder.glob("ledger/[!.]*.json")}
    return entries | {path.name: path.stat().st_mtime_ns for path in folder.glob("[!.]*.h5")}


def require_sources(study: Study, sources: Sources) -> None:
    """Sessions that have come since do no harm, but results must not bring back someone who has gone."""
    if not sources.items() <= current_sources(study).items():
        raise UserError(
            f"Someone was withdrawn, or a file of {study.sessions_folder} was moved or replaced, after these "
            "results were worked out. Nothing was written. Analyse the study again."
        )
