"""Settings files: TOML checked against strict models, with errors that name the file and the key."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import tomli
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    ValidationInfo,
)

from ..core.errors import UserError, suggest
from .problems import invalid_settings, problems_in

MAX_TOML_BYTES = 2_000_000

# A settings file, or one table of it, as TOML gives it. No model has checked it.
RawSettings = dict[str, Any]


class Model(BaseModel):
    """A table of settings. Unknown keys are refused, since a misspelt one would silently do nothing."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )
    # Keys that change nothing that a participant sees, and so may be edited while a study runs.
    for_analysis: ClassVar[set[str]] = set()


def all_different(values: Sequence[Any]) -> Sequence[Any]:
    seen = set()
    for value in values:
        if str(value).casefold() in seen:
            raise ValueError(f"'{value}' is there twice.")
        seen.add(str(value).casefold())
    return values


def as_list(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _plain_name(name: str) -> str:
    if not re.fullmatch(r"[\w-]{1,40}", name):
        raise ValueError(f"'{name}' cannot be a name. Use up to 40 letters, digits, - and _, with no space.")
    return name


def known_tag(thing: str, key: str, models: Sequence[type[BaseModel]]) -> Callable[[Any], Any]:
    """A validator for a table whose `key` says which of the models it is, in any letter case."""
    tags = [model.model_fields[key].default for model in models]

    def check(table: Any) -> Any:
        if not isinstance(table, dict):
            return table
        tag = str(table.get(key, "")).strip().lower()
        if tag not in tags:
            choices = ", ".join(f'"{one}"' for one in tags)
            given = f", not '{table[key]}'" if key in table else ""
            raise ValueError(f"{thing} needs {key} = one of {choices}{given}.")
        return table | {key: tag}

    return check


# What a block, a question or a factor is called in tables and file names.
Name = Annotated[str, AfterValidator(_plain_name)]
Label = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Labels = Annotated[list[Label], Field(max_length=200), AfterValidator(all_different)]
Trimmed = Annotated[str, StringConstraints(strip_whitespace=True)]
OneOrMore = Annotated[Labels, BeforeValidator(as_list)]


def _either_slash(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if re.search(r"[\b\t\n\f\r]", value):  # what TOML makes of the backslash in "stimuli\new"
        raise ValueError("write this path with / in place of \\.")
    return value.replace("\\", "/")


def _in_folder(written: Path, info: ValidationInfo) -> Path:
    context = info.context or {}
    path = context.get("folder", Path())
    for part in written.parts:
        # A file from a Mac keeps its accents apart from their letters, wherever it is copied.
        decomposed = path / unicodedata.normalize("NFD", part)
        path /= part
        if not path.exists() and decomposed.exists():
            path = decomposed
    if context.get("need_files", True) and not path.exists():
        nearby = [other.name for other in path.parent.glob("*")]
        remedy = suggest(path.name, nearby) if nearby else ""
        raise ValueError(f"{path} does not exist. {remedy}".strip())
    return path


# A file or folder that must exist, given relative to the settings file.
StudyPath = Annotated[Path, BeforeValidator(_either_slash), AfterValidator(_in_folder)]
# One of those, or a list of them.
StudyPaths = Annotated[list[StudyPath], BeforeValidator(as_list)]

M = TypeVar("M", bound=BaseModel)


def read_text(path: Path) -> str:
    if not path.is_file():
        raise UserError(f"{path} does not exist.")
    if path.stat().st_size > MAX_TOML_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_TOML_BYTES // 10**6} MB for a settings file.")
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text. Save it again with the encoding UTF-8.") from error


def load_toml(path: str | Path, model: type[M], *, need_files: bool = True) -> M:
    """Read a settings file. Every mistake in it is reported at once."""
    path = Path(path)
    return parse_toml(read_text(path), model, path, need_files=need_files)


def parse_toml(text: str, model: type[M], path: Path, *, need_files: bool = True) -> M:
    """As `load_toml`, for the text of a file that is, or was, at `path`."""
    return validate(toml_data(text, path), model, path, need_files=need_files)


def toml_data(text: str, path: Path) -> RawSettings:
    try:
        return tomli.loads(unicodedata.normalize("NFC", text))
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}. {_syntax_remedy(str(error), text)}") from error


def _syntax_remedy(error: str, text: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1].strip(" \t\r") if place else ""
    remedy = "Put text in straight double quotes, write decimals with a point, and use / in paths."
    if "twice" in error or "overwrite" in error:
        remedy = "Each [heading], and each key under it, may stand only once."
    elif "\xa0" in line.split('"')[0]:
        remedy = "It has a no-break space, as text copied from a web page does. Type its spaces again."
    return f"The line is: {line[:80]}\n{remedy}" if line else remedy


def validate(data: RawSettings, model: type[M], path: Path, *, need_files: bool = True) -> M:
    try:
        return model.model_validate(data, context={"folder": path.parent, "need_files": need_files})
    except ValidationError as error:
        raise invalid_settings(path, problems_in(error, data, model)) from error
