"""A block's stimuli as ads, so that a version can stand in for its ad in an order or a subset."""

from collections.abc import Collection, Iterable, Sequence

from ...configs.blocks.common import VersionedBlock
from ...configs.design import Levels, cells, is_rotated, versions_by_ad, versions_for
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.stimulus import Stimulus


def own_ads(
    block: VersionedBlock, stimuli: Sequence[Stimulus], hidden: Collection[str] = ()
) -> list[list[str]]:
    """The ids of each ad that is not hidden. An ad stands where the first of all its files is listed.

    Where everyone sees all versions, each counts as an ad.
    """
    ads: dict[tuple[str, ...], list[str]] = {}
    for one in stimuli:
        key = (one.id,)
        if one.version:
            key = (one.ad, one.version if block.all_versions else "")
        files = ads.setdefault(key, [])
        if one.id not in hidden:
            files.append(one.id)
    return [files for files in ads.values() if files]


def fewest_seen(study: Study, block: VersionedBlock, stimuli: Sequence[Stimulus]) -> int:
    """The fewest ads that anyone gets, since a version may have no file in this block."""
    count = len(own_ads(block, stimuli))
    if block.all_versions:
        return count
    factors = study.config.factors
    present = {(one.ad, one.version) for one in stimuli if one.version}
    ads = {ad for ad, _ in present}
    by_ad = {ad: versions for ad, versions in versions_by_ad(study.blocks).items() if ad in ads}
    rotated = [ad for ad, versions in by_ad.items() if is_rotated(versions, factors)]
    # At worst, someone's turn in the rotation gives them every version that has no file.
    count -= sum(any((ad, version) not in present for version in by_ad[ad]) for ad in rotated)

    def has_file(ad: str, levels: Levels) -> bool:
        return any((ad, version) in present for version in versions_for(by_ad[ad], levels, factors))

    by_condition = [ad for ad in by_ad if ad not in rotated]
    most_missed = 0
    for levels in filter(block.is_for, cells(factors)):
        missed = [ad for ad in by_condition if not has_file(ad, levels)]
        most_missed = max(most_missed, len(missed))
    return count - most_missed


def require_one_file_each(ads: Iterable[Stimulus], place: str) -> None:
    for one in ads:
        if one.place_in_version:
            raise UserError(f"{place}: version {one.version} of '{one.ad}' has several files. Give it one.")
