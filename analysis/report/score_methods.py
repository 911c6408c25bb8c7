"""What the methods section says of the scorecards and comparisons."""

from ...core.words import counted
from ..scores import Scores
from ..scores.comparisons import ALPHA, EXPLORATORY_ALPHA

_TESTS = {
    "Welch": "means of different people by Welch's t test",
    "paired t": "means of the same people by the paired t test",
    "Miettinen-Nurminen": "shares of different people by Miettinen and Nurminen's score test",
    "McNemar-Tango": "shares of the same people by McNemar's test with Tango's interval",
}


def score_methods(scores: Scores) -> list[str]:
    if scores.scorecards.empty:
        return []
    sentences = [
        "Scorecards and comparisons rest on first viewings, with the person as the unit. Shares have "
        "Wilson's 95% intervals, and means Student's, on the log scale for times and counts."
    ]
    if (scores.series["kind"] == "latency").any():
        sentences.append(
            "In the time to a first look, someone who never looked counts as taking the whole time."
        )
    tested = scores.comparisons.dropna(subset="p")
    if used := [words for test, words in _TESTS.items() if (tested["test"] == test).any()]:
        sentences.append(f"We compared {'; '.join(used)}.")
        if primary := tested["primary"].sum():
            sentences.append(
                f"A primary difference counts as reliable at p < {ALPHA} after Holm's correction for "
                f"{counted(primary, 'primary test')}."
            )
        sentences.append(
            f"An exploratory one counts at p < {EXPLORATORY_ALPHA} after correction for all "
            f"{counted(len(tested), 'test')}. Differences in attention that are offered to explain a "
            f"primary one have p < {ALPHA} after correction for the attention measures of that pair."
        )
    return [" ".join(sentences)]
