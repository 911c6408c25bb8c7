"""Blocks that show ads where people meet them, in the browser of the web block."""
