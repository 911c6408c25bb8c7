"""Bias-adjusted recognition (Aribarg, Pieters and Wedel, Raising the BAR)."""
