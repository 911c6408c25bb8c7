"""Example content for `init`. Each module has `write_example(folder, source=None)`."""
