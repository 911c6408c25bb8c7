from .index import INDICES as INDICES
from .index import Divergence as Divergence
from .index import gaze_divergence as gaze_divergence
from .regression import AudienceRegression as AudienceRegression
from .regression import audience_regression as audience_regression
