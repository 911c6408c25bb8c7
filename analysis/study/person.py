"""One person's recording, with each step of the analysis worked out when it is first needed."""

import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from ...configs.blocks import Block
from ...configs.blocks.magazine import READING
from ...configs.regions import Regions
from ...configs.study import SHORT_TABLES, Study
from ...core.errors import UserError, naming
from ...core.recordings import unpaused
from ...core.screen import Rect, Screen
from ...core.session import Session
from ...core.signals import HEART_SIGNALS, HeartSignal
from ...core.tables import read_table
from ...stimuli.catalogue import Catalogue
from ...stimuli.shown.changes import refuse_lost
from ...stimuli.shown.edition import edition_key
from ...stimuli.shown.history import ShownStudy, as_shown
from ...stimuli.shown.translation import BlockTranslation
from ..aoi.looks import in_trials
from ..aoi.mapping import SceneMap
from ..aoi.metrics import SceneSamples, attention_by_scene, samples_in, without_partial
from ..aoi.splitting import Pieces, cut_fixations, place_pieces
from ..gaze.detect import detect_fixations
from ..heart import correct_beats
from ..heart.ecg_or_ppg import better_signal
from ..heart.recordings import DETECTORS
from ..quality.exclusions import (
    WHOLE_PERSON_RULES,
    find_exclusions,
    pages_without_their_ads,
    repeated_exposures,
)
from ..quality.trials import trial_quality
from .personal_files import corrections_path
from .rows import joined
from .sessions import files_of, find_participants
from .timeline import Stretch, each_part, load_timeline, screen_at, stretches

TrialUse = Literal["gaze", "pulse", "answers"]
# A beat may be placed a little outside the stamps, since packets are stamped late.
_EDGE_S = 2


class Watching(NamedTuple):
    """What attention is measured over."""

    scenes: SceneMap
    # By trial: the label under which it is pooled.
    exposures: Mapping[str, str]
    # Stimuli that get rows even if they were never shown, and those of which some looking is unknown.
    expected: Collection[str] = ()
    partly_known: Collection[str] = ()


