"""Bias-adjusted recognition in the magazine report."""

from collections.abc import Callable

import pandas as pd
from scipy import special

from ...configs.bar import BarSettings
from ...core.bar_paper import ELEMENTS
from ...core.errors import UserError
from ...core.words import in_words
from ..bar import tables
from ..bar.adjust import bar_score
from ..bar.exposures import read_exposures
from ..bar.fit import BarFit, fit_bar
from ..bar.names import MEASURE_LABELS
from ..blocks.claims import largest_missed, reliable
from ..comparison import holm
from ..scores.differences import Z_95
from . import bar_checks as report_checks
from . import bar_figures as figures
from .bar_checks import percent
from .parts import Figure, Heading, Note, Part, Section, Summary, Table, interval, rounded

_TITLE = "Bias-adjusted recognition"
_LOOKED_AT = {"noted": "the ad", "associated": "the brand", "read_most": "the text"}
_TERMS = {"intercept": "Intercept", "familiarity": "Brand familiarity", "glanced": "Skipped or glanced"} | {
    f"{kind}_{element}": label.format(element)
    for element in ELEMENTS
    for kind, label in (
        ("size", "Size of {}"),
        ("attention", "Attention to {} (s)"),
        ("fixations", "Fixations on {}"),
    )
}


def bar_summary(
    exposures: pd.DataFrame,
    settings: BarSettings,
    ads: pd.DataFrame | None = None,
    ratings: pd.DataFrame | None = None,
) -> Summary:
    """Fit the recognition model and report it, or say why the data give no scores.

    Parameters
    ----------
    exposures
        A row per person and ad, as for `fit_bar`.
    ads
        `ad, headline_words`.
    ratings
        `ad, coder, item, rating`.
    """
    try:
        table = read_exposures(exposures)
        fit = fit_bar(table, settings)
        results = tables.result_tables(fit, table)
    except UserError as error:
        return Summary(sections=[Section(_TITLE, [Note(f"There are no bias-adjusted scores. {error}")])])

    summary = Summary(results) + _scores(fit, results["bar_curves"], results["bar_scores"])
    summary += _estimates(fit, results["bar_effects"])
    checks: dict[str, Callable[[], report_checks.Check]] = {
        "Does the model reproduce the data?": lambda: report_checks.predictive(fit, table),
        "Hold-out validation": lambda: report_checks.hold_out(table, settings),
        "Lab against home": lambda: report_checks.conditions(results.get("bar_lab_home")),
        "Comparison of nested models": lambda: report_checks.comparison(table, settings),
        "Coders' ratings": lambda: report_checks.components(ratings),
        "Which ads have diagnostic scores?": lambda: report_checks.regression(fit, ads, ratings),
    }
    parts: list[Part] = []
    for heading, check in checks.items():
        try:
            new_tables, new_parts = check()
        except UserError as error:
            new_tables, new_parts = {}, [Note(str(error))]
        summary.tables |= new_tables
        if new_parts:
            parts += [Heading(heading), *new_parts]
    return summary + Summary(
        sections=[Section("Checks of the recognition model", parts)], methods=_methods(fit)
    )


def _percent_interval(row: pd.Series, name: str) -> str:
    return interval(*(100 * row[name + end] for end in ("", "_low", "_high")), digits=1)


