"""The primary tests that a study will have, told from its settings before anyone has taken part."""

import math
from collections.abc import Iterator

import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.judgments import PairsBlock, RatingsBlock
from ...configs.blocks.web import AD_RATINGS, WebBlock
from ...configs.design import versions_by_ad
from ...configs.regions import WHOLE
from ...configs.study import Study
from ...stimuli.catalogue import Catalogue
from ...stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ..blocks.web.measures import AD, OF_THE_AD
from ..measures.kinds import measure_kinds
from ..measures.measure import MeasureKind
from ..measures.spelling import plain
from ..scores.comparisons import is_designed_for
from ..scores.primary import is_primary
from ..scores.splits import Split, factors_of_versions
from ..scores.values import ALL_ADS, scored_values

_OF_THE_WEB_AD = {*AD_RATINGS, "rank", *(kind.name for kind in OF_THE_AD)}


def primary_tests(study: Study) -> int:
    """How many the analysis will make, if gaze is recorded and the regions stay as they are marked."""
    config = study.config
    series = _expected_series(study)
    factor_of = factors_of_versions(config)
    tests = 0
    for factor, levels in config.conditions.items():
        ads = frozenset(ad for ad, followed in factor_of.items() if followed == factor)
        tested = series[is_designed_for(series, Split(factor, "factor", pd.DataFrame(), ads))]
        levels_in = {block.name: len(block.only.get(factor, levels)) for block in study.blocks}
        tests += sum(math.comb(levels_in[block], 2) for block in tested["block"])
    primary = series[series["is_primary"]]
    for ad, versions in versions_by_ad(config.session_blocks).items():
        if not factor_of[ad]:
            tests += math.comb(len(versions), 2) * int((primary["ad"] == ad).sum())
    if not tests:  # a study that varies nothing compares its ads
        rivals = primary[~primary["ad"].isin(("", ALL_ADS))].groupby(["block", "region", "measure"])
        tests = sum(math.comb(ads, 2) for ads in rivals.size())
    return max(tests, 1)


def _expected_series(study: Study) -> pd.DataFrame:
    """From the measures of a made-up person who gives every one, so that the analysis's own rules apply."""
    catalogue, kinds = Catalogue(study), measure_kinds(study)
    rows = [
        {"block": block.name, "measure": kind.name, "value": min(kind.values, default=1.0)} | about
        for block in study.blocks
        for kind in kinds[block.name].values()
        for about in _subjects(catalogue, block, kind)
    ]
    columns = ["block", "ad", "stimulus", "region", "measure", "label", "value"]
    measures = pd.DataFrame(rows, columns=pd.Index(columns))
    measures = measures.assign(participant="", version="", viewing=1, reason="")
    series = scored_values(measures, kinds).series
    return series.assign(is_primary=is_primary(series, study.config.results.primary))


def _subjects(catalogue: Catalogue, block: Block, kind: MeasureKind) -> Iterator[dict[str, str]]:
    """The `ad, stimulus, region, label` of each row that a measure will have."""
    ads = _ads(catalogue, block)
    labels = kind.labels if kind.kind == "choice" else [""]
    for label in labels:
        for ad in ads:
            for region in _regions(catalogue, block, kind, ad):
                yield {"ad": ad, "stimulus": ad, "region": region, "label": label}
        if not ads:
            for ad in _ads_named(catalogue, label) or [""]:
                yield {"ad": ad, "stimulus": "", "region": WHOLE, "label": label}


def _ads(catalogue: Catalogue, block: Block) -> list[str]:
    if isinstance(block, WebBlock):
        return [name for name in study_experiences(WebContent(catalogue.study, block)) if name != AD_FREE]
    if isinstance(block, PairsBlock | RatingsBlock) and block.names:
        return list(block.names)
    return sorted({one.ad for one in catalogue.in_block(block) if one.ad})


def _ads_named(catalogue: Catalogue, option: str) -> list[str]:
    """The ads of the brand that an option of a question names."""
    if not (brand := plain(option)):
        return []
    return sorted(
        {one.ad for one in catalogue.stimuli if one.ad and brand in map(plain, (one.ad, one.brand))}
    )


def _regions(catalogue: Catalogue, block: Block, kind: MeasureKind, ad: str) -> list[str]:
    if isinstance(block, WebBlock):
        if kind.topic == "attention":
            return [WHOLE, AD]
        return [AD] if kind.name in _OF_THE_WEB_AD else [WHOLE]
    if kind.topic != "attention":
        return [WHOLE]
    markings = [catalogue.regions.stimuli.get(one.id) for one in catalogue.in_block(block) if one.ad == ad]
    marked = {region.name for marking in markings if marking for region in marking.regions}
    return sorted({WHOLE, *marked})
