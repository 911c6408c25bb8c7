"""Detection and difference thresholds from the normal ogive, with Weber's fraction and Fechner's scale."""

import numpy as np
import pandas as pd
from scipy import special

from ...core.errors import UserError, naming
from ..table_checks import choose, counts_in, numbers_in, people_in, refuse_rows, require_columns
from .probit import Answers, NotEstimable, ProbitModel, Scale, count_misfit, density, errors, minimise
from .trials import truths_in

QUARTILE = float(special.ndtri(0.75))
_NO_OGIVE = (
    "The share of yes does not rise clearly and gradually with the level, so no ogive fits. It needs more "
    "trials, at two or more levels where the answer is sometimes yes and sometimes no."
)


def ogive_threshold(
    table: pd.DataFrame, *, axis: str | None = None, guess: float | None = None, lapse: float = 0.0
) -> Scale:
    """Fit P(yes) = guess + (1 - guess - lapse) Φ((x - threshold) / sd) by maximum likelihood (Finney 1971).

    Parameters
    ----------
    table
        `level, yes, trials`, or `level, response` with a row for each trial. In detection, rows at level 0
        are catch trials, from which the guess rate is fitted. With `standard`, yes means "greater than the
        standard", and each standard gets a difference threshold. With `participant`, errors are clustered.
    axis
        Whether x is the "log" of the level (the default in detection) or "linear" (the default otherwise).
    guess
        A known guess rate, such as 1/n with n alternatives. By default fitted, or 0 without catch trials.
    lapse
        A known rate of missing even the strongest stimulus.

    Returns
    -------
    Scale
        `table` has `threshold`, the level halfway up the ogive; `jnd`, half the distance between its
        quartiles; and `weber_fraction`, the jnd over the standard or else the threshold; each with `_low`
        and `_high`. `details` has `level, trials, observed, fitted` and `fechner_jnd`, the number of
        just noticeable steps from the threshold (or standard) to the level.
    """
    columns = require_columns(table, ("level", "yes", "trials"), ("level", "response"))
    axis = axis or ("linear" if "standard" in table else "log")
    choose(axis, ("log", "linear"), "axis")
    if min(guess or 0, lapse) < 0 or (guess or 0) + lapse >= 1:
        raise UserError("The guess and lapse rates must be 0 or more, and together below 1.")
    if "trials" in columns:
        yes, trials = counts_in(table, "yes"), counts_in(table, "trials")
        refuse_rows(table, yes > trials, "yes is more than trials.")
    else:
        yes = truths_in(table, "response").astype(float)
        trials = np.ones(len(table))
    level, person = numbers_in(table, "level"), people_in(table)
    if axis == "log":
        refuse_rows(
            table,
            (level < 0) | ((level == 0) & ("standard" in table)),
            "level has no log. Use the linear axis.",
        )

    def fit(rows: np.ndarray, standard: float | None) -> Scale:
        rows = rows & (trials > 0)
        row, levels = pd.factorize(level[rows], sort=True)
        who = None if person is None else np.tile(person[rows], 2)
        counts = np.r_[yes[rows], (trials - yes)[rows]]
        answers = Answers(np.tile(row, 2), np.repeat([0, 1], len(row)), counts, who)
        return _fit(levels, answers, axis == "log", guess, lapse, standard)

    if "standard" not in table:
        return fit(np.ones(len(table), bool), None)
    standards = numbers_in(table, "standard")
    fits = []
    refuse_rows(table, standards <= 0, "standard must be above 0.")
    for standard in np.unique(standards):
        with naming(f"Standard {standard:g}"):
            fits.append(fit(standards == standard, standard))
    result = pd.concat([part.table for part in fits], ignore_index=True)
    notes = list(dict.fromkeys(note for part in fits for note in part.notes))
    return Scale(
        result, _webers_law(result), notes, pd.concat([part.details for part in fits], ignore_index=True)
    )


def fechner_scale(level: "float | np.ndarray", threshold: float, weber_fraction: float) -> np.ndarray:
    """Fechner's s = c ln(level / threshold), with c such that one just noticeable difference is 1."""
    return np.log(np.asarray(level) / threshold) / np.log1p(weber_fraction)


