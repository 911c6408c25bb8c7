"""Data quality, and the exclusions that follow from it."""
