"""Signal detection from yes/no answers and from forced choice (Macmillan and Creelman 2005)."""

from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from ..comparison import proportion_interval
from ..table_checks import choose, counts_in, refuse_rows, require_columns
from .probit import FEW_PEOPLE, Scale, density

YES_NO_COLUMNS = ("hits", "misses", "false_alarms", "correct_rejections")
FORCED_COLUMNS = ("alternatives", "correct", "trials")
CORRECTIONS = {
    "half": "A rate of 0 or 1 is moved in by half a trial",
    "loglinear": "Half a trial is added to every count",
    "none": "A rate of 0 or 1 gives no estimate",
}
POOLED = "(pooled)"
MAX_ALTERNATIVES = 100


def yes_no_detection(table: pd.DataFrame, correction: str = "half") -> Scale:
    """Sensitivity and bias for each row of `hits, misses, false_alarms, correct_rejections`.

    Parameters
    ----------
    table
        Other columns are kept as labels. If `participant` is the only one, a last row pools everyone,
        with errors clustered by person.
    correction
        For rates of 0 or 1: "half" moves just those in by half a trial (Macmillan and Kaplan 1985),
        "loglinear" adds a half to every count (Hautus 1995), and "none" leaves the row blank.

    Returns
    -------
    Scale
        `d_prime, d_prime_se, d_prime_low, d_prime_high, c, c_se, cutoff, log_beta, area, hit_rate,
        false_alarm_rate, corrected`. `c` is -(zH + zF) / 2; `cutoff` is -zF. The rates are as observed.
    """
    choose(correction, list(CORRECTIONS), "correction")
    require_columns(table, YES_NO_COLUMNS)
    hits, misses, alarms, rejections = (counts_in(table, name) for name in YES_NO_COLUMNS)
    labels, yes, trials, pooled = _with_pool(
        table,
        YES_NO_COLUMNS,
        np.column_stack([hits, alarms]),
        np.column_stack([hits + misses, alarms + rejections]),
    )
    rate, variance, corrected = _rates(yes, trials, correction)
    shared = np.zeros(len(rate))
    critical_value = np.full(len(rate), special.ndtri(0.975))
    if pooled:
        spread, critical_value[-1] = _over_people(yes, trials, variance[-1])
        variance[-1], shared[-1] = spread.diagonal(), spread[0, 1]
    z = special.ndtri(rate)
    own = (variance / density(z) ** 2).sum(axis=1)
    shared = shared / density(z).prod(axis=1)
    z_hit, z_false_alarm = z.T
    d_prime = z_hit - z_false_alarm
    se = np.sqrt(own - 2 * shared)
    c = -z.sum(axis=1) / 2
    observed = yes / np.where(trials > 0, trials, np.nan)
    result = labels.assign(
        d_prime=d_prime,
        d_prime_se=se,
        d_prime_low=d_prime - critical_value * se,
        d_prime_high=d_prime + critical_value * se,
        c=_with_plain_zeros(c),
        c_se=np.sqrt(own + 2 * shared) / 2,
        cutoff=-z_false_alarm,
        log_beta=_with_plain_zeros(c * d_prime),
        area=special.ndtr(d_prime / np.sqrt(2)),
        hit_rate=observed[:, 0],
        false_alarm_rate=observed[:, 1],
        corrected=corrected,
    )
    notes = [
        "The unit is the sd of the noise (new items), whose mean is 0. c is the bias from midway between the "
        "means, above 0 for a leaning to say no; cutoff is the same criterion from the noise mean.",
        f"{CORRECTIONS[correction]}.",
    ]
    if (trials == 0).any():
        notes.append("Rows without both old and new items are left blank.")
    return Scale(result, _mean_of_people(d_prime) if pooled else {}, notes)


def forced_choice_detection(table: pd.DataFrame, correction: str = "half") -> Scale:
    """d′ for each row of `alternatives, correct, trials`, taking no position to be favoured.

    Gives `d_prime, d_prime_se, d_prime_low, d_prime_high, proportion_correct, corrected`, the limits being
    Wilson's (1927) for the proportion. Labels, pooling and `correction` are as in `yes_no_detection`.
    """
    choose(correction, list(CORRECTIONS), "correction")
    require_columns(table, FORCED_COLUMNS)
    alternatives, correct, trials = (counts_in(table, name) for name in FORCED_COLUMNS)
    bad = (alternatives < 2) | (alternatives > MAX_ALTERNATIVES) | (alternatives % 1 != 0)
    refuse_rows(table, bad, f"alternatives must be a whole number from 2 to {MAX_ALTERNATIVES}.")
    refuse_rows(table, correct > trials, "correct is more than trials.")
    counted = FORCED_COLUMNS if np.ptp(alternatives) == 0 else FORCED_COLUMNS[1:]
    labels, correct, trials, pooled = _with_pool(table, counted, correct[:, None], trials[:, None])
    alternatives = np.resize(alternatives, len(labels)).astype(int)
    rate, variance, corrected = _rates(correct, trials, correction)
    critical_value = np.full(len(rate), special.ndtri(0.975))
    if pooled:
        variance[-1], critical_value[-1] = _over_people(correct, trials, variance[-1])
    rate, variance = rate[:, 0], variance[:, 0]
    independent = rate * (1 - rate) / variance  # the number of independent trials that would be as sure
    limits = proportion_interval(rate * independent, independent, critical_value)
    d_prime, low, high = (forced_choice_d_prime(share, alternatives) for share in (rate, *limits))
    result = labels.assign(
        alternatives=alternatives,
        d_prime=d_prime,
        d_prime_se=np.sqrt(variance) / _proportion_and_slope(d_prime, alternatives)[1],
        d_prime_low=low,
        d_prime_high=high,
        proportion_correct=(correct / np.where(trials > 0, trials, np.nan))[:, 0],
        corrected=corrected,
    )
    notes = [f"The unit of d′ is the sd of the noise (new items). {CORRECTIONS[correction]}."]
    return Scale(result, _mean_of_people(d_prime) if pooled else {}, notes)


