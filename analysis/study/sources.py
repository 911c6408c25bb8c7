"""Tells whether everyone who went into an analysis is still in the study."""

from ...configs.ledger import read_entries, read_withdrawals
from ...configs.study import Study
from ...core.errors import UserError

# What must stay as it is: each session file's time of writing, each entry's ID, and the withdrawals.
Sources = dict[str, object]


def current_sources(study: Study) -> Sources:
    sources: Sources = {path.name: path.stat().st_mtime_ns for path in study.session_paths}
    sources |= {f"{one.participant} {one.seed} {one.former_ids}": True for one in read_entries(study)[0]}
    return sources | {"withdrawals": read_withdrawals(study)}


def require_sources(study: Study, sources: Sources) -> None:
    """Sessions that have come since do no harm, but results must not bring back someone who has gone."""
    now = current_sources(study)
    if any(now.get(name) != state for name, state in sources.items()):
        raise UserError(
            f"Someone was withdrawn or given another ID, or a file of {study.sessions_folder} was moved, "
            "after these results were worked out. Nothing was written. Analyse the study again."
        )
