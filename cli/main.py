"""The `adgaze` command."""

import errno
import importlib
import sys
import warnings

import typer

from ..core.errors import UserError
from ..core.windows import require_cpp_runtime

# In the order of the help page. Each module has an `app` that holds its commands.
_MODULES = [
    "study",
    "plan",
    "aoi",
    "run",
    "rooms",
    "review",
    "export",
    "recording",
    "importing",
    "gaze",
    "heart",
    "bar",
    "rank",
    "judgment",
]

app = typer.Typer(
    help="Eye tracking and pulse for advertising research, from stimuli to report.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _name in _MODULES:
    app.add_typer(importlib.import_module(f".{_name}", __package__).app)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]  # Windows pipes are not UTF-8
    warnings.formatwarning = lambda message, *_, **__: f"Warning: {message}\n"
    try:
        require_cpp_runtime()
        app()
    except UserError as error:
        options = " ".join(f"--{name.replace('_', '-')}" for name in error.arguments)
        _fail(f"{error} ({options})" if options else str(error))
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            place = f" of {error.filename}" if error.filename else ""
            _fail(f"The disk{place} is full. What was saved before is kept. Free some space, and try again.")
        if error.filename is None:
            raise
        reason = str(error.strerror).rstrip(".")
        _fail(f"{error.filename}: {reason}. Check the path, and close any program that has it open.")


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
