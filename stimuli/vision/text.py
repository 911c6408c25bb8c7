"""Reads the text in a picture, with the models that come inside the rapidocr package."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ...core.errors import UserError

# The reader scales larger pictures down to this longer side.
LARGEST_PX = 2000
_REMEDY = 'Install it with: pip install "adgaze[text]". Or draw the regions yourself.'


def can_read_text() -> bool:
    return bool(find_spec("rapidocr") and find_spec("onnxruntime"))


def read_text(image: Image.Image) -> list[tuple[str, NDArray]]:
    """Each line, with a row of left, top, right and bottom for each of its characters."""
    if not can_read_text():
        raise UserError(f"Reading text in scans and pictures needs adgaze's extra 'text'. {_REMEDY}")
    found = _reader()(image.convert("RGB"), return_word_box=True, return_single_char_box=True)
    # Where nothing can be read, the result may be of another type.
    if not getattr(found, "txts", None):
        return []
    lines = []
    for text, letters in zip(found.txts, found.word_results, strict=True):
        outlines = np.array([outline for _, _, outline in letters], float)
        text = " ".join(text.split())
        # Spaces have no box, and take that of the letter before.
        own = np.cumsum([letter != " " for letter in text]) - 1
        boxes = np.c_[outlines.min(axis=1), outlines.max(axis=1)]
        lines.append((text, boxes[np.minimum(own, len(boxes) - 1)]))
    return lines


@cache
def _reader() -> Any:
    import onnxruntime
    import rapidocr

    onnxruntime.disable_telemetry_events()
    settings: dict[str, Any] = {"Global.log_level": "critical", "Global.max_side_len": LARGEST_PX}
    # A model that is not named would be downloaded if its file were absent or had changed.
    for step in ("Det", "Cls", "Rec"):
        models = sorted((Path(rapidocr.__file__).parent / "models").glob(f"*_{step.lower()}*.onnx"))
        if not models:
            raise UserError(f"adgaze's extra 'text' is incomplete: rapidocr lacks a model. {_REMEDY}")
        settings[f"{step}.model_path"] = str(models[-1])
    return rapidocr.RapidOCR(params=settings)
