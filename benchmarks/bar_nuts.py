"""The recognition sampler against an independent NumPyro fit of the same model, on simulated cohorts.

    python benchmarks/bar_nuts.py agree          # 25 people and 16 ads: do the posteriors match? (minutes)
    python benchmarks/bar_nuts.py speed          # the same size: CPU time until each has mixed (minutes)
    python benchmarks/bar_nuts.py speed 185 48   # the same for other numbers of people and ads

ArviZ measures R-hat and the effective samples of both. NUTS runs until its chains have mixed, and nothing
is compared if they do not. Everything runs on one core.
"""

import os
import sys
import time
from functools import partial
from typing import NamedTuple

# XLA's older runtime has less overhead on the many small operations of a model like this.
os.environ["XLA_FLAGS"] = (
    "--xla_cpu_use_thunk_runtime=false --xla_cpu_multi_thread_eigen=false intra_op_parallelism_threads=1"
)
os.environ["LOKY_MAX_CPU_COUNT"] = os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import arviz as az
import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.scipy.linalg import solve_triangular
from jax.scipy.special import log_ndtr
from numpyro.infer import NUTS
from numpyro.infer.util import constrain_fn, initialize_model, potential_energy

from adgaze.analysis import BarSettings, fit_bar, simulate_exposures

ELEMENTS = ("brand", "pictorial", "text")
MEANS = ("rate_mean", "log_duration_mean", "memory_mean")
SPREADS = ("rate_sd", "memory_sd")
DEPTH = ("glance_share", "glance_depth", "depth_sd")
HUANG_WAND_FREEDOM = 2

CHAINS, WARM_UP, DRAWS_A_ROUND, MAX_DRAWS = 2, 400, 100, 3000
# What counts as mixed. The first three are what a default fit of adgaze asks of itself.
MIN_ESS, MAX_R_HAT, MAX_OTHER_R_HAT = 400, 1.01, 1.1
MAX_DIVERGENT_SHARE = 0.001


def arrays(table):
    """[person, ad, ...] straight from the table, with none of adgaze's own preparation."""
    people = table["participant"].nunique()

    def columns(*names):
        return table[list(names)].to_numpy(float).reshape(people, -1, len(names))

    x = np.dstack([np.log10(1 + columns(*(f"area_{e}_in2" for e in ELEMENTS))), columns("familiarity")])
    counts, gaze = columns(*(f"fixations_{e}" for e in ELEMENTS)), columns(*(f"gaze_{e}_s" for e in ELEMENTS))
    return x - x.mean(axis=(0, 1)), counts, gaze, columns("noted", "associated", "read_most")


