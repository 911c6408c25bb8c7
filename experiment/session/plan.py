"""From a study's blocks and a person's entry to the trials of their session."""

from collections.abc import Sequence
from dataclasses import replace

from ...configs.ledger import Entry
from ...configs.rig import Rig
from ...configs.study import Study
from ...core.files import file_hash
from ...core.progress import track
from ...stimuli.catalogue import Catalogue
from ...stimuli.ids import block_prefix
from ...stimuli.shown.edition import file_name
from ..blocks import protocols
from ..blocks.protocol import Trial
from ..calibration import expected_s

_CONSENT_AND_DEBRIEF_S = 60


def prepare_blocks(study: Study, rig: Rig, live: bool) -> None:
    for protocol in protocols(study):
        protocol.prepare(rig, live)


def plan_session(study: Study, entry: Entry, short: bool = False, rig: Rig | None = None) -> list[Trial]:
    """Given a rig, without the trials that it has no device for."""
    catalogue = Catalogue(study)
    trials = []
    for protocol in protocols(study):
        block = protocol.block.name
        if block not in entry.assignment:
            continue
        prefix = "" if block == entry.main_block else block_prefix(block)
        for trial in protocol.plan(entry.assignment[block]):
            if rig is None or trial.applies_to(rig):
                stimulus = catalogue.find(trial.stimulus)
                ad = stimulus.ad if stimulus else ""
                about = prefix + trial.about if trial.about else ""
                trials.append(replace(trial, name=prefix + trial.name, block=block, ad=ad, about=about))
    # A trial that waits for a later block follows that block's own trials.
    position = {block.name: at for at, block in enumerate(study.blocks)}
    trials.sort(key=lambda trial: (position.get(trial.after, position[trial.block]), bool(trial.after)))
    return _first_of_each_kind(trials) if short else trials


def _first_of_each_kind(trials: Sequence[Trial]) -> list[Trial]:
    first: dict[tuple[str, str], Trial] = {}
    for trial in trials:
        if trial.typical:
            first.setdefault((trial.block, trial.kind), trial)
    return list(first.values())


def session_length_s(study: Study, rig: Rig, trials: Sequence[Trial]) -> float:
    """How long these trials should take, with consent, calibration and debrief."""
    seconds = _CONSENT_AND_DEBRIEF_S + sum(trial.expected_s for trial in trials)
    if "gaze" in rig.devices and any(trial.needs_gaze for trial in trials):
        seconds += expected_s(study.config.calibration, sum(trial.checks_drift for trial in trials))
    return seconds


def stimulus_hashes(study: Study) -> dict[str, str]:
    paths = [path for protocol in protocols(study) for path in protocol.files()]
    names = {path: file_name(study, path) for path in paths}
    return {name: file_hash(path) for path, name in track(names.items(), "Reading the stimuli")}
