"""The `[rooms]` and `[backup]` tables of rig.toml: where else a study's sessions are."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from .model import Label, Model, Name, all_different, load_toml


class Rooms(Model):
    names: Annotated[tuple[Name, ...], AfterValidator(all_different)] = Field(
        default=(), title="Rooms", description="All rooms that run this study, in the same order in each."
    )
    this: str = Field(default="", title="This room", description="Which of them this computer is in.")

    @model_validator(mode="after")
    def _this_is_listed(self) -> "Rooms":
        if (self.names or self.this) and self.this not in self.names:
            raise ValueError(
                'list every room, as in names = ["north", "south"], and say which of them this one is, '
                'as in this = "north".'
            )
        return self

    @property
    def index(self) -> int:
        """This room's place in the list, from 0."""
        return self.names.index(self.this) if self.names else 0

    @property
    def count(self) -> int:
        return len(self.names) or 1


class Backup(Model):
    # Text and not a path that must exist, since a drive may be unplugged.
    folder: Label | None = Field(
        default=None,
        title="Backup folder",
        description="An existing folder, best on another drive, to which each session is copied.",
    )


class Places(Model):
    """These two tables alone, so that a mistake in a device's settings never delays a withdrawal."""

    model_config = ConfigDict(extra="ignore")

    rooms: Rooms = Field(
        default=Rooms(), title="Rooms", description="For a study that runs in several at once."
    )
    backup: Backup = Field(default=Backup(), title="Backup", description="Where each session is copied to.")


def load_places(folder: Path) -> Places:
    """From a study folder's rig.toml, if it has one."""
    path = folder / "rig.toml"
    return load_toml(path, Places) if path.is_file() else Places()
