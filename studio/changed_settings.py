"""The edits to a running study, with each setting under the title that its form has."""

from collections.abc import Sequence

from pydantic import BaseModel

from ..configs.study import StudyConfig


def changes_in_studio_words(changes: Sequence[str], config: StudyConfig) -> list[str]:
    """From such as "posters.duration_s was changed". A block or question that came or went is named once."""
    changes = [change.removeprefix("study.toml: ") for change in changes]
    titles = _titles(config)
    for block in config.session_blocks:
        titles |= _titles(block, f"{block.name}.", f"{block.name} › ")
    parts = [change.rpartition(" was ") for change in changes]
    wholes = [
        place.removesuffix(".name")
        for place, _, verb in parts
        if place.endswith(".name") and verb != "changed"
    ]
    lines = []
    for place, was, verb in parts:
        if holders := [whole for whole in wholes if place.startswith(f"{whole}.")]:
            words = min(holders, key=len).replace(".", " › ")
        else:
            words = titles.get(place, place)
        lines.append(words + was + verb)
    return list(dict.fromkeys(lines))


def _titles(model: BaseModel, place: str = "", words: str = "") -> dict[str, str]:
    """By place. A question's place is its name."""
    titles = {}
    for key, value in model:
        title = type(model).model_fields[key].title
        if isinstance(value, BaseModel):
            title = title or value.model_config.get("title")
            titles |= _titles(value, f"{place}{key}.", f"{words}{title or key} › ")
        elif isinstance(value, list):
            for item in value:
                if isinstance(item, BaseModel) and (name := getattr(item, "name", "")):
                    titles |= _titles(item, f"{place}{name}.", f"{words}{name} › ")
        titles[place + key] = words + (title or key)
    return titles
