"""What scripts need of `stimuli.vision`. It is apart from `shared`, as it takes a while to load."""

from ..stimuli.vision.following import follow_region
from ..stimuli.vision.keyframes import thin_keyframes

__all__ = ["follow_region", "thin_keyframes"]
