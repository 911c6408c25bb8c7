"""The ad elements and recognition measures, in the order that every array uses."""

ELEMENTS = ("brand", "pictorial", "text")
MEASURES = ("noted", "associated", "read_most")
MEASURE_LABELS = dict(zip(MEASURES, ("Ad noted", "Brand associated", "Read most"), strict=True))

FIXATIONS = [f"fixations_{element}" for element in ELEMENTS]
GAZE = [f"gaze_{element}_s" for element in ELEMENTS]
AREAS = [f"area_{element}_in2" for element in ELEMENTS]
SIZES = [f"size_{element}" for element in ELEMENTS]

# Diagnostic values are kept for thresholds of 1 to this many fixations.
MAX_THRESHOLD = 20
