import pytest

from adgaze.configs.devices import Device
from adgaze.configs.rig import DeviceSettings, Rig
from adgaze.experiment.session.device_checks import Signal, rig_findings, signal_findings

GOOD = Signal(nominal_hz=60, measured_hz=60, valid=1, columns=3, is_simulated=False)
CASES = {
    "false claim": ("gaze", {"nominal_hz": 600}, "ok", "declares 600 Hz"),
    "not as set": ("gaze", {"measured_hz": 33, "wanted_hz": 60}, "warning", "asks for 60 Hz"),
    "lost samples": ("gaze", {"missing": 0.3}, "warning", "30% never arrived"),
    "heart rate taken for a pulse wave": ("ppg", {"measured_hz": 1.2}, "problem", "analysis needs"),
    "pulse wave taken for an ECG": ("ecg", {"measured_hz": 25}, "problem", "analysis needs"),
}


@pytest.mark.parametrize(("name", "facts", "level", "words"), CASES.values(), ids=CASES)
def test_a_devices_rate_is_judged_by_what_was_measured(name, facts, level, words):
    (finding,) = signal_findings({name: GOOD._replace(**facts)})
    assert finding.level == level and words in finding.text


def test_every_driver_says_whether_it_is_real():
    drivers = set(DeviceSettings.__args__)
    real = {one.model_fields["source"].default for one in drivers if issubclass(one, Device) and one.is_real}
    assert all(issubclass(one, Device) for one in drivers) and real == {"tobii", "gazepoint", "lsl"}


def test_a_rig_with_a_real_device_has_no_simulated_one_unless_it_says_so():
    strap = {"source": "lsl", "profile": "polar-h10"}
    assert list(Rig(ecg=strap).devices) == ["ecg"] and not Rig(ecg=strap).is_simulated
    (finding,) = rig_findings(Rig(gaze={"source": "gazepoint"}, ecg={"source": "simulated"}))
    assert finding.level == "problem" and "ecg.source" in finding.text
