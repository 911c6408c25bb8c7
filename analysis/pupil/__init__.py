"""Pupil size: cleaning, its change from a baseline, and the part of that change which light explains."""
