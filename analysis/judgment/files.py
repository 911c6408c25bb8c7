"""What `adgaze scale` and `adgaze sdt` do with a file."""

import inspect
from functools import partial
from pathlib import Path
from typing import Any

from ...core.errors import UserError, naming
from ...core.tables import read_table
from ...core.words import quoted
from ..preference.comparisons import CHOICE_NAMES, LAYOUTS
from ..table_checks import choose, has_columns
from .categorical import categorical_scale
from .comparative import comparative_scale
from .detection import YES_NO_COLUMNS
from .functional import functional_measurement
from .polychoric import polychoric_correlation
from .probit import Scale
from .thresholds import ogive_threshold
from .trials import signal_detection

_MODELS = {
    "case5": (partial(comparative_scale, model="case5"), LAYOUTS),
    "case3": (partial(comparative_scale, model="case3"), []),
    "categorical": (categorical_scale, [("group", "category")]),
    "polychoric": (polychoric_correlation, [("x", "y")]),
    "threshold": (ogive_threshold, [("level", "yes"), ("level", "response")]),
    "functional": (functional_measurement, [("value",)]),
}


def scale_file(path: str | Path, model: str | None = None, **options: Any) -> Scale:
    """Scale the table in a file. `options` go to the model's function, such as `comparative_scale`."""
    if model is not None:
        choose(model, list(_MODELS), "model")
    if model == "functional":  # the factors may have any names and any kind of level
        numbers = ("value",)
        text = ("participant", *options.get("factors", ()))
    else:
        numbers = (
            "wins_a",
            "wins_b",
            "rank",
            "category",
            "count",
            "x",
            "y",
            "level",
            "yes",
            "trials",
            "standard",
        )
        text = ("a", "b", "item", "group", "participant", "trial", "response", *CHOICE_NAMES)
    table = read_table(path, numbers, text, optional=numbers + text, row_numbers=True)
    if model is None:
        suited = [
            name for name, (_, layouts) in _MODELS.items() if any(has_columns(table, c) for c in layouts)
        ]
        if not suited:
            raise UserError(
                f"{path}: no model takes the columns {quoted(table.columns)}. The help lists each model's.",
                arguments=["help"],
            )
        model = suited[0]
    function, _ = _MODELS[model]
    unused = set(options) - set(inspect.signature(function).parameters)
    if unused:
        raise UserError(f"The model {model} takes no {quoted(sorted(unused))}. Leave that option out.")
    with naming(Path(path)):
        return function(table, **options)


def detection_file(path: str | Path, *, correction: str = "half", noise: str | None = None) -> Scale:
    """`signal_detection` on the table in a file."""
    numbers = (*YES_NO_COLUMNS, "category", "count", "alternatives", "trials")
    text = ("group", "participant", "condition", "test", "old", "response", "correct")
    table = read_table(path, numbers, text, optional=numbers + text, row_numbers=True)
    with naming(Path(path)):
        return signal_detection(table, correction=correction, noise=noise)
