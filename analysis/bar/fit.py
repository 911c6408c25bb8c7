"""Fitting the model: several chains, run until they agree."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, cpu_count, delayed
from threadpoolctl import threadpool_limits

from ...configs.bar import BarSettings
from ...core.bar_paper import ELEMENTS, MEASURES
from ...core.errors import UserError
from ...core.progress import track
from .adjust import DiagnosticValues
from .chain import WARM_UP, Chain
from .convergence import convergence
from .exposures import detector_of, make_cohort, read_exposures
from .model import Design, Snapshot
from .predictive import Prediction, predict

# The axes of each parameter after chain and draw. Parameters not named here are single numbers.
DIMENSIONS = {
    "rate_mean": ("element", "rate_term"),
    "log_duration_mean": ("element",),
    "memory_mean": ("measure", "memory_term"),
    "rate_sd": ("element", "rate_term"),
    "log_duration_sd": ("element",),
    "memory_sd": ("measure", "memory_term"),
    "rate_covariance": ("element", "other_element"),
}
MEANS = ("rate_mean", "log_duration_mean", "memory_mean")
_MAX_OTHER_R_HAT = 1.1
_PARALLEL_FROM = 100_000  # exposures times effective samples; on less, starting processes gains nothing

Draws = dict[str, np.ndarray]


@dataclass(frozen=True)
class BarFit:
    """The posterior of the attention and recognition model.

    Attributes
    ----------
    draws
        Population-level parameters by name, each as [chain, draw, ...].
    problem
        Why the chains cannot be trusted, or None if they converged.
    """

    design: Design
    detector: str
    chains: list[Chain]
    draws: Draws
    problem: str | None

    @property
    def converged(self) -> bool:
        return self.problem is None

    @property
    def coordinates(self) -> dict[str, list[str]]:
        return _coordinates(self.design)

    def snapshots(self, most: int) -> list[Snapshot]:
        """Complete draws, with every person's values, spread evenly over the chains."""
        if self.problem:
            raise UserError(self.problem)
        kept = [snapshot for chain in self.chains for snapshot in chain.snapshots]
        return [kept[at] for at in np.linspace(0, len(kept) - 1, min(most, len(kept))).astype(int)]

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """A row per population-level parameter, with its 95% interval, R-hat and effective sample size."""
        return _summarise(self.draws, self.coordinates)

    def describe_run(self) -> str:
        settings = self.design.settings
        means = self.parameters[self.parameters["parameter"].isin(MEANS)]
        return (
            f"{settings.chains} chains of {self.draws['rate_mean'].shape[1]} draws (seed {settings.seed}) "
            f"gave every population mean an R-hat of at most {means['r_hat'].max():.3f} and at least "
            f"{int(means['ess'].min())} effective samples."
        )

    @cached_property
    def prediction(self) -> Prediction:
        """Diagnostic values and replicated data. Withheld unless the chains converged."""
        return predict(self.design, self.snapshots(200))

    @property
    def values(self) -> DiagnosticValues:
        """PDV and NDV averaged over ads, for `adjust_scores`."""
        pdv, ndv = (np.nanmean(by_ad, axis=2) for by_ad in (self.prediction.pdv, self.prediction.ndv))
        return DiagnosticValues(pdv, ndv, self.design.settings.threshold, self.detector)


def fit_bar(exposures: str | Path | pd.DataFrame, settings: BarSettings | None = None) -> BarFit:
    """Fit the joint model of attention and recognition (Aribarg, Pieters and Wedel, equations 1 to 4).

    Parameters
    ----------
    exposures
        A table, or its file, with a row per person and ad. Only lab rows with gaze are used.
    settings
        The model, prior and sampler. The same settings give the same draws on any number of cores.

    Returns
    -------
    BarFit
        If it has not converged, its draws can be inspected, but asking for scores raises UserError.
    """
    table = read_exposures(exposures)
    detector = detector_of(table)
    return sample(Design(make_cohort(table), settings or BarSettings()), detector)


