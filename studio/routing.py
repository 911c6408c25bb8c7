"""Turns plain functions into routes. Their annotations check what a page sends."""

import io
import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError, validate_call
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from ..core.errors import UserError
from ..core.files import replacing
from .wording import in_studio_words

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_UPLOAD_BYTES = 2_000_000_000
_NOT_UNDERSTOOD = "The page's request was not understood. Reload the page."


def reading(path: str, function: Callable[..., Any]) -> Route:
    """GET, with the query as keyword arguments."""
    call = _checked(function)
    return Route(path, lambda request: call(request, dict(request.query_params)))


def action(path: str, function: Callable[..., Any]) -> Route:
    """POST, with a JSON object as keyword arguments."""
    call = _checked(function)

    async def answer(request: Request) -> Response:
        try:
            arguments = dict(json.loads(await request.body() or "{}"))
        except (ValueError, TypeError, RecursionError) as error:
            raise UserError(_NOT_UNDERSTOOD) from error
        return await run_in_threadpool(call, request, arguments)

    return Route(path, answer, methods=["POST"])


def upload(path: str, place: Callable[..., Path], then: Callable[[Path], Any]) -> Route:
    """PUT of one file. `place` gets the query and says where it goes, and `then` gets the whole file."""
    checked_place = _arguments_checked(place)

    async def answer(request: Request) -> Response:
        target = await run_in_threadpool(checked_place, dict(request.query_params))
        try:
            with replacing(target) as temporary, temporary.open("wb") as file:
                async for block in request.stream():
                    file.write(block)
        except ClientDisconnect:
            return Response(status_code=400)
        return as_response(await run_in_threadpool(then, target))

    return Route(path, answer, methods=["PUT"])


def as_response(value: Any) -> Response:
    """JSON, unless it is a response already. Dataclasses and models become objects, and NaN null."""
    if isinstance(value, Response):
        return value
    content = to_json(value, inf_nan_mode="null", fallback=lambda number_or_array: number_or_array.tolist())
    return Response(content, media_type="application/json")


def jpeg_response(picture: "Image", quality: int, headers: dict[str, str]) -> Response:
    file = io.BytesIO()
    picture.save(file, "JPEG", quality=quality)
    return Response(file.getvalue(), media_type="image/jpeg", headers=headers)


def _checked(function: Callable[..., Any]) -> Callable[[Request, dict[str, Any]], Response]:
    call = _arguments_checked(function)

    def answer(request: Request, arguments: dict[str, Any]) -> Response:
        try:
            return as_response(call(arguments))
        except UserError as error:
            error.args = (in_studio_words(str(error), request.scope.get("study_folder")),)
            raise

    return answer


def _arguments_checked(function: Callable[..., Any]) -> Callable[[dict[str, Any]], Any]:
    validated = validate_call(function)

    def call(arguments: dict[str, Any]) -> Any:
        try:
            return validated(**arguments)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            raise UserError(f"{_NOT_UNDERSTOOD} ({place}: {problem['msg']})") from error

    return call
