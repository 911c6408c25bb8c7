"""The regions of stimuli that have moved, or that the study no longer holds."""

from collections.abc import Sequence

from ...configs.regions import AdRecord, Marking, Regions
from ...core.errors import UserError
from ..catalogue import Catalogue
from .edition import Edition
from .matching import StimulusMatch, ad_keys, marking_then
from .store import earlier_name


class Markings:
    """Starts as regions.toml, and gains what the session files recorded."""

    def __init__(self, catalogue: Catalogue, regions: Regions) -> None:
        self._catalogue = catalogue
        self._regions = regions
        self._names = catalogue.marking_names
        self._in_use = set(self._names.values())
        self._added: dict[str, Marking] = {}
        self._ads: dict[str, AdRecord] = {}
        own = [regions.stimuli[name] for name in self._in_use if name in regions.stimuli]
        self._keys_in_use = {key for marking in own for key in ad_keys(marking)}
        # By the id of an earlier page: the keys of its ads then, and now.
        self.keys: dict[str, dict[str, str]] = {}

    def follow(self, edition: Edition, match: StimulusMatch) -> None:
        """See that a stimulus which has another name today has not left its regions behind."""
        then = marking_then(edition, match.shown)
        old = match.shown.marked_as
        new = self._names[match.now.id]
        today = self._regions.stimuli
        if old == new or old not in today:
            return
        if old not in self._in_use:
            if new not in today:
                self._added.setdefault(new, today[old])
        elif self._is_left_behind(today[old], today.get(new, Marking()), then, match):
            raise UserError(
                f"What was '{match.shown.name}' when people saw it is now '{match.now.name}', but "
                f"{self._catalogue.study.folder / 'regions.toml'} still has its marking under '{old}', which "
                "is another picture now. Mark the stimuli again with `adgaze aoi`, or undo the change."
            )

    def _is_left_behind(
        self, under_old: Marking, under_new: Marking, then: Marking, match: StimulusMatch
    ) -> bool:
        if then.regions or ad_keys(then):
            return _is_as(under_old, then) and not _is_as(under_new, then)
        # It was marked after the session, so only the files' times tell which came first.
        assert match.now.source
        marks = self._catalogue.study.folder / "regions.toml"
        return under_old != under_new and marks.stat().st_mtime < match.now.source[0].stat().st_mtime

    def restore(self, earlier: Sequence[tuple[Edition, StimulusMatch]]) -> None:
        for edition, match in earlier:
            name = match.now.name
            if name in self._in_use:
                continue
            marking = self._regions.stimuli.get(name) or marking_then(edition, match.shown)
            keys = {key: self._key(key, edition, earlier) for key in ad_keys(marking)}
            parts = [part.model_copy(update={"ad": keys[part.ad]}) for part in marking.parts]
            changes = {"ad": keys.get(marking.ad, ""), "parts": parts}
            self._added[name] = marking.model_copy(update=changes)
            self.keys[match.now.id] = keys

    def _key(self, key: str, edition: Edition, earlier: Sequence[tuple[Edition, StimulusMatch]]) -> str:
        """An earlier ad is set apart from any other that has its key or its name."""
        record = edition.regions.ads.get(key, AdRecord())
        if key not in self._keys_in_use:
            record = self._regions.ads.get(key, record)
        name = record.name or key
        taken = {self._regions.ads.get(one, AdRecord()).name or one for one in self._keys_in_use}
        with_key = [(then, one) for then, one in earlier if key in ad_keys(marking_then(then, one.shown))]
        is_in_other_editions = any(then is not edition for then, _ in with_key)
        if key in self._keys_in_use or name in taken or is_in_other_editions:
            pages = sorted({one.now.name for then, one in with_key if then is edition})
            key, name = earlier_name(key, pages), earlier_name(name, pages)
        self._ads[key] = record.model_copy(update={"name": name})
        return key

    def regions(self) -> Regions | None:
        if not self._added:
            return None
        ads, stimuli = self._regions.ads | self._ads, self._regions.stimuli | self._added
        return self._regions.model_copy(update={"ads": ads, "stimuli": stimuli})


def _is_as(marking: Marking, then: Marking) -> bool:
    if ad_keys(then):
        return ad_keys(marking) == ad_keys(then)
    return marking.regions == then.regions
