"""What a list of clips calls a web page, in place of its id."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from ...configs.blocks.web import WebBlock
from ...configs.study import Study
from ...core.errors import UserError
from ...stimuli.labels import ad_labels
from ...stimuli.web.content import WebPage, article_files, read_article
from ...stimuli.web.experiences import WebContent
from .clip import TrialGroup

# The kind of trial in which a page is read, and what each kind is called.
READING = "page"
_PARTS = {READING: "reading", "questions": "rating the ads", "ranking": "ranking the ads"}


class PageWords(NamedTuple):
    # The id of its experience, which the pages that have it begin with.
    topic: str
    experience: str
    # Its headline and its advertiser.
    content: str


class PageNames:
    """Where a study no longer has the words, the ids have to do."""

    def __init__(self, study: Study) -> None:
        self._blocks = {block.name: WebContent(study, block) for block in study.blocks_of(WebBlock)}
        self._labels: dict[str, dict[str, str]] = defaultdict(dict)
        self._headlines: dict[tuple[str, str], str] = {}
        for name, web in self._blocks.items():
            with suppress(UserError, OSError):
                self._labels[name] = ad_labels(study, web.settings)
                for article in article_files(web):
                    self._headlines[name, article] = read_article(web, article).headline

    def of(self, part: TrialGroup, stimulus: str) -> PageWords | None:
        """None unless it is a web page, or its screenshot."""
        web = self._blocks.get(part.block)
        if web is None or "/" not in stimulus.removeprefix(web.prefix):
            return None
        page = WebPage.of(web, stimulus)
        headline = self._headlines.get((part.block, page.article), page.article)
        return PageWords(
            topic=web.prefix + page.experience,
            experience=self._labels[part.block].get(page.experience, page.experience),
            content=" · ".join(filter(None, [headline, page.creative])),
        )

    def title(self, part: TrialGroup, stimuli: Sequence[str]) -> str:
        """Nothing unless they are web pages."""
        pages = [page for name in stimuli if (page := self.of(part, name))]
        if len(pages) == 1:
            return f"{pages[0].experience} · {pages[0].content}"
        return " + ".join(page.experience for page in pages)

    def topic(self, part: TrialGroup, stimuli: Sequence[str]) -> str:
        page = self.of(part, stimuli[0]) if len(stimuli) == 1 else None
        return page.topic if page else ""

    def part(self, part: TrialGroup) -> TrialGroup:
        """With the words for its name."""
        return part._replace(name=_PARTS.get(part.name, part.name)) if part.block in self._blocks else part
