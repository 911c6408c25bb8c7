"""Gazepoint trackers, through the Open Gaze API that Gazepoint Control serves."""
