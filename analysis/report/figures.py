"""One look for every figure. No pyplot, so no window opens and no global state changes."""

import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, RED = "#0072b2", "#e69f00", "#d55e00"
PALETTE = (BLUE, ORANGE, "#009e73", RED, "#cc79a7", "#56b4e9", "#f0e442")
GREY = "#68737d"
WIDTH_IN = 8.0


def new_figure(
    rows: int = 1, columns: int = 1, *, height_in: float = 3.4, width_in: float = WIDTH_IN, **options: Any
) -> tuple["Figure", Any]:
    """A figure as wide as the report's column, and its axes, as from `subplots`."""
    from matplotlib.figure import Figure  # slow to load, and many want only the colours

    figure = Figure(figsize=(width_in, height_in), layout="constrained")
    axes = figure.subplots(rows, columns, **options)
    for one in figure.axes:
        one.set_prop_cycle(color=PALETTE)
        one.spines[["top", "right"]].set_visible(False)
        one.spines[["left", "bottom"]].set_color(GREY)
        one.tick_params(color=GREY, labelsize=9)
        one.set_axisbelow(True)
    return figure, axes


def wrapped(name: str, width: int = 34) -> str:
    """A long name over several lines. Cut short, two versions of an ad would read alike."""
    return "\n".join(textwrap.wrap(name, width)) or name


def interval_plot(
    labels: Sequence[str], values: ArrayLike, lows: ArrayLike, highs: ArrayLike, axis: str
) -> "Figure":
    """One row per label, top to bottom: a dot with its interval."""
    labels = [wrapped(label, 44) for label in labels]
    lines = max((label.count("\n") + 1 for label in labels), default=1)
    figure, axes = new_figure(height_in=0.9 + (0.09 + 0.15 * lines) * len(labels))
    rows = np.arange(len(labels))
    axes.hlines(rows, lows, highs, color=BLUE, linewidth=1.6)
    axes.plot(values, rows, "o", color=BLUE, markersize=5)
    axes.set_yticks(rows, list(labels))
    axes.set(xlabel=axis, ylim=(len(labels) - 0.4, -0.6))
    axes.grid(axis="x", color="#e4e8ec")
    return figure
