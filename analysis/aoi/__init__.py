"""Areas of interest: gaze mapped through scenes onto regions, for pages, video and the web alike."""
