"""The recognition sampler against an independent NumPyro fit of the same model, on simulated cohorts.

    python benchmarks/bar_nuts.py agree    # small cohorts: do the posteriors match? (minutes)
    python benchmarks/bar_nuts.py speed    # 185 people and 48 ads: effective samples per CPU second (minutes)

ArviZ measures the effective samples of both. Everything runs on one core.
"""

import os
import sys
import time

os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
os.environ["LOKY_MAX_CPU_COUNT"] = os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import arviz as az
import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy.special import gammaln, log_ndtr
from numpyro.infer import MCMC, NUTS, init_to_median

from adgaze.analysis import BarSettings, fit_bar, simulate_exposures

ELEMENTS = ("brand", "pictorial", "text")
MEANS = ("rate_mean", "log_duration_mean", "memory_mean")


def arrays(table):
    """[person, ad, ...] straight from the table, with none of adgaze's own preparation."""
    people = table["participant"].nunique()

    def columns(*names):
        return table[list(names)].to_numpy(float).reshape(people, -1, len(names))

    x = np.dstack([np.log10(1 + columns(*(f"area_{e}_in2" for e in ELEMENTS))), columns("familiarity")])
    counts, gaze = columns(*(f"fixations_{e}" for e in ELEMENTS)), columns(*(f"gaze_{e}_s" for e in ELEMENTS))
    return x - x.mean(axis=(0, 1)), counts, gaze, columns("noted", "associated", "read_most")


