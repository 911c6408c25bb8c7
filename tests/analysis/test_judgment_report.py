import numpy as np
import pandas as pd
import pytest

from adgaze.analysis.report.parts import Figure, Note
from adgaze.analysis.report.recognition import recognition_test_summary
from adgaze.analysis.report.scales import rating_scale_summary


def figures(summary):
    return [part for section in summary.sections for part in section.parts if isinstance(part, Figure)]


def recognition_trials(people, d_prime=1.2):
    rng = np.random.default_rng(0)
    old = np.tile(np.arange(40) < 20, people)
    felt = rng.normal(size=(3, len(old))) + d_prime * old
    base = pd.DataFrame(
        {"participant": np.repeat(range(people), 40).astype(str), "old": old, "response_time_s": 1.0}
    )
    won = d_prime + rng.normal(size=len(old)) > rng.normal(size=(2, len(old))).max(axis=0)
    return pd.concat(
        [
            base.assign(test="yes_no", response=(felt[0] > d_prime / 2) * 1.0),
            base.assign(test="confidence", response=np.searchsorted([-0.5, 0.2, 0.7, 1.3, 2], felt[1]) + 1),
            base.assign(test="forced_choice", alternatives=3, correct=won),
        ]
    )


def test_recognition_tests_recover_the_planted_sensitivity():
    summary = recognition_test_summary(recognition_trials(40))
    for test in ("yes_no", "confidence", "forced_choice"):
        assert summary.tables[f"recognition_{test}"].d_prime.iloc[-1] == pytest.approx(1.2, abs=0.15)
    assert len(figures(summary)) == len(summary.findings) == 3


@pytest.mark.parametrize(("people", "d_prime"), [(1, 1), (2, 30)])
def test_one_person_or_perfect_memory_still_gives_sections(people, d_prime):
    assert len(recognition_test_summary(recognition_trials(people, d_prime)).sections) == 3


def test_rating_scale_recovers_planted_distances():
    felt = np.random.default_rng(0).normal([-0.8, 0, 0.5], 1, (4000, 3))
    ratings = pd.DataFrame({"participant": np.repeat(range(4000), 3), "item": list("xyz") * 4000})
    summary = rating_scale_summary(
        ratings.assign(value=np.searchsorted([-1, 0, 1], felt.ravel())), "liking", "Liking"
    )
    assert summary.tables["liking_scale"].set_index("item").scale.to_dict() == pytest.approx(
        {"x": -0.8, "y": 0, "z": 0.5}, abs=0.06
    )
    assert len(figures(summary)) == 1


@pytest.mark.parametrize("values", [[], [3, 3], [1, 5]])
def test_ratings_without_a_scale_say_why(values):
    ratings = pd.DataFrame({"participant": "p", "item": list("xy")[: len(values)], "value": values})
    summary = rating_scale_summary(ratings, "liking", "Liking")
    assert not summary.tables and isinstance(summary.sections[0].parts[0], Note)
