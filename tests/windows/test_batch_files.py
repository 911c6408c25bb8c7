"""The .bat files, run by cmd."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPTS = Path(__file__).parents[2] / "scripts"
PACKAGE = "Microsoft/WinGet/Packages/astral-sh.uv_Microsoft.Winget.Source_8wekyb3d8bbwe"
SYNC = "sync --frozen --inexact --extra tobii --python 3.10"


def run_batch(path, *arguments, **options):
    command = [os.environ["COMSPEC"], "/c", path.name, *arguments]
    return subprocess.run(command, cwd=path.parent, input="\n", capture_output=True, text=True, **options)


class NewComputer:
    """A clone on a computer without uv, whose user is no administrator.

    Each program is a copy of Python, so `winget install` runs the script `install` in the clone.
    """

    def __init__(self, folder):
        self.clone, self.tools, self.local = folder / "my clone", folder / "tools", folder / "App Data"
        self.system = folder / "Windows" / "System32"
        shutil.copytree(SCRIPTS, self.clone / "scripts")
        self.system.mkdir(parents=True)
        (self.system / "msvcp140.dll").touch()
        self.add_program(self.tools / "winget.exe")
        self.add_program(folder / "download" / "uv.exe")
        unpack = f"shutil.copytree({str(folder / 'download')!r}, {str(self.local / PACKAGE)!r})"
        self.answer("install", f"if 'astral-sh.uv' in sys.argv: {unpack}")
        self.answer("sync")

    def add_program(self, path):
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(sys.executable, path)
        shutil.copy(Path(sys.prefix) / "pyvenv.cfg", path.parent)

    def answer(self, command, action=""):
        note = "with open('calls', 'a') as calls: print(*sys.argv, file=calls)"
        (self.clone / command).write_text(f"import shutil, sys\n{note}\n{action}", "utf-8")

    def run(self, script, *arguments):
        """The exit status, the output, and the commands that the script gave."""
        calls = self.clone / "calls"
        calls.write_text("")
        # Set inside cmd, which needs the real SystemRoot to start.
        lines = [
            "@echo off",
            f'set "PATH={self.tools};{sys.base_prefix}"',
            f'set "LOCALAPPDATA={self.local}"',
            f'set "SystemRoot={self.system.parent}"',
            f"call scripts\\{script} %*",
            "exit /b %errorlevel%",
        ]
        (self.clone / "session.bat").write_text("\n".join(lines), "oem")
        done = run_batch(self.clone / "session.bat", *arguments)
        return done.returncode, done.stdout + done.stderr, calls.read_text().splitlines()


@pytest.fixture
def computer(tmp_path):
    return NewComputer(tmp_path)


def test_setup_finds_the_uv_that_winget_has_made_no_link_for(computer):
    status, output, calls = computer.run("setup.bat", "--no-dev")
    assert status == 0, output
    assert calls == ["install --exact --source winget --id astral-sh.uv", f"{SYNC} --no-dev"]
    assert computer.run("setup.bat")[2] == [SYNC]


def test_setup_says_where_to_get_uv_if_winget_cannot(computer):
    (computer.tools / "winget.exe").unlink()
    status, output, _ = computer.run("setup.bat")
    assert status == 1 and "uv could not be installed" in output


def test_setup_installs_a_missing_cpp_runtime(computer):
    (computer.system / "msvcp140.dll").unlink()
    calls = computer.run("setup.bat")[2]
    assert calls[1:] == ["install --exact --source winget --id Microsoft.VCRedist.2015+.x64", SYNC]


def test_setup_leaves_an_older_tobii_sdk_alone(computer):
    (computer.clone / ".venv/Lib/site-packages/tobii_research-1.11.0.dist-info").mkdir(parents=True)
    assert computer.run("setup.bat")[2][-1] == f"{SYNC} --no-install-package tobii-research"


def test_the_checks_run_in_order_and_stop_at_a_failure(computer):
    for name in ("ruff", "npm"):
        computer.add_program(computer.clone / ".venv" / "Scripts" / f"{name}.exe")
    computer.answer("check")
    computer.answer("format", "sys.exit(1)")
    status, output, calls = computer.run("test.bat")
    assert status == 1 and calls[1:] == [SYNC, "check .", "format --check ."], output


def test_the_demo_starts_only_after_a_setup_that_worked(computer):
    computer.add_program(computer.clone / ".venv" / "Scripts" / "adgaze.exe")
    computer.answer("demo", "print('the demo ran with', *sys.argv[1:])")
    computer.answer("sync", "sys.exit(1)")
    assert "demo --out here" not in computer.run("demo.bat", "--out", "here")[2]
    computer.answer("sync")
    assert computer.run("demo.bat", "--out", "here")[2] == [f"{SYNC} --no-dev", "demo --out here"]
