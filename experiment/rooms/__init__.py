"""A study in more than one folder: other rooms, and backups."""
