"""Whether the brands of free recall can be tied to the study's ads."""

from collections.abc import Iterator

from ...analysis.measures.spelling import plain
from ...configs.blocks.questions import QuestionsBlock
from ...configs.blocks.web import WebBlock
from ...configs.questions import TextQuestion
from ...configs.study import Study
from ...core.words import with_ellipsis
from ...stimuli.catalogue import Catalogue
from .findings import Finding


def brand_findings(study: Study) -> Iterator[Finding]:
    """A brand without an ad may be a rival's. Beside an ad without a brand, it is more likely a slip."""
    if study.blocks_of(WebBlock):  # its advertisers are not in the catalogue
        return
    ads = [one for one in Catalogue(study).stimuli if one.ad and one.use != "distractor"]
    known = {plain(name) for one in ads for name in (one.ad, one.brand)}
    for block in study.blocks_of(QuestionsBlock):
        for question in block.questions:
            if not isinstance(question, TextQuestion):
                continue
            coded = {plain(brand) for brand in question.codes}
            tied = {one.ad for one in ads if {plain(one.ad), plain(one.brand)} & coded}
            loose_ads = list(dict.fromkeys(one.ad for one in ads if one.ad not in tied))
            loose_brands = [brand for brand in question.codes if plain(brand) not in known]
            if loose_ads and loose_brands:
                yield Finding(
                    "warning",
                    f"The question '{question.name}' has brands that have no ad "
                    f"({with_ellipsis(loose_brands, 5)}), and "
                    f"some ads will have no figure for it ({with_ellipsis(loose_ads, 5)}). "
                    "Give each such ad its brand in the region editor.",
                )
