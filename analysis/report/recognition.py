"""Report sections for recognition tests, scored by signal detection."""

import numpy as np
import pandas as pd

from ...core.errors import UserError
from ..judgment.detection import POOLED
from ..judgment.probit import Scale
from ..judgment.trials import TESTS, score_trials
from .parts import Figure, Part, Section, Summary, Table, p_value, rounded
from .scale_figures import people_plot, roc_plot
from .scales import intervals, without_result

_TEST_TITLES = {"yes_no": "Yes or no", "confidence": "Confidence ratings", "forced_choice": "Forced choice"}


def recognition_test_summary(trials: pd.DataFrame) -> Summary:
    """Signal detection for recognition tests.

    Parameters
    ----------
    trials
        `participant, test, stimulus, old, response, alternatives, correct, response_time_s`. `test` is
        "yes_no" (`response` is true or 1 for yes, false or 0 for no), "confidence" (higher is surer of
        having seen it) or "forced_choice".
    """
    total = Summary()
    if trials.empty:
        return total
    for test in TESTS:
        rows = trials.loc[trials["test"] == test]
        if rows.empty:
            continue
        title = f"Recognition test: {_TEST_TITLES[test].lower()}"
        try:
            fit = score_trials(rows, test)
        except UserError as error:
            total += without_result(title, error)
            continue
        parts, finding = _roc_parts(fit) if test == "confidence" else _people_parts(fit, test)
        if "response_time_s" in rows and rows["response_time_s"].notna().any():
            parts.append(f"The median response time was {rows['response_time_s'].median():.2f} s.")
        tables = {f"recognition_{test}": fit.table}
        if test == "confidence":
            tables["recognition_roc"] = fit.details
        total += Summary(tables, [Section(title, [" ".join(fit.notes), *parts])], finding)
    if total.tables:
        total.methods.append(
            "Recognition tests were scored by signal detection theory. Rates of 0 or 1 were moved in by "
            "half a trial, and errors of pooled estimates were clustered by participant."
        )
    return total


def _people_parts(fit: Scale, test: str) -> tuple[list[Part], list[str]]:
    is_pool = fit.table["participant"] == POOLED
    people = fit.table.loc[~is_pool]
    rows = fit.table.loc[is_pool] if is_pool.any() else people
    shown = pd.DataFrame(
        {"Participant": rows["participant"], "d′ (95% interval)": intervals(rows, "d_prime")}
    )
    columns = {
        "hit_rate": "Hit rate",
        "false_alarm_rate": "False alarm rate",
        "c": "Bias c",
        "c_se": "SE of c",
        "alternatives": "Alternatives",
        "proportion_correct": "Proportion correct",
    }
    shown = shown.assign(**{label: rows[name] for name, label in columns.items() if name in rows})
    parts: list[Part] = [
        Table("Sensitivity from the pooled trials." if is_pool.any() else "Sensitivity.", shown)
    ]
    if "mean_d_prime" in fit.statistics:
        parts.append(
            f"The mean of each person's own d′ is {rounded(fit.statistics['mean_d_prime'], 2)} "
            f"(SE {fit.statistics['mean_d_prime_se']:.2f}). {people['corrected'].sum()} of {len(people)} "
            "people had a rate of 0 or 1."
        )
        caption = "Each person's d′" + (", and their hits against false alarms." if test == "yes_no" else ".")
        parts.append(Figure(f"recognition_{test}", caption, people_plot(people)))
    if len(rows) > 1:
        return parts, []
    kind = "yes/no" if test == "yes_no" else "forced-choice"
    d_prime = intervals(rows, "d_prime")[0]
    return parts, [f"In the {kind} recognition test, d′ was {d_prime}; 0 is guessing."]


def _roc_parts(fit: Scale) -> tuple[list[Part], list[str]]:
    table = fit.table
    shown = pd.DataFrame(
        {
            "Variances": table["model"],
            "Fitted by": table["method"].replace({"ml": "likelihood", "least-squares": "least squares"}),
            "d′ (95% interval)": intervals(table, "d_prime"),
            "SD of old items": table["sigma_signal"],
            "Area (95% interval)": intervals(table, "area"),
            "Test of fit": ["" if np.isnan(p) else p_value(p) for p in table["p"].astype(float)],
        }
    )
    sentence = f"The area under the observed points is {table['area_trapezoid'].iloc[0]:.2f}."
    if not np.isnan(table["c"].iloc[0]):
        sentence += f" The bias c is {rounded(table['c'].iloc[0], 2)} (SE {table['c_se'].iloc[0]:.2f})."
    parts: list[Part] = [
        Figure("recognition_roc", "The ROC and the z-ROC, with the maximum-likelihood fits.", roc_plot(fit)),
        Table("Fits of the ROC to everyone's ratings.", shown),
        sentence,
    ]
    best = table.dropna(subset="area")
    if best.empty:
        return parts, []
    area = intervals(best, "area")[0]
    return parts, [f"In the confidence test, the area under the ROC was {area}; 0.5 is guessing."]
