"""Finds things in pictures and videos: a drawn box in other frames, a given logo, and text."""
