"""Settings files: TOML checked against strict models, with errors that name the file and the key."""

from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import tomli
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, ValidationInfo
from pydantic_core import ErrorDetails

from ..core.errors import UserError, suggest

MAX_TOML_BYTES = 2_000_000


class Model(BaseModel):
    """A table of settings. Unknown keys are refused, since a misspelt one would silently do nothing."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True, coerce_numbers_to_str=True
    )


def _either_slash(value: Any) -> Any:
    return value.replace("\\", "/") if isinstance(value, str) else value


def _in_folder(path: Path, info: ValidationInfo) -> Path:
    context = info.context or {}
    path = context.get("folder", Path()) / path
    if context.get("need_files", True) and not path.exists():
        nearby = [other.name for other in path.parent.glob("*")]
        raise ValueError(f"{path} does not exist. {suggest(path.name, nearby) if nearby else ''}".strip())
    return path


# A file or folder that must exist, given relative to the settings file.
StudyPath = Annotated[Path, BeforeValidator(_either_slash), AfterValidator(_in_folder)]
# One of those, or a list of them.
StudyPaths = Annotated[list[StudyPath], BeforeValidator(lambda v: v if isinstance(v, list) else [v])]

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
    try:
        data = tomli.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(
            f"{path} is not valid TOML: {error}. Put text in straight double quotes, "
            "write decimals with a point, and use / in paths."
        ) from error
    return validate(data, model, path, need_files=need_files)


def validate(data: dict[str, Any], model: type[M], path: Path, *, need_files: bool = True) -> M:
    try:
        return model.model_validate(data, context={"folder": path.parent, "need_files": need_files})
    except ValidationError as error:
        problems = dict.fromkeys(_describe(problem, data, model) for problem in error.errors()[:20])
        raise UserError("\n".join(f"{path}: {problem}" for problem in problems)) from error


def _describe(problem: ErrorDetails, data: Any, model: type[BaseModel]) -> str:
    place, keys = "", []
    for index, part in enumerate(problem["loc"]):
        if isinstance(part, int) and isinstance(data, list) and part < len(data):
            place, data = f"{place}[{part + 1}]", data[part]
        elif isinstance(data, dict) and (part in data or index == len(problem["loc"]) - 1):
            place, data = f"{place}.{part}".lstrip("."), data.get(part)
            keys.append(part)
    if problem["type"] == "extra_forbidden":
        return f"unknown key {place}. {suggest(str(keys[-1]), _keys_at(model, keys[:-1]))}"
    if problem["type"] == "missing":
        return (
            f"{place} is missing." if isinstance(problem["loc"][-1], str) else f"{place} has too few items."
        )
    message = problem["msg"].removeprefix("Value error, ").replace("Input should", "should")
    if problem["type"] != "value_error" and not isinstance(problem["input"], dict):
        message += f", not {repr(problem['input'])[:80]}."
    return f"{place}: {message}" if place else message


def _keys_at(annotation: Any, keys: list[Any]) -> list[str]:
    """The keys that the table at this place may hold."""
    if get_origin(annotation) is None and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = annotation.model_fields
        if not keys:
            return list(fields)
        return _keys_at(fields[keys[0]].annotation, keys[1:]) if keys[0] in fields else []
    inner = keys[1:] if get_origin(annotation) is dict else keys
    return list(dict.fromkeys(key for part in get_args(annotation) for key in _keys_at(part, inner)))
