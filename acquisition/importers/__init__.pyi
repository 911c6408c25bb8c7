from .project.outcome import ImportOutcome as ImportOutcome
from .project.run import import_project as import_project
from .reading import read_gaze as read_gaze
from .reading import read_heart as read_heart
from .reading import read_ppg as read_ppg
from .session import import_recording as import_recording
