"""The operator's console: a page in a browser on the second screen."""
