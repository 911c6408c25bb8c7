"""The participant's screen, real or virtual, and what every block does on it."""
