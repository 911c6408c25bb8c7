"""The `[web]` table of study.toml."""

from .model import Model


class WebStudy(Model):
    pass
