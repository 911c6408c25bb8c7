"""What a researcher decides about a study's results. Each is saved in study.toml, whose comments stay."""

from collections.abc import Callable
from pathlib import Path

from ...configs.editing import change_settings
from ...configs.model import RawSettings
from ...configs.study import Study, StudyConfig, load_study
from ...core.errors import UserError
from .roll import take_roll
from .variables import check_result_settings

MAX_REASON_CHARACTERS = 500


def exclude_participant(study: Study | str | Path, participant: str, reason: str) -> None:
    """Leave a person out of every result. Their recording stays, and the report gives the reason."""
    study, reason = _loaded(study), " ".join(reason.split())
    if not reason:
        raise UserError(f"Give a reason for leaving {participant} out. The report prints it.")
    if len(reason) > MAX_REASON_CHARACTERS:
        raise UserError(f"The reason is over the limit of {MAX_REASON_CHARACTERS} characters. Shorten it.")
    roll = take_roll(study)
    if (record := roll.find(participant)) is None:
        raise UserError(
            f"{study.sessions_folder} has no session of '{participant}'. {roll.hint(participant)}"
        )
    _change_excluded(
        study, lambda listed: _without(listed, record.participant) | {record.participant: reason}
    )


def include_participant(study: Study | str | Path, participant: str) -> None:
    """Take back `exclude_participant`. The study's rules on quality still apply to the person."""
    _change_excluded(_loaded(study), lambda listed: _without(listed, participant))


def add_segment(study: Study | str | Path, name: str) -> None:
    """Split every result by a question that is asked once, or by a column of the lab's variables."""
    study = _loaded(study)
    settings = study.config.results.model_copy(update={"segments": [name]})
    check_result_settings(Study(study.folder, study.config.model_copy(update={"results": settings})))
    _change_segments(study, lambda segments: list(dict.fromkeys([*segments, name])))


def remove_segment(study: Study | str | Path, name: str) -> None:
    _change_segments(_loaded(study), lambda segments: [one for one in segments if one != name])


def _loaded(study: Study | str | Path) -> Study:
    return study if isinstance(study, Study) else load_study(study)


def _without(listed: dict[str, str], participant: str) -> dict[str, str]:
    return {name: reason for name, reason in listed.items() if name.casefold() != participant.casefold()}


def _change_excluded(study: Study, changed: Callable[[dict[str, str]], dict[str, str]]) -> None:
    def change(values: RawSettings) -> None:
        listed = changed(values.get("exclusions", {}).get("participants", {}))
        _put(values, "exclusions", "participants", listed)

    change_settings(study.settings_path, StudyConfig, change)


def _change_segments(study: Study, changed: Callable[[list[str]], list[str]]) -> None:
    def change(values: RawSettings) -> None:
        written = values.get("results", {}).get("segments", [])
        _put(values, "results", "segments", changed([written] if isinstance(written, str) else written))

    change_settings(study.settings_path, StudyConfig, change)


def _put(values: RawSettings, table: str, key: str, value: object) -> None:
    if value:
        values.setdefault(table, {})[key] = value
    else:
        values.get(table, {}).pop(key, None)
