"""What scripts need of `stimuli.vision`. It is apart from `reexports`, as it takes a while to load."""

from ..stimuli.vision.finding import find_picture
from ..stimuli.vision.following import follow_region
from ..stimuli.vision.keyframes import thin_keyframes
from ..stimuli.vision.proposing import propose_picture

__all__ = ["find_picture", "follow_region", "propose_picture", "thin_keyframes"]
