from types import SimpleNamespace

import pytest

from adgaze.experiment.screen.live.sound import find_output

# As PortAudio lists them on Windows: once for each host API, and under MME cut to 31 characters.
APIS = ["MME", "Windows DirectSound", "Windows WASAPI"]
DEVICES = [
    ("Microphone (Headphones)", 0, 0),
    ("Speakers (Realtek(R) Audio)", 0, 2),
    ("Headphones (High Definition Aud", 0, 2),
    ("Speakers (USB)", 0, 2),
    ("Speakers (Realtek(R) Audio)", 1, 2),
    ("Headphones (High Definition Audio Device)", 1, 2),
    ("Headphones (High Definition Audio Device)", 2, 2),
]
WINDOWS = SimpleNamespace(
    query_hostapis=lambda: [{"name": name} for name in APIS],
    query_devices=lambda: [
        {"index": index, "name": name, "hostapi": api, "max_output_channels": channels}
        for index, (name, api, channels) in enumerate(DEVICES)
    ],
)


@pytest.mark.parametrize(
    ("wanted", "index"),
    [
        ("Headphones", 2),
        ("speakers realtek", 1),
        ("Speakers (Realtek(R) Audio)", 1),
        ("Headphones (High Definition Audio Device)", 5),
        ("Headphones WASAPI", 6),
    ],
)
def test_a_device_that_is_listed_for_each_host_api_is_one_device(wanted, index):
    assert find_output(wanted, WINDOWS) == index


@pytest.mark.parametrize(
    ("wanted", "problem"), [("Speakers", "fits several"), ("HDMI", "no output is named")]
)
def test_an_unclear_name_lists_the_choices(wanted, problem):
    with pytest.raises(ValueError, match=rf"{problem}.*'Speakers \(USB\)'"):
        find_output(wanted, WINDOWS)
