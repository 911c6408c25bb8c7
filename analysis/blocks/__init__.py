"""One module for each kind of study, and one for blocks. Each has these functions:

- `measure(person, study) -> dict[str, DataFrame]`: one person's rows, from the trials that
  `person.trials(measure)` allows. It runs in parallel and is cached; `participant` is added to each table.
  One with a "/" in its name is loaded only while `summarise` asks for it.
- `summarise(tables, study) -> Summary`: everyone's rows by table name, with the common `answers`,
  `fixations`, `trials`, `quality` and `exclusions`. A table that nobody has rows for is empty.
  Only what it puts in `Summary.tables` is written out, beside the common tables.
- `stimulus_image(study, stimulus, time_s=0) -> Image`: a picture of what a scene's layer showed.
"""

from typing import TYPE_CHECKING

from ...configs.study import Study

if TYPE_CHECKING:
    from PIL.Image import Image


def stimulus_image(study: Study, stimulus: str, time_s: float = 0) -> "Image":
    """A picture of a page, of a whole web page, or of a video at `time_s`."""
    part = -1 if stimulus.startswith("block/") else 0
    return study.parts(__name__)[part].stimulus_image(study, stimulus, time_s)