def _fit(
    levels: np.ndarray, answers: Answers, log: bool, guess: float | None, lapse: float, standard: float | None
) -> Scale:
    catch = (levels == 0) & (standard is None) & (levels >= 0).all()
    if (~catch).sum() < 2:
        raise NotEstimable("A threshold needs trials at two or more levels besides catch trials.")
    counts = answers.counts(2)
    total = counts.sum(axis=1)
    observed = counts[:, 0] / counts.sum(axis=1)
    fitted_guess = guess is None and counts[catch, 0].sum() > 0
    if fitted_guess:
        guess = min(observed[catch][0], 0.9 - lapse)  # where the fit starts
    guess = guess or 0.0
    x = np.log(np.where(catch, 1, levels)) if log else levels
    centre, unit = x[~catch].mean(), x[~catch].std()
    used = ~catch | fitted_guess
    at = (x[used, None] - centre) / unit
    answers = answers.of_rows(used)

    def z(local: np.ndarray) -> np.ndarray:
        """From the ogive's middle, its log sd, and the z of the guess rate."""
        rise = (at - local[..., :1]) * np.exp(-local[..., 1:2])
        if not guess and not lapse:
            return rise
        floor = _ndtr(local[..., 2:]) if guess else 0
        return _ndtri(floor + (1 - floor - lapse) * _ndtr(rise) * ~catch[used, None])

    model = ProbitModel(np.tile(np.arange(3), (used.sum(), 1)), z)
    free = np.array([True, True, fitted_guess])
    likelihood = count_misfit(counts[used])
    overall = counts[~catch, 0].sum() / total[~catch].sum()
    try:
        with np.errstate(over="ignore", invalid="ignore"):  # on the way to a step, which is refused below
            values, g2 = minimise(model, likelihood, np.array([0, 0, special.ndtri(guess or 0.5)]), free)
            found = errors(model, values, free, answers)
    except NotEstimable:
        raise NotEstimable(_NO_OGIVE) from None
    flat = special.ndtri(np.where(catch, guess or 0, overall)[used, None].clip(1e-9, 1 - 1e-9))
    if likelihood(flat)[0] - g2 < special.chdtri(1, 0.05) or found.se[1] > 3:
        raise NotEstimable(_NO_OGIVE)
    middle = centre + unit * values[0]
    sd = unit * np.exp(values[1])
    if not x[~catch].min() <= middle <= x[~catch].max():
        side = "below the lowest" if middle < centre else "above the highest"
        raise NotEstimable(f"The threshold lies {side} level tested. Add levels on that side.")

    sides = np.array([0, -1, 1]) * found.critical_t  # the estimate, and its two limits
    threshold = middle + sides * unit * found.se[0]
    step = QUARTILE * sd
    # Slopes of the logs of the jnd and the threshold, for the delta method.
    if log:
        threshold = np.exp(threshold)
        jnd = np.exp(middle) * np.sinh(step)
        of_jnd = np.array([unit, step / np.tanh(step), 0])
        of_threshold = np.array([unit, 0, 0])
    else:
        jnd = step
        of_jnd = np.array([0, 1, 0])
        of_threshold = np.array([unit / (middle or np.nan), 0, 0])
    base = standard or (threshold[0] if threshold[0] > 0 else np.nan)
    of_weber = of_jnd - of_threshold if standard is None else of_jnd
    jnd_se, weber_se = (np.sqrt(slope @ found.covariance @ slope) for slope in (of_jnd, of_weber))
    label = {} if standard is None else {"standard": standard}
    row = dict(label)
    limits = {
        "threshold": threshold,
        "jnd": jnd * np.exp(sides * jnd_se),
        "weber_fraction": jnd / base * np.exp(sides * weber_se),
    }
    for name, (estimate, low, high) in limits.items():
        row |= {name: estimate, f"{name}_low": low, f"{name}_high": high}
    floor = float(special.ndtr(values[2])) if guess else 0.0
    row |= {"log_weber_se": weber_se, "sd_log" if log else "sd": sd, "guess": floor}
    row |= {name: found.statistics[name] for name in ("pearson", "df", "p")}
    details = pd.DataFrame({**label, "level": levels, "trials": total, "observed": observed}).assign(
        fitted=floor + (1 - floor - lapse) * special.ndtr((x - middle) / sd) * ~catch,
        fechner_jnd=fechner_scale(np.where(levels > 0, levels, np.nan), base, jnd / base),
    )
    meaning = "seen half the time, guesses aside" if standard is None else "judged equal to the standard"
    note = f"The threshold is the level {meaning}. It and the jnd are in the level's own unit."
    return Scale(pd.DataFrame([row]), {}, [note, *found.notes], details)


def _webers_law(result: pd.DataFrame) -> dict[str, float]:
    """One Weber fraction for all standards, and a test that it is the same for each."""
    if len(result) < 2:
        return {}
    logs = np.log(result["weber_fraction"].to_numpy())
    weight = result["log_weber_se"].to_numpy() ** -2.0
    mean = np.average(logs, weights=weight)
    chi2 = float(weight @ (logs - mean) ** 2)
    p = float(special.chdtrc(len(logs) - 1, chi2))
    return {"weber_fraction": float(np.exp(mean)), "chi2": chi2, "df": len(logs) - 1, "p_webers_law": p}


# Φ and its inverse, carrying the complex step by which `ProbitModel` takes derivatives.
def _ndtr(z: np.ndarray) -> np.ndarray:
    return special.ndtr(z.real) + (1j * z.imag * density(z.real) if np.iscomplexobj(z) else 0)


def _ndtri(p: np.ndarray) -> np.ndarray:
    z = special.ndtri(np.clip(p.real, 1e-15, 1 - 1e-15))
    return z + (1j * p.imag / density(z) if np.iscomplexobj(p) else 0)
