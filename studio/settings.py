"""A settings file behind a form: the routes that common/forms/store.js talks to."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from starlette.routing import BaseRoute

from ..configs.editing import read_values, revise
from ..configs.model import M, RawSettings
from .routing import action, reading
from .wording import beside_its_field

# What the user has said about a save that needs their word.
SaveChoice = Literal["", "mine", "theirs", "confirmed"]


def settings_routes(
    path_of: Callable[[str], Path], model: type[M], to_confirm: Callable[[M], list[str]] = lambda _: []
) -> list[BaseRoute]:
    """`path_of` gives the file for the name that the page has for it.

    `to_confirm` lists the changes in new settings that must not be saved without asking.
    """

    def values(file: str) -> RawSettings:
        return read_values(path_of(file), model)

    def save(file: str, base: RawSettings, edited: RawSettings, decision: SaveChoice = "") -> dict[str, Any]:
        path = path_of(file)
        revision = revise(path, model, base, edited, give_way=decision == "theirs")
        conflicts = [] if decision in ("mine", "theirs") else revision.conflicts
        is_changed = revision.values != revision.earlier
        unconfirmed = []
        if revision.settings and is_changed and decision != "confirmed":
            unconfirmed = to_confirm(revision.settings)
        is_saved = not is_changed or not (revision.problems or conflicts or unconfirmed)
        if is_saved and is_changed:
            revision.save()
        return {
            "saved": is_saved and not conflicts,
            "values": revision.values,
            "in_file": revision.earlier,
            "problems": [
                {"place": one.place, "text": beside_its_field(one.at_field, path.parent)}
                for one in revision.problems
            ],
            "conflicts": conflicts,
            "unconfirmed": unconfirmed,
        }

    return [
        reading("/schema", lambda: model.model_json_schema()),
        reading("/values", values),
        action("/save", save),
    ]