def covariance_root(name, spread):
    """The Cholesky factor of a Huang-Wand covariance, and its SDs.

    That prior puts half-normal scales around an inverse Wishart, here in Bartlett's form. The data speak
    of the SDs, so those are sampled in place of the scales.
    """
    size = len(spread)
    diagonal = numpyro.sample(
        f"{name}_diagonal", dist.Chi2(HUANG_WAND_FREEDOM + np.arange(size, dtype=float))
    )
    below = numpyro.sample(f"{name}_below", dist.Normal().expand([size * (size - 1) // 2]))
    bartlett = jnp.diag(diagonal**0.5).at[np.tril_indices(size, -1)].set(below)
    root = solve_triangular(bartlett, jnp.eye(size), lower=True)
    lengths = jnp.linalg.norm(root, axis=1)
    sd = numpyro.sample(f"{name}_sds", dist.HalfNormal(HUANG_WAND_FREEDOM**0.5 * np.array(spread) * lengths))
    return (sd / lengths)[:, None] * root, sd


def by_person(name, mean, spread, people, centred=0):
    """Everyone's values, and their SDs.

    The first `centred` terms, which each person's data pin down, are sampled as they are. The others are
    sampled as standard normal values. Either form mixes badly in the other's place.
    """
    root, sd = covariance_root(name, spread)
    standard = []
    if centred:
        leading = root[:centred, :centred]
        prior = dist.MultivariateNormal(mean[:centred], scale_tril=leading)
        values = numpyro.sample(f"{name}_centred", prior.expand([people]))
        standard.append(solve_triangular(leading, (values - mean[:centred]).T, lower=True).T)
    standard.append(numpyro.sample(f"{name}_z", dist.Normal().expand([people, len(spread) - centred])))
    return mean + jnp.hstack(standard) @ root.T, sd


def model(x, counts, gaze, yes, extended):
    people, ads = counts.shape[:2]
    terms = 9 if extended else 8
    rate_mean = numpyro.sample("rate_mean", dist.Normal(0, 5).expand([3, 5]))
    duration_mean = numpyro.sample("log_duration_mean", dist.Normal(0, 5).expand([3]))
    prior_sd = np.where(extended & (np.arange(terms) == 4), 1.0, 2.5)
    memory_mean = numpyro.sample("memory_mean", dist.Normal(0, prior_sd).expand([3, terms]))
    spread = [1.0] + [0.5] * (terms - 1)
    # Term by term, so that the three intercepts come first.
    rate, rate_sd = by_person("rate", rate_mean.T.ravel(), [1.0] * 3 + [0.5] * 12, people, centred=3)
    duration, _ = by_person("duration", duration_mean, [1.0] * 3, people)
    first, first_sd = by_person("noted", memory_mean[0], spread, people)
    second, second_sd = by_person("second", memory_mean[1:].ravel(), spread * 2, people)
    numpyro.deterministic("rate_sd", rate_sd.reshape(5, 3).T)
    numpyro.deterministic("memory_sd", jnp.concatenate([first_sd, second_sd]).reshape(3, terms))
    rate = rate.reshape(people, 5, 3)
    memory = jnp.hstack([first, second]).reshape(people, 3, terms)
    log_rate = rate[:, :1] + x @ rate[:, 1:]
    numpyro.factor("gaze", (-counts.sum(axis=1) * duration - gaze.sum(axis=1) * jnp.exp(-duration)).sum())
    base = memory[:, None, :, 0] + x @ memory[..., -4:].swapaxes(1, 2)
    asked = np.dstack([np.ones((people, ads)), yes[..., 0], yes[..., 0]])

    def exposure(log_depth, shift):
        log_mean = log_rate + log_depth
        mean = jnp.exp(log_mean)
        signal = base + shift + (mean * jnp.exp(duration)[:, None]) @ memory[..., 1:4].swapaxes(1, 2)
        poisson = counts * log_mean - mean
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


class Run(NamedTuple):
    draws: dict  # [chain, draw, ...]
    # CPU seconds. Compilation counts as warm-up, and the checks of mixing count as neither.
    warm_up_s: float
    sampling_s: float


def starting_point(data, seed):
    """Scattered around zero, on the unconstrained scale. Tracing for the shapes alone compiles nothing."""

    def parameters(key):
        return initialize_model(key, model, model_args=data).param_info.z

    rng = np.random.default_rng(seed)
    shapes = jax.eval_shape(parameters, jax.random.PRNGKey(0))
    return {name: jnp.array(rng.uniform(-0.3, 0.3, site.shape)) for name, site in shapes.items()}


def nuts(table, extended):
    """Run the chains until they have mixed, and give up with an error if they do not."""
    start = time.process_time()
    data = (*arrays(table), extended)
    others = SPREADS + DEPTH if extended else SPREADS
    potential = jax.jit(partial(potential_energy, model, data, {}))
    # Until the mass matrix is known, deeper trees only cost time.
    kernel = NUTS(potential_fn=potential, target_accept_prob=0.9, max_tree_depth=(7, 10))
    states = [
        kernel.init(jax.random.PRNGKey(chain), WARM_UP, starting_point(data, chain))
        for chain in range(CHAINS)
    ]

    def step(state, _):
        state = kernel.sample(state, (), {})
        values = constrain_fn(model, data, {}, state.z, return_deterministic=True)
        kept = {name: values[name] for name in MEANS + others}
        return state, kept | {"divergent": state.diverging, "steps": state.num_steps}

    @jax.jit
    def one_round(state):
        return jax.lax.scan(step, state, length=DRAWS_A_ROUND)

    def advance():
        states[:], new = zip(*map(one_round, states), strict=True)
        return {name: np.array([chain[name] for chain in new], float) for name in new[0]}

    for _ in range(WARM_UP // DRAWS_A_ROUND):
        advance()
    warm_up_s = time.process_time() - start
    rounds, sampling_s = [], 0.0
    for _ in range(MAX_DRAWS // DRAWS_A_ROUND):
        start = time.process_time()
        rounds.append(advance())
        sampling_s += time.process_time() - start
        draws = {name: np.concatenate([one[name] for one in rounds], axis=1) for name in rounds[0]}
        print(f"After {warm_up_s:.0f} + {sampling_s:.0f} CPU s:", end=" ", file=sys.stderr)
        if has_mixed(draws, others):
            return Run(draws, warm_up_s, sampling_s)
    sys.exit(f"NUTS has not mixed in {MAX_DRAWS} draws a chain, so nothing is compared.")


def has_mixed(draws, others):
    ess = measure(az.ess, draws, MEANS).min()
    r_hat = measure(az.rhat, draws, MEANS).max()
    other_r_hat = measure(az.rhat, draws, others).max()
    divergent = draws["divergent"]
    print(
        f"{CHAINS} NUTS chains of {divergent.shape[1]} draws, {draws['steps'].mean():.0f} steps each: "
        f"means have R-hat <= {r_hat:.3f} and ESS >= {ess:.0f}, the others R-hat <= {other_r_hat:.3f}; "
        f"{divergent.sum():.0f} divergences",
        file=sys.stderr,
    )
    return (
        ess >= MIN_ESS
        and r_hat <= MAX_R_HAT
        and other_r_hat <= MAX_OTHER_R_HAT
        and divergent.mean() <= MAX_DIVERGENT_SHARE
    )


def converged_draws(table, model_name):
    fit = fit_bar(table, BarSettings(model=model_name))
    if not fit.converged:
        sys.exit(fit.problem)
    return fit.draws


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
        both = converged_draws(table, name), nuts(table, extended).draws
        others = SPREADS + DEPTH if extended else SPREADS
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


def speed(people=25, ads=16):
    table = simulate_exposures(people, ads, seed=1)
    print("| Sampler | CPU s | Median ESS | Least ESS | CPU s per least effective sample |")
    print("| --- | --- | --- | --- | --- |")

    def row(label, draws, seconds):
        ess = measure(az.ess, draws, MEANS)
        print(
            f"| {label} | {seconds:.0f} | {np.median(ess):.0f} | {ess.min():.0f} | "
            f"{seconds / ess.min():.4f} |",
            flush=True,
        )

    start = time.process_time()
    draws = converged_draws(table, "paper")
    row("adgaze, the whole fit", draws, time.process_time() - start)
    run = nuts(table, extended=False)
    row("NUTS, the whole fit", run.draws, run.warm_up_s + run.sampling_s)
    row("NUTS, without its warm-up", run.draws, run.sampling_s)


if __name__ == "__main__":
    {"agree": agree, "speed": speed}[sys.argv[1]](*map(int, sys.argv[2:]))
