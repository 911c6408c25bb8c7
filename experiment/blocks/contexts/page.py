"""Ads in the slots of the lab's own saved page."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from typing_extensions import override

from ....configs.blocks.page import PageBlock
from ....configs.rig import Rig, load_rig
from ....core.cached import read_cached_json
from ....core.errors import UserError
from ....core.files import replace_text
from ....core.words import counted
from ....stimuli.contexts.creatives import creative_spec, fitted_px
from ....stimuli.contexts.saved.layout import Piece, SavedLayout, lay_out, offer_for_drawing
from ....stimuli.contexts.saved.request import drawn_slots, saved_page
from ....stimuli.contexts.saved.source import cached_path, own_files, picture_name
from ....stimuli.contexts.saved.virtual import VirtualSavedPage
from ....stimuli.contexts.surrounds import keep_surrounds
from ....stimuli.stimulus import Stimulus
from ....stimuli.web.site_server import PageRequest
from ....stimuli.web.view import View
from ...screen.stage import Stage
from ...session.findings import Finding
from ...simulated.page_reader import read
from ..protocol import Assignment, Request, Trial, instructions, paragraphs, require_present
from ..versions import own_ads, require_one_file_each
from .protocol import ContextProtocol, log_placed

# Slots whose shapes differ by less than this take the same ads.
_SAME_SHAPE = math.log(1.15)
# An ad that fills less of its slot than this looks out of place.
_LEAST_FILL = 0.6
_USUAL_S = 60


class _ShapeGroup(NamedTuple):
    """The slots of one shape, with the ads that are nearer to that shape than to any other."""

    slots: list[Piece]
    ads: list[Stimulus]


class PageProtocol(ContextProtocol[PageBlock]):
    @cached_property
    def _ads(self) -> dict[str, Stimulus]:
        return {one.id: one for one in self.stimuli.values() if one.use == "ad"}

    def _request(self, view: View, ad_files: Mapping[str, Path] = {}, **spec: object) -> PageRequest:
        page = saved_page(self.study, self.block, view)
        request = self.request(view, "saved.js", {**page.files, **ad_files}, **page.spec, **spec)
        return request._replace(headers=page.headers)

    def _layout(self, rig: Rig) -> SavedLayout:
        view = self.view(rig.screen.geometry)
        return lay_out(self.study, self.block, view, rig.browser.path, self._request(view))

    @cached_property
    def _usual_layout(self) -> SavedLayout:
        """On the screen of rig.toml. Slots are drawn and dealt by it, though a rehearsal may have another."""
        return self._layout(load_rig(self.study.folder / "rig.toml"))

    @override
    def files(self) -> list[Path]:
        """Drawn slots are among them, since moving one changes what people see, as no other region does."""
        study, block = self.study, self.block
        paths = [path for path in super().files() if path != cached_path(study, block, ".png")]
        if slots := drawn_slots(study, block):
            path = cached_path(study, block, "-drawn-slots.json")
            text = json.dumps({"slots": slots})
            if json.dumps(read_cached_json(path)) != text:
                replace_text(path, text)
            paths.append(path)
        return list(dict.fromkeys([*paths, *own_files(study, block)]))

    @override
    def prepare(self, rig: Rig, live: bool) -> None:
        layout = self._layout(rig)
        place = self.study.place_of(self.block)
        offer_for_drawing(self.study, self.block, self._usual_layout)
        if not layout.slots:
            raise UserError(
                f"{place}: the page has no slot for an ad. Draw a rectangle for each on "
                f"'{picture_name(self.block)}' in the region editor, or list them under slots."
            )
        require_one_file_each(self._ads.values(), place)
        groups = _by_shape(layout.slots, list(self._ads.values()))
        for slots, ads in groups:
            if (count := len(own_ads(self.block, ads))) < len(slots):
                width, height = slots[0].rect[2:]
                raise UserError(
                    f"{place}: {', '.join(slot.name for slot in slots)} of {width:g} x {height:g} pixels "
                    f"must get {counted(len(slots), 'ad')} of about that shape, and one person can see "
                    f"{count}. Add ads, or remove a slot."
                )
        if live:
            pairs = [(ad, slot) for slots, ads in groups for ad in ads for slot in slots]
            self.prepare_creatives(rig, [(ad, fitted_px(ad, slot.rect[2:])) for ad, slot in pairs])

    @override
    def check(self, rig: Rig) -> Iterator[Finding]:
        yield from super().check(rig)
        layout, name = self._layout(rig), self.block.name
        for slots, ads in _by_shape(layout.slots, list(self._ads.values())):
            places = ", ".join(f"{slot.name} ({slot.rect.width:g} x {slot.rect.height:g})" for slot in slots)
            yield Finding("ok", f"The ads for {places} on '{name}': {', '.join(ad.name for ad in ads)}.")
            if odd := [
                ad.name for ad in ads if _shape_difference(ad.size_px, slots[0]) > -math.log(_LEAST_FILL)
            ]:
                yield Finding("warning", f"These ads leave much of {places} empty: {', '.join(odd)}.")
        if layout.missing:
            hosts = [urlsplit(address).netloc or address[:60] for address in layout.missing]
            sources = list(dict.fromkeys(hosts))
            yield Finding(
                "warning",
                f"'{name}' does without {counted(len(layout.missing), 'file')} that it was not saved with "
                f"({', '.join(sources[:3])}). See that '{picture_name(self.block)}' looks right in the "
                "region editor.",
            )
        if layout.is_covered:
            yield Finding(
                "warning",
                f"Something lies over most of '{name}', perhaps a cookie notice, and nobody can close it. "
                "List its selector under hide.",
            )

    @override
    def assign(self, request: Request) -> Assignment:
        layout = self._usual_layout
        visible = [one for one in self._ads.values() if one.id not in request.hidden]
        groups = [(slots, own_ads(self.block, ads)) for slots, ads in _by_shape(layout.slots, visible)]
        # A person has one place in a block, so it must be one of a round that is whole for every shape.
        request.place(math.lcm(*(2 * len(ads) for _, ads in groups if ads)))
        dealt = {}
        for slots, ads in groups:
            own = self.deal(ads, len(slots), request)
            dealt |= {slot.name: ad for slot, (ad, *_) in zip(slots, own, strict=False)}
        filled = [slot.name for slot in _from_the_top(layout) if slot.name in dealt]
        return {"ads": [[name, dealt[name]] for name in filled]}

    @override
    def plan(self, assignment: Assignment) -> Iterator[Trial]:
        block, dealt = self.block, dict(assignment["ads"])
        require_present(dealt.values(), self._ads)
        about_phone = block.texts.phone_instructions if block.device == "mobile" else ""
        yield instructions("text", paragraphs(block.texts.instructions, about_phone))
        reading = Trial(
            "page",
            "exposure",
            "saved_page",
            run=partial(self._show, ads={slot: self._ads[ad] for slot, ad in dealt.items()}),
            checks_drift=True,
            expected_s=min(_USUAL_S, block.limit_s),
        )
        yield reading
        yield from self.questions(reading, [[ad] for ad in dealt.values()])

    def _page_request(self, layout: SavedLayout, view: View, ads: Mapping[str, Stimulus]) -> PageRequest:
        files: dict[str, Path] = {}
        specs = {
            slot.name: creative_spec(self.study, files, ad, fitted_px(ad, slot.rect[2:]), view.scale)
            for slot in layout.slots
            if (ad := ads.get(slot.name))
        }
        floating = {str(one.level): one.name for one in layout.floating}
        return self._request(view, files, page_id=layout.page.id, floating_ids=floating, ads=specs)

    def _show(self, stage: Stage, ads: Mapping[str, Stimulus]) -> None:
        layout, view = self._layout(stage.rig), self.view(stage.screen)
        require_present(ads, [slot.name for slot in layout.slots])
        keep_surrounds(self.study, layout.surrounds)
        for position, slot in enumerate(_from_the_top(layout), 1):
            if slot.name in ads:
                log_placed(stage, [ads[slot.name].id], position, slot.name)
        model = partial(VirtualSavedPage, layout, view, ads)
        visit = self.visit(stage, partial(self._page_request, layout, view, ads), model)
        visit.details = {"page": layout.overview}
        person = stage.participant
        self.run_visit(visit, partial(read, visit, person, layout, list(ads.values())) if person else None)


def _from_the_top(layout: SavedLayout) -> list[Piece]:
    return sorted(layout.slots, key=lambda slot: (slot.rect.y, slot.rect.x))


def _shape_difference(size_px: Sequence[float], slot: Piece) -> float:
    """0 for the slot's own shape. Its negative is the log of the share of the slot that it would fill."""
    return abs(math.log(size_px[0] / size_px[1] * slot.rect.height / slot.rect.width))


def _by_shape(slots: Sequence[Piece], ads: Sequence[Stimulus]) -> list[_ShapeGroup]:
    """A group has the shape of its first slot."""
    if not slots:
        return []
    groups: list[_ShapeGroup] = []
    for slot in slots:
        alike = [one for one in groups if _shape_difference(slot.rect[2:], one.slots[0]) < _SAME_SHAPE]
        if alike:
            alike[0].slots.append(slot)
        else:
            groups.append(_ShapeGroup(slots=[slot], ads=[]))
    for ad in ads:
        nearest = min(groups, key=lambda group: _shape_difference(ad.size_px, group.slots[0]))
        nearest.ads.append(ad)
    return groups
