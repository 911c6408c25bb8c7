from .index import INDICES as INDICES
from .index import Divergence as Divergence
from .index import gaze_divergence as gaze_divergence
from .index import igdi_by_video as igdi_by_video
from .regression import AudienceRegression as AudienceRegression
from .regression import audience_regression as audience_regression
