"""Puts one recording after another into a study."""

from collections import defaultdict
from pathlib import Path

from ....core.files import digest, discard, move
from ....core.session import read_session
from ....core.signals import SIGNALS
from ....core.words import in_words, with_others
from ..export import Export, NoRecording, Showing
from ..onsets import listed_showings
from ..patterns import NAME, marked_showings, message_examples
from ..trials import ImportedTrial, PlacedStimulus, trials_of
from ..writing import ImportedRecording, identity, prepare, write_session
from .inputs import breaks_off
from .media import MediaLibrary
from .options import Geometry, ImportOptions, geometry_of
from .outcome import ImportOutcome, ImportStatus, RecordingOutcome
from .people import People, SessionFile, name_of
from .placing import DOUBTS, place
from .settings import StudySettings

_NAMED_IN_A_NOTE = 8


class Importer:
    def __init__(
        self,
        outcome: ImportOutcome,
        settings: StudySettings,
        library: MediaLibrary,
        paths: list[Path],
        options: ImportOptions,
        onsets: Path | None,
        replace: bool,
    ) -> None:
        self._outcome, self._settings, self._library, self._paths = outcome, settings, library, paths
        self._options, self._onsets, self._replace = options, onsets, replace
        self._people = People(settings.folder, settings.study)
        self._variables: dict[str, dict[str, str]] = {}
        # The file that each recording of this import came from, by its identity.
        self._sources: dict[str, Path] = {}
        # By a sentence with a {} in it: the participants or stimuli that it is true of.
        self._remarks: dict[str, dict[str, None]] = defaultdict(dict)
        self._unused_messages: list[tuple[float, str]] = []

    def add(self, export: Export) -> None:
        if export.gaze is None and not export.heart:
            raise NoRecording(f"{export.path} holds only events. Import it together with its samples.")
        own_identity = identity(export)
        self._refuse_twin(export, own_identity.whole)
        if self._people.was_withdrawn(export, own_identity):
            raise NoRecording(f"{export.path} has a recording of someone who was withdrawn from the study.")
        earlier = self._people.file_of(export, own_identity)
        gained = earlier.samples_gained(own_identity) if earlier else 0
        if earlier and gained < 0 and not self._replace:
            who = self._people.id_of(earlier)
            raise NoRecording(
                f"{export.path} has only the start of a recording of {who} that is in the study."
            )
        name = name_of(export, self._paths)
        file = earlier or self._people.new_file(export, own_identity, name)
        options = self._options.over(self._people.earlier_options(export, earlier))
        export.showings = self._showings(export, options, self._people.id_of(file))
        if export.gaze is None and not export.showings and self._people.has_gaze:
            raise NoRecording(
                f"{export.path} has no gaze and no onsets, and no gaze that was imported with it is known "
                "to be of the same time."
            )
        geometry = geometry_of(export, options)
        recording = prepare(export, geometry.screen)

        def placed(showing: Showing) -> PlacedStimulus | None:
            medium = self._library.match(showing, export.media_folder)
            if medium is None:
                return None
            where, doubt = place(showing, medium, geometry.screen, options.placement)
            if doubt and export.gaze is not None:
                self._remark(DOUBTS[doubt], medium.name)
            return where

        trials = trials_of(export.showings, recording.span_s, placed, self._people.viewings_before(file))
        status = self._store(file, earlier is None, gained, recording, trials, geometry, options)
        self._sources[own_identity.whole] = export.path
        if earlier is None and file.part == 1 and file.participant != name:
            self._outcome.note(f"The ID {name} is someone else's, so {export.path} has {file.participant}.")
        self._report(file, status, recording, trials, geometry)
        if breaks_off(export.path):
            self._outcome.note(
                f"{export.path} breaks off within a row, so its end may be missing. If it was still being "
                "copied, import it again."
            )

    def _remark(self, sentence: str, name: str) -> None:
        """Each sentence is said once, at the end, with all its names in place of {}."""
        self._remarks[sentence][name] = None

    def _refuse_twin(self, export: Export, own_identity: str) -> None:
        """A copy, or an EDF file whose conversion lies beside it and so has come first."""
        twin = self._sources.get(own_identity)
        if twin is None and export.path.suffix.lower() == ".edf":
            twin = next((path for path in self._sources.values() if _is_asc_of(path, export.path)), None)
        if twin:
            raise NoRecording(f"{export.path} has the same recording as {twin}, which counts once.")

    def _showings(self, export: Export, options: ImportOptions, participant: str) -> list[Showing]:
        """The user's word goes before the program's, for the recordings that it fits."""
        if self._onsets and (listed := listed_showings(self._onsets, participant)):
            return listed
        if options.onset_pattern:
            if marked := marked_showings(export, options.onset_pattern, options.offset_pattern):
                return marked
            if self._options.onset_pattern:
                self._remark("No message of {} fits the pattern for onsets.", participant)
        return export.showings

    def _store(
        self,
        file: SessionFile,
        is_new: bool,
        samples_gained: int,
        recording: ImportedRecording,
        trials: list[ImportedTrial],
        geometry: Geometry,
        options: ImportOptions,
    ) -> ImportStatus:
        state = digest(vars(geometry.screen), trials, list(recording.samples), len(recording.export.messages))
        attrs = file.whose | {"imported_state": state, "imported_options": options.to_json()}
        attrs["screen_assumed"] = " and ".join(geometry.assumed)
        self._settings.require_study()
        if is_new:
            write_session(file.path, recording, trials, attrs)
        elif state == file.attrs.get("imported_state") and not samples_gained:
            return "already there"
        elif self._replace or _only_gains(file, recording, trials, geometry, samples_gained > 0):
            beside = file.path.with_name(f".{file.path.name}")
            discard(beside)
            write_session(beside, recording, trials, attrs)
            move(beside, file.path)
        else:
            return "differs"
        self._people.remember(file.path)
        return "added" if is_new else "updated"

    def _report(
        self,
        file: SessionFile,
        status: ImportStatus,
        recording: ImportedRecording,
        trials: list[ImportedTrial],
        geometry: Geometry,
    ) -> None:
        export = recording.export
        who = self._people.id_of(file)
        outcome = self._outcome
        outcome.recordings.append(
            RecordingOutcome(
                participant=who,
                part=file.part,
                file=export.path,
                recording=export.recording or "",
                status=status,
                signals=recording.signals,
                showings=len(trials),
                matched=sum(1 for trial in trials if trial.layers),
            )
        )
        if status == "differs":
            sentence = (
                "The study has {} with other onsets, places or screen geometry than this import would give, "
                "and keeps those. To change them, import again and choose to replace them."
            )
            self._remark(sentence, who)
            return
        self._variables[who] = export.variables | self._variables.get(who, {})
        if geometry.description and geometry.description not in outcome.screens:
            outcome.screens.append(geometry.description)
        sentences = ["{}: " + note for note in export.notes]
        if geometry.assumed:
            sentences.append(
                f"The screen's {in_words(geometry.assumed)} had to be assumed for {{}}. Gaze lies on the "
                "stimuli all the same, but figures in degrees are rough. To mend that, import again with the "
                "true figures."
            )
        if file.part > 1:
            sentences.append(
                "Several recordings name {}. Those with the same name count as parts of one session."
            )
        has_pupil = export.gaze is not None and any("pupil" in name for name in export.gaze.columns)
        if has_pupil and export.pupil_unit != "mm":
            sentences.append(
                "The pupil size of {} is in the camera's own units. It is kept, but is in no result."
            )
        if not trials:
            sentences.append("Nothing says what {} saw when, so they are in no result.")
        if not trials and len(export.messages) > len(self._unused_messages):
            self._unused_messages = export.messages
        for sentence in sentences:
            self._remark(sentence, who)

    def finish(self) -> None:
        outcome = self._outcome
        outcome.stimuli = self._library.outcomes
        for sentence, names in self._remarks.items():
            # Only the first, since what follows may quote a file.
            outcome.note(sentence.replace("{}", with_others(list(names), _NAMED_IN_A_NOTE), 1))
        if examples := message_examples(self._unused_messages):
            outcome.note(
                f'If messages mark the stimuli, give a pattern for their onsets, such as "SHOW {NAME}". '
                f"The recordings have messages such as: {' | '.join(examples)}"
            )
        if sentence := self._settings.add_variables(self._variables):
            outcome.note(sentence)


