"""A tiny study for tests of identity, whose people can be known by their answers and their gaze."""

import json
import shutil
import sys
from contextlib import contextmanager
from unittest.mock import patch

import numpy as np
from PIL import Image
from sittings import during, once

from adgaze.acquisition.journal import Journal, journal_path
from adgaze.acquisition.virtual import VirtualRecording
from adgaze.analysis import analyze
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.replies import Reply
from adgaze.core.session import read_session
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.conduct import conduct
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.ledger import part_path
from adgaze.experiment.simulated.participant import SimulatedParticipant, still_looks

ADS = ("fig", "plum")
STRIPES = ("left", "middle", "right")
SCREENED_OUT = 999
STUDY = """title = "Fruit"
[conditions]
version = ["A", "B"]
[calibration]
points = 5
validation_points = 4
settle_s = 0.4
sample_s = 0.3
max_loss = 1
drift_checks = false
closing_validation = false
[exclusions]
participants = {}
[[blocks]]
kind = "questions"
name = "about"
questions = [{ name = "buys", type = "choice", text = "Fruit?", options = ["Yes", "No"], end_if = ["No"] }]
[[blocks]]
kind = "stills"
name = "posters"
pictures = "posters"
duration_s = 1
questions = [{ name = "price", type = "number", text = "What is it worth?", min = 0, max = 100000 }]
"""
RIG = Rig.model_validate(
    {
        "gaze": {"source": "simulated", "offset_deg": 0, "blinks_per_min": 0, "loss": 0},
        "ppg": {"source": "none"},
    }
)


def make_room(folder, rig=""):
    (folder / "posters").mkdir(parents=True)
    regions = ""
    for ad, colour in zip(ADS, ("green", "purple"), strict=True):
        Image.new("RGB", (96, 54), colour).save(folder / "posters" / f"{ad}.png")
        for at, name in enumerate(STRIPES):
            points = [[at / 3, 0], [(at + 1) / 3, 1]]
            regions += f'[[stimuli.{ad}.regions]]\nname = "{name}"\npoints = {points}\n'
    for name, text in {"study.toml": STUDY, "regions.toml": regions, "rig.toml": rig}.items():
        (folder / name).write_text(text, "utf-8")
    return folder


def planted_price(person, ad):
    return 10 * person + ADS.index(ad)


def planted_stripe(person, ad):
    return STRIPES[(person + ADS.index(ad)) % 3]


def sit(folder, participant, person, stop_at=None, **options):
    """Run the person of this number. `stop_at` aborts in the first or the second poster of this sitting."""

    def answer(stage, question, stimulus, appeal):
        if question.name == "buys":
            return Reply(options=(int(person == SCREENED_OUT),))
        return Reply(number=planted_price(person, stage.catalogue[stimulus].name))

    def looks(stage, _, layers, duration_s):
        rect, stripe = layers[0].rect, planted_stripe(person, stage.catalogue[layers[0].stimulus].name)
        x_px = rect.x + rect.width * (STRIPES.index(stripe) + 0.5) / 3
        return still_looks([0.0], [(x_px, rect.y + rect.height / 4)])

    def is_time_to_stop(stage):
        if during("")(stage) and not (shown and shown[-1][1] == stage.layers[0].stimulus):
            shown.append((stage.trial, stage.layers[0].stimulus))
        return len(shown) == stop_at

    study, display, shown = load_study(folder), VirtualDisplay(), []
    entry, visit, hashes = enrol(study, participant, **options)
    stage = Stage(study, RIG, display, SimulatedParticipant(entry.seed + person, study.config.seed))
    stop = once(is_time_to_stop, "abort", "abort")
    stage.watchers.append(lambda: stop(stage))
    path = part_path(study, entry.participant, visit.progress.part)
    with (
        patch("adgaze.experiment.blocks.asking.simulated_answer", answer),
        patch("adgaze.experiment.simulated.stills_viewer.looks", looks),
    ):
        status = conduct(
            stage, entry, hashes, lambda: VirtualRecording(path, RIG, display.now, person), visit
        )
    return status, path


def as_journal(path, target=None, rows=None):
    """Write a session file's journal, as it was before the end. `rows` cuts every table short."""
    session, journal = read_session(path), Journal(target or journal_path(path))
    journal.set_attrs({name: value for name, value in session.attrs.items() if name not in _OF_THE_FILE})
    for name, text in session.documents.items():
        journal.add_document(name, text)
    for name, table in session.tables.items():
        journal.append(name, {column: np.asarray(table[column][:rows]) for column in table})
    journal.flush()
    journal.close()


_OF_THE_FILE = ("status", "format_version")


def crash(path):
    """Make an aborted sitting into one that a power cut ended."""
    session_id = read_session(path, []).attrs["session_id"]
    as_journal(path)
    path.unlink()
    for entry in path.parent.glob("ledger/*.json"):
        if (stored := json.loads(entry.read_text("utf-8")))["session_id"] == session_id:
            entry.write_text(json.dumps(stored | {"status": "started"}), "utf-8")


def who_is_who(results):
    """By ID: the number of the person whose answers and gaze it has, and how many ads they rated."""
    measures, found = results.tables["measures"], {}
    for participant, parts in results.tables["sessions"][["participant", "parts"]].to_numpy():
        own = measures[measures["participant"] == participant].dropna(subset="value")
        prices = own[own["measure"] == "price"].set_index("ad")["value"]
        people = {int(price) // 10 for price in prices}
        assert len(people) <= 1, f"{participant} is spliced together from {people}"
        person = min(people, default=None)
        assert all(price == planted_price(person, ad) for ad, price in prices.items())
        gaze = own[(own["measure"] == "fixation_duration_s") & own["region"].isin(STRIPES)]
        stripes = gaze.set_index("region").groupby("ad")["value"].idxmax()
        assert all(stripe == planted_stripe(person, ad) for ad, stripe in stripes.items())
        # The ad in which someone stopped is no longer new when they resume, and so gives no gaze.
        assert len(stripes) == (1 if parts > 1 else len(prices))
        found[participant] = person, len(prices)
    return found


def analysed(folder):
    """Who is who among those who rated both ads, and the problems."""
    results = analyze(folder)
    return {name: person for name, (person, ads) in who_is_who(results).items() if ads == 2}, results.problems


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def traces(folder, *words):
    """The files that hold any of these words, in their name or their bytes."""
    return [
        name
        for name, data in contents(folder).items()
        if any(word in str(name) or word.encode() in data for word in words)
    ]


_watchers = []
sys.addaudithook(lambda event, _: _watchers and event in ("os.rename", "os.remove") and _watchers[0]())


@contextmanager
def killed(folder, step):
    """Leave the folder as a kill would have, just before this rename or deletion, counted from 0.

    Yields a list, which is empty afterwards if the work was done in fewer steps.
    """
    copy, steps, struck = folder.with_name(f"{folder.name}-at-the-kill"), iter(range(step + 1)), []

    def watch():
        if next(steps, None) == step:
            struck.append(shutil.copytree(folder, copy))

    _watchers.append(watch)
    try:
        yield struck
    finally:
        _watchers.clear()
        if struck:
            shutil.rmtree(folder)
            copy.rename(folder)
