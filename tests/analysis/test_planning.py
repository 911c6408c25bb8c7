import numpy as np
import pytest
from PIL import Image
from scipy import stats

from adgaze.analysis import UserError, analyze, load_study, plan_study
from adgaze.analysis.scores.differences import Sample, separate_shares
from adgaze.experiment.cohort import simulate

STUDY = """
[conditions]
version = ["A", "B"]
[results]
primary = ["intent"]
[[blocks]]
kind = "stills"
pictures = "posters"
duration_s = 1
versions = { velox = { A = "a", B = "b" } }
questions = [{ name = "intent", type = "scale", text = "Buy?", options = ["1", "2", "3", "4", "5"] }]
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "posters").mkdir()
    for name, colour in (("a", "red"), ("b", "blue")):
        Image.new("RGB", (60, 80), colour).save(tmp_path / "posters" / f"{name}.png")
    (tmp_path / "study.toml").write_text(STUDY, "utf-8")
    (tmp_path / "rig.toml").write_text('[gaze]\nsource = "none"\n[ppg]\nsource = "none"\n', "utf-8")
    return tmp_path


def test_without_a_pilot_it_gives_the_sizes_of_the_textbooks(folder):
    """Cohen (1992), A power primer, Table 2, has 393, 64 and 26. R's power.t.test rounds the first up."""
    table = plan_study(folder)
    assert table[["per_group", "people"]].to_numpy().tolist() == [[394, 788], [64, 128], [26, 52]]
    assert plan_study(folder, 0.6, sd=1.2)["per_group"].item() == 64


def test_the_planned_power_for_a_share_is_reached(folder):
    people = plan_study(folder, 25, share=30)["per_group"].item()
    rng = np.random.default_rng(0)
    a, b = (
        Sample(np.full(20_000, people), rng.binomial(people, p, 20_000) / people, None) for p in (0.3, 0.55)
    )
    assert (separate_shares(a, b).p < 0.05).mean() == pytest.approx(0.81, abs=0.02)


def test_a_pilot_gives_the_spread(folder, adgaze):
    simulate(folder, 8)
    study = load_study(folder, simulated=True)
    intent = analyze(study).tables["measures"].query("measure == 'intent'")
    row = plan_study(study, 0.5).iloc[0]
    assert row["sd"] == pytest.approx(intent.groupby("version")["value"].var().mean() ** 0.5)
    by_the_normal_curve = 2 * ((stats.norm.isf(0.025) + stats.norm.isf(0.2)) * row["sd"] / 0.5) ** 2
    assert row["per_group"] == pytest.approx(by_the_normal_curve + 1.5, abs=1)
    assert "simulated pilot of 8" in adgaze("plan", folder, "--simulated", "--difference", 0.5).stdout


RECALL = """
[[blocks]]
kind = "questions"
questions = [{ name = "recall", type = "text", text = "Which brands?", codes = { Velox = [] } }]
"""


@pytest.mark.parametrize("more, tests", [("", 1), (RECALL, 2)])
def test_without_a_pilot_it_counts_the_tests_that_the_analysis_will_make(folder, more, tests):
    """By default those are the first rating and recall, and dwell only on a brand that is marked."""
    (folder / "study.toml").write_text(STUDY.replace('primary = ["intent"]', "") + more, "utf-8")
    assert set(plan_study(folder)["tests"]) == {tests}


@pytest.mark.parametrize(
    "options, message",
    [
        ({"difference": 0}, "must not be 0"),
        ({"difference": 1e-4}, "over 100,000 people"),
        ({"power": 100}, "between 0 and 100%"),
        ({"measure": "intnet"}, "Did you mean 'intent'"),
        ({"sd": 1, "share": 0.5}, "either"),
    ],
)
def test_mistakes_are_named(folder, options, message):
    with pytest.raises(UserError, match=message):
        plan_study(folder, **options)