def _scores(fit: BarFit, curves: pd.DataFrame, scores: pd.DataFrame) -> Summary:
    threshold = fit.design.settings.threshold
    lab = scores[scores["condition"] == "lab"].groupby("measure")[["raw", "bar", "true"]].mean()
    chosen = {row["measure"]: row for _, row in curves[curves["threshold"] == threshold].iterrows()}
    noted = chosen["noted"]
    finding = (
        f"Of readers who said that they had seen an ad, {noted['pdv']:.0%} (95% interval "
        f"{noted['pdv_low']:.0%} to {noted['pdv_high']:.0%}) had fixated it at least {threshold} times; so "
        f"had {1 - noted['ndv']:.0%} ({1 - noted['ndv_high']:.0%} to {1 - noted['ndv_low']:.0%}) of those "
        f"who said that they had not. The mean ad-noted score of {lab['raw']['noted']:.0%} becomes "
        f"{lab['bar']['noted']:.0%} once adjusted."
    )
    overview = pd.DataFrame(
        {
            "Measure": label,
            "Fixations on": _LOOKED_AT[measure],
            "PDV": _percent_interval(chosen[measure], "pdv"),
            "NDV": _percent_interval(chosen[measure], "ndv"),
            "Raw score": percent(lab["raw"][measure]),
            "BAR score": percent(lab["bar"][measure]),
            "Eye tracking": percent(lab["true"][measure]),
        }
        for measure, label in MEASURE_LABELS.items()
    )
    near = curves[(curves["threshold"] - threshold).abs() <= 2]
    sensitivity = pd.DataFrame({"Threshold": near["threshold"].unique()})
    for measure, label in MEASURE_LABELS.items():
        rows = near[near["measure"] == measure]
        adjusted = bar_score(lab["raw"][measure], rows["pdv"].to_numpy(), rows["ndv"].to_numpy())
        cells = zip(rows["pdv"], rows["ndv"], adjusted, strict=True)  # type: ignore[arg-type]
        sensitivity[label] = [" / ".join(map(percent, cell)) for cell in cells]

    parts: list[Part] = [
        finding,
        f"A bias-adjusted recognition (BAR) score estimates the share of readers with at least {threshold} "
        "fixations from their answers alone. It rests on two diagnostic values: the chance of that many "
        "fixations after a yes (PDV), and of fewer after a no (NDV).",
        *map(Note, [*fit.design.cohort.notes, *tables.misfits(fit)]),
        Table("Diagnostic values with 95% intervals, and mean scores in the lab, in percent.", overview),
    ]
    for condition, rows in scores.groupby("condition", sort=False):
        caption = (
            f"Scores by ad, {'in the lab' if condition == 'lab' else 'after reading at home'}. BAR scores "
            "always lie between 1 − NDV and PDV, so they differ less between ads than attention does. The "
            "intervals are for the score, not for the ad's true attention; where there is eye tracking, "
            "prefer it."
        )
        parts.append(Figure(f"bar_scores_{condition}", caption, figures.scores_figure(rows)))
    parts += [
        Heading("Other thresholds"),
        Figure(
            "bar_curves",
            "Diagnostic values by threshold, averaged over ads. The band holds 90% of the ads.",
            figures.curves_figure(curves, threshold),
        ),
        Table("PDV / NDV / mean BAR score in the lab, in percent.", sensitivity),
    ]
    return Summary(sections=[Section(_TITLE, parts)], findings=[finding])


def _estimate(row: pd.Series) -> str:
    star = " *" if row["low"] * row["high"] > 0 else ""
    return f"{rounded(row['mean'], 3)} ({row['sd']:.3f}){star}"


def biases_sentence(effects: pd.DataFrame) -> str:
    """Which direct effects are clear, allowing for their number. Their posteriors are taken as normal."""
    tests = effects[["measure", "covariate", "direct"]].assign(
        low=effects["direct_low"], high=effects["direct_high"]
    )
    tests = tests[tests["high"] > tests["low"]]
    sd = (tests["high"] - tests["low"]) / (2 * Z_95)
    p = 2 * special.ndtr(-(tests["direct"] / sd).abs().to_numpy(float))
    clear = reliable(tests.assign(p_holm=holm(p)))
    biases = [
        f"{_TERMS[row['covariate']].lower()} {'raises' if row['direct'] > 0 else 'lowers'} "
        f"{MEASURE_LABELS[row['measure']].lower()}"
        for row in clear.to_dict("records")
    ]
    if biases:
        return (
            f"With attention held equal, {in_words(biases)}. That allows for all {len(tests)} direct effects."
        )
    return (
        "With attention held equal, no size or familiarity reliably affects the answers. The study could "
        f"have missed a direct effect of up to {largest_missed(tests):.2f} probit units."
    )


