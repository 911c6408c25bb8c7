"""Knows which saved files are of the study as it is now, and writes the results only if they are not."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...configs.blocks.video import VideoBlock
from ...configs.study import Study
from ...core.locking import study_lock
from ...core.results_record import RECORD, REPORT, listed_files
from ..study.cache import NotKept, cache_folder, code_version, fetch, fingerprint, store
from ..study.state import study_state

_NOTE = "note"


class Written(NamedTuple):
    report: Path
    tables: int
    # Sentences on what was left out, and on excluded IDs that nobody has.
    problems: list[str]
    notes: list[str]


def update_results(study: Study, out: str | Path | None = None) -> Written:
    """`analyze` and `write_results`, unless nothing has changed since they last wrote there."""
    out = Path(out) if out else study.results_folder
    with study_lock(study.folder, "analysis"):
        state = study_state(study)
        earlier = _note_on(study, out / REPORT, state)
        # What went wrong may have passed, as when another program held a file.
        if isinstance(earlier, Written) and not earlier.problems:
            return earlier._replace(report=out / REPORT)
        written = _write(study, out)
        note_saved(study, out / REPORT, state, written)
        return written


def _write(study: Study, out: Path) -> Written:
    """The imports are here since they take longer than finding that nothing has changed."""
    from ...core.parallel import start_workers

    start_workers(_people_to_work_on(study), "adgaze.analysis.study.measuring")

    from ..quality.exclusions import unmatched_exclusions
    from ..study.pipeline import analyze
    from .results import write_results

    results = analyze(study)
    notes = unmatched_exclusions(study.config.exclusions, results.tables["sessions"]["participant"].tolist())
    return Written(write_results(results, out), len(results.tables), results.problems, notes)


def _people_to_work_on(study: Study) -> int:
    """A guess. Each person is measured once, but one more changes every video's figures."""
    is_first_analysis = not cache_folder(study).exists()
    return len(study.session_paths) if is_first_analysis or study.blocks_of(VideoBlock) else 0


def note_saved(study: Study, path: Path, state: str, note: object = True) -> None:
    """`state` is `study_state` from before the work began."""
    store(_note_path(study, path), {_NOTE: (fingerprint(state, _files_of(path)), note)})


def is_up_to_date(study: Study, path: Path, state: str) -> bool:
    """Whether a file was saved from the study in this state, and is untouched."""
    return _note_on(study, path, state) is not None


def _note_on(study: Study, path: Path, state: str) -> object:
    try:
        then, note = fetch(_note_path(study, path), _NOTE)
    except NotKept:
        return None
    return note if then == fingerprint(state, _files_of(path)) else None


def _note_path(study: Study, path: Path) -> Path:
    return cache_folder(study) / f"saved.{fingerprint(f'{code_version()} {path.resolve()}', [])}.zip"


def _files_of(path: Path) -> Sequence[Path]:
    path = path.resolve()
    if path.name != REPORT:
        return [path]
    return [path.parent / name for name in (RECORD, *listed_files(path.parent))]
