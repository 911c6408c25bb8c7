"""The magazine in the real window: pixels against the scene log, and a PDF from `init` to the report."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from first_block import magazine_of
from magazines import MARKER, make_magazine
from PIL import Image
from sittings import edit

from adgaze.configs.study import load_study
from adgaze.core.session import read_session
from adgaze.experiment.new_study import init_study

pytestmark = pytest.mark.usefixtures("display")
SCREENS = [(1280, 720), (900, 720), (451, 719)]
SKIPPED = ("familiarity_instructions", "reading", "zooming", "through_the_book")
SCRIPT = """
import subprocess, sys
from pathlib import Path
from PIL import ImageGrab
from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.core.session_writer import SessionWriter
from adgaze.experiment.screen.live.window import Window
from adgaze.experiment.blocks.magazine import reading
from adgaze.experiment.blocks.magazine.layout import reading_layout
from adgaze.experiment.screen.stage import Stage
from adgaze.stimuli.still.magazine import open_magazine

for folder, width, height in zip(*[iter(sys.argv[1:])] * 3):
    study, width, height = load_study(folder), int(width), int(height)
    magazine = open_magazine(study, study.blocks[0])
    rig = Rig.model_validate({"screen": {"width_px": width, "height_px": height, "fullscreen": False}})
    window = Window(rig, study.config.appearance)
    stage = Stage(study, rig, window, None)
    corner, upper = reading_layout(stage.screen.rect, magazine).forward.centre, (0.55 * width, 0.42 * height)
    clicks, seen = [upper, corner, upper, corner], []

    def photograph_and_click():
        if stage.layers is not (seen or [None])[-1]:
            seen.append(stage.layers)
            window.present(stage.items)
            left, top = window.psychopy.winHandle.get_location()
            shot = ImageGrab.grab((left, top, left + width, top + height), xdisplay="")
            shot.save(Path(folder) / f"{len(seen)}.png", compress_level=1)
            x, y = map(round, clicks.pop(0))
            subprocess.run(f"xdotool sleep 0.15 mousemove {left + x} {top + y} click 1".split(), check=True)

    stage.watchers.append(photograph_and_click)
    with SessionWriter(Path(folder) / "log.h5") as stage.recording:
        reading.leaf(stage, magazine, magazine.spreads, 0, 1)
    window.close()
"""


def test_a_marker_is_on_the_screen_where_the_scene_log_puts_it(tmp_path):
    """On the cover and on a spread, each whole and enlarged by a real click."""
    folders = [
        make_magazine(tmp_path / str(at), "zoom = 1.7", pages=3, pdf=at != 1).folder for at in range(3)
    ]
    arguments = [str(one) for folder, size in zip(folders, SCREENS, strict=True) for one in (folder, *size)]
    subprocess.run([sys.executable, "-c", SCRIPT, *arguments], check=True, timeout=250)
    errors_px = []
    for folder in folders:
        scenes = read_session(folder / "log.h5")["scenes"].groupby("time_s")
        assert [len(scene) for _, scene in scenes] == [1, 1, 2, 2]
        for number, (_, scene) in enumerate(scenes, 1):
            pixels = np.asarray(Image.open(folder / f"{number}.png"), float)
            red = np.clip(pixels[..., 0] - pixels[..., 1] - 40, 0, None)
            found = 0
            for layer in scene.itertuples():
                x, y = layer.x_px + MARKER[0] * layer.width_px, layer.y_px + MARKER[1] * layer.height_px
                if layer.clip_x_px + 20 < x < layer.clip_x_px + layer.clip_width_px - 20:
                    left, right = int(layer.clip_x_px), int(layer.clip_x_px + layer.clip_width_px)
                    rows, columns = np.indices(red.shape)[:, :, left:right] + 0.5
                    centre = [np.average(axis, weights=red[:, left:right]) for axis in (columns, rows)]
                    errors_px.append(np.hypot(centre[0] - x, centre[1] - y))
                    found += 1
            assert found
    print(f"{len(errors_px)} markers, at most {max(errors_px):.2f} px out")
    assert max(errors_px) < 1


def test_a_pdf_goes_through_the_editor_and_a_dry_run_to_the_report(adgaze, browser, tmp_path):
    example = init_study(tmp_path / "example", "magazine", ads=2)
    brands = [ad.brand for ad in magazine_of(load_study(example)).ads]
    folder = tmp_path / "my study"
    adgaze("init", folder, "--template", "magazine", "--from", example / "stimuli/magazine/daylight.pdf")
    assert "adgaze aoi" in adgaze("simulate", folder, "--participants", 1, status=2).stderr

    command = [sys.executable, "-m", "adgaze.cli", "aoi", str(folder), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as editor:
        try:
            page = browser.new_page()
            page.goto(editor.stdout.readline().split()[-1])
            for ad in magazine_of(load_study(example)).ads:
                page.get_by_title(ad.id).click()
                page.keyboard.type(f"a{ad.brand}\n")
                page.locator("#accept").click()
            page.keyboard.press("Control+s")
            page.locator("#status", has_text="Saved").wait_for()
            page.get_by_role("button", name="Quit").click()
            page.locator("dialog .primary").click()
            assert editor.wait(60) == 0
        finally:
            editor.kill()

    settings = (folder / "study.toml").read_text("utf-8")
    fillers = settings[settings.index("filler_brands") : settings.index("# Coders'")]
    quick = "[calibration]\npoints = 5\nvalidation_points = 4\nsettle_s = 0.4\nsample_s = 0.3\nmax_loss = 1\n"
    quick += "drift_checks = false\nclosing_validation = false\n[appearance]"
    edit(
        folder / "study.toml",
        (fillers, "demographics = false\n"),
        ("warm_up =", "# "),
        ("[appearance]", quick),
    )
    edit(
        folder / "study.toml",
        *((f"# {name} = ", f'{name} = "" # ') for name in SKIPPED),
        ("# [magazine.texts]", "[magazine.texts]"),
    )
    adgaze("run", folder, "--participant", "P01", "--dry-run")
    adgaze("analyze", folder, "--simulated")

    exposures = pd.read_csv(folder / "results/simulated/exposures.csv")
    assert exposures["ad"].tolist() == brands and exposures.notna().all(axis=None)
    planted = read_session(folder / "simulated/P01.h5")["truth_attention"]["fixations"].sum()
    assert planted > 5
    assert exposures.filter(like="fixations_").sum().sum() == pytest.approx(planted, rel=0.25)
    assert "Recognition scores" in (folder / "results/simulated/report.html").read_text("utf-8")
