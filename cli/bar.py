"""The `bar` commands: bias-adjusted recognition."""

import warnings
from pathlib import Path
from typing import Annotated

import typer

from ..core.errors import UserError, naming
from .common import Out, emit, parse_settings, tell

app = typer.Typer()
bar = typer.Typer(help="Bias-adjusted recognition (BAR) scores.", no_args_is_help=True)
app.add_typer(bar, name="bar")


@bar.command()
def fit(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with a row per person and ad.")],
    out: Out = None,
    save: Annotated[
        Path | None,
        typer.Option(metavar="FILE.nc", help="Save the fit here; by default beside --out, as .nc."),
    ] = None,
    tables: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the estimates, scores, curves and checks here.")
    ] = None,
    model: Annotated[str, typer.Option(help="extended, or paper for the model as published.")] = "extended",
    prior: Annotated[str, typer.Option(help="huang-wand, or the paper's inverse-wishart.")] = "huang-wand",
    attention: Annotated[str, typer.Option(help="What drives memory: latent or observed.")] = "latent",
    direct_effects: Annotated[str, typer.Option(help="On memory: none, sizes or all.")] = "all",
    correlated_errors: Annotated[
        bool, typer.Option("--correlated-errors", help="Between brand associated and read most.")
    ] = False,
    threshold: Annotated[int, typer.Option(help="Fixations that count as attention.")] = 5,
    chains: int = 4,
    seed: int = 0,
    effective_samples: Annotated[int, typer.Option(help="Wanted for every population mean.")] = 400,
    max_draws: Annotated[int, typer.Option(help="Per chain, before giving up.")] = 20_000,
    hold_out: Annotated[bool, typer.Option("--hold-out", help="Also run both hold-out validations.")] = False,
    compare_models: Annotated[
        bool, typer.Option("--compare-models", help="Also compare the three nested models (slow).")
    ] = False,
) -> None:
    """Fit the model of attention and recognition, and give PDV and NDV.

    Columns: participant, ad, familiarity, noted, associated, read_most, and for each of brand, pictorial
    and text: fixations_brand, gaze_brand_s, area_brand_in2. Intervals are 95%.
    """
    from ..configs.bar import BarSettings

    settings = parse_settings(BarSettings, locals())
    for path, suffix, option in ((out, ".csv", "--out"), (save, ".nc", "--save")):
        if path and (path.suffix.lower() != suffix or path.resolve() == file.resolve()):
            raise UserError(
                f"{option} takes a new name that ends in {suffix}, not {path}. "
                "--out is for the table of PDV and NDV, and --save for the fit."
            )
    if tables and (tables.is_file() or tables.resolve() == file.resolve().parent):
        raise UserError(f"--tables takes a folder other than the input's, not {tables}.")

    from ..analysis.bar import tables as results
    from ..analysis.bar.evidence import compare_bar_models
    from ..analysis.bar.exposures import read_exposures
    from ..analysis.bar.fit import fit_bar
    from ..analysis.bar.storage import save_bar_fit
    from ..analysis.bar.validation import validate_bar
    from ..core.tables import write_table

    exposures = read_exposures(file)
    with naming(file):
        fitted = fit_bar(exposures, settings)
    if out and not save:
        save = out.with_suffix(".nc")
    if save:
        save_bar_fit(fitted, save)
    tell(
        *fitted.design.cohort.notes,
        f"The fit is in {save}." if save else "To keep the fit, add --save FILE.nc.",
    )
    curves = results.diagnostic_curves(fitted)
    tell(fitted.describe_run(), *results.misfits(fitted))
    emit(curves[curves["threshold"] == threshold], out, [file])
    if tables:
        for name, table in results.result_tables(fitted, exposures).items():
            write_table(table, tables / f"{name}.csv")
    if hold_out:
        print()
        emit(validate_bar(exposures, settings), tables / "bar_validation.csv" if tables else None, [file])
    if compare_models:
        print()
        emit(compare_bar_models(exposures, settings), tables / "bar_models.csv" if tables else None, [file])


@bar.command()
def adjust(
    file: Annotated[
        Path,
        typer.Argument(metavar="FILE", help="A table of ad, noted, associated, read_most as proportions."),
    ],
    fit: Annotated[Path | None, typer.Option(metavar="FILE.nc", help="A fit that `bar fit` saved.")] = None,
    published: Annotated[bool, typer.Option("--published", help="Use the paper's PDV and NDV.")] = False,
    threshold: Annotated[int | None, typer.Option(help="Fixations; by default the fit's own.")] = None,
    out: Out = None,
) -> None:
    """Correct raw recognition scores that were collected without eye tracking.

    With a column named readers, the 95% intervals include the sampling error of the raw scores.
    """
    if (fit is not None) == published:
        raise UserError("Give either --fit FILE.nc, from `adgaze bar fit`, or --published.")

    from ..analysis.bar.adjust import adjust_scores, published_values
    from ..analysis.bar.storage import read_diagnostic_values

    values = read_diagnostic_values(fit) if fit else published_values()
    with warnings.catch_warnings(record=True) as cautions:
        scores = adjust_scores(file, values, threshold)
    emit(scores, out, [file])
    tell(
        *(str(caution.message) for caution in cautions),
        f"Shares of readers with at least {threshold or values.threshold} fixations (detector: "
        f"{values.detector}).",
    )
    if published:
        tell("On the paper's own data, its values put the ad-noted score 10 points too high.")
