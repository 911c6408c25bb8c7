"""`gazepoint_peer.py PORT` prints what PsychoPy's Gazepoint plugin gets as it calibrates and records."""

import json
import sys
import time
from types import SimpleNamespace

from psychopy_eyetracker_gazepoint.gazepoint.gp3.eyetracker import EyeTracker, GazepointSampleEvent

samples = []


class Tracker(EyeTracker):
    """Without ioHub's server, which would only supply these."""

    _iohub_server = SimpleNamespace(processDeviceEvents=lambda: None)
    _display_device = SimpleNamespace(getCoordBounds=lambda: (-960, 540, 960, -540))

    def _addNativeEventToBuffer(self, event):
        if len(event) == len(names := GazepointSampleEvent.CLASS_ATTRIBUTE_NAMES):
            samples.append(dict(zip(names, event, strict=True)))


settings = {
    "network_settings": {"ip_address": "127.0.0.1", "port": sys.argv[1]},
    "calibration": {"use_builtin": True, "target_duration": 0.05, "target_delay": 0.05},
    "event_buffer_length": 1024,
}
tracker = Tracker(dconfig=dict.fromkeys(Tracker.CLASS_ATTRIBUTE_NAMES) | settings)
calibration = tracker.runSetupProcedure()
tracker.setRecordingState(True)
while len(samples) < 90:
    tracker._poll()
    time.sleep(0.01)
print(json.dumps({"calibration": calibration, "samples": samples}))
