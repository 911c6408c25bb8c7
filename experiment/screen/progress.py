"""Signs of progress for the participant. None is ever on the screen together with a stimulus."""

import math

from ...core.screen import Rect
from .display import Item, Shape
from .stage import Stage

RING_STEPS = 30
_RING_RADIUS_DEG, _BEAD_RADIUS_DEG = 0.8, 0.045


def _colours(stage: Stage) -> tuple[str, str]:
    """Of what is done and of what is left: the text's colour, more and less faint."""
    text = stage.study.config.appearance.text
    return f"{text}a0", f"{text}28"


def session_bar(stage: Stage) -> list[Item]:
    """How much of the session is over, for the top of a screen that shows only words."""
    appearance, screen = stage.study.config.appearance, stage.screen
    if stage.share_done is None or not appearance.progress_bar:
        return []
    whole = Rect(
        0.35 * screen.width_px, 0.02 * screen.height_px, 0.3 * screen.width_px, screen.height_px / 140
    )
    done = whole._replace(width=stage.share_done * whole.width)
    if appearance.right_to_left:
        done = done._replace(x=whole.x + whole.width - done.width)
    done_colour, left_colour = _colours(stage)
    return [Shape(whole, left_colour), Shape(done, done_colour)]


def waiting_ring(stage: Stage, steps_done: int) -> list[Item]:
    """Beads that light up clockwise, so close to the fixation dot that the eyes need not leave it."""
    centre_x, centre_y = stage.screen.rect.centre
    ring_px = _RING_RADIUS_DEG * stage.screen.px_per_deg
    bead_px = _BEAD_RADIUS_DEG * stage.screen.px_per_deg
    done_colour, left_colour = _colours(stage)
    beads: list[Item] = []
    for step in range(RING_STEPS):
        angle = math.tau * step / RING_STEPS
        x = centre_x + ring_px * math.sin(angle)
        y = centre_y - ring_px * math.cos(angle)
        rect = Rect(x - bead_px, y - bead_px, 2 * bead_px, 2 * bead_px)
        beads.append(Shape(rect, done_colour if step < steps_done else left_colour, round=True))
    return beads
