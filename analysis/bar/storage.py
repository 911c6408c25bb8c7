"""A fit on disk: a netCDF-4 file in the layout that `arviz.from_netcdf` opens."""

from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import h5py
import numpy as np

from ...core.bar_paper import MEASURES
from ...core.errors import UserError
from ...core.files import replacing
from .adjust import DiagnosticValues
from .names import MAX_THRESHOLD

if TYPE_CHECKING:
    from .fit import BarFit

_FORMAT = "adgaze bar fit 1"


def save_bar_fit(fit: "BarFit", path: str | Path) -> None:
    """Write the draws, the settings, the fixation detector and, if the fit converged, PDV and NDV."""
    from .fit import DIMENSIONS

    settings = fit.design.settings
    with replacing(Path(path)) as temporary, h5py.File(temporary, "w") as file:
        file.attrs.update(
            format=_FORMAT,
            adgaze_version=version("adgaze"),
            settings=settings.model_dump_json(),
            threshold=settings.threshold,
            detector=fit.detector,
            converged=int(fit.converged),
        )
        for name, draws in fit.draws.items():
            axes = ("chain", "draw", *DIMENSIONS.get(name, ()))
            _write(file.require_group("posterior"), name, draws, axes, fit.coordinates)
        if fit.converged:
            values, group = fit.values, file.create_group("diagnostic_values")
            labels = {"measure": MEASURES, "threshold": range(1, MAX_THRESHOLD + 1)}
            for name, draws in (("pdv", values.pdv), ("ndv", values.ndv)):
                _write(group, name, draws, ("draw", *labels), labels)


def _write(group: h5py.Group, name: str, values: np.ndarray, axes: tuple[str, ...], labels: dict) -> None:
    variable = group.create_dataset(name, data=values)
    for at, axis in enumerate(axes):
        if axis not in group:
            group.create_dataset(axis, data=list(labels.get(axis, range(values.shape[at])))).make_scale(axis)
        variable.dims[at].attach_scale(group[axis])


def read_diagnostic_values(path: str | Path) -> DiagnosticValues:
    """The PDV and NDV of a saved fit, for `adjust_scores`."""
    if not Path(path).is_file():
        raise UserError(f"{path} does not exist.")
    try:
        with h5py.File(path) as opened:
            file: Any = opened
            if file.attrs["format"] != _FORMAT:
                raise KeyError("format")
            if not file.attrs["converged"]:
                raise UserError(
                    f"The fit in {path} did not converge, so it gives no scores. Fit again with more draws."
                )
            pdv, ndv = (file["diagnostic_values"][name][()] for name in ("pdv", "ndv"))
            return DiagnosticValues(pdv, ndv, int(file.attrs["threshold"]), str(file.attrs["detector"]))
    except (OSError, KeyError) as error:
        raise UserError(
            f"{path} is not a saved fit. Give the .nc file that `adgaze bar fit` wrote."
        ) from error
