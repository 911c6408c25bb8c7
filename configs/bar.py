"""Settings of the attention and recognition model: the `[magazine.bar]` table of study.toml."""

from typing import Literal

from pydantic import Field

from .model import Model


class BarSettings(Model):
    """How bias-adjusted recognition is estimated. docs/methods/bar.md explains each choice."""

    model: Literal["extended", "paper"] = "extended"
    prior: Literal["huang-wand", "inverse-wishart"] = "huang-wand"
    attention: Literal["latent", "observed"] = "latent"
    direct_effects: Literal["none", "sizes", "all"] = "all"
    correlated_errors: bool = False
    threshold: int = Field(default=5, ge=1, le=20)  # fixations that count as attention

    chains: int = Field(default=4, ge=2, le=16)
    seed: int = Field(default=0, ge=0)
    effective_samples: int = Field(default=400, ge=100, le=20_000)  # wanted for every population mean
    max_draws: int = Field(default=20_000, ge=100, le=200_000)  # per chain, before giving up

    # Parts of the report that need further fits.
    check_both_models: bool = True
    hold_out: bool = True
    compare_models: bool = False
