"""Names from the packages below that scripts need, so that they import from `adgaze.analysis` alone."""

from ..configs.study import load_study
from ..core.errors import UserError
from ..core.screen import Screen
from ..core.session import read_session
from ..core.tables import read_table, write_table
from ..stimuli.catalogue import stimulus_image
from ..stimuli.video.shots import find_shots

__all__ = [
    "Screen",
    "UserError",
    "find_shots",
    "load_study",
    "read_session",
    "read_table",
    "stimulus_image",
    "write_table",
]
