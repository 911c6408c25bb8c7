"""Each picture that a study showed, with the gaze that fell on it. Nothing is drawn until it is asked for."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import pandas as pd
from PIL import Image, ImageOps

from ...configs.regions import Region
from ...stimuli.catalogue import Catalogue
from ...stimuli.still.pages import render_page
from ...stimuli.stimulus import StillStimulus, Stimulus, VideoStimulus
from ..aoi.pictures import heat_map, opacity_map, scan_path, with_outlines

# Of a page's longer side: about a degree, where the page fills a screen's height.
_BLUR = 0.028
MAPS = ("heat-map", "opacity-map", "scan-path")
LOOK_COLUMNS = ["participant", "x_fraction", "y_fraction", "duration_s"]


@dataclass(frozen=True, kw_only=True, eq=False)
class StimulusView:
    """Each method takes the length of the longer side, or nothing for the full size."""

    block: str
    # Empty for a page that is no ad.
    ad: str
    version: str = ""
    # Which of the version's pictures it is, if it has several. For a page that is no ad, its name.
    page: str = ""
    # May give more than the longer side that it is asked for.
    draw: Callable[[int | None], Image.Image] = field(repr=False)
    # The fixations of first viewings, in order, with `LOOK_COLUMNS`.
    looks: pd.DataFrame = field(default_factory=pd.DataFrame, repr=False)
    # As a fraction of the width.
    blur: float = _BLUR
    regions: Sequence[Region] = ()
    # Which gaze `looks` has, if not all that fell on the ad.
    gaze_note: str = ""
    # Of a video's frame.
    time_s: float = 0
    # A whole web page is too long for a card, which has the window around the ad.
    is_on_card: bool = True

    @property
    def name(self) -> str:
        return "_".join(filter(None, (self.ad, self.version, self.page)))

    @property
    def caption(self) -> str:
        """What tells it from the ad's other pictures."""
        return ", ".join(filter(None, (self.version and f"Version {self.version}", self.page)))

    @property
    def has_gaze(self) -> bool:
        return len(self.looks) > 0

    @property
    def people(self) -> int:
        return self.looks["participant"].nunique() if self.has_gaze else 0

    def of_people(self, people: Collection[str]) -> "StimulusView":
        """With only their gaze."""
        if not self.has_gaze:
            return self
        return replace(self, looks=self.looks[self.looks["participant"].isin(list(people))])

    def picture(self, longest_px: int | None = None) -> Image.Image:
        picture = self.draw(longest_px).convert("RGB")
        if longest_px:
            picture.thumbnail((longest_px, longest_px))
        return picture

    def with_regions(self, longest_px: int | None = None, colours: Mapping[str, str] = {}) -> Image.Image:
        colours = region_colours([self]) | dict(colours)
        return with_outlines(self.picture(longest_px), self.regions, colours, self.time_s)

    def heat_map(self, longest_px: int | None = None) -> Image.Image:
        return self._heat_over(self.picture(longest_px))

    def opacity_map(self, longest_px: int | None = None) -> Image.Image:
        return opacity_map(self.picture(longest_px), self.looks, self.blur)

    def scan_path(self, longest_px: int | None = None) -> Image.Image:
        return scan_path(self.picture(longest_px), self._typical_looks())

    def full_size_maps(self) -> Iterator[tuple[str, Image.Image]]:
        """Each of `MAPS`."""
        picture = self.picture()
        yield "heat-map", self._heat_over(picture)
        yield "opacity-map", opacity_map(picture, self.looks, self.blur)
        yield "scan-path", scan_path(picture, self._typical_looks())

    def _heat_over(self, picture: Image.Image) -> Image.Image:
        # On grey, since an ad's own colours would be taken for heat.
        return heat_map(ImageOps.grayscale(picture), self.looks, self.blur)

    def _typical_looks(self) -> pd.DataFrame:
        """Those of the person with the median number of fixations."""
        counts = self.looks.groupby("participant").size().sort_values(kind="stable")
        return self.looks[self.looks["participant"] == counts.index[len(counts) // 2]]


def region_colours(views: Sequence[StimulusView]) -> dict[str, str]:
    from .figures import PALETTE

    names = sorted({region.name for view in views for region in view.regions})
    return {name: PALETTE[number % len(PALETTE)] for number, name in enumerate(names)}


def study_views(catalogue: Catalogue, tables: Mapping[str, pd.DataFrame]) -> list[StimulusView]:
    """Of every still, page, judged picture, video and web page that someone in the results was shown."""
    fixations = _first_looks(tables["fixations"], tables["trials"])
    measured = tables["measures"][["block", "stimulus"]].drop_duplicates()
    shown = set(zip(measured["block"], measured["stimulus"], strict=True))
    rows_of = fixations.groupby(["block", "stimulus"]).indices
    whole_of = {part.id: whole.id for whole in catalogue.listed for part in catalogue.parts_of(whole)}
    stimuli = [one for one in catalogue.stimuli if one.use in ("ad", "page")]
    siblings = Counter((one.block, one.ad, one.version) for one in stimuli)
    views = []
    for one in stimuli:
        rows = rows_of.get((one.block, whole_of.get(one.id, one.id)), [])
        if len(rows) or (one.block, one.label) in shown:
            is_alone = one.ad and siblings[one.block, one.ad, one.version] == 1
            marking = catalogue.regions.stimuli.get(one.id)
            regions = marking.regions if marking else []
            views.append(_view(one, "" if is_alone else one.name, fixations.iloc[rows], regions))
    if len(tables.get("web_pages", ())):
        from .web_views import web_views

        views += web_views(catalogue.study, tables["web_pages"], fixations)
    if len(tables.get("context_ads", ())):
        from .web_views import with_contexts

        return with_contexts(catalogue.study, views, tables)
    return views


def _first_looks(fixations: pd.DataFrame, trials: pd.DataFrame) -> pd.DataFrame:
    """A recognition test shows an ad again, and is no part of the attention that it drew."""
    # A video's fixations are many, and go on no map.
    is_wanted = (trials["role"] == "exposure") & (trials["kind"] != "video")
    if "viewing" in trials:
        is_wanted &= ~(trials["viewing"].astype(float) > 1)
    wanted = trials.loc[is_wanted, ["participant", "trial"]].drop_duplicates()
    return fixations[fixations["trial"].isin(wanted["trial"].unique())].merge(wanted)


def _view(stimulus: Stimulus, page: str, fixations: pd.DataFrame, regions: Sequence[Region]) -> StimulusView:
    view = partial(
        StimulusView,
        block=stimulus.block,
        ad=stimulus.ad,
        version=stimulus.version,
        page=page,
        regions=regions,
    )
    if isinstance(stimulus, VideoStimulus):
        # A map of gaze on moving pictures would fit none of them.
        time_s = stimulus.video.duration_s / 2
        return view(draw=lambda _: stimulus.picture(time_s), time_s=time_s)
    assert isinstance(stimulus, StillStimulus)
    left, top, right, bottom = stimulus.page.box or (0, 0, 1, 1)
    looks = fixations[LOOK_COLUMNS].assign(
        x_fraction=(fixations["x_fraction"] - left) / (right - left),
        y_fraction=(fixations["y_fraction"] - top) / (bottom - top),
    )
    looks = looks[looks["x_fraction"].between(0, 1) & looks["y_fraction"].between(0, 1)]
    width_px, height_px = stimulus.size_px
    blur = _BLUR * max(width_px / (right - left), height_px / (bottom - top)) / width_px
    return view(draw=partial(_still, stimulus), looks=looks, blur=blur)


def _still(stimulus: StillStimulus, longest_px: int | None) -> Image.Image:
    page = stimulus.page
    if longest_px is None:
        return stimulus.picture()
    return render_page(page, page.size_at(min(longest_px, longest_px / page.aspect)))
