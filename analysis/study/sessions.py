"""Which session files a study has, and whose they are."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ...configs.study import Study
from ...core.errors import UserError, suggest
from ...core.files import natural_key
from ...core.names import spelling_key
from ...core.session import read_session


def group_sessions(
    paths: Sequence[Path], simulated: bool | None = None
) -> tuple[dict[str, list[Path]], list[str]]:
    """Each person's files in order, and a sentence for each file that cannot be used."""
    parts: dict[str, dict[int, Path]] = defaultdict(dict)
    spellings: dict[str, str] = {}
    problems = []
    for path in sorted(paths, key=lambda path: natural_key(path.stem)):
        try:
            session = read_session(path, tables=())
        except UserError as error:
            problems.append(str(error))
            continue
        name, part = session.participant or path.stem, int(session.attrs.get("part", 1))
        if simulated is not None and (session.attrs.get("origin") == "simulated") != simulated:
            problems.append(
                f"{path.name} is in the wrong folder: simulated and real sessions are never pooled."
            )
        elif (first := spellings.setdefault(spelling_key(name), name)) != name:
            problems.append(
                f"{path.name} is of '{name}', which differs from '{first}' only in case or spaces, so it was "
                "left out. If they are two people, import it again under another ID."
            )
        elif part in parts[name]:
            problems.append(
                f"{path.name} has the same participant as {parts[name][part].name}, who counts once."
            )
        else:
            parts[name][part] = path
    return {name: [files[part] for part in sorted(files)] for name, files in parts.items()}, problems


def find_participants(study: Study) -> tuple[dict[str, list[Path]], list[str]]:
    people, problems = group_sessions(list(study.sessions_folder.glob("[!.]*.h5")), study.simulated)
    for journal in sorted(study.sessions_folder.glob("*.journal")):
        problems.append(f"{journal.name} is still being recorded, or needs `adgaze recover`.")
    return people, problems


def participants(study: Study) -> list[str]:
    """The IDs of everyone who has a session file."""
    return list(find_participants(study)[0])


def files_of(study: Study, participant: str) -> list[Path]:
    people = find_participants(study)[0]
    if participant not in people:
        raise UserError(
            f"{study.sessions_folder} has no session of '{participant}'. {suggest(participant, people)}"
        )
    return people[participant]
