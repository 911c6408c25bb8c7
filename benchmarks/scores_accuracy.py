"""False claims, coverage and power of the comparisons, on simulated participants.

Run: python benchmarks/scores_accuracy.py [PEOPLE [STUDIES]]

A large cohort sits a poster test once without and once with planted effects. Studies are then drawn
from it with replacement, so that the cohort's own difference is the truth that their intervals must cover.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from PIL import Image

from adgaze.analysis import load_study, plan_study
from adgaze.analysis.measures.kinds import measure_kinds
from adgaze.analysis.scores import score
from adgaze.analysis.scores.pairs import level_pairs
from adgaze.analysis.scores.splits import study_splits
from adgaze.analysis.scores.values import matching, scored_values
from adgaze.analysis.study.pipeline import study_scores
from adgaze.configs.regions import Marking, Region, Regions, save_regions
from adgaze.experiment.cohort import simulate

STUDY = """
[conditions]
version = ["A", "B"]
[results]
segments = ["buyer"]
[calibration]
points = 5
validation_points = 4
[[blocks]]
kind = "questions"
name = "about"
questions = [{ name = "buyer", type = "choice", text = "Coffee?", options = ["Weekly", "Seldom"] }]
[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 4
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [{ name = "intent", type = "scale", text = "Buy?", options = ["1", "2", "3", "4", "5"] }]
[[blocks]]
kind = "questions"
name = "memory"
questions = [{ name = "recall", type = "text", text = "Brands?", codes = { Velox = [], Orbita = [] } }]
"""
PLANTED = {"intent": 0.5, "recall": 0.2, "dwell_s": 0.4}
EFFECT = """
[[simulation.effects]]
ad = "velox"
version = "B"
answers = {{ intent = {intent} }}
recall = {recall}
gaze_s = {{ brand = {dwell_s} }}
""".format(**PLANTED)
CHECKED = [("whole", "intent"), ("whole", "intent.top_two"), ("whole", "recall"), ("brand", "dwell_s")]
CHECKED += [("brand", "time_to_first_fixation_s")]
DRAWS = 4000


def cohort(folder, settings, people):
    (folder / "posters").mkdir(parents=True)
    regions = [
        Region(name="brand", points=[(0.5, 0.75), (0.95, 0.95)]),
        Region(name="text", points=[(0, 0), (1, 0.3)]),
    ]
    names = {"velox_a": "red", "velox_b": "blue", "orbita": "green"}
    for name, colour in names.items():
        Image.new("RGB", (600, 800), colour).save(folder / "posters" / f"{name}.png")
    save_regions(folder, Regions(stimuli={name: Marking(regions=regions) for name in names}))
    (folder / "study.toml").write_text(settings, "utf-8")
    (folder / "rig.toml").write_text('[ppg]\nsource = "none"\n', "utf-8")
    simulate(folder, people)
    study = load_study(folder, simulated=True)
    return study, study_scores(study).measured.common


def false_claims(study, common, studies, each, rng):
    kinds, claims = measure_kinds(study), []
    cells = common.people.groupby("version")["participant"].agg(list)
    for _ in range(studies):
        drawn = [name for cell in cells for name in rng.choice(cell, each, replace=False)]
        measures, people = (
            table[table["participant"].isin(drawn)] for table in (common.measures, common.people)
        )
        table = score(measures, people, kinds, study.config).comparisons
        reliable = table[table["reliable"]]
        is_about_versions = reliable["by"].str.contains("version|buyer")
        claims.append((reliable["primary"].any(), is_about_versions.any()))
    primary, anything = np.mean(claims, axis=0)
    print(f"Of {studies} studies of {each} a cell with no true difference, {primary:.1%} claim one,")
    print(f"and {anything:.1%} mark any difference of versions or segments as reliable.\n")


def drawn_pairs(values, kind, each, rng):
    """The comparison of A with B in many studies of this size."""
    parts = []
    for level, own in values.groupby("level", observed=True):
        drawn = rng.choice(own["value"], (DRAWS, each))
        people = [f"{level}{number}" for number in range(each)] * DRAWS
        series = np.repeat(np.arange(DRAWS), each)
        parts.append(
            pd.DataFrame({"series": series, "level": level, "participant": people, "value": drawn.ravel()})
        )
    table = pd.concat(parts).astype({"level": "category", "participant": "category"})
    return level_pairs(table, pd.Series(kind, range(DRAWS)))


def coverage_and_power(study, common, rng):
    values = scored_values(common.measures, measure_kinds(study))
    by_person = next(
        one for one in study_splits(values, common.people, study.config) if one.by == "version"
    ).by_person
    print("| Measure | Planted | In the cohort | Covered at 10 | 30 | 100 | Planned a cell | Power |")
    print("| --- | --- | --- | --- | --- | --- | --- | --- |")
    for region, measure in CHECKED:
        series = matching(values.series, ad="velox", region=region, measure=measure)
        own, kind = by_person[by_person["series"] == series.index[0]], series["kind"].iloc[0]
        a, b = own.groupby("level", observed=True)["value"].mean()
        covered = []
        for each in (10, 30, 100):
            pairs = drawn_pairs(own, kind, each, rng).dropna(subset="low")
            covered.append(f"{((pairs['low'] <= a - b) & (a - b <= pairs['high'])).mean():.1%}")
        planned = "| "
        if measure in PLANTED:
            row = plan_study(study, b - a, measure=measure).iloc[0]
            power = (drawn_pairs(own, kind, row["per_group"], rng)["p"] < 0.05 / row["tests"]).mean()
            planned = f"{row['per_group']} | {power:.1%}"
        print(f"| {measure} | {PLANTED.get(measure, '')} | {b - a:.2f} | {' | '.join(covered)} | {planned} |")


if __name__ == "__main__":
    people, studies = (
        int(sys.argv[at]) if len(sys.argv) > at else usual for at, usual in ((1, 600), (2, 400))
    )
    rng = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        false_claims(*cohort(Path(scratch) / "none", STUDY, people), studies, 20, rng)
        coverage_and_power(*cohort(Path(scratch) / "planted", STUDY + EFFECT, people), rng)
