"""Commands that work with the devices and their recordings, outside a study."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import UserError

app = typer.Typer()

RigFile = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The rig file. Without one, devices are simulated.")
]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="Chooses the simulated person.")]


@app.command()
def record(
    seconds: Annotated[float, typer.Option(help="How long to record.")],
    out: Annotated[Path, typer.Option(metavar="FILE.h5", help="The new session file.")],
    rig: RigFile = None,
    seed: Seed = 0,
) -> None:
    """Record gaze and pulse, with no study."""
    from ..acquisition.record import record

    for warning in record(out, seconds, rig, seed):
        typer.echo(f"Warning: {warning}", err=True)
    print(f"Recorded {seconds:g} s{'' if rig else ' of simulated gaze and pulse'} to {out}.")


@app.command()
def stream(
    rig: RigFile = None,
    seconds: Annotated[
        float, typer.Option(help="Stop after this long.", show_default="until Ctrl+C")
    ] = math.inf,
    seed: Seed = 0,
) -> None:
    """Publish the rig's devices on LSL. Anyone on your network can read them."""
    from ..acquisition.stream import stream

    with suppress(KeyboardInterrupt):
        stream(rig, seconds, seed, tell=typer.echo)


@app.command()
def recover(folder: Annotated[Path, typer.Argument(metavar="DIR", help="A folder to search.")]) -> None:
    """Turn each journal that a crash left behind into its session file."""
    from ..acquisition.recovery import recover_folder

    results = recover_folder(folder)
    for result in results:
        if result.outcome != "failed":
            print(result.message)
    if not results:
        print(f"Nothing to recover under {folder}.")
    if failures := [result.message for result in results if result.outcome == "failed"]:
        raise UserError("\n".join(failures))