class Person:
    def __init__(
        self,
        study: Study,
        paths: Sequence[Path],
        regions: Regions | None = None,
        catalogue: Catalogue | None = None,
    ) -> None:
        """Given `shown_study(study)`, all its people are put in the same terms, and can share a catalogue."""
        self.study = study = as_shown(study, paths)
        self.session: Session = load_timeline(paths, study.translations)
        self.id = self.session.participant
        self.catalogue = catalogue or Catalogue(study, regions)
        self.regions = self.catalogue.regions if regions is None else regions
        self._detected: dict[HeartSignal, pd.DataFrame] = {}
        self._trials: dict[tuple[TrialUse, str | None], pd.DataFrame] = {}
        self._pieces: dict[SceneMap, Pieces] = {}
        self._name_blocks()
        self._fit_imported_stimuli()

    def _name_blocks(self) -> None:
        """Format 1 names no block for the trials of its [video], [magazine] or [web], nor does an import."""
        trials, blocks = self.session.trials, self.study.blocks
        unnamed = trials["block"] == ""
        if kinds := [kind for kind in SHORT_TABLES if kind in self._document("assignment.json")]:
            trials.loc[unnamed, "block"] = self.study.main_block_of(kinds[0])
        elif unnamed.any() and blocks:
            found = pd.Series([self._block_of(name) for name in trials["stimulus"]])
            trials.loc[unnamed, "block"] = found.bfill().ffill().fillna(blocks[0].name)

    def _block_of(self, stimulus: str) -> str | None:
        """None if the stimulus is unknown, or there is no choice of blocks."""
        found = self.catalogue.find(stimulus) if len(self.study.blocks) > 1 else None
        return found.block if found else None

    def _document(self, name: str) -> dict[str, Any]:
        return json.loads(self.session.documents.get(name, "{}"))

    @cached_property
    def levels(self) -> dict[str, str]:
        """Their level of each factor."""
        reading = self._document("assignment.json").get("magazine", {}).get("condition", "lab")
        return {READING: reading} | self._document("design.json").get("levels", {})

    def assignment(self, block: Block) -> dict[str, Any]:
        """What they were given in a block, with today's ids. An imported person has nothing."""
        stored = self._document("assignment.json")
        name, translation = self._as_it_began(block)
        own = stored.get(name if "design.json" in self.session.documents else block.kind, {})
        return translation.assignment(own)

    def _as_it_began(self, block: Block) -> tuple[str, BlockTranslation]:
        """The block's name in the person's first file, and what has changed since."""
        translation = self.study.translations.get(edition_key(self.session.documents))
        changes = translation.blocks if translation else {}
        for first_name, change in changes.items():
            if change.name == block.name:
                return first_name, change
        return block.name, BlockTranslation(block.name)

    def _fit_imported_stimuli(self) -> None:
        """An import knows only the area that a stimulus was fitted into; the study knows its shape."""
        scenes = self.session["scenes"]
        unsized = scenes[scenes["source_width_px"].isna() & (scenes["stimulus"] != "")]
        if unsized.empty:
            return
        place = ["x_px", "y_px", "width_px", "height_px"]
        for (stimulus, *area), rows in unsized.groupby(["stimulus", *place]).groups.items():  # type: ignore[misc]
            size = self.catalogue[stimulus].size_px
            rect = Rect(*area).fit(*size)
            columns = [*place, *(f"clip_{name}" for name in place), "source_width_px", "source_height_px"]
            scenes.loc[rows, columns] = [*rect, *rect, *size]

    @property
    def screen(self) -> Screen:
        """That of the first part. `stretches` has each part's."""
        if self.session.screen is None:
            raise UserError(f"{self.session.path.name} lacks the screen's size. Import it again with that.")
        return self.session.screen

    @property
    def stretches(self) -> list[Stretch]:
        return stretches(self.session) or [Stretch(self.screen, -np.inf, np.inf)]

    def screen_at(self, time_s: float) -> Screen:
        return screen_at(self.session, time_s) or self.screen

    @cached_property
    def repeated(self) -> set[str]:
        """The viewings and readings whose stimulus an interrupted attempt had already shown."""
        return repeated_exposures(self.session)

    @cached_property
    def unseen_ads(self) -> set[str]:
        """The trials in which a web page was left before any of its ads had come on the screen."""
        return pages_without_their_ads(self.session)

    @cached_property
    def quality(self) -> pd.DataFrame:
        """A row for each trial."""
        return trial_quality(self)

    @cached_property
    def exclusions(self) -> pd.DataFrame:
        """`trial, measure, rule, reason` for everything that the study's rules leave out."""
        return find_exclusions(self.session, self.quality, self.study.config.exclusions)

    @property
    def is_left_out(self) -> bool:
        """Of every result."""
        return bool(self.exclusions["rule"].isin(WHOLE_PERSON_RULES).any())

    def trials(self, measure: TrialUse, block: Block | None = None) -> pd.DataFrame:
        """The completed trials that may be used for gaze, for pulse or for answers."""
        key = measure, block.name if block else None
        if key not in self._trials:
            self._trials[key] = self._usable_trials(measure, block)
        return self._trials[key].copy()

    def _usable_trials(self, measure: TrialUse, block: Block | None) -> pd.DataFrame:
        trials = self.session.trials
        if block:
            trials = trials[trials["block"] == block.name]
        recorded = {"gaze": len(self.session["gaze"]), "pulse": self.session.heart_signal, "answers": True}
        if not recorded[measure]:
            return trials[:0]
        excluded = self.exclusions["trial"][self.exclusions["measure"] == measure]
        return trials[(trials["outcome"] == "complete") & ~trials["trial"].isin(excluded)]

    @cached_property
    def answers(self) -> pd.DataFrame:
        answers = self.session["answers"]
        return answers[answers["trial"].isin(self.trials("answers")["trial"])].reset_index(drop=True)

    def answers_in(self, block: Block) -> pd.DataFrame:
        return self.answers[self.answers["trial"].isin(self.trials("answers", block)["trial"])]

    @cached_property
    def scene_map(self) -> SceneMap:
        # Where the parts' screens differ, the scenes hold what depends on them, and this one holds them all.
        screens = [one.screen for one in self.stretches]
        width_px, height_px = max(one.width_px for one in screens), max(one.height_px for one in screens)
        screen = replace(self.screen, width_px=width_px, height_px=height_px)
        return SceneMap(self.session["scenes"], screen, self.regions, self.study.config.regions)

    @cached_property
    def detected_fixations(self) -> pd.DataFrame:
        """On the screen, over the whole session, before any exclusion."""
        gaze = self.session["gaze"]
        settings = self.study.config.fixations
        found = []
        for screen, start_s, end_s in self.stretches:
            first, stop = np.searchsorted(gaze["time_s"], [start_s, end_s])
            for own in unpaused(gaze.iloc[first:stop]):
                found.append(detect_fixations(own["time_s"], own["x_px"], own["y_px"], screen, settings))
        return found[0] if len(found) == 1 else joined(found)

    @cached_property
    def fixations(self) -> pd.DataFrame:
        """Fixations made while a stimulus showed in a usable trial, split by what they fell on."""
        return self._placed_fixations.drop(columns="scene")

    @cached_property
    def _placed_fixations(self) -> pd.DataFrame:
        return self._placed_in(self.scene_map)

    def _placed_in(self, scenes: SceneMap) -> pd.DataFrame:
        return place_pieces(self.pieces_in(scenes), scenes, self.study.config.fixations.shortest_s)

    def pieces_in(self, scenes: SceneMap) -> Pieces:
        """Of the fixations in usable trials."""
        if scenes not in self._pieces:
            pieces = cut_fixations(self.detected_fixations, self.session["gaze"], scenes)
            self._pieces[scenes] = in_trials(pieces, scenes, set(self.trials("gaze")["trial"]))
        return self._pieces[scenes]

    def samples_while(self, watching: Watching) -> SceneSamples:
        tracked = set(self.trials("gaze")["trial"]) & set(watching.exposures)
        return samples_in(watching.scenes, self.session["gaze"], tracked)

    def attention(
        self, exposures: Mapping[str, str] | None = None, expected: Collection[str] = ()
    ) -> pd.DataFrame:
        """Every AOI metric, by exposure, stimulus (or the ad that it is marked as) and region.

        `exposures` maps trial names to the label under which they are pooled, such as every reading trial
        to "reading". By default each completed trial is its own. Trials excluded for gaze count as not
        tracked. Stimuli in `expected` get rows even if they were never shown.
        """
        if exposures is None:
            trials = self.session.trials
            exposures = {name: name for name in trials["trial"][trials["outcome"] == "complete"]}
        return self.attention_while(Watching(self.scene_map, exposures, expected))

    def attention_while(self, watching: Watching) -> pd.DataFrame:
        refuse_lost(self.study, self.study.changes.lost)
        scenes, exposures, expected, partly_known = watching
        fixations = self._placed_fixations if scenes is self.scene_map else self._placed_in(scenes)
        table = attention_by_scene(scenes, self.samples_while(watching), fixations, exposures, expected)
        return without_partial(table, table["stimulus"].isin(partly_known))

    @cached_property
    def heart_signal(self) -> HeartSignal | None:
        """The one signal that all this person's beats come from. Corrections have no say in the choice."""
        if all(len(self.session[signal]) for signal in HEART_SIGNALS):
            return better_signal(self._beats_in, self.session.trials, self.study.config.pulse)
        return self.session.heart_signal

    def _beats_in(self, signal: HeartSignal) -> pd.DataFrame:
        if signal not in self._detected:
            detect, settings = DETECTORS[signal], self.study.config.pulse
            parts = [detect(own["time_s"], own["value"], settings) for own in each_part(self.session, signal)]
            beats = pd.concat(parts, ignore_index=True)
            # With no corrections, this judges the rhythm of the session as a whole.
            self._detected[signal] = correct_beats(beats, pd.DataFrame()) if len(parts) > 1 else beats
        return self._detected[signal]

    @property
    def detected_beats(self) -> pd.DataFrame:
        return self._beats_in(self.heart_signal or "ppg")

    @property
    def corrections_path(self) -> Path:
        return corrections_path(self.study, self.id, self.heart_signal or "ppg")

    def read_corrections(self) -> pd.DataFrame:
        if not (path := self.corrections_path).exists():
            return pd.DataFrame()
        return read_table(path, numbers=["time_s", "end_s"], text=["action"], optional=["end_s"])

    @cached_property
    def beats(self) -> pd.DataFrame:
        """Heartbeats over the whole session, with any corrections made by hand."""
        corrections = self.read_corrections()
        with naming(self.corrections_path):
            return self.corrected_beats(corrections)

    def corrected_beats(self, corrections: pd.DataFrame) -> pd.DataFrame:
        """A row that is already met is passed over, but one outside the recording is a mistake."""
        if corrections.empty or not self.heart_signal:
            return self.detected_beats
        first_s, last_s = self.session[self.heart_signal]["time_s"].to_numpy()[[0, -1]]
        spans_s = corrections.reindex(columns=["time_s", "end_s"])
        outside = (spans_s.max(axis=1) < first_s - _EDGE_S) | (spans_s["time_s"] > last_s + _EDGE_S)
        if outside.any():
            time_s = spans_s["time_s"][outside].iloc[0]
            raise UserError(
                f"A correction has the time_s {time_s}, but the recording runs from {first_s:.2f} to "
                f"{last_s:.2f}. Times are on the session's clock, not counted from its start."
            )
        return correct_beats(self.detected_beats, corrections, strict=False)


def shown_study(study: Study) -> ShownStudy:
    """The study with all that the people who can be analysed were shown."""
    if isinstance(study, ShownStudy):
        return study
    return as_shown(study, [path for own in find_participants(study)[0].values() for path in own])


def load_participant(study: Study, participant: str) -> Person:
    """One person of a study, by ID."""
    return Person(shown_study(study), files_of(study, participant))
