"""Other libraries' detectors, each from samples to a table of onsets and offsets."""

import warnings

import I2MC
import numpy as np
import pandas as pd
import polars as pl
import pymovements as pm


def _rate_hz(gaze):
    return round(1 / np.median(np.diff(gaze.time_s[:100])))


def _spans(first_ms, last_ms, rate_hz):
    """Both peers give the first and last sample, which lie half an interval inside the edges."""
    first_s, last_s = np.asarray(first_ms, float) / 1000, np.asarray(last_ms, float) / 1000
    return pd.DataFrame({"onset_s": first_s - 0.5 / rate_hz, "offset_s": last_s + 0.5 / rate_hz})


def pymovements_ivt(gaze, screen, velocity="smooth"):
    """With Tobii's threshold and shortest duration."""
    rate_hz = _rate_hz(gaze)
    size_cm = screen.width_mm / 10, screen.height_mm / 10, screen.distance_mm / 10
    experiment = pm.Experiment(screen.width_px, screen.height_px, *size_cm, "upper left", rate_hz)
    samples = pl.DataFrame({"t": np.rint(gaze.time_s.to_numpy() * 1000), "x": gaze.x_px, "y": gaze.y_px})
    recording = pm.Gaze(samples, experiment, time_column="t", time_unit="ms", pixel_columns=["x", "y"])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        recording.pix2deg()
        recording.pos2vel(velocity)
        recording.detect("ivt", velocity_threshold=30, minimum_duration=60)
    events = recording.events.frame
    edges = (events[name] for name in ("onset", "offset"))
    first, last = (e.dt.total_microseconds() / 1000 if e.dtype.is_temporal() else e for e in edges)
    return _spans(first, last, rate_hz)


def i2mc(gaze, screen):
    rate_hz = _rate_hz(gaze)
    options = {"xres": screen.width_px, "yres": screen.height_px, "freq": rate_hz}
    options |= {"missingx": np.nan, "missingy": np.nan}
    if rate_hz < 120:  # its windows hold too few samples for the default filter
        options |= {"downsamples": [2], "downsampFilter": False}
    elif rate_hz < 300:
        options |= {"downsampFilter": False}
    samples = pd.DataFrame({"time": gaze.time_s * 1000, "average_X": gaze.x_px, "average_Y": gaze.y_px})
    np.random.seed(0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        found = I2MC.I2MC(samples, options, logging=False)[0]
    return _spans(found["startT"], found["endT"], rate_hz) if found else _spans([], [], rate_hz)
