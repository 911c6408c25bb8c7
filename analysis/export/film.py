"""A replay as an MP4 file."""

import math
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from pathlib import Path

from numpy.typing import NDArray

from ...configs.study import Study
from ...core.errors import UserError
from ...core.files import replacing
from ...core.progress import track
from ...core.words import with_ellipsis
from ...stimuli.video.writer import SOUND_HZ, SoundTrack, write_timed
from ..replay.canvas import Canvas
from ..replay.library import Library
from ..replay.painter import Overlays, add_caption, paint_on
from ..replay.viewings import FilmChoice

FPS = 30
# One quantizer throughout, with no frames that refer ahead, spares the encoder most of its analysis.
# This one keeps small print legible.
_X264 = {"preset": "superfast", "qp": "23", "bf": "0", "x264-params": "weightp=0:scenecut=0"}


def export_mp4(
    source: Study | str | Path,
    out: str | Path,
    *,
    participant: str = "",
    trial: str = "",
    stimulus: str = "",
    attention: bool = False,
    regions: bool = False,
    width_px: int = 1280,
    simulated: bool = False,
) -> list[str]:
    """Write a film of gaze, or of an attention map, over what was shown. Returns any notes on it.

    Parameters
    ----------
    source
        A study, its folder (with `simulated` for its simulated sessions), or one session file.
    participant
        One person's screen. By default a study gives everyone whose gaze its exclusion rules allow.
    trial, stimulus
        What to film: a trial's name, or a stimulus, which means the first trial that showed it.
    attention
        An attention map in place of the points of gaze.
    regions
        Outline the regions too.
    """
    out = Path(out)
    if out.suffix.lower() != ".mp4":
        raise UserError(f"The film's name must end in .mp4, unlike {out}.")
    if out.exists():
        raise UserError(f"{out} already exists, and an export never overwrites. Choose another name.")
    if not 160 <= width_px <= 3840:
        raise UserError(f"The film's width must be from 160 to 3840 pixels, not {width_px}.")
    library = Library(source, simulated, film=FilmChoice(trial, stimulus))
    who, entry = library.choose(participant, trial, stimulus)
    entries = library.entries(who)
    if not (trial or stimulus) and len(entries) > 1:
        names = with_ellipsis([one.name for one in entries], 8)
        raise UserError(
            f"Say what to film: a stimulus, or one of the trials {names}.", arguments=["stimulus", "trial"]
        )
    clip = entry.build()
    overlays = Overlays(gaze=not attention, attention=attention, regions=regions)
    canvas = Canvas(clip.size_px, width_px)
    frame_count = max(math.ceil(clip.duration_s * FPS - 1e-3), 1)

    def frames() -> Iterator[tuple[float, NDArray]]:
        for number in track(range(frame_count), "Filming"):
            # A frame stands for the middle of its time on the screen.
            paint_on(canvas, clip, library.pictures, (number + 0.5) / FPS, overlays)
            add_caption(canvas, clip.caption)
            yield number / FPS, canvas.pixels

    with closing(library.pictures), replacing(out) as temporary:
        samples = library.pictures.sound(clip)
        sound = None if samples is None else SoundTrack(samples[:, None], SOUND_HZ, coder="fast")
        write_timed(temporary, frames(), Fraction(FPS), _X264, sound)
    return library.notes_on(clip)
