from pathlib import Path

import tomli

LOCK = tomli.loads((Path(__file__).parents[1] / "uv.lock").read_text("utf-8"))


def test_nothing_that_is_locked_once_lacks_a_windows_wheel_for_one_python():
    """A lab has no compiler. A package in several versions was resolved for each Python on its own."""
    names = [package["name"] for package in LOCK["package"]]
    lacking = []
    for package in LOCK["package"]:
        urls = [wheel["url"] for wheel in package.get("wheels", [])]
        wheels = " ".join(url for url in urls if url.endswith(("win_amd64.whl", "any.whl")))
        if names.count(package["name"]) > 1 or "-abi3-" in wheels or "-none-" in wheels:
            continue
        if wheels and not all(f"-{python}-" in wheels for python in ("cp310", "cp311", "cp312")):
            lacking.append(package["name"])
    assert lacking == ["tobii-research"]  # which is asked for on Python 3.10 alone
