"""The web study: the ranking of ad experiences, their ratings, and the attention that they got."""

import pandas as pd
from PIL.Image import Image

from ....configs.blocks.web import AD_RATINGS, PAGE_RATINGS
from ....configs.study import Study
from ....core.scenes import Layer
from ....stimuli.web.catalogue import AD_FREE, known_experiences, web_settings
from ....stimuli.web.content import Page
from ....stimuli.web.layouts import stored_layouts
from ....stimuli.web.pictures import SCREENSHOT, PagePictures
from ...report.parts import Summary
from ...study.person import Person
from .exposure import page_exposure, trial_events

_ABOUT = [*Page._fields, "position"]
_GAZE = ["status", "fixation_count", "dwell_s", "dwell_share", "time_to_first_fixation_from_region_s"]


def stimulus_image(study: Study, stimulus: str, time_s: float = 0) -> Image:
    """The whole page with the ads that scroll with it, or the screenshot that stood beside the questions."""
    pictures = PagePictures(study, Page.of(stimulus))
    return pictures.screenshot() if stimulus.endswith(SCREENSHOT) else pictures.whole()


def layer_image(study: Study, layer: Layer) -> Image:
    """What one layer of a scene showed, to be stretched over its rectangle. Backdrops can be see-through."""
    page = Page.of(layer.stimulus)
    same_size = (one for one in stored_layouts(study, page) if one.size[0] == layer.size_px[0])
    pictures = PagePictures(study, page, next(same_size, None))
    return pictures.screenshot() if layer.stimulus.endswith(SCREENSHOT) else pictures.layer(layer)


def measure(person: Person, study: Study) -> dict[str, pd.DataFrame]:
    trials = person.trials("answers")
    read = trials[trials["kind"] == "page"]
    if read.empty:
        return {}
    asked = trials[(trials["kind"] == "questions") & trials["stimulus"].isin(read["stimulus"])]
    answers = person.answers[["trial", "question", "value"]].merge(asked[["trial", *_ABOUT]])
    ratings = answers[answers["question"].isin(PAGE_RATINGS + AD_RATINGS)].rename(
        columns={"question": "rating"}
    )

    attention = person.attention(dict.fromkeys(read["trial"], "reading"))
    gaze = attention[attention["region"] == "ad"].set_index("stimulus")[_GAZE]
    pages = pd.DataFrame([page_exposure(person, one) for one in read.to_dict("records")], index=read.index)
    pages = pd.concat([read[["trial", "stimulus", *_ABOUT, "attempts"]], pages], axis=1)
    pages = pages.join(gaze, on="stimulus")
    correct = {one["stimulus"]: event["correct"] for one, event in _events(person, asked, "comprehension")}
    pages["comprehension"] = pages["stimulus"].map(correct).astype(float)

    rankings = _events(person, trials[trials["kind"] == "ranking"], "ranking")
    ranked = [
        name for _, event in rankings for name in event["experiences"] if name in set(read["experience"])
    ]
    return {
        "web_pages": pages,
        "web_ratings": ratings[[*_ABOUT, "rating", "value"]],
        "web_rankings": pd.DataFrame(
            enumerate(ranked * (len(ranked) > 1), 1), columns=pd.Index(["rank", "item"])
        ),
        "attention": attention,
    }


def _events(person: Person, trials: pd.DataFrame, name: str) -> list[tuple[dict, dict]]:
    return [
        (trial, event) for trial in trials.to_dict("records") for event in trial_events(person, trial)[name]
    ]


def summarise(tables: dict[str, pd.DataFrame], study: Study) -> Summary:
    from ...report.scales import without_result
    from .attention import attention_of_ads, heat_maps
    from .drivers import drivers_summary
    from .groups import groups_summary
    from .rankings import ranking_summary
    from .ratings import ratings_summary

    pages, ratings = tables["web_pages"], tables["web_ratings"]
    if pages.empty:
        return without_result(
            "Ad experiences", "No page was read to its end and kept by the exclusion rules."
        )
    known = {name: one.label for name, one in known_experiences(study).items()} | {AD_FREE: "No ads"}
    names = sorted(set(pages["experience"]) | set(tables["web_rankings"].get("item", ())))
    ranking, fit = ranking_summary(tables["web_rankings"], study, known)
    scores = fit.table.set_index("item")["score"] if fit else pd.Series(dtype=float)
    # Every table and figure has the experiences in one order: no ads, then from best to worst.
    order = [name for name in dict.fromkeys([AD_FREE, *scores.index, *names]) if name in names]
    labels = {name: known.get(name, name) for name in order}
    return (
        Summary(methods=[_procedure(pages, study)])
        + ranking
        + ratings_summary(ratings, labels, web_settings(study))
        + drivers_summary(ratings, scores)
        + attention_of_ads(pages, tables["attention"], labels)
        + groups_summary(tables["answers"], ratings, tables["web_rankings"], fit, web_settings(study))
        + heat_maps(study, pages, tables["fixations"], labels)
    )


def _procedure(pages: pd.DataFrame, study: Study) -> str:
    settings, count = web_settings(study), pages["experience"][pages["experience"] != AD_FREE].nunique()
    window = "filled the screen"
    if pages["phone"].any():
        width, height = settings.phone_px
        window = f"showed an emulation of a phone, {width} x {height} CSS pixels, on the desktop screen"
    task = f"Each read one article, under one of {count} ad experiences or without ads."
    if settings.design == "multi":
        task = (
            f"Each read four articles, one without ads and three under ad experiences chosen from {count} "
            f"by the {settings.assignment} design, and finally chose the least and the most preferred of "
            "the three."
        )
    scales = " or ".join(f"{scale:.0%}" for scale in sorted(pages["scale"].dropna().unique()))
    understood = pages["comprehension"].mean()
    return (
        f"Participants used a fictional news site in a browser that {window}, at a scale of {scales}, "
        f"following the Ad Experience Research Group (2016). {task} Articles, advertisers and order were "
        "counterbalanced. A comprehension question, three ratings of the page and seven of any ads "
        "followed each article."
        + (
            f" Of the comprehension questions, {understood:.0%} were answered correctly."
            if understood >= 0
            else ""
        )
    )
