"""The `[calibration]` table of study.toml."""

from .model import Model


class CalibrationSettings(Model):
    pass
