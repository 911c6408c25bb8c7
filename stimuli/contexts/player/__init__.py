"""A programme in a video player, with ads in its breaks."""
