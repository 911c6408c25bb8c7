"""Messages name files, settings and commands as a terminal does. The studio's pages have other names."""

import os
import re
from collections import defaultdict
from functools import cache
from pathlib import Path

from ..configs.rig import Rig
from ..configs.study import StudyConfig

_IN_PLACE_OF = {
    "`adgaze aoi`": "the Regions page",
    "`adgaze backup`": "“Back up now” under Collect",
    "`adgaze check`": "“Check” under Room",
    "`adgaze import`": "“Import recordings”",
    "`adgaze recover`": "“Recover” under Collect",
    "`adgaze rename`": "“Change the ID” under Collect",
    "`adgaze pulse`": "“Heartbeats” under Results",
}
# Not in quotes or in a file's name, where it is the user's own word.
_KEY = re.compile(r"""(?<![-'"`\w/\\.])[a-z]+(_[a-z]+)+(?![-'"`\w/\\]|\.\w| =)""")


def in_studio_words(text: str, folder: Path | None) -> str:
    """With paths from the study's folder, settings by their titles, and pages in place of commands."""
    if folder:
        text = text.replace(f"{folder}{os.sep}", "")
    if text.startswith("study.toml: the "):
        text = text.replace("study.toml: the ", "The ", 1)
    for command, place in _IN_PLACE_OF.items():
        text = text.replace(command, place)
    return _KEY.sub(lambda key: _titles().get(key[0], key[0]), text)


@cache
def _titles() -> dict[str, str]:
    """Of the keys that have one title wherever they occur."""
    found = defaultdict(set)
    for schema in (StudyConfig.model_json_schema(), Rig.model_json_schema()):
        for model in (schema, *schema["$defs"].values()):
            for key, setting in model.get("properties", {}).items():
                found[key].add(setting.get("title", key))
    return {key: f"“{titles.pop()}”" for key, titles in found.items() if len(titles) == 1}
