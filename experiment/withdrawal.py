"""Removes a person, and everything that was worked out from them."""

import json
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import NamedTuple

from ..acquisition.journal import SUFFIX
from ..acquisition.recovery import holding
from ..configs.study import ANALYSIS_RECORD, Study, StudyConfig
from ..core.errors import UserError, suggest
from ..core.files import delete, safe_name
from ..core.session import read_session
from .session.ledger import files_of, sole_use

_PERSONAL_FOLDERS = ("", "ledger", "corrections", "corrections/ecg", "rehearsals")
# What adgaze writes into results/, besides the files that the record of an analysis lists.
_DERIVED = ("cache", "quality")


class Withdrawal(NamedTuple):
    own: list[Path]
    derived: list[Path]
    # The researcher's own files among the results. They are not ours to delete.
    kept: list[Path]


def _sides(folder: str | Path) -> list[Study]:
    """People's side and the rehearsals'. The settings stay unread: a mistake there must not delay this."""
    folder = Path(folder).resolve()
    if not (folder / "study.toml").is_file():
        raise UserError(f"{folder} has no study.toml. Name the study folder.")
    return [Study(folder, StudyConfig.model_construct(), simulated) for simulated in (False, True)]


def plan_withdrawal(folder: str | Path, participant: str) -> Withdrawal:
    """The files that `withdraw` would delete and keep."""
    if not participant.strip(". "):
        raise UserError("Name the participant to withdraw.")
    plan, sides = Withdrawal([], [], []), _sides(folder)
    for study in sides:
        if own := _own_files(study, participant):
            plan.own.extend(own)
            _sort_results(study, participant, plan)
    if not plan.own:
        names = {
            path.name.partition(".")[0] for one in sides for path in one.sessions_folder.glob("[!.]*.h5")
        }
        hint = suggest(participant, sorted(names)) if names else ""
        raise UserError(f"{sides[0].folder} has no data of {participant}. {hint}".strip())
    return plan


def _own_files(study: Study, participant: str) -> list[Path]:
    places = [study.sessions_folder / name for name in _PERSONAL_FOLDERS]
    names = participant, safe_name(participant)
    own = {path for place in places for name in names for path in files_of(place, name) if path.is_file()}
    # An imported or copied file may have any name. Analysis goes by the ID inside it, and so does this.
    for path in study.sessions_folder.glob("[!.]*.h5"):
        with suppress(UserError):
            inside = read_session(path, []).participant or path.stem
            (own.add if inside.casefold() == participant.casefold() else own.discard)(path)
    return sorted(own)


def _sort_results(study: Study, participant: str, plan: Withdrawal) -> None:
    results, listed = study.results_folder, set()
    with suppress(OSError, ValueError):
        listed = set(json.loads((results / ANALYSIS_RECORD).read_text(encoding="utf-8")).get("files", ()))
    named = set(files_of(results, participant))
    for path in sorted(results.rglob("*")):
        name = path.relative_to(results)
        if (
            not path.is_file()
            or name == Path(ANALYSIS_RECORD)
            or (name.parts[0] == "simulated" and not study.simulated)
        ):
            continue
        first = name.parts[0].partition(".")[0]
        ours = name.as_posix() in listed or first in _DERIVED or ".partial" in name.name or path in named
        (plan.derived if ours else plan.kept).append(path)
    # Last, so that it still lists the rest if one of them is open in another program and stops the deleting.
    plan.derived.extend(results.glob(ANALYSIS_RECORD))


def withdraw(folder: str | Path, participant: str) -> Withdrawal:
    """Delete a person's recordings, ledger entry and corrections, and all results that they went into.

    Their place in the counterbalancing is given again. `analyze` makes the results anew, without them.
    """
    with sole_use(_sides(folder)[0]):
        with ExitStack() as stack:
            # A recorder that has outlived its runner would put the file back.
            for path in plan_withdrawal(folder, participant).own:
                if path.suffix == SUFFIX:
                    stack.enter_context(holding(path.with_suffix(""), wait_s=10))
        plan = plan_withdrawal(folder, participant)
        # Results first: if one cannot be deleted, the person can still be found at the next try.
        for path in (*plan.derived, *plan.own):
            delete(path)
        for place in sorted({path.parent for path in plan.derived}, reverse=True):
            with suppress(OSError):  # not empty
                place.rmdir()
    return plan
