"""What the blocks' findings, captions and figures claim, on tables with a known truth."""

import itertools
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from adgaze.analysis.blocks.judgments import pairs_finding, rule_findings
from adgaze.analysis.blocks.magazine.starch import starch_summary
from adgaze.analysis.blocks.web.rankings import ranking_summary, unanimous_places
from adgaze.analysis.blocks.web.ratings import against_ad_free, cost_findings, ratings_summary
from adgaze.analysis.judgment.functional import functional_measurement
from adgaze.analysis.measures.kinds import measure_kinds
from adgaze.analysis.report.bar import biases_sentence
from adgaze.analysis.report.parts import Figure, Table
from adgaze.analysis.report.scale_figures import factorial_plot, ogive_plot
from adgaze.analysis.report.scales import rating_scale_summary
from adgaze.analysis.scores.primary import is_primary
from adgaze.analysis.scores.values import scored_values
from adgaze.configs.blocks.judgments import PairsBlock, RatingsBlock
from adgaze.configs.blocks.web import AD_RATINGS, PAGE_RATINGS
from adgaze.configs.study import Study, StudyConfig
from adgaze.stimuli.labels import ad_labels
from adgaze.stimuli.web.experiences import WebContent

SIX = [f"desktop-{name}" for name in ("popup", "inline", "reflow", "animated", "takeover", "flashing")]
PAIRS, RATINGS = (kind.model_construct(name="taste") for kind in (PairsBlock, RatingsBlock))
NOT_RANK = {"results": {"primary": ["annoying"]}}


def study_with(block, **settings):
    if block["kind"] == "web":
        block = block | {"articles": "x", "creatives": "x"}
    config = StudyConfig.model_validate({"blocks": [block], **settings}, context={"need_files": False})
    return Study(Path("nowhere"), config)


def web(settings=None, **block):
    study = study_with({"kind": "web", "name": "web", "experiences": SIX} | block, **(settings or {}))
    return WebContent(study, study.blocks[0])


def ranked(content, rankings):
    return ranking_summary(rankings, content, ad_labels(content.study, content.settings))[0]


def rankings_of(rng, people, abilities):
    triples = rng.permutation(list(itertools.combinations(range(len(abilities)), 3)))
    rows = []
    for who in range(people):
        own = triples[who % len(triples)]
        order = own[np.argsort(-(np.take(abilities, own) + rng.gumbel(size=3)))]
        rows += [(f"P{who}", rank, SIX[item]) for rank, item in enumerate(order, 1)]
    return pd.DataFrame(rows, columns=["participant", "rank", "item"])


def ratings_of(rng, pages, loss=0.0):
    """`pages` has each person's experiences."""
    rows = pd.DataFrame(
        [(who, name) for who, own in enumerate(pages) for name in own], columns=["participant", "experience"]
    )
    felt = rng.normal(3.3, 0.7, len(pages))[rows["participant"]] + rng.normal(0, 0.8, len(rows))
    return rows.assign(value=(felt - loss * (rows["experience"] == SIX[0])).round().clip(1, 5))


def four_pages(people):
    return [["no-ads", *np.roll(SIX, who)[:3]] for who in range(people)]


