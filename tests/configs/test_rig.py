from importlib.resources import files

import pytest

from adgaze.configs.rig import Rig, load_rig
from adgaze.core.errors import UserError

SCREEN = "[screen]\nwidth_px = 1280\nheight_px = 720\nwidth_mm = 400\nheight_mm = 225\ndistance_mm = 600\n"


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "rig.toml").write_text(text, encoding="utf-8")
        return load_rig(tmp_path / "rig.toml")

    return load


def test_the_template_is_the_simulated_rig():
    assert load_rig(files("adgaze.configs") / "templates/rig.toml") == Rig()
    assert Rig().is_simulated


def test_only_real_devices_make_a_persons_data(load):
    rig = load(SCREEN + '[gaze]\nsource = "Tobii"')
    assert (rig.ppg.source, rig.is_simulated, rig.screen.geometry.width_mm) == ("none", False, 400)
    assert load(SCREEN + '[gaze]\nsource = "tobii"\n[ppg]\nsource = "simulated"').is_simulated
    assert load('[gaze]\nsource = "mouse"\n[ppg]\nsource = "none"').is_simulated


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[gaze]\nsource = "tobii"', r"\[screen\] lacks width_px"),
        ('[gaze]\nsource = "toby"', "gaze.source.*Did you mean 'tobii'"),
        ("[gaze]\nrate_hz = 60", "gaze.source is missing"),
        ('[gaze]\nsource = "tobii"\nserail = "x"', "gaze.serail. Did you mean 'serial'"),
        ('[gaze]\nsource = "replay"\nfile = "absent.csv"', "absent.csv does not exist"),
        ("[screen]\ndistance_mm = 65", "screen.distance_mm"),
        ("[screen]\nwidth_mm = 296\nheight_mm = 527", "not square"),
        ('[lsl]\nhosts = ["a b}"]', "lsl.hosts"),
        ('[lsl]\nhosts = ["127.0.1"]', "lsl.hosts"),
        ('[[streams]]\nlabel = "eeg"', "name, type or source_id"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UserError, match=f"rig.toml.*{message}"):
        load(text)
