"""The ads that earlier readers were asked about, where the pages' names still mean the same pages."""

from collections.abc import Iterator, Sequence

from ....configs.study import Study
from ....core.files import file_hash
from ....stimuli.still.asked_ads import AskedAds, asked_ads, has_same_files
from ....stimuli.still.pages import Page
from ...session.ledger import read_ledger, read_roll
from ...session.resume import read_study_state


def asked_of_same_pages(study: Study, block: str, pages: Sequence[Page]) -> Iterator[tuple[str, AskedAds]]:
    """Each such reader's ID and ads. Only analysis follows pages that have moved."""
    readers = [entry for entry in read_ledger(study) if entry.assignment.get(block)]
    # Format 1 keeps no sizes in the ledger, but its session files have the hashes.
    unsized = {entry.session_id for entry in readers if "file_sizes" not in entry.assignment[block]}
    had_others = _had_other_files(study, unsized, pages) if unsized else set()
    for entry in readers:
        assignment = entry.assignment[block]
        if entry.session_id not in had_others and has_same_files(pages, assignment):
            yield entry.participant, asked_ads(assignment)


def _had_other_files(study: Study, session_ids: set[str], pages: Sequence[Page]) -> set[str]:
    today = {(path.name, file_hash(path)) for path in {page.path for page in pages}}
    found = set()
    for record in read_roll(study).records:
        if record.session_id in session_ids:
            state = read_study_state(study, record.parts[0]) if record.parts else None
            hashes = state.hashes if state else {}
            if not today <= {(name.rpartition("/")[2], sha256) for name, sha256 in hashes.items()}:
                found.add(record.session_id)
    return found