def choices_of(rng, people, scale):
    pairs = np.array(list(itertools.combinations(range(len(scale)), 2)) * people)
    who = np.repeat(range(people), len(pairs) // people)
    felt = (scale + rng.normal(0, 0.5, (people, len(scale))))[who[:, None], pairs]
    chosen = pairs[range(len(pairs)), (felt + rng.normal(size=felt.shape)).argmax(axis=1)]
    table = pd.DataFrame({"left": pairs[:, 0], "right": pairs[:, 1], "chosen": chosen})
    return table.map("ad{}".format).assign(participant=who)


def factorial_of(rng, fan=0.0):
    table = pd.DataFrame(itertools.product(range(12), *[range(3)] * 3), columns=["participant", *"xyz"])
    return table.assign(value=table["x"] + table["y"] + fan * table["x"] * table["y"] + rng.normal(size=324))


def parts(summary, kind):
    return [part for section in summary.sections for part in section.parts if isinstance(part, kind)]


def row_names(figure):
    return [label.get_text().replace("\n", " ") for label in figure.axes[0].get_yticklabels()]


def overprinted(figure):
    FigureCanvasAgg(figure).draw()
    axes = figure.axes[0]
    for labels in (axes.get_xticklabels(), axes.get_yticklabels()):
        boxes = [label.get_window_extent() for label in labels if label.get_text()]
        if any(one.overlaps(other) for one, other in itertools.pairwise(boxes)):
            return True
    return False


def test_the_unbeaten_experience_is_first_and_the_always_last_one_is_named():
    summary = ranked(web(NOT_RANK), rankings_of(np.random.default_rng(0), 20, [-99, 0, 0, 0, 0, 99]))
    text = " ".join(summary.findings)
    assert "“Pop-up” (10 rankings) came last in every ranking." in text
    assert "“Flashing inline” (10 rankings) came first" in text and "Only 4 of the 6" in text
    assert list(summary.tables["web_scores"]["item"].iloc[[0, -1]]) == [SIX[5], SIX[0]]
    for names in (
        list(parts(summary, Table)[0].frame["Experience"]),
        row_names(parts(summary, Figure)[0].figure),
    ):
        assert names[0].startswith("Flashing inline") and names[-1].startswith("Pop-up")
    assert "desktop-" not in str([part for part in summary.sections[0].parts if not isinstance(part, Table)])


def test_one_order_for_everyone_has_no_scale_but_a_finding():
    summary = ranked(web(), rankings_of(np.random.default_rng(0), 2, [-99, 0, 99]))
    assert "“Pop-up” (2 rankings) came last in every ranking, but in too few" in summary.findings[0]


def test_the_chance_of_a_unanimous_place_is_exact():
    places = unanimous_places(rankings_of(np.random.default_rng(0), 5, [-99, 0, 99]))
    assert places["p"].to_list() == pytest.approx([6 / 3**5] * 2)


def test_a_ranking_is_tested_only_where_no_verdict_does():
    rng = np.random.default_rng(1)
    apart, alike = rankings_of(rng, 100, [-1.5, 0, 0, 0, 0, 1.5]), rankings_of(rng, 40, [0] * 6)
    assert not ranked(web(), apart).findings
    for content in (web(NOT_RANK), web(assignment="adaptive"), web({"conditions": {"mood": ["a", "b"]}})):
        assert "“Flashing inline” was preferred to “Pop-up”" in ranked(content, apart).findings[0]
    assert "could have missed odds of up to" in ranked(web(NOT_RANK), alike).findings[0]


def test_a_between_people_design_never_speaks_of_pairs():
    content = web(design="single")
    one = ratings_of(np.random.default_rng(0), [[name] for name in ["no-ads", *SIX[:2]] * 20], loss=2)
    ratings = pd.concat(one.assign(rating=name) for name in (*PAGE_RATINGS, AD_RATINGS[1]))
    labels = {name: ad_labels(content.study, content.settings)[name] for name in ["no-ads", *SIX[:2]]}
    summary = ratings_summary(ratings, labels, content.settings)
    (finding,) = summary.findings
    assert finding.startswith("1 of 2 experiences") and "“Pop-up” by" in finding
    text = " ".join([*summary.methods, *(table.caption for table in parts(summary, Table))])
    assert "between people" in text and not re.search("within people|paired", text)
    assert "Pop-up" in list(parts(summary, Table)[-1].frame["Item"])


def test_pairs_name_a_preference_only_where_there_is_one():
    rng = np.random.default_rng(0)
    assert "“ad3” was preferred to “ad0”" in pairs_finding(PAIRS, choices_of(rng, 20, np.r_[-1, 0, 0, 99]))
    assert "could have missed a lead of up to" in pairs_finding(PAIRS, choices_of(rng, 20, np.zeros(4)))


def test_only_the_factors_that_multiply_are_a_finding():
    (finding,) = rule_findings(RATINGS, functional_measurement(factorial_of(np.random.default_rng(0), fan=1)))
    assert "x and y" in finding


def test_a_bias_is_claimed_only_allowing_for_the_others():
    def effects(first):
        table = pd.DataFrame({"measure": "noted", "covariate": "size_brand", "direct": [first] + [0] * 11})
        return table.assign(direct_low=table["direct"] - 0.2, direct_high=table["direct"] + 0.2)

    assert "could have missed a direct effect of up to 0.45" in biases_sentence(effects(0.25))
    assert "size of brand raises ad noted" in biases_sentence(effects(0.4))


def test_an_item_that_all_rate_highest_heads_its_scale():
    values = np.c_[np.random.default_rng(0).integers(1, 6, (30, 2)), [5] * 30, [1] * 30]
    table = pd.DataFrame(values, columns=["x", "y", "loved", "hated"]).rename_axis("participant")
    summary = rating_scale_summary(
        table.reset_index().melt("participant", var_name="item"), "liking", "Liking"
    )
    assert list(parts(summary, Table)[0].frame["Item"].iloc[[0, -1]]) == ["loved", "hated"]


def test_starch_tells_of_answers_left_out_and_shows_long_names_whole():
    ads = [f"Brewhollow cold brew, spring campaign, version {version}" for version in "ABC"]
    exposures = pd.DataFrame(itertools.product("pq", ads), columns=["participant", "ad"])
    exposures = exposures.assign(condition="lab", noted=[1, 0, 1, 1, 1, 0], associated=0, read_most=0)
    readers = pd.DataFrame({"participant": list("pqr"), "excluded": ["", "", "expected_test"]})
    readers = readers.assign(expected_test=readers["excluded"] != "", forgot_issue=False, seen_before=False)
    summary = starch_summary(exposures, readers)
    assert "answers of 1 reader were left out, since they had expected" in summary.findings[-1]
    figure = parts(summary, Figure)[0].figure
    assert sorted(row_names(figure)) == ads and not overprinted(figure)


def test_close_levels_do_not_overprint():
    points = pd.DataFrame({"level": [17, 100, 104, 108, 500], "observed": 0.5})
    assert not overprinted(ogive_plot(points, None, "Duration (ms)"))
    table = factorial_of(np.random.default_rng(0))
    table = table.assign(value=table["value"] + 30 * (table["z"] == 2)).astype(dict.fromkeys("xyz", str))
    assert not overprinted(factorial_plot(table, functional_measurement(table), "z", "x"))


def test_experiences_with_one_label_are_told_apart():
    content = web(experiences=[*SIX, "mine"], own={"mine": {"like": SIX[0], "label": "Pop-up"}})
    labels = ad_labels(content.study, content.settings)
    assert (labels["mine"], labels[SIX[1]]) == ("Pop-up (mine)", "Static inline")


@pytest.mark.parametrize(
    ("block", "region", "expected"),
    [
        ({"kind": "web", "experiences": SIX}, "ad", {"rank", "dwell_s"}),
        ({"kind": "web", "experiences": SIX, "design": "single"}, "ad", {"annoying", "dwell_s"}),
        ({"kind": "web", "experiences": SIX, "assignment": "adaptive"}, "ad", {"annoying", "dwell_s"}),
        ({"kind": "magazine", "pages": "x"}, "brand", {"noted", "dwell_s"}),
        ({"kind": "pairs", "pictures": "x", "question": "Which?"}, "whole", {"share_won"}),
        ({"kind": "ratings", "pictures": "x", "question": "Good?"}, "whole", {"rating"}),
    ],
)
def test_default_primary_measures(block, region, expected):
    kinds = measure_kinds(study_with(block | {"name": "b"}))
    measures = pd.DataFrame({"measure": list(kinds["b"]), "region": region, "value": 1.0, "viewing": 1})
    measures = measures.assign(
        participant="P", block="b", ad="x", stimulus="x", version="", label="", reason=""
    )
    series = scored_values(measures, kinds).series
    assert set(series["measure"][is_primary(series, [])]) == expected


def false_claims(studies):
    """By finding, the share of studies without any true difference in which it claims one."""
    rng, labels = np.random.default_rng(0), dict(zip(SIX, SIX, strict=True))

    def claims():
        single = ratings_of(rng, [[name] for name in ["no-ads", *SIX[:3]] * 10])
        return {
            "within": "No exp"
            not in cost_findings(against_ad_free(ratings_of(rng, four_pages(24)), True), labels)[0],
            "between": "No exp" not in cost_findings(against_ad_free(single, False), labels)[0],
            "ranking": bool(
                re.search(
                    r"preferred to|every ranking\.",
                    " ".join(ranked(web(NOT_RANK), rankings_of(rng, 30, [0] * 6)).findings),
                )
            ),
            "pairs": "preferred to" in pairs_finding(PAIRS, choices_of(rng, 15, np.zeros(5))),
            "factors": bool(rule_findings(RATINGS, functional_measurement(factorial_of(rng)))),
        }

    return pd.DataFrame([claims() for _ in range(studies)]).mean()


def test_findings_seldom_claim_a_difference_by_chance(monkeypatch):
    monkeypatch.setattr("adgaze.analysis.blocks.web.rankings.interval_plot", lambda *_: None)
    # At 1% each, 2 of these 200 findings are expected to. At 5% each, 10 would.
    assert false_claims(40).mean() <= 5 / 200
