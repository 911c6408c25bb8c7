"""What the studio's server refuses, and the shortcut that starts it."""

import http.client
import json
import shlex
import subprocess
import sys
from contextlib import closing
from urllib.parse import quote, urlsplit

import pytest
from PIL import Image
from studio_pages import studio_at

from adgaze.experiment.new_study import init_empty_study
from adgaze.studio import memory
from adgaze.studio.routing import MAX_UPLOAD_BYTES
from adgaze.studio.server import PAGES
from adgaze.studio.shortcut import make_shortcut


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = init_empty_study(tmp_path_factory.mktemp("studio") / "study", "Title")
    Image.new("RGB", (9, 9)).save(folder.parent / "outside.png")
    Image.new("RGB", (9, 9)).save(folder / "inside.png")
    return folder


@pytest.fixture(scope="module")
def fetch(folder):
    with studio_at(folder, "common") as address:
        url = urlsplit(address)

        def fetch(path, method="GET", body=None, **headers):
            whole = path if path.startswith("/") else url.path + path
            headers = {name.replace("_", "-"): one for name, one in headers.items()}
            with closing(http.client.HTTPConnection(url.netloc)) as connection:
                connection.request(method, whole, body, headers)
                reply = connection.getresponse()
                return reply.status, reply.read()

        fetch.study = url.path.removesuffix("common/")
        yield fetch


@pytest.mark.parametrize("page", PAGES)
def test_every_page_needs_the_token_and_the_studios_own_host_and_origin(fetch, page):
    path = f"{fetch.study}{page}/"
    assert fetch(path)[0] == 200
    assert fetch("/guess/" + path.split("/", 2)[2])[0] == 403
    assert fetch(path, Host="example.org")[0] == 403
    assert fetch(path, Origin="http://example.org")[0] == 403


def test_no_file_outside_the_study_is_served(fetch, folder):
    assert fetch("thumbnail?path=inside.png")[0] == 200
    paths = ["../outside.png", str(folder.parent / "outside.png")]
    if sys.platform != "win32":
        (folder / "link.png").symlink_to(folder.parent / "outside.png")
        paths.append("link.png")
    for path in paths:
        assert fetch(f"thumbnail?path={quote(path)}")[0] == 400
    assert json.loads(fetch("files?path=..")[1])["files"] == [
        {"path": "..", "kind": "other", "names": [], "problem": ""}
    ]


def test_an_upload_stays_under_stimuli_overwrites_nothing_and_has_a_limit(fetch, folder):
    assert fetch("upload?path=stimuli/a/b.png", "PUT", b"first")[0] == 200
    for path in (
        "stimuli/a/b.png",
        "study.toml",
        "new.png",
        "stimuli/../new.png",
        "../new.png",
        "stimuli/nul.png",
    ):
        assert fetch(f"upload?path={quote(path)}", "PUT", b"second")[0] == 400
    status, body = fetch("upload?path=stimuli/large.mp4", "PUT", Content_Length=str(MAX_UPLOAD_BYTES + 1))
    assert status == 413 and b"2,000,000,000" in body
    assert [path.read_bytes() for path in folder.parent.rglob("*") if path.stem in ("b", "new", "large")] == [
        b"first"
    ]


def test_loose_uploads_never_join_a_folder_that_a_block_shows_whole(fetch, folder):
    settings = "# not 'stimuli/added-2'\n[[blocks]]\nkind = 'stills'\npictures = ['stimuli\\added']\n"
    (folder / "study.toml").write_text(settings, "utf-8")
    asked = json.dumps({"name": "added", "loose_files": ["new.png"]})
    assert fetch("new-folder", "POST", asked) == (200, b'"stimuli/added-2"')


@pytest.mark.skipif(sys.platform != "linux", reason="reads a Linux shortcut")
def test_the_shortcut_starts_one_studio_however_often_it_is_clicked(tmp_path, monkeypatch):
    for name, value in {"XDG_DATA_HOME": tmp_path, "ADGAZE_HOME": tmp_path, "BROWSER": "echo"}.items():
        monkeypatch.setenv(name, str(value))
    (line,) = [line for line in make_shortcut().read_text().splitlines() if line.startswith("Exec=")]
    command = shlex.split(line.removeprefix("Exec="))
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as first:
        try:
            address = first.stdout.readline().split()[-1]
            assert subprocess.check_output(command, text=True, timeout=60).count(address) == 2
        finally:
            first.kill()
    assert memory.running_address() == ""
