"""The words around each post: from the settings, a table in its folder or a text file, or made up."""

import unicodedata
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ....configs.blocks.feed import FeedBlock
from ....configs.model import read_text
from ....core.errors import UserError, suggest
from ...names import file_id, meant
from .posts import Post

_TABLES = ("captions.csv", "captions.xlsx")
_COLUMNS = ("account", "caption", "label", "button", "likes")
# In a cell, where an empty one means the usual label or button.
_NONE = "none"


class PostText(NamedTuple):
    account: str
    caption: str
    # Under the account: "Sponsored", or the post's age.
    label: str
    button: str
    likes: str
    # Whether the account is only the name of the ad's file.
    is_unnamed: bool


def caption_files(posts: Sequence[Post]) -> list[Path]:
    folders = dict.fromkeys(post.path.parent for post in posts)
    paths = [*map(_table_in, folders), *map(_text_file, posts)]
    return [path for path in paths if path]


def _table_in(folder: Path) -> Path | None:
    tables = sorted(path for path in folder.iterdir() if path.name.lower() in _TABLES)
    if len(tables) > 1:
        raise UserError(f"{folder} has both {tables[0].name} and {tables[1].name}. Remove one.")
    return tables[0] if tables else None


def _text_file(post: Post) -> Path | None:
    """Beside the post, or else inside a carousel's folder."""
    is_carousel = post.path.is_dir()
    beside = post.path.with_name(f"{post.path.name if is_carousel else post.path.stem}.txt")
    inside = sorted(post.path.glob("[!.]*.txt")) if is_carousel else []
    return next((path for path in (beside, *inside) if path.is_file()), None)


def stray_text_files(posts: Sequence[Post], folders: Sequence[Path]) -> list[Path]:
    """Those that are no post's caption, as after a slip in a name."""
    used = {_text_file(post) for post in posts}
    return [path for folder in folders for path in sorted(folder.glob("[!.]*.txt")) if path not in used]


def post_words(block: FeedBlock, posts: Sequence[Post], ads: Mapping[str, str]) -> dict[str, PostText]:
    """By the post's id. `ads` has the ad that each is a version of, whose row its versions share."""
    rows: dict[tuple[Path, str], dict[str, str]] = {}
    for folder in dict.fromkeys(post.path.parent for post in posts):
        if table := _table_in(folder):
            rows |= {(folder, name): row for name, row in _rows(table, posts, ads)}
    in_settings = _in_settings(block, {*(post.name for post in posts), *ads.values()})
    words = {}
    for number, post in enumerate(posts):
        name = ads.get(post.id, post.name)
        own_row = rows.get((post.path.parent, post.name), {})
        given = rows.get((post.path.parent, name), {}) | own_row
        if text_file := _text_file(post):
            if "caption" in own_row:
                raise UserError(f"'{post.name}' has a caption in {text_file} and in the table. Remove one.")
            given["caption"] = read_text(text_file).strip()
        given |= in_settings.get(name, {}) | in_settings.get(post.name, {})
        words[post.id] = _completed(block, post, name, number, given)
    return words


def _in_settings(block: FeedBlock, known: set[str]) -> dict[str, dict[str, str]]:
    """The filled fields of each entry, by the post or the ad that it is for."""
    filled = {}
    for written, words in block.captions.items():
        name = meant(written, known)
        if name is None:
            raise UserError(
                f"The block '{block.name}' has a caption for '{written}', which is none of its ads or posts. "
                f"{suggest(written, known)}"
            )
        filled[name] = {key: text.strip() for key, text in words if text.strip()}
    return filled


def _rows(table: Path, posts: Sequence[Post], ads: Mapping[str, str]) -> Iterator[tuple[str, dict[str, str]]]:
    """The filled cells of each row, by the post or the ad that it is for."""
    from ....core.tables import read_table

    cells = read_table(table, text=["file", *_COLUMNS], optional=_COLUMNS)
    if unknown := list(cells.columns.difference(["file", *_COLUMNS])):
        column = unknown[0]
        raise UserError(f"{table} has a column '{column}', which no post shows. {suggest(column, _COLUMNS)}")
    # A block may list only some of a folder's files.
    known = {post.name for post in posts if post.path.parent == table.parent} | set(ads.values())
    known |= {file_id(path) for path in table.parent.iterdir() if path != table}
    seen = set()
    for row in cells.to_dict("records"):
        filled = {
            str(key): unicodedata.normalize("NFC", text.strip()) for key, text in row.items() if text.strip()
        }
        if not filled:
            continue
        written = filled.pop("file", "")
        name = meant(written, known) or meant(Path(written).stem, known)
        if name is None:
            raise UserError(
                f"{table} has a row for '{written}', which is no post there. {suggest(written, known)}"
            )
        if name in seen:
            raise UserError(f"{table} has two rows for '{name}'. Remove one.")
        seen.add(name)
        yield name, filled


def _completed(block: FeedBlock, post: Post, name: str, number: int, given: dict[str, str]) -> PostText:
    """What is made up follows from the name, so that it is alike for everyone and in every version."""
    texts = block.texts
    checksum = zlib.crc32(name.encode())
    hours = 1 + checksum % 23
    likes = 12 + checksum % 900
    if post.is_ad:
        usual = {"account": name.replace("_", " "), "label": texts.sponsored, "button": texts.button}
    else:
        age = texts.age.replace("{hours}", str(hours))
        usual = {"account": texts.accounts[number % len(texts.accounts)], "label": age, "button": ""}
    words = {"caption": "", "likes": str(likes)} | usual | given
    for key in ("label", "button", "likes"):
        if words[key].casefold() == _NONE:
            words[key] = ""
    return PostText(**words, is_unnamed=post.is_ad and "account" not in given)
