"""The elements, the measures and Tables 2 to 4 of Aribarg, Pieters and Wedel, Raising the BAR."""

import numpy as np

# In the order that every array uses.
ELEMENTS = ("brand", "pictorial", "text")
MEASURES = ("noted", "associated", "read_most")

# A row per element or measure. Columns: intercept, attention (memory only), three sizes, familiarity.
RATE_MEAN = np.array(
    [
        [0.769, 1.231, -0.611, -0.557, 0.023],
        [1.640, 0.128, 0.847, -0.215, 0.049],
        [0.896, -0.785, -0.095, 1.742, 0.098],
    ]
)
LOG_DURATION_MEAN = np.array([-1.573, -1.639, -1.596])
MEMORY_MEAN = np.array(
    [
        [-0.636, 0.128, 0.447, 0.264, -0.345, 0.278, 0.036, 0.137],
        [0.569, 0.337, -0.080, -0.128, -0.276, 0.074, 0.122, -0.011],  # printed -.569, which misses Table 1
        [-0.633, 0.068, 0.018, -0.026, -0.609, 0.138, 0.342, 0.067],
    ]
)
RATE_COVARIANCE = np.array([[0.403, 0.176, 0.336], [0.176, 0.227, 0.186], [0.336, 0.186, 0.519]])

# The paper does not report these SDs between people.
RATE_SLOPE_SD = np.array([0.1, 0.1, 0.1, 0.05])
LOG_DURATION_SD = 0.15
MEMORY_SD = np.array([0.7, 0.2, 0.2, 0.2, 0.2, 0.2, 0.2, 0.1])

# By measure, at this threshold of fixations.
THRESHOLD = 5
PDV = (0.926, 0.262, 0.358)
NDV = (0.122, 0.816, 0.718)
