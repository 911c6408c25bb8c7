from .importers.project.outcome import ImportOutcome as ImportOutcome
from .importers.project.run import import_project as import_project
from .importers.session import import_recording as import_recording
