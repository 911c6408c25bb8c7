"""The `adgaze` command."""

import importlib
import sys
import warnings

import typer

from ..core.errors import UserError, as_user_error
from ..core.windows import require_cpp_runtime

# In the order of the help page. Each module has an `app` that holds its commands.
_MODULES = [
    "studio",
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
    except (UserError, OSError) as error:
        if (mistake := as_user_error(error)) is None:
            raise
        options = " ".join(f"--{name.replace('_', '-')}" for name in mistake.arguments)
        print(f"Error: {mistake} ({options})" if options else f"Error: {mistake}", file=sys.stderr)
        sys.exit(2)