def _is_asc_of(path: Path, edf: Path) -> bool:
    return path.suffix.lower() == ".asc" and path.with_suffix("") == edf.with_suffix("")


def _only_gains(
    file: SessionFile,
    recording: ImportedRecording,
    trials: list[ImportedTrial],
    geometry: Geometry,
    is_longer: bool,
) -> bool:
    """Whether it has all that the session has, as when stimuli or a pulse have been found since."""
    session = read_session(file.path, ["events", "scenes"])
    signals = {signal for signal in SIGNALS if f"{signal}_rate_hz" in file.attrs}
    if not signals <= set(recording.samples):
        return False
    scenes = session["scenes"][session["scenes"]["stimulus"] != ""]
    if is_longer:
        # Its last showing runs on, and more samples measure the screen and the distance a little otherwise.
        onsets = {(trial.onset_s, layer.stimulus) for trial in trials for layer in trial.layers}
        return set(zip(scenes["time_s"], scenes["stimulus"], strict=True)) <= onsets

    was_assumed = set(file.attrs.get("screen_assumed", "").split(" and ")) - {""}
    keeps_screen = session.screen in (None, geometry.screen) or set(geometry.assumed) < was_assumed

    shown = scenes[["time_s", "stimulus", "x_px", "y_px", "width_px", "height_px"]].itertuples(index=False)
    layers = {(trial.onset_s, layer.stimulus, *layer.rect) for trial in trials for layer in trial.layers}
    keeps_layers = set(map(tuple, shown)) <= layers

    exposures = session.trials[session.trials["role"] != "instructions"]
    spans_s = {(trial.onset_s, trial.offset_s) for trial in trials}
    keeps_spans = set(zip(exposures["start_s"], exposures["end_s"], strict=True)) <= spans_s

    keeps_trials = len(trials) >= len(session.trials) or len(layers) > len(scenes)
    keeps_messages = len(recording.export.messages) >= len(session.events("message"))
    return keeps_screen and keeps_layers and keeps_spans and keeps_trials and keeps_messages
