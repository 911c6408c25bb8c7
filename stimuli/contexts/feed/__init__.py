"""A social app: its posts, their words, and its layout with and without a browser."""
