"""Signal sources, the recorder and its journal, and importers."""
