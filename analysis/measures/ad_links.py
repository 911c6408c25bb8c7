"""Ties what someone says of a brand, as in free or aided recall, to the study's ads for that brand."""

from ...configs.blocks import Block
from ..study.person import Person
from .exposures import with_parts
from .measure import MeasureRow
from .spelling import plain


def with_ads(rows: list[MeasureRow], person: Person, block: Block) -> list[MeasureRow]:
    """With the `ad` and `version` that each option names, and a row for each ad if it names several.

    `viewing` is 0 for an ad that the person had not been shown by then.
    """
    if not any(row["is_option"] for row in rows):
        return rows
    ads_of = _ads_by_brand(person)
    shown = _versions_shown(person, block)
    linked = []
    for row in rows:
        ads = ads_of.get(plain(row["label"]), []) if row["is_option"] else []
        for ad in ads:
            linked.append(row | {"ad": ad, "version": shown.get(ad, ""), "viewing": int(ad in shown)})
        if not ads:
            linked.append(row)
    return linked


def _ads_by_brand(person: Person) -> dict[str, list[str]]:
    pairs = []
    for stimulus in person.catalogue.stimuli:
        pairs += [(stimulus.ad, stimulus.ad), (stimulus.brand, stimulus.ad)]
    # On a web page the ad is the experience, and advertisers take turns in it.
    trials = person.session.trials
    if "creative" in trials and "experience" in trials:
        pages = trials[["creative", "experience"]].dropna()
        pairs += zip(pages["creative"], pages["experience"], strict=True)
    found: dict[str, set[str]] = {}
    for brand, ad in pairs:
        if ad and (key := plain(brand)):
            found.setdefault(key, set()).add(ad)
    return {key: sorted(ads) for key, ads in found.items()}


def _versions_shown(person: Person, block: Block) -> dict[str, str]:
    """By ad, of those shown before the block. Someone who was shown several versions has none."""
    trials, scenes = person.session.trials, person.session["scenes"]
    asked_s = trials["start_s"][trials["block"].to_numpy() == block.name].min()
    is_earlier = (trials["role"].to_numpy() == "exposure") & (trials["start_s"].to_numpy() < asked_s)
    earlier = trials["trial"].to_numpy()[is_earlier]
    shown = set(scenes["stimulus"][scenes["trial"].isin(earlier)]) - {""}
    versions: dict[str, set[str]] = {}
    for whole in shown:
        for name in with_parts(person.catalogue, whole):
            stimulus = person.catalogue.find(name)
            if stimulus and stimulus.ad:
                versions.setdefault(stimulus.ad, set()).add(stimulus.version)
    return {ad: min(own) if len(own) == 1 else "" for ad, own in versions.items()}
