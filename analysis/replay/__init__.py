"""Gaze played over what was shown. One painter draws every frame, for the browser and for MP4 files."""
