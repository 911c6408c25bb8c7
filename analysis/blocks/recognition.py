"""One person's answers in recognition tests with distractors, for stills and magazines alike."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from ...configs.blocks.recognition import DISTRACTOR_TESTS, RecognitionSettings
from ..measures.measure import MeasureKind

_COLUMNS = ["test", "stimulus", "old", "response", "alternatives", "correct", "response_time_s"]


def recognition_rows(
    answers: pd.DataFrame, trials: pd.DataFrame, name_of: Callable[[str], str]
) -> pd.DataFrame:
    """A row for each answer. `name_of` gives what results call the stimulus with an id."""
    # By the trial's kind, since a lab may well call a question of its own `confidence`.
    tests = trials[trials["kind"].isin(DISTRACTOR_TESTS)]
    if tests.empty:
        return pd.DataFrame(columns=pd.Index(_COLUMNS))
    logged: Any = tests.set_index("trial").to_dict("index")
    rows = []
    for answer in answers[answers["trial"].isin(tests["trial"])].to_dict("records"):
        trial, value = logged[answer["trial"]], answer["value"]
        row = {"test": trial["kind"], "stimulus": name_of(answer["stimulus"]), "alternatives": math.nan}
        if trial["kind"] == "forced_choice":
            row |= {"old": True, "response": value, "correct": value == trial["position"]}
            row["alternatives"] = trial["alternatives"]
        elif trial["kind"] == "yes_no":
            old = bool(trial["old"])
            row |= {"old": old, "response": value - 1, "correct": value - 1 == old}
        else:
            row |= {"old": bool(trial["old"]), "response": value, "correct": None}
        rows.append(row | {"response_time_s": answer["response_time_s"]})
    return pd.DataFrame(rows, columns=pd.Index(_COLUMNS))


def recognition_kinds(settings: RecognitionSettings, confidence_options: Sequence[str]) -> list[MeasureKind]:
    """What `recognition_measures` gives for a block."""
    kinds = {
        "yes_no": [
            MeasureKind(
                "recognised",
                "Recognised",
                "share",
                description="Whether they said yes to an ad that they had been shown, in the yes/no test.",
                topic="recall",
            ),
            MeasureKind(
                "false_alarm_rate",
                "False alarm rate",
                "number",
                description="The share of distractors that they said yes to, in the yes/no test.",
                topic="recall",
            ),
        ],
        "confidence": [
            MeasureKind(
                "recognition_confidence",
                "Sure of having seen it",
                "scale",
                description="For an ad that they had been shown: from 1, sure that it is new, upward.",
                topic="recall",
                values=tuple(range(1, len(confidence_options) + 1)),
                labels=tuple(confidence_options),
            )
        ],
        "forced_choice": [
            MeasureKind(
                "picked_out",
                "Picked out among distractors",
                "share",
                description=f"Whether they chose the ad from {settings.alternatives} alternatives.",
                topic="recall",
            )
        ],
    }
    return [kind for test in settings.tests for kind in kinds.get(test, ())]


def recognition_measures(rows: pd.DataFrame) -> pd.DataFrame:
    """`stimulus, measure, value` for each ad that was tested, and the person's false alarm rate."""
    measures, false_alarms = [], []
    for row in rows.to_dict("records"):
        if row["test"] == "forced_choice":
            measures.append((row["stimulus"], "picked_out", float(row["correct"])))
        elif row["old"]:
            measure = "recognised" if row["test"] == "yes_no" else "recognition_confidence"
            measures.append((row["stimulus"], measure, row["response"]))
        elif row["test"] == "yes_no":
            false_alarms.append(row["response"])
    if false_alarms:
        measures.append(("", "false_alarm_rate", sum(false_alarms) / len(false_alarms)))
    return pd.DataFrame(measures, columns=pd.Index(["stimulus", "measure", "value"]))
