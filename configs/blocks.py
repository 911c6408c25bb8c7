"""The `[[blocks]]` of study.toml."""

from .model import Model


class Block(Model):
    pass
