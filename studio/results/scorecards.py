"""The ads side by side, and each ad's own scorecard, as the page is sent them."""

from typing import TYPE_CHECKING, Any

from ...analysis.report.ad_index import index_columns
from ...analysis.report.cards import Card, CardRow
from ...analysis.study.pipeline import Results
from .pictures import about_view

if TYPE_CHECKING:
    from .board import Board, Choice

_MOST_COLUMNS = 5


def all_ads(board: "Board", choice: "Choice") -> dict[str, Any]:
    cards = board.cards(choice.by)
    columns = index_columns(cards, board.overview.answers, _MOST_COLUMNS)
    ads = []
    for card in cards:
        rows = [column.by_ad.get(card.ad) for column in columns]
        levels = [choice.level] if choice.level else _levels(board, card, choice)
        ads.append(
            {
                "ad": card.ad,
                "label": card.label,
                "view": about_view(board, card.views[0]) if card.views else None,
                "levels": levels,
                "rows": [row and _row(row, levels) for row in rows],
            }
        )
    return {"columns": [_row(column.row, []) for column in columns], "ads": ads}


def one_ad(board: "Board", choice: "Choice") -> dict[str, Any]:
    card = next(card for card in board.cards(choice.by) if card.ad == choice.ad)
    levels = _levels(board, card, choice)
    people = card.usual_people()
    groups = board.groups(choice.by, choice.level)
    timeline = board.results.tables.get("timeline")
    views = [*card.views, *(view for view in board.views if view.ad == card.ad and not view.is_on_card)]
    return {
        "label": card.label,
        "levels": [[level, people[level]] for level in levels],
        "people": people[None],
        "rows": [_row(row, levels) for row in card.rows],
        "views": [about_view(board, view, groups) for view in views],
        "has_timeline": timeline is not None and card.ad in set(timeline["ad"]),
        "stimuli": [one for one in _shown_stimuli(board.results) if card.ad in one["ads"]],
    }


def _levels(board: "Board", card: Card, choice: "Choice") -> list[str]:
    order = board.groupings[choice.by].people if choice.by else card.levels
    return [level for level in order if level in card.levels]


def _row(row: CardRow, levels: list[str]) -> dict[str, Any]:
    """Levels are users' text, and so are no keys of an object."""
    by_level = [row.by_level.get(level) for level in levels]
    return row._asdict() | {"by_level": by_level, "options": [_row(one, levels) for one in row.options]}


def film_choices(board: "Board", _: "Choice") -> dict[str, Any]:
    people = board.results.tables["people"]["participant"].tolist()
    return {"stimuli": _shown_stimuli(board.results), "people": people}


def _shown_stimuli(results: Results) -> list[dict[str, Any]]:
    """What can be replayed: each `id`, with its `name` and the `ads` on it."""
    catalogue = results.catalogue
    trials = results.tables["trials"]
    trials = trials[(trials["role"] == "exposure") & (trials["stimulus"] != "")].drop_duplicates("stimulus")
    shown = {*trials["stimulus"], *results.tables["fixations"]["stimulus"].unique()}
    found = {}
    for one in catalogue.stimuli:
        if one.id in shown and one.use in ("ad", "page"):
            parts = [catalogue[part.id] for part in catalogue.parts_of(one)]
            found[one.id] = {"id": one.id, "name": one.name, "ads": [each.ad for each in (one, *parts)]}
    listed = {one.id for one in catalogue.stimuli}
    for stimulus, ad in zip(trials["stimulus"], trials["ad"], strict=True):
        if stimulus not in listed:
            name = f"{results.labels[ad]} ({stimulus})" if ad in results.labels else stimulus
            found[stimulus] = {"id": stimulus, "name": name, "ads": [ad]}
    return list(found.values())
