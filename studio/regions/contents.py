"""What the region editor is told about a study: its stimuli, their markings, and the ads that must stay."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

from ...configs.blocks.magazine import MagazineBlock
from ...configs.blocks.page import PageBlock
from ...configs.regions import AdRecord, Marking, Regions
from ...configs.study import Study
from ...experiment.blocks.magazine.earlier_readers import asked_of_same_pages
from ...stimuli.ad_parts import page_and_key
from ...stimuli.ads import unmarked_versions
from ...stimuli.catalogue import Catalogue
from ...stimuli.shown.store import digest
from ...stimuli.still.editions import page_numbers
from ...stimuli.still.magazine import printed_area_in2, versions_of
from ...stimuli.stimulus import StillStimulus, Stimulus, VideoStimulus

# By what regions.toml calls each.
Markable = Mapping[str, StillStimulus | VideoStimulus]


def markable_stimuli(catalogue: Catalogue) -> Markable:
    """In order of block. A file that several blocks show is marked once: as a page if it is one anywhere."""
    found: dict[str, StillStimulus | VideoStimulus] = {}
    for one in catalogue.listed:
        if one.use == "extra" or not isinstance(one, StillStimulus | VideoStimulus):
            continue
        name = catalogue.marking_names[one.id]
        if name in found and one.use == "page" and found[name].use != "page":
            del found[name]
        found.setdefault(name, one)
    blocks = [block.name for block in catalogue.study.blocks]
    numbers = _page_numbers(catalogue.study, found)

    def place(name: str) -> tuple[int, float]:
        return blocks.index(found[name].block), numbers.get(found[name].id, math.inf)

    return {name: found[name] for name in sorted(found, key=place)}


def saved_page_of(study: Study, one: Stimulus) -> PageBlock | None:
    """The block whose saved page this is a picture of. What is drawn on that is a slot for an ad."""
    own = (block for block in study.blocks_of(PageBlock) if block.name == one.block)
    return next(own, None) if one.use == "page" else None


def file_stamp(one: StillStimulus | VideoStimulus) -> str:
    """Changes when the stimulus's file does."""
    status = one.source[0].stat()
    return digest(one.source, status.st_size, status.st_mtime_ns)[:12]


def _page_numbers(study: Study, stimuli: Markable) -> dict[str, int]:
    numbers = {}
    for block in study.blocks_of(MagazineBlock):
        own = (one for one in stimuli.values() if one.block == block.name and one.use == "page")
        pages = [(one, replace(one.page, id=one.id)) for one in own if isinstance(one, StillStimulus)]
        numbers |= page_numbers([page for _, page in pages], versions_of(study, pages))
    return numbers


def about_stimuli(study: Study, stimuli: Markable) -> list[dict[str, Any]]:
    numbers = _page_numbers(study, stimuli)
    return [_about(study, name, one) | {"pageNumber": numbers.get(one.id)} for name, one in stimuli.items()]


def _about(study: Study, name: str, one: StillStimulus | VideoStimulus) -> dict[str, Any]:
    about = {
        "id": name,
        "name": one.name,
        "block": one.block,
        "aspect": one.size_px[0] / one.size_px[1],
        "versionOf": one.ad,
        "version": one.version,
        "placeInVersion": one.place_in_version,
        "stamp": file_stamp(one),
        "posterFrame": 0,
    }
    if isinstance(one, VideoStimulus):
        # Many begin with a black frame.
        return about | {"role": "video", "posterFrame": len(one.video.frame_times_s) // 3}
    if block := saved_page_of(study, one):
        listed = [slot.name for slot in block.slots]
        return about | {"role": "slots", "listedSlots": listed, "sizePx": one.size_px}
    magazines = (block for block in study.blocks_of(MagazineBlock) if block.name == one.block)
    return about | {
        "role": "still" if one.use == "ad" else one.use,
        "isPdf": one.page.index is not None,
        "areaIn2": next((printed_area_in2(one.page, block) for block in magazines), None),
    }


def with_records(regions: Regions, stimuli: Markable) -> Regions:
    """Every ad gets a record, which takes over the brand and the headline that its pages agree on."""
    by_id = {one.id: regions.stimuli[name] for name, one in stimuli.items() if name in regions.stimuli}
    versions = unmarked_versions(by_id, stimuli.values())
    markings = regions.stimuli | {
        name: versions[one.id] for name, one in stimuli.items() if one.id in versions
    }
    pages_of: dict[str, list[str]] = defaultdict(list)
    for name, marking in markings.items():
        if marking.ad:
            pages_of[marking.ad].append(name)
        for part in marking.parts:
            pages_of.setdefault(part.ad, [])
    ads = dict(regions.ads)
    for key, pages in pages_of.items():
        record = ads.get(key, AdRecord())
        owners: list[AdRecord | Marking] = [record, *(markings[page] for page in pages)]
        given = {
            field: {getattr(one, field).strip() for one in owners} - {""} for field in ("brand", "headline")
        }
        agreed = {field: texts.pop() for field, texts in given.items() if len(texts) == 1}
        ads[key] = record.model_copy(update={"name": record.name or key, **agreed})
        for page in pages:
            markings[page] = markings[page].model_copy(update=dict.fromkeys(agreed, ""))
    return Regions(ads=ads, stimuli=markings)


def asked_issues(catalogue: Catalogue) -> list[list[list[dict[str, str]]]]:
    """The ads of each issue that anyone was given, each as its places: `on` a page, and any `part`."""

    def described(place: str, pages: Collection[str]) -> dict[str, str]:
        page, key = page_and_key(place, pages)
        return {"on": catalogue.marking_names.get(page, page), "part": key}

    issues = []
    for block in catalogue.study.blocks_of(MagazineBlock):
        listed = (one for one in catalogue.listed if one.block == block.name and one.use == "page")
        pages = {one.id: one.page for one in listed if isinstance(one, StillStimulus)}
        readers = asked_of_same_pages(catalogue.study, block.name, list(pages.values()))
        distinct = {tuple(map(tuple, asked.values())) for _, asked in readers}
        for ads in distinct:
            issues.append([[described(place, pages) for place in ad] for ad in ads])
    return issues
