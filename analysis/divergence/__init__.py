"""The eye-gaze divergence index (iGDI), and its relation to audience scores."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
