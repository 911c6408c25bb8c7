"""Removes a person, and everything that was worked out from them."""

from contextlib import ExitStack, suppress
from pathlib import Path

from ..acquisition.journal import SUFFIX
from ..acquisition.recovery import holding
from ..configs.study import Study, StudyConfig
from ..core.errors import UserError, suggest
from .ledger import check_id, entry_path, files_of, sole_use

# What adgaze writes into results/. Anything else there is the researcher's own.
_DERIVED = {".csv", ".html", ".svg", ".png", ".json", ".mp4", ".h5", ".npz", ".pkl", ".pickle", ".parquet"}


def _sides(folder: str | Path) -> list[Study]:
    """People's side of the study, and the rehearsals'. A mistake in study.toml must not delay a withdrawal."""
    folder = Path(folder).resolve()
    if not (folder / "study.toml").is_file():
        raise UserError(f"{folder} has no study.toml. Name the study folder.")
    return [Study(folder, StudyConfig.model_construct(), simulated) for simulated in (False, True)]


def _results(study: Study) -> list[Path]:
    simulated = study.folder / "results" / "simulated"
    found = [path for path in sorted(study.results_folder.rglob("*")) if path.is_file()]
    return [path for path in found if study.simulated or simulated not in path.parents]


def withdrawal_files(folder: str | Path, participant: str) -> tuple[list[Path], list[Path], list[Path]]:
    """The person's own files, the results that they went into, and the researcher's files among those."""
    check_id(participant)
    sides = _sides(folder)
    own, results = files_of(sides[0].folder / "corrections", participant), []
    if own:
        results += _results(sides[0])
    for study in sides:
        places = study.sessions_folder, study.sessions_folder / "rehearsals", entry_path(study, "").parent
        if found := [path for place in places for path in files_of(place, participant) if path.is_file()]:
            own += found
            results += _results(study)
    if not own:
        known = sorted(
            {path.name.partition(".")[0] for one in sides for path in one.sessions_folder.glob("*.h5")}
        )
        raise UserError(
            f"{sides[0].folder} has no data of {participant}. {suggest(participant, known) if known else ''}"
        )
    results = list(dict.fromkeys(results))
    derived = [path for path in results if path.suffix in _DERIVED]
    return own, derived, [path for path in results if path.suffix not in _DERIVED]


def withdraw(folder: str | Path, participant: str) -> list[Path]:
    """Delete a person's recordings, ledger entry and corrections, and all results. Returns what was deleted.

    Their place in the counterbalancing is given again. `analyze` makes the results anew, without them.
    """
    with sole_use(_sides(folder)[0]):
        own, derived, _ = withdrawal_files(folder, participant)
        with ExitStack() as stack:
            # A recorder that outlived its runner would put the file back.
            for journal in (path for path in own if path.suffix == SUFFIX):
                stack.enter_context(holding(journal.with_suffix(""), wait_s=10))
            own = withdrawal_files(folder, participant)[0]
        # Results first: if one is open in another program, the person can still be found at the next try.
        for path in (*derived, *own):
            path.unlink(missing_ok=True)
        for place in sorted({path.parent for path in derived}, reverse=True):
            with suppress(OSError):  # not empty
                place.rmdir()
    return [*own, *derived]
