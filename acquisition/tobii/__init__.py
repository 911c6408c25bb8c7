"""Tobii trackers, through the public interface of the `tobii-research` package."""
