"""The studio: every browser page of the people who run a study, on one local server."""
