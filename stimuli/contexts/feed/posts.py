"""The posts of a feed, from its folders: a file is a post, and a folder of files is a carousel."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ....configs.blocks.feed import FeedBlock
from ....core.errors import UserError
from ....core.files import natural_key
from ...stimulus import Use
from ..creatives import Creative, find_creatives

# Begins the name of each ordinary post, so that an ad may have a file of the same name.
ORDINARY = "post-"
MAX_CARDS = 10


class Post(NamedTuple):
    # Its file's or its folder's.
    name: str
    path: Path
    # More than one make a carousel.
    cards: list[Creative]

    @property
    def id(self) -> str:
        return self.cards[0].id

    @property
    def is_ad(self) -> bool:
        return self.cards[0].use == "ad"


def feed_posts(block: FeedBlock) -> list[Post]:
    """The ads and then the ordinary posts, each in the order of their names."""
    posts = [*_posts(block, block.ads, "ad", ""), *_posts(block, block.posts, "extra", ORDINARY)]
    taken: dict[str, Post] = {}
    for post in posts:
        for name in {post.cards[0].carousel, *(card.name for card in post.cards)} - {""}:
            other = taken.setdefault(name.casefold(), post)
            if other is not post:
                raise UserError(f"{other.path} and {post.path} are both called '{name}'. Rename one.")
    ad_paths = {post.path for post in posts if post.is_ad}
    for post in posts:
        both = ad_paths & {post.path, *(card.source[0] for card in post.cards)}
        if both and not post.is_ad:
            raise UserError(
                f"{min(both)} is both an ad and an ordinary post of '{block.name}'. "
                "Keep the ads' folder beside that of the posts, not within it."
            )
    return posts


def _posts(block: FeedBlock, places: Sequence[Path], use: Use, start: str) -> Iterator[Post]:
    for place in places:
        singles = find_creatives(block, [place], use, start)
        posts = [Post(one.name.removeprefix(start), one.source[0], [one]) for one in singles]
        inside = place.iterdir() if place.is_dir() else ()
        folders = [path for path in inside if path.is_dir() and not path.name.startswith((".", "_"))]
        posts += [_carousel(block, folder, use, start) for folder in folders]
        yield from sorted(posts, key=lambda post: natural_key(post.name))


def _carousel(block: FeedBlock, folder: Path, use: Use, start: str) -> Post:
    name = unicodedata.normalize("NFC", folder.name)
    cards = list(find_creatives(block, [folder], use, f"{start}{name}-"))
    if not 0 < len(cards) <= MAX_CARDS:
        raise UserError(
            f"{folder} holds {len(cards)} pictures and videos. A folder among a feed's posts or ads is a "
            f"carousel, of up to {MAX_CARDS} cards. If it is not meant as one, move it elsewhere."
        )
    if len({card.name.casefold() for card in cards}) < len(cards):
        raise UserError(f"Two files in {folder} differ only in their endings. Rename one.")
    ad = name if use == "ad" else ""
    return Post(name, folder, [replace(card, carousel=start + name, ad=ad) for card in cards])
