import re

from adgaze.core import progress


def test_a_bar_shows_brackets_in_a_name_as_they_are(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_listeners", [])
    monkeypatch.setattr("rich.console.Console.is_terminal", True)
    monkeypatch.setenv("TERM", "xterm")
    for name in ("ad [final].mp4", "ad [/b]"):
        assert list(progress.track([1, 2], f"Preparing {name}")) == [1, 2]
        assert name in re.sub(r"\x1b\[[\d;?]*\w", "", capsys.readouterr().err)
