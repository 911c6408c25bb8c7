"""Turns an MHTML file into a folder. Its parts name each other by web address, so those are rewritten."""

import email
import html
import json
import re
from collections.abc import Callable
from contextlib import suppress
from email.message import Message
from pathlib import Path
from urllib.parse import unquote, urldefrag, urljoin

from ....configs.study import Study
from ....core.cached import read_cached_json
from ....core.errors import UserError
from ....core.files import replace_text
from ...shown.store import content_hash

MHTML_SUFFIXES = (".mhtml", ".mht")
# Browsers tell other pictures, fonts and videos by their content.
_SUFFIXES = {"text/html": ".html", "text/css": ".css", "image/svg+xml": ".svg"}
# What comes before an address, and the address.
_ATTRIBUTE = re.compile(r"""(\b(?:src|href|poster|background)\s*=\s*)("[^"]*"|'[^']*'|[^\s>]+)""", re.I)
_SOURCE_SET = re.compile(r"""(\bsrcset\s*=\s*)("[^"]*"|'[^']*')""", re.I)
_IN_STYLE = re.compile(r"""(url\(\s*|@import\s+(?=["']))("[^"]*"|'[^']*'|&quot;.*?&quot;|[^\s)]+)""", re.I)
_QUOTED = re.compile(r"""("|'|&quot;|)(.*)\1""", re.S)
# Every byte is a character of it, so a page of any encoding goes through unchanged.
_BYTES = "latin-1"


def unpack(study: Study, path: Path) -> dict[str, Path]:
    """Its parts by their new names, the page itself first. They are written to the cache once."""
    folder = study.cache_folder / "saved" / content_hash(study, path)[:20]
    sizes = read_cached_json(folder / "parts.json")
    if not sizes or any(_size(folder / name) != size for name, size in sizes.items()):
        folder.mkdir(parents=True, exist_ok=True)
        sizes = {name: (folder / name).write_bytes(content) for name, content in _rewritten(path).items()}
        replace_text(folder / "parts.json", json.dumps(sizes))
    return {name: folder / name for name in sizes}


def _size(path: Path) -> int | None:
    return path.stat().st_size if path.is_file() else None


def _rewritten(path: Path) -> dict[str, bytes]:
    archive = email.message_from_bytes(path.read_bytes())
    parts = [part for part in archive.walk() if not part.is_multipart()]
    if not parts or parts[0].get_content_type() != "text/html":
        raise UserError(f"{path} holds no web page. Save it again as “Webpage, single file”.")
    if archive.defects:
        raise UserError(f"{path} is cut off or damaged. Copy or save it again.")
    names = [f"{number}{_SUFFIXES.get(part.get_content_type(), '')}" for number, part in enumerate(parts)]
    by_address = {}
    for name, part in zip(names, parts, strict=True):
        content_id = str(part.get("Content-ID", "")).strip("<> ")
        for address in filter(None, (_location(part), f"cid:{content_id}")):
            by_address.setdefault(unquote(address), name)
    contents = {}
    for name, part in zip(names, parts, strict=True):
        content = bytes(part.get_payload(decode=True))  # type: ignore[arg-type]
        if name.endswith((".html", ".css")):
            # A style sheet that was part of the page has no address, and counts from the page's.
            base = _location(part) if "://" in _location(part) else _location(parts[0])
            text = _relinked(content.decode(_BYTES), base, by_address, is_html=name.endswith(".html"))
            content = text.encode(_BYTES)
        contents[name] = content
    return contents


def _location(part: Message) -> str:
    return "".join(str(part.get("Content-Location", "")).split())


def _relinked(text: str, base: str, by_address: dict[str, str], is_html: bool) -> str:
    def local(address: str) -> str:
        written = address.encode(_BYTES).decode("utf-8", "replace").strip()
        with suppress(ValueError):  # what is no address stays as it is
            whole, fragment = urldefrag(urljoin(base, html.unescape(written) if is_html else written))
            name = by_address.get(unquote(whole))
            if name and written and not written.startswith("#"):
                return f"{name}#{address.partition('#')[2]}" if fragment else name
        return address

    def each_local(candidates: str) -> str:
        return re.sub(r"[^\s,]\S*[^\s,]", lambda word: local(word[0]), candidates)

    def within_quotes(change: Callable[[str], str]) -> Callable[[re.Match[str]], str]:
        def replacement(found: re.Match[str]) -> str:
            quote, value = _QUOTED.fullmatch(found[2]).groups()  # type: ignore[union-attr]
            return found[1] + quote + change(value) + quote

        return replacement

    if is_html:
        text = _ATTRIBUTE.sub(within_quotes(local), text)
        text = _SOURCE_SET.sub(within_quotes(each_local), text)
    return _IN_STYLE.sub(within_quotes(local), text)
