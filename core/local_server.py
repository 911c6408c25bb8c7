"""Serves a page to a browser on this computer, and to nobody else."""

import mimetypes
import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import uvicorn
from starlette.applications import Starlette
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from .errors import UserError, as_user_error

MAX_BODY_BYTES = 5_000_000
_MEDIA_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_HEADERS = {
    # The address holds the token, so it must not be passed on. "no-referrer" would blank our own Origin.
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


@contextmanager
def serve(
    routes: Sequence[BaseRoute],
    *,
    max_body_bytes: int = MAX_BODY_BYTES,
    max_upload_bytes: int = 0,
    headers: Mapping[str, str] | None = None,
    preferred_port: int = 0,
) -> Iterator[str]:
    """Serve the routes from a thread, and yield their address: `http://127.0.0.1:PORT/TOKEN/`.

    The token is part of the path, so pages use relative addresses and need no cookie. A `UserError`
    raised by a route becomes status 400 with the body `{"error": message, "arguments": [...]}`. A file is
    uploaded with PUT, which has the larger limit.
    """
    token = secrets.token_urlsafe(24)
    handlers = {UserError: _explain, OSError: _explain}
    app = Starlette(routes=[Mount(f"/{token}", routes=routes)], exception_handlers=handlers)
    with _listener(preferred_port) as listener:
        # Accepted connections inherit this. Without it each small reply waits 40 ms for an acknowledgement.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        config = uvicorn.Config(
            _guarded(app, _Guard(host, token, max_body_bytes, max_upload_bytes), headers or {}),
            log_config=None,
            log_level="error",
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="local server", daemon=True)
        thread.start()
        while not server.started:
            if not thread.is_alive():
                raise RuntimeError("The local web server did not start.")
            time.sleep(0.005)
        try:
            yield f"http://{host}/{token}/"
        finally:
            server.should_exit = True
            thread.join(5)


def _listener(preferred_port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", preferred_port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))


def page_beside(module_file: str) -> Mount:
    """The route for the folder `page` beside a module. It takes every address, so it comes last."""
    return files_in(Path(module_file).with_name("page"))


def files_in(folder: Path, at: str = "/") -> Mount:
    # Windows takes media types from its registry, where they are often wrong, and then no script runs.
    for suffix, media_type in _MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    return Mount(at, StaticFiles(directory=folder, html=True))


def browse(address: str, finished: threading.Event, *, open_browser: bool = True) -> None:
    """Show a served page in the user's browser, and wait for `finished` or for Ctrl+C."""
    print(f"The page is at {address}\nChanges are saved as you go. Ctrl+C here ends it.", flush=True)
    if open_browser:
        webbrowser.open(address)
    with suppress(KeyboardInterrupt):
        while not finished.wait(0.2):  # on Windows, Ctrl+C cannot interrupt an endless wait
            pass


def _explain(_: Request, error: Exception) -> Response:
    if (mistake := as_user_error(error)) is None:
        raise error
    return JSONResponse({"error": str(mistake), "arguments": mistake.arguments}, 400)


class _Guard(NamedTuple):
    host: str
    token: str
    max_body_bytes: int
    max_upload_bytes: int


def _refusal(scope: Scope, guard: _Guard) -> Response | None:
    headers, host = Headers(scope=scope), guard.host
    # A foreign Host is a name that was pointed at this computer; a foreign Origin is another site's script.
    if headers.get("host") != host or headers.get("origin", f"http://{host}") != f"http://{host}":
        return PlainTextResponse("This page is only for adgaze's own window.", 403)
    given = scope["path"].removeprefix("/").partition("/")[0]
    if not secrets.compare_digest(given.encode(), guard.token.encode()):
        return PlainTextResponse("Open the whole address that adgaze printed.", 403)
    if "transfer-encoding" in headers:
        return PlainTextResponse("A request must state its length.", 411)
    limit_bytes = guard.max_upload_bytes if scope["method"] == "PUT" else guard.max_body_bytes
    if int(headers.get("content-length", 0)) > limit_bytes:
        return JSONResponse({"error": f"The request is over the limit of {limit_bytes:,} bytes."}, 413)
    return None


def _guarded(app: ASGIApp, guard: _Guard, further_headers: Mapping[str, str]) -> ASGIApp:
    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in {**_HEADERS, **further_headers}.items():
                    headers.setdefault(name, value)
            await send(message)

        await (_refusal(scope, guard) or app)(scope, receive, send_with_headers)

    return guarded
