"""A video's timeline and its shots' heat maps, for any group of its viewers."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import pandas as pd

from ...configs.study import Study
from ..blocks.video import VideoRows
from ..blocks.video.frames import ShotFrame, shot_frames
from ..blocks.video.spots import Spot, find_spots, shot_starts_s
from ..blocks.video.timeline_table import video_timeline
from ..study.epochs import epoch_divergence
from ..study.rows import Rows


class Watched(NamedTuple):
    """Everyone's viewings of one video in one block."""

    study: Study
    spot: Spot
    epochs: pd.DataFrame
    steps: pd.DataFrame

    def of_people(self, people: Collection[str]) -> "Watched":
        epochs, steps = (
            table[table["participant"].isin(list(people))] if len(table) else table
            for table in (self.epochs, self.steps)
        )
        return self._replace(epochs=epochs, steps=steps)

    def timeline(self) -> pd.DataFrame:
        """As the table `timeline` would be, had only these people taken part."""
        if self.steps.empty:
            return pd.DataFrame()
        synchrony = epoch_divergence(self.epochs, resamples=0).synchrony if len(self.epochs) else None
        return video_timeline(self.steps, synchrony, shot_starts_s(self.study, self.spot.video))

    def frames(self) -> list[ShotFrame]:
        return shot_frames(self.spot.video, shot_starts_s(self.study, self.spot.video), self.epochs)


def watched_videos(study: Study, by_block: Mapping[str, Rows], ad: str) -> Iterator[tuple[str, Watched]]:
    """Each video of an ad, with the name of its block."""
    for block, rows in by_block.items():
        if isinstance(rows, VideoRows):
            for name, spot in find_spots(study, list(rows.moments)).items():
                if spot.ad == ad:
                    yield (
                        block,
                        Watched(study, spot, rows.epochs.get(name, pd.DataFrame()), rows.moments[name]),
                    )
