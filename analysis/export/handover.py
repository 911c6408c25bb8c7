"""The files for a client: a workbook and slides."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from ...configs.study import Study, load_study
from ...core.errors import UserError
from ...core.files import move, sync_file
from ...core.locking import study_lock
from ...core.staging import staging
from ..study.exclusion_messages import nobody_left
from ..study.pipeline import Results, analyze
from ..study.sources import require_sources

ResultsSource = Results | Study | str | Path
_WHAT = {".xlsx": "workbook", ".pptx": "slides"}


def export_xlsx(source: ResultsSource, out: str | Path) -> Path:
    """Write a workbook: a summary, a row for each person that SPSS opens, its codebook, and the results.

    `source` is what `analyze` returned, or a study or its folder, which is then analysed. `out` must be new.
    """
    return hand_over(source, {".xlsx": Path(out)})[0]


def export_pptx(source: ResultsSource, out: str | Path) -> Path:
    """Write slides with editable charts: the answer, comparisons, scorecards, timelines and the method.

    `source` is what `analyze` returned, or a study or its folder, which is then analysed. `out` must be new.
    """
    return hand_over(source, {".pptx": Path(out)})[0]


def require_new_files(outs: dict[str, Path]) -> None:
    """`outs` has each file by the ending that it should have."""
    for ending, out in outs.items():
        if out.suffix.lower() != ending:
            raise UserError(f"The name of the {_WHAT[ending]} must end in {ending}, unlike {out}.")
        if out.exists() or out.is_symlink():
            raise UserError(f"{out} already exists, and an export never overwrites. Choose another name.")
        place = next((one for one in out.absolute().parents if one.exists()), None)
        if place is None:
            raise UserError(f"{out} is on a drive that cannot be reached. Choose another place.")
        if not place.is_dir():
            raise UserError(f"{place} is a file, so {out.name} cannot be put in it. Choose another place.")


def hand_over(source: ResultsSource, outs: dict[str, Path]) -> list[Path]:
    """Write the files out of sight, and put them in place once all are whole."""
    require_new_files(outs)
    source = source if isinstance(source, Results | Study) else load_study(source)
    study = source.study if isinstance(source, Results) else source
    with study_lock(study.folder, "export"), ExitStack() as stack:
        folders = [stack.enter_context(staging(study.folder, out.parent)) for out in outs.values()]
        results = source if isinstance(source, Results) else analyze(source)
        require_sources(results.study, results.sources)
        if results.tables["people"].empty:
            raise nobody_left(study, "that the exclusion rules leave in", results.problems)
        drafts = [folder / f"draft{ending}" for folder, ending in zip(folders, outs, strict=True)]
        for draft in drafts:
            _writer(draft.suffix)(results, draft)
            sync_file(draft)
        require_new_files(outs)  # Minutes may have passed.
        for draft, out in zip(drafts, outs.values(), strict=True):
            move(draft, out)
    return list(outs.values())


def _writer(ending: str) -> Callable[[Results, Path], None]:
    """Each library is slow to import."""
    if ending == ".xlsx":
        from .workbook import write_workbook

        return write_workbook
    from .slides import write_slides

    return write_slides
