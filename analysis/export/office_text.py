"""Text as both the workbook and the slides hold it."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ..scores.verdicts import Verdict

FURTHER_FINDINGS = "Further findings, which are exploratory"
NO_ANSWER = "There is no primary comparison"
SIMULATED = "SIMULATED DATA: made by adgaze's simulator. No person was recorded."
# Control characters but the line break, and what XML has no place for.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text.replace("\r\n", "\n"))


def width_em(text: str) -> float:
    """About as in Arial, and on the wide side."""
    return sum(map(_character_em, text))


@cache
def _character_em(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF" or character in "mwMW%…":
        return 1.0
    if character in " fijlrt.,:;()'":
        return 0.32
    if character.isupper():
        return 0.76
    return 0.57 if character.isascii() else 0.63


def verdict_lines(verdict: "Verdict") -> list[tuple[str, str]]:
    """What stands under its headline, each part with its label."""
    lines = {"How sure": verdict.evidence, "Why": verdict.why, "For whom": verdict.for_whom}
    return [(label, text) for label, text in lines.items() if text]
