"""Whether a magazine is ready for readers."""

from collections.abc import Iterator

from ....configs.blocks.magazine import MagazineBlock
from ....configs.design import cells, is_rotated, versions_for
from ....configs.regions import Regions, load_regions
from ....configs.rig import Rig
from ....configs.study import Study
from ....core.bar_paper import ELEMENTS
from ....core.errors import UserError
from ....core.words import with_ellipsis
from ....stimuli.catalogue import Catalogue
from ....stimuli.still.asked_ads import require_asked_ads
from ....stimuli.still.magazine import Magazine, open_magazine
from ....stimuli.still.moved_marks import moved_marks
from ...session.findings import Finding
from ..recognition.dealing import distractors_per_ad, require_enough
from .earlier_readers import asked_of_same_pages
from .layout import lay_out, reading_layout


def marked_magazine(study: Study, block: MagazineBlock) -> Magazine:
    """The magazine, if a session can be run with it."""
    magazine = open_magazine(study, block)
    remedy = f'in the editor: adgaze aoi "{study.folder}"'
    if not magazine.ads:
        raise UserError(f"No page of the magazine is marked as an ad. Mark them {remedy}")
    if unnamed := [ad.name for ad in magazine.ads if not ad.brand]:
        raise UserError(f"These ads have no brand to ask about: {', '.join(unnamed[:10])}. Name it {remedy}")
    for edition in _editions(study, magazine):
        require_enough(block, len(edition.ads), len(edition.distractors), study.place_of(block))
    return magazine


def _editions(study: Study, magazine: Magazine) -> set[Magazine]:
    """Enough of them for every version to be in one."""
    factors = study.config.factors
    editions = set()
    names = {ad: list(by_version) for ad, by_version in magazine.versions.items()}
    for levels in filter(magazine.settings.is_for, cells(factors)):
        for turn in range(max(map(len, names.values()), default=1)):
            own = {}
            for step, (ad, versions) in enumerate(names.items(), turn):
                if is_rotated(versions, factors):
                    own[ad] = versions[step % len(versions)]
                else:
                    own[ad] = next(iter(versions_for(versions, levels, factors)), "")
            editions.add(magazine.edition(magazine.other_versions(own)))
    return editions


def require_marks_in_place(study: Study, block: MagazineBlock) -> None:
    catalogue = Catalogue(study)
    pages = {catalogue.marking_names[one.id]: one for one in catalogue.listed if one.block == block.name}
    marked = load_regions(study.folder)
    of_others = set(catalogue.marking_names.values()) - set(pages)
    own = Regions(stimuli={name: one for name, one in marked.stimuli.items() if name not in of_others})
    if moved := moved_marks(study, own, pages):
        old, new = next(iter(moved.items()))
        raise UserError(
            f"The page that was marked as {old} is now {new}, so readers would be asked about the wrong "
            f'pages. Open the editor, which moves the markings with their pages: adgaze aoi "{study.folder}"'
        )


def require_earlier_ads(study: Study, magazine: Magazine) -> None:
    """Once people were asked about ads that are marked in two ways, no marking would fit them all."""
    for participant, asked in asked_of_same_pages(study, magazine.settings.name, magazine.pages):
        require_asked_ads(magazine, asked, participant)


def magazine_findings(study: Study, magazine: Magazine, rig: Rig) -> Iterator[Finding]:
    editions = _editions(study, magazine)
    ads = len({ad.joined for ad in magazine.ads})
    pages = max(len(edition.pages) for edition in editions)
    yield Finding(
        "ok", f"The magazine has {pages} pages, {ads} ads and {len(magazine.distractors)} distractors."
    )
    height_px = {}
    for edition in editions:
        area = reading_layout(rig.screen.geometry.rect, edition).area
        for view in edition.reading_views:
            height_px |= {layer.stimulus: layer.rect.height for layer in lay_out(view, area)}
    has_distractors = bool(distractors_per_ad(magazine.settings))
    warnings = {
        f"These ads have no {', '.join(ELEMENTS)} regions yet; draw them before the analysis": [
            ad.name for ad in magazine.ads if not any(any(magazine.element_shares(page)) for page in ad.pages)
        ],
        "Name these distractors' brands in the editor, or the familiarity questions favour the ads": [
            page.id for page in magazine.distractors if has_distractors and not magazine.marking(page).brand
        ],
        "These images have fewer pixels than the screen gives them, so they will look blurred": [
            page.id
            for page in magazine.pages
            if page.index is None and page.size_px[1] < height_px.get(page.id, 0)
        ],
        "These images have no areas in square inches until magazine.page_height_mm is set": [
            page.id for ad in magazine.ads for page in ad.pages if not magazine.area_in2(page)
        ],
        "These pages face nothing for readers who lack the ad beside them; give the magazine stand_ins": (
            _left_alone(editions) if magazine.settings.layout == "spreads" else []
        ),
    }
    for text, names in warnings.items():
        if names:
            yield Finding("warning", f"{text} ({with_ellipsis(names, 5)}).")


def _left_alone(editions: set[Magazine]) -> list[str]:
    spreads = [spread for edition in editions for spread in edition.spreads]
    alone = {spread[0].id for spread in spreads if len(spread) == 1}
    return sorted(alone & {page.id for spread in spreads if len(spread) > 1 for page in spread})
