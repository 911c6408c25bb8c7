"""Finds brands in a typed answer."""

import unicodedata
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Mention(NamedTuple):
    brand: str
    words: str


def brand_key(text: str) -> str:
    return "".join(one for one in unicodedata.normalize("NFKD", text).casefold() if one.isalnum())


def find_brands(answer: str, codes: Mapping[str, Sequence[str]]) -> list[Mention]:
    words = answer.split()
    return [
        Mention(brand, word)
        for word in words
        for brand, others in codes.items()
        if brand_key(word) in map(brand_key, (brand, *others))
    ]
