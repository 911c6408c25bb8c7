"""Sessions for the runner's tests: on the virtual clock with a scripted operator, and in the real window."""

import json
import shutil
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager

import psutil
from recording_helpers import eventually

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.rig import Rig
from adgaze.experiment.screen.display import Input
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.virtual_display import VirtualDisplay
from adgaze.experiment.session.conduct import conduct
from adgaze.experiment.session.enrolment import enrol
from adgaze.experiment.session.keys import KEYS
from adgaze.experiment.session.ledger import part_path
from adgaze.experiment.simulated.participant import SimulatedParticipant

# The start of a rig.toml for the tests' X server, and a calibration that takes little time.
SCREEN = """
[console]
show = "always"
[screen]
width_px = 1280
height_px = 720
width_mm = 527
height_mm = 296
distance_mm = 650
"""
QUICK = "[calibration]\npoints = 5\nvalidation_points = 4\nsettle_s = 0.4\nsample_s = 0.3\nmax_loss = 1\n"
QUICK += 'drift_checks = false\nclosing_validation = false\n[calibration.texts]\nfollow = ""\n'


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)


def two_ad_study(source, folder, rig="", baseline_s=1):
    edits = [("baseline_s = 2", f"baseline_s = {baseline_s}"), ("viewings = 2", "viewings = 1")]
    edits += [("# ads_per_person = 8", "ads_per_person = 2"), ("[appearance]", f"{QUICK}[appearance]")]
    return copy_study(source, folder, *edits, rig=SCREEN + rig)


def copy_study(source, folder, *edits, rig=None):
    shutil.copytree(source, folder)
    edit(folder / "study.toml", *edits)
    if rig is not None:
        (folder / "rig.toml").write_text(rig, "utf-8")
    return folder


def edit(path, *edits):
    text = path.read_text("utf-8")
    for old, new in edits:
        assert old in text
        text = text.replace(old, new, 1)
    path.write_text(text, "utf-8")


def sit(study, participant, *watchers, gaze=None, recording=VirtualRecording, **options):
    """Enrol someone and run them on the virtual clock. Watchers get the stage. Returns status and file."""
    entry, visit, hashes = enrol(study, participant, **options)
    rig = Rig.model_validate({"gaze": {"source": "simulated", **(gaze or {})}})
    display = VirtualDisplay()
    stage = Stage(study, rig, display, SimulatedParticipant(entry.seed, study.config.seed))
    stage.watchers += [lambda watcher=watcher: watcher(stage) for watcher in watchers]
    path = part_path(study, entry.participant, visit.progress.part)
    status = conduct(stage, entry, hashes, lambda: recording(path, rig, display.now, entry.seed), visit)
    return status, path


def once(condition, *keys):
    """A watcher that presses keys the first time that the stage meets a condition.

    The operator's keys go by their commands, such as "abort".
    """
    keys = [KEYS.get(key, key) for key in keys]
    waiting = list(keys)

    def watch(stage):
        if waiting and condition(stage):
            waiting.clear()
            stage.display.discard_injected()
            for key in keys:
                if during("")(stage):  # a whole video passes in one step of the virtual clock
                    stage.hotkeys[key]()
                else:
                    stage.display.inject(Input("key", key, time_s=stage.now()))

    return watch


def during(trial):
    """Whether a trial whose name starts so is showing its stimulus."""
    return lambda stage: stage.trial.startswith(trial) and bool(stage.layers)


def showing(text):
    return lambda stage: any(text in getattr(item, "text", "") for item in stage.items)


class LiveRun:
    """`adgaze run` in another process, watched through its console."""

    def __init__(self, process):
        self.process = process
        line = process.stdout.readline()
        assert line.startswith("The console is at "), line + process.communicate()[1]
        self.url = line.split()[-1]

    def state(self, part="live"):
        try:
            with urllib.request.urlopen(f"{self.url}state/{part}") as response:
                return json.load(response)
        except urllib.error.HTTPError:  # it has not begun
            return None
        except OSError:
            raise AssertionError(f"The run has ended: {self.process.communicate(timeout=60)}") from None

    def until(self, condition):
        def met():
            time.sleep(0.04)
            return (state := self.state()) and condition(state) and state

        return eventually(met, 120)

    def send(self, command, trial=""):
        body = json.dumps({"kind": "command", "value": command, "trial": trial}).encode()
        urllib.request.urlopen(f"{self.url}send", body).close()

    def recorder(self):
        children = psutil.Process(self.process.pid).children(recursive=True)
        # On Windows a launcher with the same command line comes first.
        return [child for child in children if "acquisition.process" in " ".join(child.cmdline())][-1]

    def end(self, status):
        out, errors = self.process.communicate(timeout=200)
        assert self.process.returncode == status and "Traceback" not in errors, out + errors
        return out + errors


@contextmanager
def live_run(folder, participant, *options, **popen):
    command = [sys.executable, "-m", "adgaze.cli", "run", str(folder), "--participant", participant, *options]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **popen
    ) as process:
        try:
            yield LiveRun(process)
        finally:
            process.kill()