def sample(design: Design, detector: str) -> BarFit:
    settings = design.settings
    chains = [Chain(design, seed) for seed in np.random.SeedSequence(settings.seed).spawn(settings.chains)]
    work = design.cohort.seen.size * settings.effective_samples
    workers = min(settings.chains, cpu_count()) if work >= _PARALLEL_FROM else 1
    pieces: list[list[Draws]] = [[] for _ in chains]
    wanted = max(250, math.ceil(8 * settings.effective_samples / settings.chains))
    # Without memory mapping, since the chains write to their arrays.
    with Parallel(workers, max_nbytes=None) as parallel:
        while True:
            wanted = min(wanted, settings.max_draws)
            left = WARM_UP + wanted - chains[0].sweeps
            stretches = np.diff(np.linspace(0, left, math.ceil(left / 250) + 1).astype(int))
            for sweeps in track(stretches, f"Fitting the {settings.model} model: {wanted} draws a chain"):
                done: list = list(parallel(delayed(_advance)(chain, sweeps) for chain in chains))
                chains = [chain for chain, _ in done]
                for piece, (_, new) in zip(pieces, done, strict=True):
                    if new:  # the warm-up gives no draws
                        piece.append(new)
            draws = {
                name: np.array([np.concatenate([p[name] for p in piece]) for piece in pieces])
                for name in pieces[0][0]
            }
            shortfall, problem = _judge(draws, design)
            if problem is None or wanted == settings.max_draws:
                return BarFit(design, detector, chains, draws, problem)
            wanted = math.ceil(wanted * np.clip(shortfall, 1.15, 1.4))


def _advance(chain: Chain, sweeps: int) -> tuple[Chain, Draws]:
    with threadpool_limits(1):  # on matrices this small, BLAS threads only wait for each other
        try:
            draws = chain.advance(sweeps)
        except np.linalg.LinAlgError as error:
            raise UserError(
                "These data leave some coefficients unbounded, so the sampler broke down and no scores are "
                "given. Use the default prior, fit fewer direct effects, or collect more data."
            ) from error
    names = draws[0] if draws else ()
    return chain, {name: np.array([draw[name] for draw in draws]) for name in names}


def _judge(draws: Draws, design: Design) -> tuple[float, str | None]:
    """By about what factor the run is too short, and what to tell the user if it is."""
    settings = design.settings
    # R-hat exceeds 1 by about chains / effective samples even in a sound run: 0.01 with the defaults.
    limit = 1 + max(0.01, settings.chains / settings.effective_samples)
    for names in (MEANS, [name for name in draws if name not in MEANS]):
        table = _summarise({name: draws[name] for name in names}, _coordinates(design))
        if names is MEANS:
            short = np.maximum(settings.effective_samples / table["ess"], (table["r_hat"] - 1) / (limit - 1))
        else:
            short = (table["r_hat"] - 1) / (_MAX_OTHER_R_HAT - 1)
        short = np.nan_to_num(np.asarray(short), nan=np.inf)
        if short.max() > 1:
            worst = table.iloc[int(short.argmax())]
            name = " ".join(worst[["parameter", "outcome", "term"]]).strip()
            return short.max(), (
                f"The chains did not converge in {draws['rate_mean'].shape[1]} draws each ({name} has R-hat "
                f"{worst['r_hat']:.3f} and {worst['ess']:.0f} effective samples), so no scores are given. "
                "Raise max_draws, collect more data, or fit fewer direct effects."
            )
    return 1.0, None


def _coordinates(design: Design) -> dict[str, list[str]]:
    return {
        "element": list(ELEMENTS),
        "other_element": list(ELEMENTS),
        "measure": list(MEASURES),
        "rate_term": design.rate_terms,
        "memory_term": design.memory_terms,
    }


def _summarise(draws: Draws, coordinates: dict[str, list[str]]) -> pd.DataFrame:
    tables = []
    for name, values in draws.items():
        axes = [coordinates[axis] for axis in DIMENSIONS.get(name, ())]
        while len(axes) < 2:
            axes.append([""])
        labels = pd.MultiIndex.from_product([[name], *axes], names=["parameter", "outcome", "term"])
        table = labels.to_frame(index=False)
        values = values.reshape(*values.shape[:2], -1)
        table["mean"], table["sd"] = values.mean(axis=(0, 1)), values.std(axis=(0, 1))
        table["low"], table["high"] = np.quantile(values, [0.025, 0.975], axis=(0, 1))
        table["p_positive"] = (values > 0).mean(axis=(0, 1))
        table["r_hat"], table["ess"] = convergence(values)
        tables.append(table)
    return pd.concat(tables, ignore_index=True)
