"""A slide for each ad: its picture, its heat map and its chief figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from pptx.slide import Slide

from ...configs.regions import WHOLE
from ...core.progress import track
from ...core.words import counted
from ..report.cards import Card, CardRow, Estimate
from ..report.views import StimulusView
from ..scores.values import TOP_TWO
from .slides_charts import TableRow, add_table, table_pages
from .slides_deck import ABOVE_NOTE, FIGURE, PICTURE_PX, Box, Deck, add_picture, numbered

# Of the table's columns. The pictures get the rest of the slide.
_NAME_IN, _FIGURE_IN, _PLACE_IN = 3.6, 1.85, 1.9
_WIDEST_TABLE_IN = 8.9
_LEVELS_A_SLIDE = 2
_MOST_VIEWS = 2
# How many turns a minor figure, or one that repeats another, waits in its group.
_MINOR_TURNS = 2
_CHIEF_REGIONS = (WHOLE, "brand", "ad")


def add_cards(deck: Deck, cards: Sequence[Card]) -> None:
    for card in track(cards, "Drawing scorecards"):
        starts = range(0, len(card.levels), _LEVELS_A_SLIDE) or [0]
        for number, start in enumerate(starts, 1):
            title = numbered(f"Scorecard: {card.label}", number, len(starts))
            _add_card(deck, card, title, card.levels[start : start + _LEVELS_A_SLIDE])


def _add_card(deck: Deck, card: Card, title: str, levels: list[str]) -> None:
    # Beside the versions, a column for everyone is needed only by a figure that they do not have.
    has_everyone = not levels or any(not row.by_level for row in card.rows)
    headings = [_heading(level) for level in levels]
    if has_everyone:
        headings.insert(0, "Everyone")
    head = ["Measure", *headings, "Versions together, among the ads" if levels else "Among the ads"]
    weights = [_NAME_IN, *[_FIGURE_IN] * len(headings), _PLACE_IN]
    beside, box = ABOVE_NOTE.left_and_right(ABOVE_NOTE.width - min(sum(weights), _WIDEST_TABLE_IN))

    ranked = _by_importance(card.rows)
    caveats = list(dict.fromkeys(card.rows[at].caveat for at in ranked if card.rows[at].caveat))
    marks = {caveat: f"[{number}]" for number, caveat in enumerate(caveats, 1)}

    def cells(row: CardRow) -> TableRow:
        figures = [row.by_level.get(level) for level in levels]
        if has_everyone:
            figures.insert(0, row.overall)
        name = f"{_name(row)}\N{NO-BREAK SPACE}{marks[row.caveat]}" if row.caveat else _name(row)
        return [name, *map(_printed, figures), row.place]

    first_page = next(table_pages(head, [cells(card.rows[at]) for at in ranked], weights, box))
    rows = [card.rows[at] for at in sorted(ranked[: len(first_page)])]
    own_views = [view for view in card.views if view.version in levels] or card.views
    views = _most_seen(own_views)
    notes = _notes(card, rows, levels)
    shown = {row.caveat for row in rows}
    notes += [f"{mark} {caveat}" for caveat, mark in marks.items() if caveat in shown]
    if len(views) < len(own_views):
        notes.append(f"The report has all {len(own_views)} pictures.")
    slide = deck.add(FIGURE, title, [" ".join(notes)])
    add_table(slide, head, [cells(row) for row in rows], weights, box)
    _add_pictures(slide, card.label, views, beside)


def _heading(level: str) -> str:
    return f"Version {level}" if len(level) <= 2 else level


def _name(row: CardRow) -> str:
    name = f"{row.title} ({row.note})" if row.note else row.title
    if row.region != WHOLE:
        name = f"{name}: {row.region}"
    if row.group.endswith(f"({row.block})"):
        name = f"{name}, in {row.block}"
    mark = "*" if row.is_primary else "†"
    return f"{name}\N{NO-BREAK SPACE}{mark}" if row.differs else name


def _printed(figure: Estimate | None) -> str:
    return figure.with_interval if figure else ""


def _by_importance(rows: Sequence[CardRow]) -> list[int]:
    """The primary rows, then the first of each group, then the second, and so on."""
    seen: Counter[tuple[str, str]] = Counter()
    keys = []
    for row in rows:
        is_repeat = row.measure.endswith((TOP_TWO, ".first"))
        is_minor = row.region.casefold() not in _CHIEF_REGIONS or row.measure == "pupil_light_explained"
        turn = seen[row.group, row.region]
        if is_minor:
            turn += _MINOR_TURNS
        if is_repeat:
            turn += _MINOR_TURNS
        else:
            seen[row.group, row.region] += 1
        keys.append((not row.is_primary, turn))
    return sorted(range(len(rows)), key=keys.__getitem__)


def _notes(card: Card, rows: list[CardRow], levels: list[str]) -> list[str]:
    if levels:
        figures = [row.by_level.get(level) for row in rows for level in levels]
    else:
        figures = [row.overall for row in rows]
    counts = sorted({one.people for one in figures if one}) or [0]
    people = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else f"{counts[0]}"
    notes = [f"Means with 95% intervals. People in each figure: {people}."]
    if any(row.differs and row.is_primary for row in rows):
        notes.append("* The versions differ reliably.")
    if any(row.differs and not row.is_primary for row in rows):
        notes.append("† The versions differ in an exploratory test.")
    if len(rows) < len(card.rows):
        notes.append(f"The report has {counted(len(card.rows) - len(rows), 'further figure')}.")
    return notes


def _most_seen(views: list[StimulusView]) -> list[StimulusView]:
    """One of each version before a second of any, in their own order."""
    seen: Counter[str] = Counter()
    turns = {}
    for at, view in sorted(enumerate(views), key=lambda one: -one[1].people):
        turns[at] = seen[view.version]
        seen[view.version] += 1
    chosen = sorted(turns, key=turns.__getitem__)[:_MOST_VIEWS]
    return [views[at] for at in sorted(chosen)]


def _add_pictures(slide: Slide, label: str, views: list[StimulusView], box: Box) -> None:
    pictures = []
    for view in views:
        drawn_once = replace(view, draw=cache(view.draw))
        pictures.append((drawn_once.picture(PICTURE_PX), view.caption or label))
        if view.has_gaze:
            caption = f"Gaze of {counted(view.people, 'person', 'people')}"
            pictures.append((drawn_once.heat_map(PICTURE_PX), caption))
    if not pictures:
        return
    first = pictures[0][0]
    is_wide = first.width >= 1.1 * first.height
    columns = 1 if len(pictures) == 1 or (len(pictures) == 2 and is_wide) else 2
    for (image, caption), place in zip(pictures, box.grid(len(pictures), columns), strict=True):
        add_picture(slide, image, caption, place)
