"""Runs a study's trials and debrief in the real window, once for each line read: `stills_driver.py STUDY`."""

import sys
from contextlib import closing

from adgaze.acquisition.virtual import VirtualRecording
from adgaze.configs.rig import load_rig
from adgaze.configs.study import load_study
from adgaze.experiment.calibration import Calibration
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.screen.stage import Stage
from adgaze.experiment.screen.widgets import tell
from adgaze.experiment.session.controls import Controls
from adgaze.experiment.session.design import new_entry
from adgaze.experiment.session.plan import plan_session, prepare_blocks
from adgaze.experiment.session.resume import SessionProgress
from adgaze.experiment.session.trials import run_trials
from adgaze.experiment.simulated.participant import SimulatedParticipant

if __name__ == "__main__":
    study = load_study(sys.argv[1], simulated=True)
    rig = load_rig(study.folder / "rig.toml")
    prepare_blocks(study, rig, live=True)
    trials = plan_session(study, new_entry(study, "P1", [], 1))
    with closing(Window(rig, study.config.appearance)) as window:
        stage = Stage(study, rig, window, SimulatedParticipant(1, 1))
        stage.recording = VirtualRecording(study.folder / "log.h5", rig, stage.now, 1)
        controls = Controls(stage)
        print("ready", flush=True)
        for _ in sys.stdin:
            run_trials(controls, Calibration(stage, controls), trials, SessionProgress())
            tell(stage, "Thank you")
            print("done", flush=True)
        stage.recording.close("complete")
