"""The names of the columns for each ad element, and the words for each recognition measure."""

from ...core.bar_paper import ELEMENTS, MEASURES

MEASURE_LABELS = dict(zip(MEASURES, ("Ad noted", "Brand associated", "Read most"), strict=True))

FIXATIONS = [f"fixations_{element}" for element in ELEMENTS]
GAZE = [f"gaze_{element}_s" for element in ELEMENTS]
AREAS = [f"area_{element}_in2" for element in ELEMENTS]
SIZES = [f"size_{element}" for element in ELEMENTS]

# Diagnostic values are kept for thresholds of 1 to this many fixations.
MAX_THRESHOLD = 20
