"""Simulated eyes and pulse, which save their ground truth in tables named `truth_...`."""
