"""Breaking text into lines, for the window, the web pages and their pictures."""

import re
import unicodedata
from collections.abc import Callable, Iterator
from itertools import pairwise

SOFT_HYPHEN = "\u00ad"
_VOWELS = "aeiouyäöüáéíóúàèìòùâêîôûåæøãõąęěůýőűıаеёиоуыэюяієїαεηιουωάέήίόύώ"
# Consonants that go to the next line together.
_ONSETS = "sch[lmnrw]?|ch|ck|ph|th|qu|sz|cz|rz|[bcfgp][lr]|(?<!c)k[lr]|[dt]r"
_SYLLABLE = re.compile(rf"(?:{_ONSETS}|[^\W\d_{_VOWELS}])[{_VOWELS}]+", re.IGNORECASE)
# The s that joins a German compound stays with the first word.
_JOINING_S = re.compile(rf"(?:ung|[hk]eit|schaft|tion|tät)(?=s[{_VOWELS}])", re.IGNORECASE)
_LEAST_LETTERS = 3
_LONG_WORD = re.compile(rf"(?:[^\W\d_]|{SOFT_HYPHEN}){{10,}}")
# A line may end after a space or a hyphen and, in Chinese and Japanese, after nearly any character.
_LINE_END = re.compile(
    r"(?<= )(?! )|(?<=[^\W\d]-)(?=\w)|(?<=[\u3001-\u30ff\u4e00-\u9fff\uff01-\uff5e])(?![ 、。，！？])"
)
_SIGNED_NUMBER = re.compile(r"(?<!\S)(?=[-+−]\d)")
_LEFT_TO_RIGHT_MARK = "\u200e"


def syllables(word: str) -> list[str]:
    """The parts between which a hyphen may stand.

    Soft hyphens in the word decide. Without any, a part begins at the last consonant before a vowel,
    which is the rule of German and most European languages but misses many joints of compounds.
    """
    if SOFT_HYPHEN in word:
        return word.split(SOFT_HYPHEN)
    joints = {match.end() for match in _JOINING_S.finditer(word)}
    starts = [match.start() for match in _SYLLABLE.finditer(word)]
    starts = [at + 1 if at in joints else at for at in starts]
    cuts = [at for at in starts if _LEAST_LETTERS <= at <= len(word) - _LEAST_LETTERS]
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


def hyphenations(text: str) -> dict[str, str]:
    """Each long word that can be divided, and the same with soft hyphens."""
    divided = {word: SOFT_HYPHEN.join(syllables(word)) for word in _LONG_WORD.findall(text)}
    return {word: soft for word, soft in divided.items() if soft != word}


def wrap(paragraph: str, fits: Callable[[str], bool], hyphenate: bool) -> list[str]:
    """Lines in reading order. A word too long for a line of its own is divided only if `hyphenate`."""
    lines = [""]
    for word in _LINE_END.split(paragraph):
        whole = word.replace(SOFT_HYPHEN, "")
        if fits((lines[-1] + whole).rstrip()):
            lines[-1] += whole
        elif hyphenate and not fits(whole.rstrip()):
            lines += _divide(word, fits)
        else:
            lines.append(whole)
    return [line.strip() for line in lines if line.strip()] or [""]


def _divide(word: str, fits: Callable[[str], bool]) -> Iterator[str]:
    line, *others = syllables(word)
    for count, syllable in enumerate(others, 1):
        ending = "" if count == len(others) else "-"
        if fits(line + syllable.rstrip() + ending):
            line += syllable
        else:
            yield f"{line}-"
            line = syllable
    yield line


def has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in text)


def drawn_lines(text: str, fits: Callable[[str], bool], hyphenate: bool, right_to_left: bool) -> list[str]:
    """Lines for a renderer that only sets one character after another, from the left.

    Hebrew and Arabic are turned round after they are wrapped, or the last line would come first.
    """
    lines = []
    for paragraph in text.split("\n"):
        if has_right_to_left(paragraph):
            wrapped = wrap(_join_letters(paragraph), fits, hyphenate)
            lines += [_visual_order(line, right_to_left) for line in wrapped]
        else:
            lines += wrap(paragraph, fits, hyphenate)
    return lines


def _join_letters(paragraph: str) -> str:
    from arabic_reshaper import ArabicReshaper

    return ArabicReshaper({"delete_harakat": False, "shift_harakat_position": True}).reshape(paragraph)


def _visual_order(line: str, right_to_left: bool) -> str:
    from bidi.algorithm import get_display

    # Without the mark, -3 would be drawn as 3-.
    marked = _SIGNED_NUMBER.sub(_LEFT_TO_RIGHT_MARK, line)
    return str(get_display(marked, base_dir="R" if right_to_left else None)).replace(_LEFT_TO_RIGHT_MARK, "")
