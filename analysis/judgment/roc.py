"""The receiver operating characteristic from confidence ratings."""

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError
from ...core.words import quoted
from ..table_checks import item_number
from .categorical import fit_categories, rating_answers
from .probit import FEW_PEOPLE, Answers, NotEstimable, Scale, density

NOISE_WORDS = {
    "noise",
    "new",
    "distractor",
    "distracter",
    "lure",
    "foil",
    "absent",
    "unseen",
    "no",
    "false",
    "0",
}
COLUMNS = [
    *("signal", "model", "method", "d_prime", "d_prime_se", "d_prime_low", "d_prime_high", "c", "c_se"),
    *("sigma_signal", "log_sigma_se", "intercept", "slope", "d_a", "area", "area_low", "area_high"),
    *("area_trapezoid", "chi2", "df", "p"),
]


def rating_detection(table: pd.DataFrame, *, noise: str | None = None) -> Scale:
    """Fit the ROC of confidence ratings with equal and with unequal variances.

    Each is fitted by maximum likelihood (Dorfman and Alf 1969) and as a least-squares line through the
    z-ROC, zH = intercept + slope zF, where the slope is 1 / sigma_signal and the intercept d′ / sigma_signal.

    Parameters
    ----------
    table
        `group, category, count`, a higher category being surer of a signal. Without `count`, each row is
        one rating. With `participant`, errors are clustered by person.
    noise
        The group of new items, unless its name says so ("noise", "new", "distractor"). Every other group
        is set against it in turn.

    Returns
    -------
    Scale
        `table` has a row for each fit, blank where the ratings cannot support it. `chi2` is Pearson's for
        maximum likelihood and a Wald test of the line for least squares. `details` has the ROC's points:
        `signal, yes_from, hit_rate, false_alarm_rate, z_hit, z_false_alarm, c`.
    """
    names, categories, answers = rating_answers(table)
    if noise is None:
        found = [name for name in names if name.casefold() in NOISE_WORDS]
        if len(found) != 1:
            raise UserError(
                f"Say which of the groups {quoted(names)} is the noise, or new items.", arguments=["noise"]
            )
        noise = found[0]
    zero = item_number(noise, names, "noise group")
    totals = np.bincount(answers.row, answers.count)
    if len(names) < 2 or totals.min() == 0:
        raise NotEstimable("An ROC needs ratings of both old and new items, and of every group named.")
    middle = (categories[0] + categories[-1]) / 2
    notes = [
        f"The unit is the sd of '{noise}', whose mean is 0. Higher categories are surer of a signal. "
        f"c is the bias -(zH + zF) / 2 when ratings above {middle:g} count as yes."
    ]
    rows, points = [], []
    for number in [number for number in range(len(names)) if number != zero]:
        own = answers.where(np.isin(answers.row, (zero, number)) & (answers.count > 0))
        category, used = pd.factorize(own.category, sort=True)
        pair = Answers((own.row == number).astype(int), category, own.count, own.person)
        fits, curve = _fit_pair(pair, categories[used], middle, notes)
        rows += [{"signal": names[number], **fit} for fit in fits]
        points.append(curve.assign(signal=names[number])[["signal", *curve.columns]])
    result = pd.DataFrame(rows).reindex(columns=COLUMNS)
    if (result["area_trapezoid"] < 0.4).any():
        notes.append("New items were rated higher than old ones. Check that higher means surer of a signal.")
    return Scale(result, {}, list(dict.fromkeys(notes)), pd.concat(points, ignore_index=True))


def _fit_pair(
    answers: Answers, categories: np.ndarray, middle: float, notes: list[str]
) -> tuple[list[dict], pd.DataFrame]:
    counts = answers.counts(len(categories))
    rates = _at_or_above(counts) / counts.sum(axis=1, keepdims=True)
    false_alarm, hit = np.column_stack([rates, [0, 0]])
    common = {"area_trapezoid": -np.diff(false_alarm) @ (hit[1:] + hit[:-1]) / 2}
    rates = rates[:, 1:]
    z = special.ndtri(np.where((rates > 0) & (rates < 1), rates, np.nan))
    covariance, df = _z_covariance(answers, counts, rates, z)
    above = np.flatnonzero(categories[1:] > middle)
    if len(above) and categories[0] <= middle:
        both = [above[0], above[0] + z.shape[1]]
        common |= {"c": -z[:, above[0]].sum() / 2, "c_se": np.sqrt(covariance[np.ix_(both, both)].sum()) / 2}
    rows = []
    for method in ("ml", "least-squares"):
        for model in ("unequal", "equal"):
            try:
                equal = model == "equal"
                fit = (
                    _maximum_likelihood(answers, equal, notes)
                    if method == "ml"
                    else _line(z, covariance, df, equal)
                )
            except NotEstimable:
                fit = {}
                notes.append("Blank fits have too few points of the ROC between 0 and 1.")
            rows.append({"model": model, "method": method, **common, **fit})
    curve = {"yes_from": categories[1:], "hit_rate": rates[1], "false_alarm_rate": rates[0]}
    return rows, pd.DataFrame(curve | {"z_hit": z[1], "z_false_alarm": z[0], "c": -z.sum(axis=0) / 2})