def _estimates(fit: BarFit, effects: pd.DataFrame) -> Summary:
    parameters = fit.parameters
    cells = parameters.assign(cell=parameters.apply(_estimate, axis=1))

    def block(name: str, labels: dict[str, str]) -> pd.DataFrame:
        rows = cells[cells["parameter"] == name]
        wide = rows.pivot_table("cell", "term", "outcome", aggfunc="first", sort=False)
        return wide.rename(index=labels, columns=MEASURE_LABELS).rename(columns=str.capitalize)

    def printed(*blocks: pd.DataFrame) -> pd.DataFrame:
        return pd.concat(blocks).rename_axis(index="Predictor", columns=None).reset_index()

    attention = printed(
        block("rate_mean", _TERMS),
        block("rate_covariance", {element: f"Covariance with {element} intercept" for element in ELEMENTS}),
        block("log_duration_mean", {"": "Ln mean fixation duration (s)"}),
    )
    parts: list[Part] = [biases_sentence(effects)] if fit.design.direct else []
    key = "Posterior mean (SD); * marks a 95% interval without 0, as one in twenty will be by chance."
    parts += [
        Table(
            f"Determinants of attention: log fixation rates. Sizes are log10(1 + square inches). {key}",
            attention,
        ),
        Table(
            f"Determinants of recognition: probit coefficients. {key}", printed(block("memory_mean", _TERMS))
        ),
    ]
    shared = parameters[parameters["outcome"] == ""]
    if len(shared):
        names = {
            "glance_share": "Share of pages skipped or glanced at",
            "glance_depth": "Fixations in a glance, relative to a reading",
            "depth_sd": "Relative SD of attention between readings",
            "error_correlation": "Correlation of brand associated and read most",
        }
        rows = [
            (names[r["parameter"]], interval(r["mean"], r["low"], r["high"], 3)) for _, r in shared.iterrows()
        ]
        parts.append(
            Table(
                "Shared by all readers, with 95% intervals.",
                pd.DataFrame(rows, columns=["Parameter", "Estimate"]),
            )
        )
    paths = pd.DataFrame(
        {"Measure": MEASURE_LABELS[row["measure"]], "Predictor": _TERMS[row["covariate"]]}
        | {
            label: interval(row[name], row[f"{name}_low"], row[f"{name}_high"])
            for name, label in (("direct", "Direct"), ("mediated", "By way of attention"), ("total", "Total"))
        }
        for _, row in effects.iterrows()
    )
    parts += [
        Table(
            "Effects on the memory signal, in probit units, each with its own 95% interval. Direct effects "
            "are biases.",
            paths,
        ),
        f"The estimates describe these {len(fit.design.cohort.ads)} ads. Whatever else sets them apart is "
        "not in the model, and may be credited to their sizes.",
    ]
    return Summary(sections=[Section("What drives attention and recognition", parts)])


def _methods(fit: BarFit) -> list[str]:
    settings, cohort = fit.design.settings, fit.design.cohort
    departures = []
    if fit.design.extended:
        departures.append("skipped or glanced pages and gamma variation in attention between exposures")
    if settings.prior == "huang-wand":
        departures.append("Huang-Wand priors on the covariances")
    if not fit.design.latent:
        departures.append("observed fixations in place of latent attention")
    if settings.correlated_errors:
        departures.append("correlated second-stage errors")
    if settings.direct_effects == "none":
        departures.append("no direct effects on memory")
    if settings.direct_effects == "sizes":
        departures.append("no direct effect of familiarity on memory")
    model = "the hierarchical model of Aribarg, Pieters and Wedel"
    if departures:
        model += f", with {'; '.join(departures)}"
    return [
        f"Recognition scores were adjusted with {model}. It was fitted to "
        f"{cohort.seen.sum():.0f} exposures of {len(cohort.people)} people to {len(cohort.ads)} ads "
        f"(fixation detector: {fit.detector}), with a threshold of {settings.threshold} fixations. "
        f"{fit.describe_run()}"
    ]
