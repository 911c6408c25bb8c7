"""From a study folder to its people, each measured once."""
