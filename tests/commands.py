"""Runs the `adgaze` command as a user would."""

import io
import subprocess
import sys
import warnings

import pytest

from adgaze.cli.main import main

# They open windows or devices.
IN_OWN_PROCESS = {"run", "start", "check", "record", "stream", "demo", "aoi"}


def run_command(*arguments, status=0, cwd=None, input="", env=None):
    """Checks the exit status. Most commands run in this process, which has loaded the libraries already."""
    arguments = [str(argument) for argument in arguments]
    if env or arguments[0] in IN_OWN_PROCESS:
        command = [sys.executable, "-m", "adgaze.cli", *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=cwd, env=env)
    else:
        done = _in_this_process(arguments, cwd, input)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def _in_this_process(arguments, cwd, typed):
    stdout = io.TextIOWrapper(io.BytesIO(), "utf-8")
    stderr = io.TextIOWrapper(io.BytesIO(), "utf-8")
    with pytest.MonkeyPatch.context() as patch, warnings.catch_warnings():
        patch.chdir(cwd or ".")
        patch.setattr(sys, "argv", ["adgaze", *arguments])
        patch.setattr(sys, "stdin", io.StringIO(typed))
        patch.setattr(sys, "stdout", stdout)
        patch.setattr(sys, "stderr", stderr)
        # The command words its own warnings for the user, and pytest would keep them.
        patch.setattr(warnings, "formatwarning", warnings.formatwarning)
        warnings.simplefilter("default", UserWarning)
        warnings.showwarning = lambda *warning: stderr.write(warnings.formatwarning(*warning))
        with pytest.raises(SystemExit) as ended:
            main()
    return subprocess.CompletedProcess(arguments, ended.value.code, _text_of(stdout), _text_of(stderr))


def _text_of(stream):
    stream.seek(0)
    return stream.read()
