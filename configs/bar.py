"""Settings of the attention and recognition model: the `[magazine.bar]` table of study.toml."""

from typing import Literal

from pydantic import Field

from .model import Model


class BarSettings(Model):
    """How bias-adjusted recognition is estimated. docs/methods/bar.md explains each choice."""

    model: Literal["extended", "paper"] = Field(
        default="extended",
        title="Model",
        description='"extended" adds glances and variation between exposures to the model of the paper.',
    )
    prior: Literal["huang-wand", "inverse-wishart"] = Field(
        default="huang-wand",
        title="Prior",
        description='What is assumed about variances before any data. The paper used "inverse-wishart".',
    )
    attention: Literal["latent", "observed"] = Field(
        default="latent",
        title="What drives memory",
        description='Attention as the model estimates it ("latent"), or the counted fixations.',
    )
    direct_effects: Literal["none", "sizes", "all"] = Field(
        default="all",
        title="Direct effects",
        description="What may act on memory apart from attention: nothing, sizes, or sizes and familiarity.",
    )
    correlated_errors: bool = Field(
        default=False,
        title="Correlated errors",
        description='Lets the errors of "brand associated" and "read most" go together.',
    )
    threshold: int = Field(
        default=5,
        ge=1,
        le=20,
        title="Attention threshold",
        description="How many fixations count as attention.",
    )

    chains: int = Field(
        default=4,
        ge=2,
        le=16,
        title="Chains",
        description="Separate runs of the estimation, which must agree.",
    )
    seed: int = Field(
        default=0, ge=0, title="Seed", description="The same number gives the same estimates again."
    )
    effective_samples: int = Field(
        default=400,
        ge=100,
        le=20_000,
        title="Effective samples",
        description="Wanted for every population mean. More are more exact, and take longer.",
    )
    max_draws: int = Field(
        default=20_000,
        ge=100,
        le=200_000,
        title="Most draws",
        description="For each chain. A fit that has not settled by then gives no scores.",
    )

    check_both_models: bool = Field(
        default=True,
        title="Check both models",
        description="The report also fits the other model briefly, to see which predicts the data better.",
    )
    hold_out: bool = Field(
        default=True,
        title="Hold-out tests",
        description="Two short further fits test the predictions for ads and people that were left out.",
    )
    compare_models: bool = Field(
        default=False,
        title="Compare models",
        description="Three further fits weigh the choices of direct effects. They take minutes.",
    )
