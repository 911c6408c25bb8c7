"""Makes or extends a study from a lab's recordings in other programs' formats."""
