"""What changed in a study while it ran, and the sentences that tell the researcher."""

import json
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Any

from ...configs.same import SameSettings
from ...configs.study import Study
from ...core.errors import UserError
from ...core.words import quoted
from .store import store_folder

_MOST_LISTED = 12


@dataclass
class Changes:
    # What stands apart in the results, each with whatever has its name today, or "" if nothing has.
    stimuli: dict[str, str] = field(default_factory=dict)
    questions: dict[str, str] = field(default_factory=dict)
    blocks: dict[str, str] = field(default_factory=dict)
    # Earlier questions whose answers do not fit today's, so that [same] cannot join them.
    unjoinable: set[str] = field(default_factory=set)
    # Articles and advertisers of web pages.
    pages: set[str] = field(default_factory=set)
    # What is pooled: under another name, at another size, by its options' words, on the researcher's word.
    moved: dict[str, str] = field(default_factory=dict)
    resized: set[str] = field(default_factory=set)
    reordered: dict[str, list[str]] = field(default_factory=dict)
    joined: set[str] = field(default_factory=set)
    # Names under [same] that nobody had.
    unmatched: set[str] = field(default_factory=set)
    # By block and key: each value that people had, from the latest.
    settings: dict[str, dict[str, list[Any]]] = field(default_factory=dict)
    # Files that were shown, of which no copy is left.
    lost: set[str] = field(default_factory=set)

    def note_settings(self, block: str, settings: dict[str, Any]) -> None:
        for key, value in settings.items():
            values = self.settings.setdefault(block, {}).setdefault(key, [])
            if value not in values:
                values.append(value)

    def kept_apart(self) -> list[str]:
        """A sentence for each kind of thing whose results are split, or that the study no longer has."""
        sentences = _kept_apart("stimuli", self.stimuli)
        if self.unjoinable:
            sentences.append(
                "Some people had earlier questions of another type, range or number of options, whose "
                f"results stand apart: {_listed(self.unjoinable)}."
            )
        sentences += _kept_apart("questions", self.questions, self.unjoinable)
        sentences += _kept_apart("blocks", self.blocks)
        return sentences + unmatched_sentences(self.unmatched)

    def pooled(self) -> list[str]:
        sentences = []
        if self.moved:
            moves = _listed([f"{was}' is now '{now}" for was, now in self.moved.items()])
            sentences.append(f"Results use today's names, and follow what was shown: {moves}.")
        if self.resized:
            sentences.append(
                f"These were shown from files of several sizes, and pooled: {_listed(self.resized)}."
            )
        for name, options in self.reordered.items():
            sentences.append(
                f"Answers to '{name}' were pooled by their words, and numbered in this order: "
                f"{', '.join(filter(None, options))}."
            )
        if self.joined:
            sentences.append(
                f"These were pooled with today's because study.toml says so: {_listed(self.joined)}."
            )
        if self.pages:
            sentences.append(
                f"Some pages had earlier articles or advertisers: {_listed(self.pages)}. They count for "
                "their ad experience, as every article and advertiser does."
            )
        return sentences + self.mixed_settings()

    def mixed_settings(self) -> list[str]:
        sentences = []
        for block, settings in self.settings.items():
            mixed = [
                f"{key} was {' and later '.join(map(_shortened, reversed(values)))}"
                for key, values in settings.items()
                if len(values) > 1
            ]
            if mixed:
                sentences.append(
                    f"The block '{block}' changed, and its people were pooled: {'; '.join(mixed)}."
                )
        return sentences


def _kept_apart(kind: str, successors: dict[str, str], unjoinable: Collection[str] = ()) -> list[str]:
    """`kind` is a key under [same]."""
    sentences = []
    changed = {name: today for name, today in successors.items() if today and name not in unjoinable}
    if changed:
        pairs = ", ".join(f"{_quoted(name)} = {_quoted(today)}" for name, today in changed.items())
        sentences.append(
            f"Some people had earlier {kind}, whose results stand apart: {_listed(changed)}. "
            "Where one is the same thing as today's, say so under [same] in study.toml: "
            f"{kind} = {{ {pairs} }}"
        )
    gone = [name for name, today in successors.items() if not today]
    if gone:
        sentences.append(
            f"These {kind} are no longer in the study, and are reported for those who had them: "
            f"{_listed(gone)}. One that was only renamed can be joined to its new name under [same]."
        )
    return sentences


def names_in(same: SameSettings) -> set[str]:
    """Those of the earlier things that are to be pooled."""
    return {*same.stimuli, *same.questions, *same.blocks}


def unmatched_sentences(names: set[str]) -> list[str]:
    if not names:
        return []
    return [
        f"Nothing is pooled for {_listed(names)} under [same] in study.toml, since nobody had an earlier "
        "stimulus, question or block of that name. Correct the name, or remove it."
    ]


def refuse_lost(study: Study, lost: Collection[str]) -> None:
    """Without the file, nobody can tell what the gaze and the answers were about."""
    if files := sorted(set(lost) - set(study.config.same.files)):
        raise UserError(
            f"{_listed(files)} changed or went after being shown, and {store_folder(study)} has no copy, as "
            "in a study that an earlier adgaze ran. Copy each file as it was into that folder, under any "
            "name, and analyse again. If today's file shows the same, page for page, say so under [same] in "
            f"study.toml: files = [{', '.join(map(_quoted, files))}]"
        )


def _shortened(value: Any) -> str:
    return "not set" if value is None else textwrap.shorten(json.dumps(value, ensure_ascii=False), 60)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _listed(names: Iterable[str]) -> str:
    return quoted(sorted(names) if isinstance(names, set) else names, _MOST_LISTED)
