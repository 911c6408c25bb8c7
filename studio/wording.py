"""Messages name files, settings and commands as a terminal does. The studio's pages have other names."""

import os
import re
from collections.abc import Collection, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..configs.rig import Rig
from ..configs.study import StudyConfig

_PAGES = {"Design": StudyConfig, "Room": Rig}
# The Design page lists these among the blocks, and the Room page has the devices in one part.
_BLOCK_TABLES = ("blocks", "video", "magazine", "web")
_DEVICE_TABLES = ("gaze", "ppg", "ecg")
# In the order in which they are replaced.
_IN_PLACE_OF = {
    "`adgaze aoi`": "the Regions page",
    "`adgaze backup`": "“Back up now” under Collect",
    "`adgaze check`": "“Check” under Room",
    "`adgaze import`": "“Import recordings”",
    "`adgaze init` makes a study folder": "It is not a study. Choose another folder",
    "`adgaze recover`": "“Recover” under Collect",
    "`adgaze rename`": "“Change the ID” under Collect",
    "`adgaze pulse`": "“Heartbeats” under Results",
    "study.toml and rig.toml are valid": "The settings under Design and Room are valid",
    "study.toml excludes": "Design › Exclusions leaves out",
    "the excluded participants in study.toml": "the participants under Design › Exclusions",
    "because study.toml says so": "because Design › The same says so",
    "rig.toml does not exist.": "This study has no room yet. Set one up under Room.",
    "rig.toml asks": "the Room page asks",
    "rig.toml says": "the Room page says",
    'write source = "none"': "choose None",
    " in study.toml": " under Design",
    " in rig.toml": " under Room",
}
# Before a sentence. Before a place such as "blocks[2].name", it says where that is.
_FILE_FIRST = re.compile(r"^(?:study|rig)\.toml: (?P<letter>“|[a-z](?=[a-z]* ))", re.MULTILINE)
_IN_FILE = r"(?: in (?:study|rig)\.toml)?"
# Such as "[sound] in rig.toml", and "screen.number".
_TABLE = re.compile(rf"(?<= )(?:the rig's )?\[(?P<table>[a-z]+)\]{_IN_FILE}")
_KEY_OF_TABLE = re.compile(rf"(?<![^ \n])(?P<table>[a-z]+)\.(?P<key>[a-z_]+)\b(?![.\[]\w){_IN_FILE}")
# Not in quotes or in a file's name, where it is the user's own word.
_KEY = re.compile(r"""(?<![-'"`\w/\\.])[a-z]+(?:_[a-z]+)+(?![-'"`\w/\\]|\.\w| =)""")
# Such as "answers, gaze_s and recall", where a plain word is a key too.
_LIST = re.compile(r"(?<![^ ])[a-z_]+(?:, [a-z_]+)*,? (?:and|or) [a-z_]+(?=[.,]?(?:\s|$))")
_IN_LIST = re.compile(r"\b(?!(?:and|or)\b)[a-z_]+")
# The line to write, for which the page has a choice.
_LINE_OF_SAME = re.compile(r"say so under \[same\] in study\.toml: (?:stimuli|questions|blocks) = \{.*\}")


class _Part(NamedTuple):
    """Of a page, for one table of a settings file."""

    place: str
    titles: dict[str, str]


def in_studio_words(text: str, folder: Path | None) -> str:
    """With paths from the study's folder, settings by their titles, and pages for commands and files."""
    if folder:
        text = text.replace(f"{folder}{os.sep}", "")
    if "is not valid TOML" in text:  # only a text editor can mend that
        return text
    text = _LINE_OF_SAME.sub("pool them under [same].", text)
    text = _TABLE.sub(_place_of_table, text)
    text = _KEY_OF_TABLE.sub(_place_of_key, text)
    for words, studio_words in _IN_PLACE_OF.items():
        text = text.replace(words, studio_words)
    keys = set(_KEY.findall(text))
    text = _LIST.sub(_titles_of_list, text)
    text = _KEY.sub(lambda key: _title(key[0], keys), text)
    return _FILE_FIRST.sub(lambda start: start["letter"].upper(), text)


def all_in_studio_words(texts: Iterable[str], folder: Path) -> list[str]:
    return [in_studio_words(text, folder) for text in texts]


def beside_its_field(problem: str, folder: Path) -> str:
    """A mistake in a form, without any advice for those who write the file."""
    text = in_studio_words(problem.partition(" In the file,")[0], folder)
    return text[:1].upper() + text[1:]


def _place_of_table(found: re.Match[str]) -> str:
    part = _parts().get(found["table"])
    return part.place if part else found[0]


def _place_of_key(found: re.Match[str]) -> str:
    part = _parts().get(found["table"])
    if part is None or found["key"] not in part.titles:
        return found[0]
    return f"“{part.titles[found['key']]}” under {part.place}"


def _titles_of_list(found: re.Match[str]) -> str:
    keys = set(_IN_LIST.findall(found[0]))
    if not _KEY.search(found[0]) or not any(keys <= titles.keys() for titles in _titles_by_model()):
        return found[0]
    return _IN_LIST.sub(lambda key: _title(key[0], keys), found[0])


def _title(key: str, named_keys: Collection[str]) -> str:
    """Several models may have the key. The one that has most of the message's other keys is meant."""
    models = [titles for titles in _titles_by_model() if key in titles]
    most_shared = max((len(titles.keys() & named_keys) for titles in models), default=0)
    found = {titles[key] for titles in models if len(titles.keys() & named_keys) == most_shared}
    return f"“{found.pop()}”" if len(found) == 1 else key


@cache
def _schemas() -> dict[str, dict[str, Any]]:
    return {page: model.model_json_schema() for page, model in _PAGES.items()}


def _titles_in(model: dict[str, Any]) -> dict[str, str]:
    return {key: setting.get("title", key) for key, setting in model.get("properties", {}).items()}


@cache
def _titles_by_model() -> list[dict[str, str]]:
    return [_titles_in(model) for schema in _schemas().values() for model in schema["$defs"].values()]


@cache
def _parts() -> dict[str, _Part]:
    """By the name of their table."""
    parts: dict[str, _Part] = dict.fromkeys(_DEVICE_TABLES, _Part("Room › Devices", {}))
    for page, schema in _schemas().items():
        for table, setting in schema["properties"].items():
            if table not in (*_BLOCK_TABLES, *_DEVICE_TABLES):
                model = schema["$defs"].get(setting.get("$ref", "").removeprefix("#/$defs/"), {})
                title = setting.get("title") or model["title"]
                parts[table] = _Part(f"{page} › {title}", _titles_in(model))
    parts["conditions"] = _Part("Design › Title and conditions", {})
    return parts
