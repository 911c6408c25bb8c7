"""Finds showings in a recording's plain messages and markers, by the user's patterns."""

import re
from dataclasses import replace

import numpy as np

from ...core.errors import UserError
from .export import Export, Showing

NAME = "{stimulus}"
# No tracker writes no row at all for this long, unless it was stopped between two trials.
_PAUSE_S = 1.0
# Messages are cut to this, since each * makes a match slower.
_LONGEST_MESSAGE = 300
_MOST_WILDCARDS = 3
# What an EyeLink writes by itself.
_HOUSEKEEPING = re.compile(r"!|VALIDATE|DRIFTCORRECT|RECCFG|ELCL|THRESHOLDS|PUPIL_DATA|CAMERA_|\w+_COORDS")


def compile_pattern(pattern: str, argument: str = "onset_pattern") -> re.Pattern[str]:
    """`{stimulus}` stands for the name, and `*` for anything. Letter case and spacing do not count."""
    pattern = re.sub(r"\*+", "*", " ".join(pattern.split()))
    pieces = re.split(r"(\{[^{}]*\}|\*)", pattern)
    names = [piece for piece in pieces[1::2] if piece != "*"]
    if not pattern or names not in ([], [NAME]) or pattern.count("*") > _MOST_WILDCARDS:
        raise UserError(
            f"'{pattern}' is no pattern. Write the message as it is, with {NAME} once for the name of the "
            f'stimulus and up to {_MOST_WILDCARDS} * for whatever else varies, as in "SHOW {NAME} *".',
            arguments=[argument],
        )
    wildcards = {NAME: "(?P<name>.+?)", "*": ".*?"}
    return re.compile("".join(wildcards.get(piece) or re.escape(piece) for piece in pieces), re.IGNORECASE)


def marked_showings(export: Export, onset_pattern: str, offset_pattern: str | None = None) -> list[Showing]:
    """Without `{stimulus}`, the whole message is the name."""
    onset = compile_pattern(onset_pattern)
    offset = compile_pattern(offset_pattern, "offset_pattern") if offset_pattern else None
    showings: list[Showing] = []
    for time_s, message in sorted(export.messages, key=lambda message: message[0]):
        text = " ".join(message.split())[:_LONGEST_MESSAGE]
        if offset and (found := offset.fullmatch(text)):
            last = showings[-1] if showings else None
            if last and last.offset_s is None and found.groupdict().get("name", last.name) == last.name:
                last.offset_s = time_s
        elif found := onset.fullmatch(text):
            showings.append(Showing(found.groupdict().get("name", text).strip(), time_s))
    return _ended_by_pauses(export, showings)


def _ended_by_pauses(export: Export, showings: list[Showing]) -> list[Showing]:
    if export.gaze is None or not showings:
        return showings
    time_s = export.gaze["time_s"].to_numpy()
    is_pause = np.diff(time_s) > _PAUSE_S
    if "block" in export.gaze:
        is_pause |= np.diff(export.gaze["block"]) != 0
    pauses_s = np.r_[time_s[:-1][is_pause], np.inf]
    ended = []
    for showing, next_s in zip(showings, [*(one.onset_s for one in showings[1:]), np.inf], strict=True):
        # A message may come just before its trial's first sample.
        pause_s = pauses_s[np.searchsorted(pauses_s, showing.onset_s, side="right")]
        is_ended = showing.offset_s is None and pause_s < next_s
        ended.append(replace(showing, offset_s=float(pause_s)) if is_ended else showing)
    return ended


def message_examples(messages: list[tuple[float, str]], count: int = 8) -> list[str]:
    """One of each of the commonest kinds of message, to write a pattern from."""
    kinds: dict[str, list[str]] = {}
    for _, text in messages:
        if (words := text.split()) and not _HOUSEKEEPING.match(text):
            kind = re.sub(r"\d+", "0", words[0])
            kinds.setdefault(kind, []).append(" ".join(words)[:60])
    return [texts[0] for texts in sorted(kinds.values(), key=len, reverse=True)[:count]]
