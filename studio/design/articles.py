"""The articles of a web block, each a file of its own."""

from itertools import count
from pathlib import Path

from starlette.routing import BaseRoute

from ...configs.blocks.web import Article
from ...configs.model import read_text
from ...core.copies import first_free
from ...core.errors import UserError
from ...core.files import move, replace_text
from ...experiment.sides import side_of
from ..opened import OpenStudy
from ..routing import action
from ..settings import settings_routes


def article_routes(opened: OpenStudy) -> list[BaseRoute]:
    def path_of(file: str) -> Path:
        path = opened.inside(file)
        if path.suffix != ".toml" or path.parent == opened.folder:
            raise UserError(f"{file} is not an article.")
        return path

    def to_confirm(_: Article) -> list[str]:
        from ...experiment.session.ledger import has_participants

        return ["the article"] if has_participants(side_of(opened.folder)) else []

    def copy(file: str) -> str:
        """A new article starts as a copy, so that it is whole from the first."""
        path = path_of(file)
        new = first_free(path.with_name(f"article-{number}.toml") for number in count(1))
        replace_text(new, read_text(path))
        return new.relative_to(opened.folder).as_posix()

    def set_aside(file: str) -> None:
        """Under a name that no block reads."""
        path = path_of(file)
        move(path, first_free(path.with_suffix(f".removed{number}") for number in count(1)))

    return [
        *settings_routes(path_of, Article, to_confirm),
        action("/copy", copy),
        action("/set-aside", set_aside),
    ]
