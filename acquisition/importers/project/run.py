"""The import of a whole project, from the user's files to a study."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ....configs.columns import ColumnMapping
from ....core.errors import UserError
from ....core.locking import study_lock
from ....core.progress import track
from ....core.words import first_lines
from ..export import Export, NoRecording, Placement
from ..file import ExportFile
from ..reading import is_own_session, load_mapping
from ..recordings import recordings_in
from .importer import Importer
from .inputs import files_under, find_inputs, is_media
from .joining import Joiner
from .media import MediaLibrary
from .options import ImportOptions
from .outcome import ImportOutcome
from .settings import StudySettings


def import_project(
    files: str | Path | Iterable[str | Path],
    into: str | Path,
    *,
    stimuli: str | Path | None = None,
    screen_px: tuple[float, float] | None = None,
    screen_mm: tuple[float, float] | None = None,
    distance_mm: float | None = None,
    columns: ColumnMapping | str | Path | None = None,
    onsets: str | Path | None = None,
    onset_pattern: str | None = None,
    offset_pattern: str | None = None,
    placement: Placement | None = None,
    replace: bool = False,
) -> ImportOutcome:
    """Make or extend a study from other programs' recordings, ready for `analyze`.

    A recording that cannot be imported does not stop the others. If none can, that is a `UserError`.

    Parameters
    ----------
    files
        Files, folders, or names with wildcards.
    stimuli
        A folder of the pictures and videos that were shown. Those that are matched are copied into the study.
    screen_px, screen_mm, distance_mm
        For files that do not give them. A study remembers these, the patterns and the placement.
    columns
        A column mapping, or its TOML file, for tables of another layout.
    onsets
        A table of `stimulus, onset_s` and, if wanted, `offset_s` and `participant`.
    onset_pattern, offset_pattern
        The messages or markers at which a stimulus comes and goes, such as "SHOW {stimulus} *".
    placement
        For stimuli whose size on the screen the files do not give: "fit" is as large as the screen allows,
        and "actual" is pixel for pixel.
    replace
        Give recordings that are in the study this import's onsets, places and geometry. Without it they
        are changed only where they gain, as by a stimulus that has been found since.
    """
    folder = Path(into).resolve()
    options = ImportOptions(screen_px, screen_mm, distance_mm, onset_pattern, offset_pattern, placement)
    options.check()
    mapping = load_mapping(columns)
    inputs = find_inputs([files] if isinstance(files, str | os.PathLike) else files, folder)
    paths = [path for path in inputs.recordings if not (onsets and path.resolve() == Path(onsets).resolve())]
    if not paths:
        held = "only pictures or videos" if inputs.media else "no recordings"
        raise UserError(
            f"Nothing was imported: there are {held} there. Name the folder of the exported recordings."
        )
    chosen = _stimulus_files(Path(stimuli), folder) if stimuli is not None else []
    outcome = ImportOutcome(folder)
    errors: list[UserError] = []
    with _study_folder(folder), study_lock(folder, "import"), tempfile.TemporaryDirectory() as scratch:
        settings = StudySettings(folder)
        library = MediaLibrary(settings, chosen, inputs.media)
        importer = Importer(
            outcome, settings, library, paths, options, Path(onsets) if onsets else None, replace
        )
        joiner = Joiner(Path(scratch), outcome)
        if len(paths) == 1:
            for export in track(_recordings(paths[0], mapping, errors), "Importing recordings"):
                with _collecting(errors):
                    importer.add(export)
        else:
            for path in track(paths, "Importing files"):
                for export in _recordings(path, mapping, errors):
                    with _collecting(errors):
                        if not joiner.holds_back(export):
                            importer.add(export)
            for export in track(joiner.joined(), "Joining files that belong together", len(joiner)):
                with _collecting(errors):
                    importer.add(export)
        _sort_errors(errors, outcome)
        importer.finish()
    return outcome


def _stimulus_files(stimuli: Path, study_folder: Path) -> list[Path]:
    if not stimuli.is_dir():
        raise UserError(f"{stimuli} is no folder. Name the one with the stimuli.", arguments=["stimuli"])
    return [path for path in files_under(stimuli, study_folder) if is_media(path)]


@contextmanager
def _study_folder(folder: Path) -> Iterator[None]:
    """An import that comes to nothing leaves no folder behind."""
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder for the study.", arguments=["into"])
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    try:
        yield
    finally:
        if is_new:
            with suppress(OSError):  # It is not empty.
                folder.rmdir()


def _recordings(path: Path, mapping: ColumnMapping | None, errors: list[UserError]) -> Iterator[Export]:
    """As many as can be read."""
    with _collecting(errors):
        if is_own_session(path):
            raise NoRecording(f"{path} is a session file, which needs no import, or a damaged HDF5 file.")
        try:
            yield from recordings_in(ExportFile(path, mapping))
        except OSError as error:
            reason = error.strerror or error
            raise UserError(
                f"{path} cannot be read ({reason}). Close any program that has it open."
            ) from error


@contextmanager
def _collecting(errors: list[UserError]) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        # Without its traceback, which would keep the recording in memory.
        errors.append(type(error)(str(error), arguments=error.arguments))


def _sort_errors(errors: list[UserError], outcome: ImportOutcome) -> None:
    failures = [error for error in errors if not isinstance(error, NoRecording)]
    outcome.failures = list(dict.fromkeys(map(str, failures)))
    outcome.remedies = list(dict.fromkeys(name for error in failures for name in error.arguments))
    outcome.passed_over = list(
        dict.fromkeys(str(error) for error in errors if isinstance(error, NoRecording))
    )
    if outcome.recordings:
        return
    reasons = outcome.failures or outcome.passed_over or ["These files hold no samples."]
    raise UserError(
        "\n".join(["Nothing was imported.", *first_lines(reasons, 10)]),
        arguments=list(dict.fromkeys(name for error in failures or errors for name in error.arguments)),
    )