def forced_choice_proportion(d_prime: "float | np.ndarray", alternatives: "int | np.ndarray") -> np.ndarray:
    """The proportion correct among n alternatives: the integral of φ(x - d′) Φ(x)^(n - 1)."""
    return _proportion_and_slope(np.asarray(d_prime, float), np.asarray(alternatives))[0]


def forced_choice_d_prime(proportion: "float | np.ndarray", alternatives: "int | np.ndarray") -> np.ndarray:
    """The d′ that gives a proportion correct among n alternatives; NaN for 0 and 1."""
    share, count = np.broadcast_arrays(np.asarray(proportion, float), alternatives)
    is_solvable = (share > 0) & (share < 1)
    # Many people share a score, so each is solved once. As a complex number, a pair can be sorted quickly.
    cases, back = np.unique(np.where(is_solvable, share, 0.5) + 1j * count, return_inverse=True)
    target = special.ndtri(cases.real)
    n = cases.imag
    d_prime = np.sqrt(2) * (target - special.ndtri(1 / n))
    for _ in range(8):  # in z scores the curve is nearly straight, so Newton's method needs few steps
        found, slope = _proportion_and_slope(d_prime, n)
        z = special.ndtri(found)
        d_prime = d_prime + (target - z) * density(z) / slope
    return np.where(is_solvable, d_prime[back].reshape(share.shape), np.nan)


def _with_plain_zeros(values: np.ndarray) -> np.ndarray:
    """No bias is then written as 0, and not as 1e-17 or -0."""
    return values.round(15) + 0.0


@cache
def _normal_grid() -> tuple[np.ndarray, np.ndarray]:
    x = np.linspace(-9, 9, 91)
    return x, density(x) * (x[1] - x[0])


def _proportion_and_slope(d_prime: np.ndarray, alternatives: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    x, weight = _normal_grid()
    beats_all = special.ndtr(d_prime[..., None] + x) ** (alternatives[..., None] - 1)
    return beats_all @ weight, beats_all @ (weight * x)


def _with_pool(
    table: pd.DataFrame, counted: tuple[str, ...], yes: np.ndarray, trials: np.ndarray
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray, bool]:
    """The labels and counts, with a last row for everyone if the rows are different people."""
    labels = table.drop(columns=list(counted)).reset_index(drop=True)
    if list(labels) != ["participant"] or len(labels) < 2 or labels["participant"].duplicated().any():
        return labels, yes, trials, False
    labels = pd.DataFrame({"participant": [*labels["participant"], POOLED]})
    return labels, np.vstack([yes, yes.sum(axis=0)]), np.vstack([trials, trials.sum(axis=0)]), True


def _rates(yes: np.ndarray, trials: np.ndarray, correction: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Corrected rates, their binomial variances, and the rows that were corrected."""
    extreme = (yes == 0) | (yes == trials)
    trials = np.where(trials > 0, trials, np.nan)
    if correction == "loglinear":
        rate = (yes + 0.5) / (trials + 1)
    elif correction == "half":
        rate = np.clip(yes, 0.5, trials - 0.5) / trials
    else:
        rate = np.where(extreme, np.nan, yes / trials)
    corrected = (extreme.any(axis=1) | (correction == "loglinear")) & np.isfinite(rate).all(axis=1)
    return rate, rate * (1 - rate) / trials, corrected


def _over_people(yes: np.ndarray, trials: np.ndarray, binomial: np.ndarray) -> tuple[np.ndarray, float]:
    """The covariance of the pooled rates in the last row, and the t for their 95% intervals."""
    total = np.maximum(trials[-1], 1)
    people = len(yes) - 1
    each = (yes[:-1] - trials[:-1] * yes[-1] / total) / total
    spread = each.T @ each * people / (people - 1)
    # A few people, or people at the ceiling, can agree by chance.
    floor = binomial * ((people < FEW_PEOPLE) | (spread.diagonal() < 1e-20))
    spread += np.diag(np.maximum(floor - spread.diagonal(), 0))
    return spread, float(special.stdtrit(people - 1, 0.975))


def _mean_of_people(d_prime: np.ndarray) -> dict[str, float]:
    each = d_prime[:-1][np.isfinite(d_prime[:-1])]
    if len(each) < 2:
        return {}
    return {"mean_d_prime": each.mean(), "mean_d_prime_se": each.std(ddof=1) / np.sqrt(len(each))}
