"""Which pages a person reads, in which order, with which articles and advertisers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ....analysis.preference.assignment import choose_triple
from ....stimuli.web.content import article_files, creative_folders
from ....stimuli.web.earlier import earlier_rankings
from ....stimuli.web.experiences import AD_FREE, WebContent, study_experiences
from ..protocol import Request

# A page being put together: its level of each factor so far.
DraftAssignment = dict[str, Any]


def ranking_key(web: WebContent) -> str:
    """Where a person's memory holds their ranking, for those who come after them."""
    return f"{web.prefix}ranking"


def assign(web: WebContent, request: Request) -> dict[str, Any]:
    earlier = [
        {"experience": experience, "article": article, "creative": creative, "position": position}
        for other in request.others
        for position, (experience, article, creative) in enumerate(other.assignment["pages"])
    ]
    pages: list[DraftAssignment] = [{"experience": name} for name in _experiences(web, request)]
    _balance(pages, "position", range(len(pages)), earlier, request.rng)
    pages.sort(key=lambda page: page["position"])
    if not earlier:  # so that a short rehearsal, which stops after one page, has an ad
        pages.sort(key=lambda page: page["experience"] == AD_FREE)
    _balance(pages, "article", list(article_files(web)), earlier, request.rng)
    with_ads = [page for page in pages if page["experience"] != AD_FREE]
    _balance(with_ads, "creative", list(creative_folders(web)), earlier, request.rng)
    return {"pages": [[page["experience"], page["article"], page.get("creative", "")] for page in pages]}


def _experiences(web: WebContent, request: Request) -> list[str]:
    settings, names = web.settings, list(study_experiences(web))
    given = [[page[0] for page in other.assignment["pages"]] for other in request.others]
    if settings.design == "single":
        seen = Counter(name for one in given for name in one)
        return [min(request.rng.permutation(names).tolist(), key=seen.__getitem__)]
    names.remove(AD_FREE)
    # Only whole triples count: three pages with ads, which come with the ad-free one.
    assigned = [[name for name in one if name != AD_FREE] for one in given if len(one) == 4]
    remembered = [other.memory.get(ranking_key(web), ()) for other in request.others]
    rankings = [ranking for ranking in remembered if len(ranking) == 3]
    if settings.assignment == "adaptive":
        earlier = earlier_rankings(web).sort_values("rank").groupby("participant")["item"].agg(list)
        rankings = [*(one for one in earlier if len(one) == 3), *rankings]
    triple = choose_triple(
        names,
        assigned,
        rankings,
        settings.assignment,
        request.rng,
        planned=settings.planned_participants,
        old=settings.old,
        anchors=settings.anchors if set(settings.anchors or ()) <= set(names) else None,
    )
    return [*triple, AD_FREE]


def _balance(
    pages: list[DraftAssignment],
    factor: str,
    levels: Sequence[Any],
    earlier: list[DraftAssignment],
    rng: np.random.Generator,
) -> None:
    """Give each page a different level: the ones that have least often met what the page already has.

    Unlike a Latin square, this stays balanced when people get different experiences, or drop out.
    """
    if not pages:
        return
    cost = rng.uniform(0, 0.01, (len(pages), len(levels)))  # ties fall by lot
    for other in list(pages[0]):
        met = Counter((page[other], page[factor]) for page in earlier)
        counts = np.array([[met[page[other], level] for level in levels] for page in pages])
        # Balance with the experience matters most, since that is what is compared.
        weight = 4 if other == "experience" else 1
        excess = counts - counts.min(axis=1, keepdims=True)
        cost += weight * excess**2
    for row, column in zip(*linear_sum_assignment(cost), strict=True):
        pages[row][factor] = levels[column]
