"""The real display: the PsychoPy window, what is painted in it, and video with sound."""
