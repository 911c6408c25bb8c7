"""A web block's rows of `measures`, against the tables that release 0.1.0 gave for the same person."""

import pandas as pd
from test_released_studies import unpack

from adgaze.analysis import load_participant, load_study
from adgaze.analysis.study.person_rows import measure_person


def test_ratings_rank_and_viewability_belong_to_the_experience(tmp_path):
    unpack("web", tmp_path)
    study = load_study(tmp_path / "study", simulated=True)
    common = measure_person(load_participant(study, "P01")).common
    values = common.measures.query("block == 'web' and ad != ''").set_index(["measure", "region", "ad"])[
        "value"
    ]
    values = values.sort_index()

    def released(name):
        return pd.read_csv(tmp_path / "tables" / f"{name}.csv").query("participant == 'P01'")

    pages = released("web_pages").query("experience != 'no-ads'").set_index("experience")
    assert values["viewable", "ad"].to_dict() == (pages["viewable_ads"] > 0).to_dict()
    assert len(values["heart_rate_bpm", "whole"]) == 3
    # This reader left one page before its pop-up came, so what they said of that does not count.
    shown = pages.index[pages["ads"] > 0]
    annoying = released("web_ratings").query("rating == 'annoying'").set_index("experience")["value"]
    assert values["annoying", "ad"].to_dict() == annoying[shown].to_dict()
    ranks = released("web_rankings").set_index("item")["rank"]
    assert values["rank", "ad"].to_dict() == ranks[shown].rank().to_dict()
    assert not {"least", "most", "photosensitivity", "age"} & set(common.measures["measure"])
    answers = released("answers").set_index("question")
    assert common.people.at[0, "age"] == answers.at["age", "value"]
    assert common.people.at[0, "income"] == answers.at["income", "label"]
