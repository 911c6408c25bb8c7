"""Pages that open in the browser."""
