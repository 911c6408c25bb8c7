"""The `[magazine]` table of study.toml."""

from .model import Model


class MagazineStudy(Model):
    pass
