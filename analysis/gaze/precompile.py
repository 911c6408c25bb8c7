"""Compiles the fixation detector during set-up, so that nobody waits for that at their first analysis."""

import numpy as np

from ...core.screen import Screen
from .detect import detect_events

if __name__ == "__main__":
    print("Compiling the fixation detector.", flush=True)
    x_px = np.repeat([400.0, 900.0, 1300.0], 30)
    detect_events(np.arange(90) / 60, x_px, x_px / 2, Screen(1920, 1080, 510, 287, 650))
