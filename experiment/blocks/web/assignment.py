"""Which pages a person reads, in which order, with which articles and advertisers."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from ....analysis.preference.assignment import choose_triple
from ....configs.study import Study
from ....core.errors import UserError
from ....stimuli.web.catalogue import AD_FREE, study_experiences, web_settings
from ....stimuli.web.content import article_files, creative_folders
from ....stimuli.web.earlier import earlier_rankings
from .. import Request

# A page being put together: its level of each factor so far.
Levels = dict[str, Any]


def assign(study: Study, request: Request) -> dict[str, Any]:
    if request.condition:
        raise UserError(f"A web study has no condition '{request.condition}'.")
    earlier = [
        {"experience": experience, "article": article, "creative": creative, "position": position}
        for other in request.others
        for position, (experience, article, creative) in enumerate(other.assignment["pages"])
    ]
    pages: list[Levels] = [{"experience": name} for name in _experiences(study, request)]
    _balance(pages, "position", range(len(pages)), earlier, request.rng)
    pages.sort(key=lambda page: page["position"])
    if not earlier:  # so that a short rehearsal, which stops after one page, has an ad
        pages.sort(key=lambda page: page["experience"] == AD_FREE)
    _balance(pages, "article", list(article_files(study)), earlier, request.rng)
    with_ads = [page for page in pages if page["experience"] != AD_FREE]
    _balance(with_ads, "creative", list(creative_folders(study)), earlier, request.rng)
    return {"pages": [[page["experience"], page["article"], page.get("creative", "")] for page in pages]}


def _experiences(study: Study, request: Request) -> list[str]:
    settings, names = web_settings(study), list(study_experiences(study))
    given = [[page[0] for page in other.assignment["pages"]] for other in request.others]
    if settings.design == "single":
        seen = Counter(name for one in given for name in one)
        return [min(request.rng.permutation(names).tolist(), key=seen.__getitem__)]
    names.remove(AD_FREE)
    assigned = [[name for name in one if name != AD_FREE] for one in given if len(one) == 4]
    rankings = [
        other.memory["ranking"] for other in request.others if len(other.memory.get("ranking", ())) == 3
    ]
    if settings.assignment == "adaptive":
        earlier = earlier_rankings(study).sort_values("rank").groupby("participant")["item"].agg(list)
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
    pages: list[Levels], factor: str, levels: Sequence[Any], earlier: list[Levels], rng: np.random.Generator
) -> None:
    """Give each page a different level: the ones that have least often met what the page already has.

    Unlike a Latin square, this stays balanced when people get different experiences, or drop out.
    """
    if not pages:
        return
    cost = rng.uniform(0, 0.01, (len(pages), len(levels)))
    for other in list(pages[0]):
        met = Counter((page[other], page[factor]) for page in earlier)
        counts = np.array([[met[page[other], level] for level in levels] for page in pages])
        # Balance with the experience matters most, since that is what is compared.
        cost += (counts - counts.min(axis=1, keepdims=True)) ** 2 * (4 if other == "experience" else 1)
    for row, column in zip(*linear_sum_assignment(cost), strict=True):
        pages[row][factor] = levels[column]
