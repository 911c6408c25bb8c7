"""Writes docs/settings.md from the models of study.toml and rig.toml, as the studio makes its forms."""

import json
import re
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from adgaze.configs.rig import Rig
from adgaze.configs.study import StudyConfig

Schema = dict[str, Any]

PAGE = Path(__file__).resolve().parents[1] / "docs" / "settings.md"
INTRODUCTION = """\
<!-- Written by scripts/settings_reference.py. Change the models in configs/, and run it. -->

# Settings

Every setting of [`study.toml`](#studytoml), which the studio's Design page edits, and of
[`rig.toml`](#rigtoml), which its Room page edits. A long default is cut short here, and whole in the studio.
[The study folder](study.md#studytoml) says how the files are written.
"""
LONGEST_DEFAULT = 60
# Limits beyond this only keep the arithmetic finite.
LARGEST_LIMIT = 10**9


def settings_page() -> str:
    return "\n".join([INTRODUCTION, *_file("study.toml", StudyConfig), *_file("rig.toml", Rig)])


def _file(name: str, model: type[BaseModel]) -> Iterator[str]:
    root = model.model_json_schema()
    models = root["$defs"]
    headings: dict[str, str] = {}
    _name_sections(root, "", models, headings)
    shared = _shared_settings([root, *models.values()], models)

    yield f"## {name}\n"
    yield _table(root, list(root["properties"]), models, headings)
    described = set()
    # Questions are first met within a block, and would otherwise part the blocks.
    for reference, heading in sorted(headings.items(), key=lambda pair: pair[1].startswith("questions:")):
        own = models[reference]
        table = heading.partition(":")[0]
        common = shared.get(table, []) if _tag(own) else []
        if common and table not in described:
            described.add(table)
            yield f"### {table}: every kind\n"
            yield _table(own, common, models, headings)
        keys = [key for key, setting in own["properties"].items() if "const" not in setting]
        if keys := [key for key in keys if key not in common]:
            yield f"### {heading}\n"
            yield _table(own, keys, models, headings)


def _name_sections(model: Schema, place: str, models: Schema, headings: dict[str, str]) -> None:
    """Gives each model a heading after where it first stands, as `calibration › texts` or `blocks: video`."""
    # [video] is short for a block, so the block's own heading must come first.
    members = {one for setting in model["properties"].values() for one in _kinds(setting).values()}
    for key, setting in model["properties"].items():
        found = {reference: f"{key}: {tag}" for tag, reference in _kinds(setting).items()}
        if not found:
            found = {one: f"{place}{key}" for one in _references(setting) if one not in members}
        for reference, heading in found.items():
            if reference not in headings:
                headings[reference] = heading
                _name_sections(models[reference], f"{heading} › ", models, headings)


def _references(setting: Schema) -> list[str]:
    return re.findall(r'"\$ref": "#/\$defs/(\w+)"', json.dumps(setting))


def _kinds(setting: Schema) -> dict[str, str]:
    """The model for each value of a key such as `kind`, in the order in which they are declared."""
    chooser = setting.get("items", setting).get("discriminator", {})
    tags = {path.rpartition("/")[2]: tag for tag, path in chooser.get("mapping", {}).items()}
    return {tags[reference]: reference for reference in _references(setting) if reference in tags}


def _tag(model: Schema) -> str:
    return next((key for key, setting in model["properties"].items() if "const" in setting), "")


def _shared_settings(holders: list[Schema], models: Schema) -> dict[str, list[str]]:
    """By table, the keys that are the same for all its kinds."""
    shared = {}
    for holder in holders:
        for table, setting in holder["properties"].items():
            if kinds := [models[reference]["properties"] for reference in _kinds(setting).values()]:
                first = kinds[0]
                shared[table] = [key for key in first if all(one.get(key) == first[key] for one in kinds)]
    return shared


def _table(model: Schema, keys: list[str], models: Schema, headings: dict[str, str]) -> str:
    lines = ["| Key | In the studio | Default | Meaning |", "| --- | --- | --- | --- |"]
    for key in keys:
        setting = model["properties"][key]
        if "$ref" in setting:  # the schema leaves out words that are those of the setting's model
            setting = models[_references(setting)[0]] | setting
        # A block's name is filled in before the model sees it.
        is_needed = key in model.get("required", []) and "By default" not in setting["description"]
        default = "needed" if is_needed else _default(setting)
        meaning = " ".join(filter(None, [setting["description"], _allowed(setting, headings)]))
        cells = [f"`{key}`", setting["title"], default, meaning]
        lines.append(f"| {' | '.join(cell.replace('|', '&#124;') for cell in cells)} |")
    return "\n".join(lines) + "\n"


def _default(setting: Schema) -> str:
    value = setting.get("default")
    if value in (None, "", [], {}) or isinstance(value, dict):
        return ""
    return f"`{textwrap.shorten(json.dumps(value, ensure_ascii=False), LONGEST_DEFAULT, placeholder=' …')}`"


def _allowed(setting: Schema, headings: dict[str, str]) -> str:
    """The kinds, the section, the choices or the range that a setting has."""
    if kinds := _kinds(setting):
        tag = setting.get("items", setting)["discriminator"]["propertyName"]
        if tag == "type":
            return f"See {_link('questions', 'questions: every kind')}."
        words = [f"`{one}`" if one == "none" else _link(f"`{one}`", headings[kinds[one]]) for one in kinds]
        return f"`{tag}` is one of {', '.join(words)}."
    if references := _references(setting):
        heading = headings[references[-1]]
        return f"See {_link(heading, heading)}."
    own = setting.get("anyOf", [setting])[0]
    if choices := own.get("items", own).get("enum"):
        words = ", ".join(f"`{json.dumps(choice)}`" for choice in choices)
        return f"{'Any' if 'items' in own else 'One'} of {words}."
    return _range(own)


def _range(setting: Schema) -> str:
    words = {
        "minimum": "at least",
        "exclusiveMinimum": "over",
        "maximum": "at most",
        "exclusiveMaximum": "under",
    }
    limits = {key: setting[key] for key in words if abs(setting.get(key, LARGEST_LIMIT)) < LARGEST_LIMIT}
    if limits.keys() == {"minimum", "maximum"}:
        return f"From {limits['minimum']:g} to {limits['maximum']:g}."
    if "minItems" in setting and "maxItems" in setting and "prefixItems" not in setting:
        return f"{setting['minItems']} to {setting['maxItems']} entries."
    phrases = [f"{words[key]} {limit:g}" for key, limit in limits.items()]
    return f"{' and '.join(phrases).capitalize()}." if phrases else ""


def _link(words: str, heading: str) -> str:
    anchor = re.sub(r"[^\w -]", "", heading).replace(" ", "-")
    return f"[{words}](#{anchor})"


if __name__ == "__main__":
    PAGE.write_text(settings_page(), "utf-8")
