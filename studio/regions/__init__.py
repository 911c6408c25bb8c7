"""The Regions page: marks ads and their regions, and saves regions.toml."""

from starlette.routing import BaseRoute

from ..opened import OpenStudy


def routes(opened: OpenStudy) -> list[BaseRoute]:
    # Each following of a region starts a process that imports this package, and needs none of these.
    from ...core.local_server import page_beside
    from ..routing import action, reading, upload
    from .editor import RegionEditor
    from .logos import Logos

    editor = RegionEditor(opened)
    logos = Logos(opened, editor)
    return [
        reading("/study", editor.describe),
        action("/save", editor.save),
        reading("/picture", editor.picture),
        reading("/frames", editor.frames),
        reading("/shots", editor.shots),
        reading("/proposals", editor.proposals),
        action("/follow", editor.follow),
        action("/picture-pages", editor.picture_pages),
        reading("/logos", logos.describe),
        reading("/logo-picture", logos.picture),
        upload("/logo", logos.place_upload, logos.add_upload),
        action("/cut-logo", logos.cut),
        action("/remove-logo", logos.remove),
        action("/search", logos.search),
        page_beside(__file__),
    ]
