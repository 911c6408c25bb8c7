"""Commands that work on a study folder."""

from enum import Enum
from pathlib import Path
from typing import Annotated

import typer

from ..core.memory import collect_garbage_seldom
from .common import Simulated, StudyFolder

app = typer.Typer()


class Template(str, Enum):
    ab = "ab"
    video = "video"
    magazine = "magazine"
    web = "web"
    feed = "feed"


@app.command()
def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new folder.")] = Path("adgaze-demo"),
) -> None:
    """Rehearse, simulate and analyse a study from each template."""
    from ..experiment.demo import run_demo

    reports = run_demo(out)
    print("\nOpen these reports in a browser. Their data is simulated.")
    print(*(f"  {report}" for report in reports), sep="\n")


@app.command()
def init(
    folder: StudyFolder,
    template: Annotated[Template, typer.Option(case_sensitive=False, help="The kind of study.")],
    source: Annotated[
        Path | None, typer.Option("--from", help="Your own PDF, or folder of pictures or videos, to use.")
    ] = None,
) -> None:
    """Make a complete study with example stimuli."""
    from ..experiment.new_study import init_study

    init_study(folder, template.value, source)
    print(f'Made {folder}. Edit study.toml and rig.toml there, then try:\n  adgaze check "{folder}"')


@app.command()
def simulate(
    folder: StudyFolder,
    participants: Annotated[int, typer.Option(metavar="N", help="How many to add.")],
    seed: Annotated[int, typer.Option(help="The same seed gives the same people.")] = 0,
    condition: Annotated[str, typer.Option(help="Levels for everyone, such as `B` or `B+low`.")] = "",
) -> None:
    """Simulate a cohort, with no window."""
    collect_garbage_seldom()

    from ..experiment.cohort import count_screened_out, simulate

    paths = simulate(folder, participants, seed=seed, condition=condition)
    print(f"Added {len(paths)} simulated sessions to {paths[0].parent}.")
    if screened_out := count_screened_out(folder, paths):
        print(f"Screeners and quotas ended {screened_out} of them, so {len(paths) - screened_out} took part.")
    print(f'Next:\n  adgaze analyze "{folder}" --simulated')


@app.command()
def analyze(
    folder: StudyFolder,
    simulated: Simulated = False,
    out: Annotated[Path | None, typer.Option(help="Where to write, if not in DIR/results.")] = None,
) -> None:
    """Write the report and the tables."""
    collect_garbage_seldom()

    from ..analysis.export.updating import update_results
    from ..configs.study import load_study

    written = update_results(load_study(folder, simulated=simulated), out)
    for problem in written.problems:
        print(f"Left out: {problem}")
    for note in written.notes:
        print(note)
    print(f"Wrote {written.report} and {written.tables} tables beside it.")
