"""Who is asked what, and who goes on: the rules of `show_if`, screeners and quotas. They show nothing."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...configs.blocks.questions import QuestionsBlock
from ...configs.ledger import Entry
from ...configs.questions import ListQuestion, NumberQuestion, Question
from ...configs.study import Study
from ...core.replies import Reply
from ...core.session import read_session
from .findings import Finding

# In a person's memory: the options chosen in questions that are asked once, and why the session was ended.
CHOSEN, SCREENED_OUT = "chosen options", "screened out"

# The words of the options that someone chose, by question.
Chosen = Mapping[str, Sequence[str]]
# How many of those who hold a place chose each option, by question and option.
Counts = Counter[tuple[str, str]]


def chosen_in(questions: Iterable[Question], replies: Mapping[str, Reply]) -> dict[str, list[str]]:
    return {
        question.name: [question.labels[index] for index in replies[question.name].options]
        for question in questions
        if isinstance(question, ListQuestion) and question.name in replies
    }


def is_shown(question: Question, chosen: Chosen) -> bool:
    """Each question that `show_if` names must have one of its answers."""
    return all(set(labels) & set(chosen.get(name, ())) for name, labels in question.show_if.items())


def count_answers(ledger: Iterable[Entry]) -> Counts:
    counts: Counts = Counter()
    for entry in ledger:
        if entry.holds_place:
            for name, labels in entry.memory.get(CHOSEN, {}).items():
                counts.update((name, label) for label in labels)
    return counts


def reason_to_end(questions: Sequence[Question], replies: Mapping[str, Reply], counts: Counts) -> str:
    """Why these final answers end a session, in words for the operator. Empty if they do not."""
    chosen = chosen_in(questions, replies)
    # A full quota is the reason only if no answer ends the session by itself.
    full = ""
    for question in (one for one in questions if one.name in replies):
        name, number = question.name, replies[question.name].number
        if isinstance(question, NumberQuestion):
            if question.end_below is not None and number < question.end_below:
                return f"the answer to '{name}' was below {question.end_below:g}"
            if question.end_above is not None and number > question.end_above:
                return f"the answer to '{name}' was above {question.end_above:g}"
        elif isinstance(question, ListQuestion):
            for label in chosen[name]:
                if label in question.end_if:
                    return f"the answer to '{name}' was '{label}'"
                if label in question.quota and counts[name, label] >= question.quota[label]:
                    full = full or f"the quota of {question.quota[label]} for '{label}' in '{name}' is full"
    return full


def remember_answers(
    memory: dict[str, Any], questions: Sequence[Question], replies: Mapping[str, Reply], counts: Counts
) -> None:
    """Keep in a person's memory what follows from their final answers to a block of questions."""
    if chosen := chosen_in(questions, replies):
        memory[CHOSEN] = memory.get(CHOSEN, {}) | chosen
    if reason := reason_to_end(questions, replies, counts):
        memory[SCREENED_OUT] = reason


def foresee(
    study: Study, entry: Entry, answer: Callable[[Question], Reply], counts: Counts
) -> dict[str, Any]:
    """What the blocks of questions will leave in the memory of someone who gives these answers."""
    memory: dict[str, Any] = {}
    for block in study.blocks_of(QuestionsBlock):
        if block.is_for(entry.levels) and SCREENED_OUT not in memory:
            replies: dict[str, Reply] = {}
            for question in block.questions:
                if is_shown(question, memory.get(CHOSEN, {}) | chosen_in(block.questions, replies)):
                    replies[question.name] = answer(question)
            remember_answers(memory, block.questions, replies, counts)
    return memory


def screening_reason(path: Path) -> str:
    """Why the session in this file was ended, if a screener or a quota ended it."""
    events = read_session(path, ["events"])["events"]
    details = events.loc[events["event"] == "screened_out", "details"]
    return next((json.loads(one)["reason"] for one in details), "")


def questions_with_quotas(study: Study) -> list[ListQuestion]:
    questions = (question for block in study.blocks_of(QuestionsBlock) for question in block.questions)
    return [question for question in questions if isinstance(question, ListQuestion) and question.quota]


def quota_findings(study: Study, ledger: Iterable[Entry]) -> Iterator[Finding]:
    """How full each quota is."""
    counts = count_answers(ledger)
    for question in questions_with_quotas(study):
        name = question.name
        full = [label for label, most in question.quota.items() if counts[name, label] >= most]
        places = [f"{label} {counts[name, label]} of {most}" for label, most in question.quota.items()]
        text = f"Quotas of '{name}': {', '.join(places)}."
        if {*full, *question.end_if} == set(question.labels):
            yield Finding("warning", f"{text} Every answer to it now ends the session.")
        else:
            yield Finding("ok", f"{text} Full: {', '.join(full)}." if full else text)
