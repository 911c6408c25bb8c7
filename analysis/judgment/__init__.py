"""Scales from judgments: Thurstone, ratings, signal detection, thresholds and functional measurement."""
