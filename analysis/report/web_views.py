"""The pictures of web pages as they were read, each with the window around its ad, and of contexts."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd
from PIL import Image

from ...configs.blocks.web import WebBlock
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.contexts.surrounds import surround_stimulus
from ...stimuli.web.content import WebPage
from ...stimuli.web.experiences import AD_FREE, WebContent
from ...stimuli.web.layouts import stored_layouts
from ...stimuli.web.pictures import PagePictures
from .views import LOOK_COLUMNS, StimulusView

_BLUR_PX, _BLUR_DEG = 40, 0.7
# A page that was read is the stored one if their sizes agree this well.
_SAME_SIZE_PX = 3
_KEYS = ["participant", "trial", "stimulus"]
_SIZE = ["page_width_px", "page_height_px"]


def web_views(study: Study, pages: pd.DataFrame, fixations: pd.DataFrame) -> Iterator[StimulusView]:
    """`pages` is the table `web_pages`."""
    for block in study.blocks_of(WebBlock):
        web = WebContent(study, block)
        for experience, read in pages[pages["block"] == block.name].groupby("experience"):
            placed = fixations.merge(read[[*_KEYS, "article", "scale", *_SIZE]], on=_KEYS)
            yield from _experience_views(web, str(experience), read, placed)


def with_contexts(
    study: Study, views: list[StimulusView], tables: Mapping[str, pd.DataFrame]
) -> list[StimulusView]:
    """Adds saved pages. A creative is far smaller than a page, so its blur is set by the size that it had."""
    widths_deg = tables["context_ads"].groupby(["block", "ad", "version"])["width_deg"].median().dropna()
    blurs = (_BLUR_DEG / widths_deg).to_dict()
    views = [replace(one, blur=blurs.get((one.block, one.ad, one.version), one.blur)) for one in views]
    if "page_looks" in tables:
        for block, looks in tables["page_looks"].groupby("block"):
            views += saved_page_views(study, str(block), looks)
    return views


def saved_page_views(study: Study, block: str, looks: pd.DataFrame) -> Iterator[StimulusView]:
    """One for each way in which the page was laid out. `looks` are the block's rows of `page_looks`."""
    for number, (page, own) in enumerate(looks.groupby("page", sort=False), 1):
        picture = surround_stimulus(study, str(page)).picture
        yield StimulusView(
            block=block,
            ad="",
            page=block if number == 1 else f"{block}_{number}",
            draw=lambda _, picture=picture: picture(),
            looks=_inside(own[LOOK_COLUMNS]),
            blur=_BLUR_PX * (own["x_fraction"] / own["x_px"]).median(),
            is_on_card=False,
        )


def _experience_views(
    web: WebContent, experience: str, read: pd.DataFrame, fixations: pd.DataFrame
) -> Iterator[StimulusView]:
    has_window = False
    for article in read["article"].value_counts().index:
        pictures = _as_read(web, read[read["article"] == article])
        if pictures is None:
            continue
        own = fixations[(fixations["article"] == article) & _has_size(fixations, pictures.layout.size)]
        looks = _on_page(pictures, own)
        view = partial(StimulusView, block=web.settings.name, blur=_BLUR_PX / pictures.screenshot_rect.width)
        ad = "" if experience == AD_FREE else experience
        page = str(article) if ad else f"{experience}_{article}"
        yield view(ad=ad, page=page, draw=partial(_column, pictures), looks=looks, is_on_card=False)
        if ad and not has_window:
            has_window = True
            yield _window(partial(view, ad=ad), pictures, looks, fixations)


def _has_size(rows: pd.DataFrame, size_px: tuple[float, float]) -> pd.Series:
    return ((rows[_SIZE] - size_px).abs() <= _SAME_SIZE_PX).all(axis=1)


def _as_read(web: WebContent, read: pd.DataFrame) -> PagePictures | None:
    """The stored page that most of these readings were of."""
    page = WebPage.of(web, read["stimulus"].iloc[0])
    layout = max(stored_layouts(web, page), key=lambda one: _has_size(read, one.size).sum(), default=None)
    try:
        return PagePictures(web, page, layout)
    except UserError:  # the experience or the advertiser has since left the study
        return None


def _column_px(pictures: PagePictures) -> tuple[int, int]:
    """The left edge and the width of the page without its empty margins."""
    left, _, width, _ = pictures.screenshot_rect
    return round(left - pictures.layout.view.viewport.x), round(width)


def _column(pictures: PagePictures, longest_px: int | None) -> Image.Image:
    left, width = _column_px(pictures)
    whole = pictures.whole()
    return whole.crop((left, 0, left + width, whole.height))


def _on_page(pictures: PagePictures, fixations: pd.DataFrame) -> pd.DataFrame:
    """What floats or sticks has no one place on the page."""
    layout, (left, width) = pictures.layout, _column_px(pictures)
    afloat = [part.region for part in layout.parts if part.fixed or part.pinned]
    looks = fixations.loc[~fixations["region"].isin([*afloat, "waiting"]), LOOK_COLUMNS]
    return _inside(looks.assign(x_fraction=(looks["x_fraction"] * layout.size[0] - left) / width))


def _inside(looks: pd.DataFrame) -> pd.DataFrame:
    return looks[looks["x_fraction"].between(0, 1) & looks["y_fraction"].between(0, 1)]


def _window(
    view: partial[StimulusView], pictures: PagePictures, on_page: pd.DataFrame, every: pd.DataFrame
) -> StimulusView:
    """A floating ad is shown on the screen, over all its articles. Any other is shown in its page."""
    layout, (left, top, width, height) = pictures.layout, pictures.screenshot_rect
    ads = [part for part in layout.parts if part.region == "ad"]
    if not ads or any(part.fixed for part in ads):
        floating = every["region"].isin([part.region for part in layout.parts if part.fixed])
        rows = every[floating & (every["page_width_px"] == layout.size[0])]
        looks = rows[LOOK_COLUMNS].assign(
            x_fraction=(rows["x_px"] / rows["scale"] - left) / width,
            y_fraction=(rows["y_px"] / rows["scale"] - top) / height,
        )
        return view(
            draw=lambda _: pictures.screenshot(), looks=_inside(looks), gaze_note="only gaze on what floats"
        )
    page_height = layout.size[1]
    top = round(max(0, min(ads[0].rect.centre[1] - height / 2, page_height - height)))
    box = 0, top, round(width), top + round(height)
    looks = _inside(on_page.assign(y_fraction=(on_page["y_fraction"] * page_height - top) / height))
    # A sticky ad would seem to have been passed over, since its gaze has no place on the page.
    is_sticky = any(part.pinned for part in ads)
    return view(
        draw=lambda _: _column(pictures, None).crop(box),
        looks=looks[:0] if is_sticky else looks,
        gaze_note="readers of this article",
    )
