"""Which typed number chooses which option. A number never chooses an option that shows another."""

import re
import unicodedata
from collections.abc import Sequence

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
# As in "7", "$7", "-3 = very bad", "18-24", "Very bad (-3)" and "Extremely 10".
_NUMBERED = re.compile(rf"[^\w+-]*?({_NUMBER})\W*$|\(?({_NUMBER})|.*[\s(=:]({_NUMBER})\)?$", re.DOTALL)
_SIGNS = {",": ".", "٫": ".", "−": "-", "–": "-", "،": ".", "，": ".", "．": ".", "。": ".", "－": "-"}
_MOST_PLACE_KEYS = 9


def plain(text: str) -> str:
    """With the digits of any script, a decimal comma and a typographic minus as ASCII has them."""
    return "".join(str(unicodedata.decimal(sign, _SIGNS.get(sign, sign))) for sign in text)


def _own_number(option: str) -> str:
    match = _NUMBERED.match(plain(option.strip()))
    return "".join(match.groups("")).removeprefix("+") if match else ""


def label_options(options: Sequence[str]) -> tuple[list[str], dict[str, int]]:
    """What each button says, and the index of the option that each typed number chooses.

    An option that holds a number answers to it. The others answer to their place, which is then
    written on them, unless the options' own numbers count in another way.
    """
    numbers = [_own_number(option) for option in options]
    by_place = all(number in ("", str(place)) for place, number in enumerate(numbers, 1))
    labels = list(options)
    if by_place and len(options) <= _MOST_PLACE_KEYS:
        for index, option in enumerate(options):
            if not numbers[index]:
                numbers[index] = str(index + 1)
                labels[index] = f"{index + 1}   {option}".rstrip()
    keys = {number: index for index, number in enumerate(numbers) if number and numbers.count(number) == 1}
    return labels, keys


def is_unfinished(typed: str, keys: dict[str, int]) -> bool:
    """Whether a further key could make another option's number of it, as 1 may become 10."""
    return any(number != typed and number.startswith(typed) for number in keys)


def type_on(typed: str, sign: str, keys: dict[str, int]) -> str:
    """What stands typed after one more sign. A number that no option has is dropped whole."""
    # A minus is kept even on a scale without one, or -3 would be taken for 3.
    if sign == "-":
        return sign
    if any(number.startswith(typed + sign) for number in keys):
        return typed + sign
    doubled = typed.endswith(sign)
    return typed if doubled else ""
