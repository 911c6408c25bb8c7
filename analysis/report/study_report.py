"""A study's report: the answer first, then each ad, then the detail, and the methods last."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import pandas as pd

from ...core.results_record import REPORT
from .ad_index import index_columns
from .cards import ad_cards
from .charts import bar_chart
from .html import render_page
from .overview import overview
from .parts import Heading, Section, Summary, Table
from .score_sections import asked_once, comparisons_section, groups_section
from .view_pictures import draw_views
from .views import region_colours, study_views

if TYPE_CHECKING:
    from ..study.pipeline import Results


def report_files(results: "Results", figures: dict[str, str], record: dict[str, Any]) -> dict[str, bytes]:
    """The report and its full-size maps, by path within the results. `figures` holds SVG text by name."""
    views = study_views(results.catalogue, results.tables)
    cards = ad_cards(results, views)
    opening = overview(results, cards)
    on_cards = [view for card in cards for view in card.views]
    colours = region_colours(on_cards)
    maps, pictures = draw_views(views, on_cards, colours, results.study.simulated)
    sections = [*results.summary.sections, _settings_section(results, record)]
    page = render_page(
        opening.title,
        Summary(sections=sections),
        figures,
        results.study.simulated,
        template="study.html",
        subtitle=opening.subtitle,
        problems=results.problems,
        overview=opening,
        cards=cards,
        index=index_columns(cards, opening.answers),
        pictures=pictures,
        colours=colours,
        links=_links(sections),
        score_sections=comparisons_section(results) + groups_section(results),
        asked=list(asked_once(results)),
        block_findings=results.block_findings,
        bar_chart=bar_chart,
    )
    return maps | {REPORT: page.encode()}


def _links(sections: Sequence[Section]) -> dict[str, list[tuple[str, str]]]:
    """By ad: the words and the anchor of each heading that is about it."""
    links: dict[str, list[tuple[str, str]]] = {}
    for number, section in enumerate(sections, 1):
        for place, part in enumerate(section.parts, 1):
            if isinstance(part, Heading) and part.ad:
                link = f"{section.title}: {part.text}", f"section-{number}-{place}"
                links.setdefault(part.ad, []).append(link)
    return links


def _settings_section(results: "Results", record: dict[str, Any]) -> Section:
    versions = ", ".join(f"{name} {number}" for name, number in record["versions"].items())
    settings = pd.DataFrame(_flattened(record["settings"]), columns=pd.Index(["Setting", "Value"]))
    files = ", ".join(f"{name}.csv" for name in results.tables)
    parts = [
        f"Analysed with {versions}. The tables beside this report are {files}; dictionary.csv explains "
        "their columns.",
        Table("Settings in force, defaults included.", settings.astype(str), rest_in="analysis.json"),
    ]
    return Section("Settings", parts)


def _flattened(settings: dict[str, Any], place: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict):
            yield from () if name == "texts" else _flattened(value, f"{place}{name}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield from _flattened({f"{name}[{i}]": one for i, one in enumerate(value, 1)}, place)
        elif value not in (None, []):
            yield place + name, ", ".join(map(str, value)) if isinstance(value, list) else value