def _at_or_above(counts: np.ndarray) -> np.ndarray:
    return counts[:, ::-1].cumsum(axis=1)[:, ::-1]


def _maximum_likelihood(answers: Answers, equal: bool, notes: list[str]) -> dict[str, float]:
    if answers.category.max() < (1 if equal else 2):
        raise NotEstimable("Too few categories.")
    values, found = fit_categories(answers, 0, equal)
    notes += [note for note in found.notes if "clustered" in note]
    test = {"chi2": found.statistics["pearson"], "df": found.statistics["df"], "p": found.statistics["p"]}
    of_signal = [1, 3]  # its mean and log sd, each after that of the noise
    d_prime, log_sigma = values[of_signal]
    return _measures(d_prime, log_sigma, found.covariance[np.ix_(of_signal, of_signal)], found.df) | test


def _z_covariance(
    answers: Answers, counts: np.ndarray, rates: np.ndarray, z: np.ndarray
) -> tuple[np.ndarray, float]:
    """The covariance of all zF and then all zH, and its degrees of freedom."""
    total = counts.sum(axis=1)
    cuts = rates.shape[1]
    df = np.inf
    covariance = np.zeros((2, cuts, 2, cuts))
    for row, rate in enumerate(rates):
        covariance[row, :, row] = (np.minimum.outer(rate, rate) - np.outer(rate, rate)) / total[row]
    covariance = covariance.reshape(2 * cuts, 2 * cuts)
    if answers.repeated:
        person, row, own = answers.by_person(cuts + 1)
        people = person.max() + 1
        yes = _at_or_above(own)
        each = np.zeros((people, 2, cuts))
        each[person, row] = (yes[:, 1:] - yes[:, :1] * rates[row]) / total[row, None]
        each = each.reshape(people, -1)
        df = people - 1
        between_people = each.T @ each * people / df
        covariance = between_people + covariance if people < FEW_PEOPLE else between_people
    return covariance / np.outer(density(z), density(z)), df


def _line(z: np.ndarray, covariance: np.ndarray, df: float, equal: bool) -> dict[str, float]:
    """zH regressed on zF over the points that have both, with errors by the delta method."""
    usable = np.isfinite(z).all(axis=0)
    x, y = z[:, usable]
    both = np.tile(usable, 2)
    if len(x) == 0 or (not equal and min(np.ptp(x), np.ptp(y)) == 0):
        raise NotEstimable("Too few points.")

    def estimate(points: np.ndarray) -> np.ndarray:
        x, y = points.reshape(2, -1)
        slope = 1 if equal else (x - x.mean()) @ y / ((x - x.mean()) @ x)
        return np.array([y.mean() / slope - x.mean(), -np.log(slope)])

    points = np.r_[x, y]
    covariance = covariance[np.ix_(both, both)]
    d_prime, log_sigma = estimate(points)
    # By the complex step, as in `ProbitModel.jacobian`.
    slopes = np.array([estimate(points + step).imag for step in 1e-30j * np.eye(len(points))]) * 1e30
    result = _measures(d_prime, log_sigma, slopes.T @ covariance @ slopes, df)
    # Contrasts of the points that are zero on any line of this kind.
    line = np.ones((len(x), 1)) if equal else np.column_stack([np.ones(len(x)), x])
    contrasts = np.linalg.svd(line)[0][:, line.shape[1] :].T
    off = np.hstack([-result["slope"] * contrasts, contrasts])
    chi2 = off @ points @ np.linalg.pinv(off @ covariance @ off.T) @ off @ points
    extra = len(contrasts)
    return result | {"chi2": chi2, "df": extra, "p": special.chdtrc(extra, chi2) if extra else np.nan}


def _measures(d_prime: float, log_sigma: float, covariance: np.ndarray, df: float) -> dict[str, float]:
    sigma = np.exp(log_sigma)
    critical_t = special.stdtrit(df, 0.975)
    se, log_sigma_se = np.sqrt(covariance.diagonal())
    z_area = d_prime / np.hypot(1, sigma)
    slopes = np.array([1 / np.hypot(1, sigma), -z_area * sigma**2 / (1 + sigma**2)])
    area_margin = critical_t * np.sqrt(slopes @ covariance @ slopes)
    return {
        "d_prime": d_prime,
        "d_prime_se": se,
        "d_prime_low": d_prime - critical_t * se,
        "d_prime_high": d_prime + critical_t * se,
        "sigma_signal": sigma,
        "log_sigma_se": log_sigma_se,
        "intercept": d_prime / sigma,
        "slope": 1 / sigma,
        "d_a": np.sqrt(2) * z_area,
        "area": special.ndtr(z_area),
        "area_low": special.ndtr(z_area - area_margin),
        "area_high": special.ndtr(z_area + area_margin),
    }
