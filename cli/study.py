"""Commands that work on a study folder."""

import typer

app = typer.Typer()
