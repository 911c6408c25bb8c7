"""Runs a command or a script in a process of its own, by the clock."""

import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Run(NamedTuple):
    seconds: float
    # Of the process with all its workers.
    peak_mb: float
    printed: str


def run_python(*arguments, env=None):
    with tempfile.TemporaryFile("w+") as output:
        start_s = time.perf_counter()
        process = psutil.Popen([sys.executable, *arguments], stdout=output, stderr=subprocess.STDOUT, env=env)
        peak_bytes = 0
        while not _has_ended(process):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(one.memory_info().rss for one in family))
        seconds = time.perf_counter() - start_s
        output.seek(0)
        assert process.returncode == 0, output.read()
        return Run(seconds, peak_bytes / 1e6, output.read())


def _has_ended(process):
    with suppress(psutil.TimeoutExpired):
        process.wait(0.1)
    return process.returncode is not None


def run_command(command, env=None):
    return run_python("-m", "adgaze.cli", *shlex.split(command), env=env)


def remove(*paths):
    for path in map(Path, paths):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def without_bar_model(folder):
    """It has rows of its own."""
    settings = Path(folder, "study.toml")
    text = settings.read_text("utf-8")
    settings.write_text(text.replace("bias_adjustment = true", "bias_adjustment = false"), "utf-8")
