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

    annoying = released("web_ratings").query("rating == 'annoying'").set_index("experience")["value"]
    assert values["annoying", "ad"].to_dict() == annoying.to_dict()
    assert values["rank", "ad"].to_dict() == released("web_rankings").set_index("item")["rank"].to_dict()
    pages = released("web_pages").set_index("experience").loc[annoying.index]
    assert values["viewable", "ad"].to_dict() == (pages["viewable_ads"] > 0).to_dict()
    assert len(values["satisfied", "whole"]) == len(values["heart_rate_bpm", "whole"]) == 3
    assert not {"least", "most", "photosensitivity", "age"} & set(common.measures["measure"])
    answers = released("answers").set_index("question")
    assert common.people.at[0, "age"] == answers.at["age", "value"]
    assert common.people.at[0, "income"] == answers.at["income", "label"]