def deviations(name, spread, people):
    """Non-centred Huang-Wand: half-normal scales around an inverse Wishart in Bartlett's form."""
    size = len(spread)
    scale = numpyro.sample(f"{name}_scale", dist.HalfNormal(jnp.array(spread) / 2**0.5))
    diagonal = numpyro.sample(f"{name}_diagonal", dist.Chi2(size + 1.0 - jnp.arange(size)))
    below = numpyro.sample(f"{name}_below", dist.Normal().expand([size * (size - 1) // 2]))
    bartlett = jnp.diag(diagonal**0.5).at[np.tril_indices(size, -1)].set(below)
    root = 2 * jax.scipy.linalg.solve_triangular(bartlett, jnp.eye(size), lower=True) * scale
    sd = jnp.linalg.norm(root, axis=0)
    return numpyro.sample(f"{name}_z", dist.Normal().expand([people, size])) @ root, sd


def model(x, counts, gaze, yes, extended):
    people, ads = counts.shape[:2]
    terms = 9 if extended else 8
    rate_mean = numpyro.sample("rate_mean", dist.Normal(0, 5).expand([3, 5]))
    duration_mean = numpyro.sample("log_duration_mean", dist.Normal(0, 5).expand([3]))
    prior_sd = np.where(extended & (np.arange(terms) == 4), 1.0, 2.5)
    memory_mean = numpyro.sample("memory_mean", dist.Normal(0, prior_sd).expand([3, terms]))
    spread = [1.0] + [0.5] * (terms - 1)
    rate, rate_sd = deviations("rate", spread[:5] * 3, people)
    duration, _ = deviations("duration", [1.0] * 3, people)
    first, first_sd = deviations("noted", spread, people)
    second, second_sd = deviations("second", spread * 2, people)
    numpyro.deterministic("rate_sd", rate_sd.reshape(3, 5))
    numpyro.deterministic("memory_sd", jnp.concatenate([first_sd, second_sd]).reshape(3, terms))
    rate = rate_mean + rate.reshape(people, 3, 5)
    memory = memory_mean + jnp.hstack([first, second]).reshape(people, 3, terms)
    log_rate = rate[:, None, :, 0] + x @ rate[..., 1:].swapaxes(1, 2)
    log_duration = (duration_mean + duration)[:, None]
    numpyro.factor("gaze", (-counts * log_duration - gaze * jnp.exp(-log_duration)).sum())
    base = memory[:, None, :, 0] + x @ memory[..., -4:].swapaxes(1, 2)
    asked = np.dstack([np.ones((people, ads)), yes[..., 0], yes[..., 0]])

    def exposure(log_depth, shift):
        log_mean = log_rate + log_depth
        signal = base + shift + jnp.exp(log_mean + log_duration) @ memory[..., 1:4].swapaxes(1, 2)
        poisson = counts * log_mean - jnp.exp(log_mean) - gammaln(counts + 1)
        return (poisson + asked * log_ndtr((2 * yes - 1) * signal)).sum(axis=2)

    if not extended:
        numpyro.factor("data", exposure(0.0, 0.0).sum())
        return
    free = numpyro.sample("free", dist.Normal(jnp.array([-2.5, -0.5, -1.0]), jnp.array([1.5, 1.5, 1.0])))
    share = numpyro.deterministic("glance_share", jax.nn.sigmoid(free[0]))
    glance = numpyro.deterministic("glance_depth", 0.3 * jax.nn.sigmoid(free[1]))
    shape = numpyro.deterministic("depth_sd", jnp.exp(free[2])) ** -2
    depth = numpyro.sample("depth", dist.Gamma(shape, shape).expand([people, ads, 1]))
    read = jnp.log1p(-share) + exposure(jnp.log(depth), 0.0)
    numpyro.factor(
        "data", jnp.logaddexp(read, jnp.log(share) + exposure(jnp.log(glance), memory[:, None, :, 4])).sum()
    )


def nuts(table, extended, warm_up, draws):
    """One chain's draws, and the CPU seconds of its warm-up (with compilation) and of its sampling."""
    run = MCMC(
        NUTS(model, init_strategy=init_to_median(num_samples=101)),
        num_warmup=warm_up,
        num_samples=draws,
        progress_bar=False,
    )
    start, data = time.process_time(), arrays(table)
    run.warmup(jax.random.PRNGKey(0), *data, extended)
    warm = time.process_time()
    run.run(jax.random.PRNGKey(1), *data, extended)
    samples = {
        name: np.asarray(values, float) for name, values in run.get_samples(group_by_chain=True).items()
    }
    return samples, warm - start, time.process_time() - warm


def measure(function, draws, names):
    result = function(az.convert_to_dataset({name: draws[name] for name in names}))
    return np.concatenate([result[name].to_numpy().ravel() for name in names])


def agree():
    print("| Model | Parameters | Count | RMS z | Largest z | Ratio of posterior SDs (median, range) |")
    print("| --- | --- | --- | --- | --- | --- |")
    rng = np.random.default_rng(1)
    depth = np.where(rng.random((25, 16, 1)) < 0.1, 0.05, rng.gamma(4, 1 / 4, (25, 16, 1)))
    for name in ("paper", "extended"):
        extended = name == "extended"
        table = simulate_exposures(25, 16, seed=1, depth=depth if extended else 1.0)
        both = fit_bar(table, BarSettings(model=name)).draws, nuts(table, extended, 500, 2000)[0]
        others = ["rate_sd", "memory_sd", *["glance_share", "glance_depth", "depth_sd"] * extended]
        for label, names in (("population means", MEANS), ("SDs and depth", others)):
            means = [measure(lambda d: d.mean(("chain", "draw")), draws, names) for draws in both]
            sds = [measure(lambda d: d.std(("chain", "draw")), draws, names) for draws in both]
            z = (means[0] - means[1]) / np.hypot(*(measure(az.mcse, draws, names) for draws in both))
            low, median, high = np.quantile(sds[0] / sds[1], [0, 0.5, 1])
            print(
                f"| {name} | {label} | {len(z)} | {np.sqrt((z**2).mean()):.2f} | {abs(z).max():.2f} "
                f"| {median:.2f} ({low:.2f} to {high:.2f}) |",
                flush=True,
            )


def speed():
    table = simulate_exposures(seed=1)
    print("| Sampler | CPU s | Median ESS | Least ESS | CPU s per median effective sample |")
    print("| --- | --- | --- | --- | --- |")

    def row(label, draws, seconds):
        ess = measure(az.ess, draws, MEANS)
        print(
            f"| {label} | {seconds:.0f} | {np.median(ess):.0f} | {ess.min():.0f} | "
            f"{seconds / np.median(ess):.4f} |",
            flush=True,
        )

    start = time.process_time()
    draws = fit_bar(table, BarSettings(model="paper")).draws
    row("adgaze, the whole fit", draws, time.process_time() - start)
    draws, warm_s, sampling_s = nuts(table, False, 250, 300)
    row("NUTS, the whole fit", draws, warm_s + sampling_s)
    row("NUTS, without its warm-up", draws, sampling_s)


if __name__ == "__main__":
    {"agree": agree, "speed": speed}[sys.argv[1]]()
