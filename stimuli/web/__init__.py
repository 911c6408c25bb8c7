"""The news site of the web study: its ad experiences, its content, and its measured pages."""
