import http.client
import json
import mimetypes
from urllib.parse import urlsplit

import psutil
import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from adgaze.core.errors import UserError
from adgaze.core.local_server import page_beside, serve


async def echo(request):
    return PlainTextResponse(await request.body() or b"hello")


def mistake(request):
    raise UserError("Name the region.")


ROUTES = [Route("/", echo, methods=["GET", "POST"]), Route("/mistake", mistake)]


@pytest.fixture(scope="module")
def url():
    with serve(ROUTES, max_body_bytes=100) as address:
        yield urlsplit(address)


def fetch(url, path=None, body=None, **headers):
    connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
    connection.request("GET" if body is None else "POST", path or url.path, body, headers)
    response = connection.getresponse()
    result = response.status, response.read().decode()
    connection.close()
    return result


def test_own_pages_are_served(url):
    assert fetch(url) == (200, "hello")
    assert fetch(url, body=b"x" * 100, Origin=f"http://{url.netloc}") == (200, "x" * 100)


def test_a_request_without_the_token_is_refused(url):
    for path in ("/", "/mistake", url.path[:-2] + "/", url.path[:-1] + "x/", "/%C3%A9/"):
        assert fetch(url, path)[0] == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.org"},
        {"Origin": "http://example.org"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(url, headers):
    assert fetch(url, **headers)[0] == 403


def test_bodies_are_limited(url):
    assert fetch(url, body=b"x" * 101)[0] == 413
    assert fetch(url, body=b"0\r\n\r\n", **{"Transfer-Encoding": "chunked"})[0] == 411


def test_a_mistake_reaches_the_page_as_text(url):
    status, body = fetch(url, url.path + "mistake")
    assert (status, json.loads(body)) == (400, {"error": "Name the region.", "arguments": []})


def test_it_listens_on_loopback_and_only_while_it_is_open():
    def listening(port):
        found = psutil.Process().net_connections()
        return [c.laddr.ip for c in found if c.status == "LISTEN" and c.laddr.port == port]

    with serve(ROUTES) as address:
        assert listening(urlsplit(address).port) == ["127.0.0.1"]
    assert listening(urlsplit(address).port) == []


def test_scripts_keep_their_type_where_the_system_calls_them_plain_text(tmp_path, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    assert mimetypes.guess_type("main.js")[0] == "text/plain"
    (tmp_path / "page").mkdir()
    (tmp_path / "page" / "main.js").write_text("", "utf-8")
    with serve([page_beside(tmp_path / "server.py")]) as address:
        url = urlsplit(address)
        connection = http.client.HTTPConnection(url.hostname, url.port, timeout=30)
        connection.request("GET", url.path + "main.js")
        assert connection.getresponse().headers.get_content_type() == "text/javascript"
        connection.close()
