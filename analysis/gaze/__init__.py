"""Gaze events and data quality."""
