"""The BIDS export of a lab's own study: questions, stills and conditions."""

import pandas as pd
from bids_reader import read, validator_errors
from PIL import Image

from adgaze.analysis import analyze, export_bids, load_study
from adgaze.experiment.cohort import simulate

# Several names are also those of columns that BIDS or the export defines.
STUDY = """
title = "Posters"
[conditions]
version = ["A", "B"]
[results]
variables = "panel.csv"
[[blocks]]
kind = "questions"
name = "about"
questions = [
  { name = "age", type = "number", text = "How old are you?", min = 90, max = 99 },
  { name = "sex", type = "choice", text = "Are you", options = ["A woman", "A man"], other = "Else" },
  { name = "handedness", type = "slider", text = "How right-handed are you?" },
  { name = "origin", type = "several", text = "Where from?", options = ["North", "South", "East"] },
]
[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 1
versions = { velox = { A = "velox_a", B = "velox_b" } }
questions = [{ name = "intent", type = "scale", text = "Buy it?", options = ["No", "Maybe", "Yes"] }]
[[blocks]]
kind = "questions"
name = "memory"
only = { version = "B" }
questions = [{ name = "recall", type = "text", text = "Which brands?", codes = { Velox = [] } }]
"""


def test_any_blocks_are_valid_and_everyone_has_their_row_of_people(tmp_path):
    (folder := tmp_path / "study" / "posters").mkdir(parents=True)
    for name, colour in {"velox_a": "red", "velox_b": "blue", "orbita": "green"}.items():
        Image.new("RGB", (80, 60), colour).save(folder / f"{name}.png")
    panel = 'participant,home town,HED,species\nsim002,"=Os\tlo",x y,3\nsim009,Bergen,,\n'
    for name, text in {"study.toml": STUDY, "rig.toml": "", "panel.csv": panel}.items():
        (folder.parent / name).write_text(text, "utf-8")
    simulate(folder.parent, 2)
    study = load_study(folder.parent, simulated=True)
    out = export_bids(study, tmp_path / "bids").folder
    assert validator_errors(out) == []

    table, sidecar = read(out, "participants")
    people = analyze(study).tables["people"]
    assert list(table["source_id"]) == list(people["participant"])
    assert list(table["version"]) == list(people["version"]) and set(table["version"]) == {"A", "B"}
    assert list(table["age"]) == list(pd.to_numeric(people["age"]))
    assert list(table["sex"]) == list(people["sex"])
    assert list(table["study_origin"]) == list(people["origin"]) and set(table["origin"]) == {"simulated"}
    assert list(table["recall"].isna()) == list(table["version"] == "A")
    assert list(table["home_town"].fillna("")) == ["", "'=Os\\tlo"] and table["hed"][1] == "x y"
    assert set(sidecar) == set(table.columns[1:]) and "How old are you?" in sidecar["age"]["Description"]

    answers, sidecar = read(out / "sub-sim001", "*_beh")
    assert "text" in answers and "other" in sidecar["text"]["Description"]
    trials = read(out / "sub-sim001", "*_events")[0].query("trial_type == 'trial' and role == 'exposure'")
    assert set(trials["block"]) == {"posters"} and set(trials["ad"]) == {"velox", "orbita"}
