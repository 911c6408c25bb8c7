"""Each ad's picture with its regions, and the maps of any group's gaze on it."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...analysis.report.map_files import jpeg, marked_as_simulated
from ...analysis.report.views import StimulusView
from ...core.errors import UserError

if TYPE_CHECKING:
    from .board import Board

_PICTURE_PX = 720
_THUMBNAIL_PX = 112
_EVERYONE: Mapping[str, list[str] | None] = {"": None}


def about_view(
    board: "Board", view: StimulusView, groups: Mapping[str, list[str] | None] = _EVERYONE
) -> dict[str, Any]:
    """`maps` has each group that has gaze on it, with its number of people."""
    maps = []
    for level, people in groups.items():
        of_group = view if people is None else view.of_people(people)
        if of_group.people:
            maps.append((level, of_group.people))
    return {
        "number": board.views.index(view),
        "caption": view.caption,
        "is_on_card": view.is_on_card,
        "gaze_note": view.gaze_note,
        "regions": list({region.name: board.colours[region.name] for region in view.regions}.items()),
        "maps": maps,
    }


def picture(board: "Board", number: int, kind: str, by: str, level: str, full_size: bool) -> bytes:
    if not 0 <= number < len(board.views):
        raise UserError("There is no such picture. Reload the page.")
    view = board.views[number]
    longest_px = None if full_size else _PICTURE_PX
    if kind == "thumbnail":
        return jpeg(view.picture(_THUMBNAIL_PX), 85)
    if kind == "regions":
        return jpeg(view.with_regions(longest_px, board.colours), 90)
    if level:
        view = view.of_people(board.groups(by, level).get(level) or [])
    if not view.has_gaze:
        raise UserError("Nobody in this group looked at the picture.")
    draw = {"heat-map": view.heat_map, "opacity-map": view.opacity_map, "scan-path": view.scan_path}[kind]
    image = draw(longest_px)
    # A picture can be saved from the page, and must then say so itself.
    return jpeg(marked_as_simulated(image) if board.results.study.simulated else image, 90)
