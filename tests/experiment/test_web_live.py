"""The hand-over to a real kiosk browser, checked against captures of the screen."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage
from web_studies import web_study

from adgaze.analysis import stimulus_image
from adgaze.analysis.aoi.mapping import SceneMap
from adgaze.analysis.blocks.web.exposure import page_exposure
from adgaze.analysis.study.person import Person
from adgaze.core.session import read_session

MAGENTA, INK = (255, 0, 255), (0x1D, 0x23, 0x29)
OWN = {
    "desktop": {"like": "desktop-reflow", "delay_s": 0},
    "phone": {"like": "mobile-reflow", "delay_s": 0},
}
SITTINGS = {
    "100%": ("desktop", 1),
    "150%": ("desktop", 1.5),
    "phone": ("phone", 1.25),
}
if os.environ.get("ADGAZE_LONGER"):
    SITTINGS["125%"] = ("desktop", 1.25)
OTHERS = {
    "popup": "soon",
    "tab_enter": "soon",
    "space": "soon",
    "noting": "soon",
    "shortcuts": "desktop-inline",
    "closed": "desktop-inline",
    "resized": "desktop-inline",
    "minimised": "desktop-inline",
    "sound": "desktop-video-sound",
}


def marked_study(tmp_path_factory, device, scale, more):
    """The ads are plain magenta, and the paragraph that a reflowing ad pushes down is a block of ink."""
    own = {"reflowing": OWN[device], "soon": {"like": "desktop-popup", "delay_s": 1}}
    experiences = ["reflowing", *more]
    study = web_study(
        tmp_path_factory,
        ["library"],
        experiences=experiences,
        own=own,
        scale=scale,
        design="single",
        reading_limit_s=90,
    )
    for other in ("brewhollow", "mintaro"):
        shutil.rmtree(study.folder / "stimuli/creatives" / other)
    for size in ((300, 250), (640, 360)):
        Image.new("RGB", size, MAGENTA).save(
            study.folder / f"stimuli/creatives/nuvexa/{size[0]}x{size[1]}.jpg"
        )
    article = study.folder / "stimuli/articles/library.toml"
    text = article.read_text("utf-8").replace('"Most of us', '███\n\n"Most of us').replace("picture =", "# ")
    article.write_text(text.replace("Visitors to", "Visitors " * 90 + "to"), "utf-8")
    return study


@pytest.fixture(scope="module")
def people(tmp_path_factory):
    if not all(map(shutil.which, ("Xvfb", "openbox", "xdotool"))):
        pytest.skip("the hand-over tests need Xvfb, openbox and xdotool")
    out, studies, jobs = tmp_path_factory.mktemp("captures"), {}, []
    for name, (device, scale) in SITTINGS.items():
        others = OTHERS if name == "100%" else {}
        studies[name] = study = marked_study(tmp_path_factory, device, scale, others.values())
        jobs += [
            f"{script}|{study.folder}|{one}" for script, one in ({"markers": "reflowing"} | others).items()
        ]
    # 150% needs a larger screen than the other window tests have.
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            # The system's own scaling, which the study's must override.
            env = os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}", "GDK_SCALE": "2"}
            manager = subprocess.Popen(
                ["openbox", "--startup", "echo up"],
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=env,
            )
            manager.stdout.readline()
            reader = Path(__file__).parents[1] / "web_reader.py"
            subprocess.run([sys.executable, reader, out, *jobs], env=env, check=True)
        finally:
            server.terminate()
    manager.communicate()
    return {
        name: Person(study, [out / f"{number}.h5"]) for number, (name, study) in enumerate(studies.items())
    }


def find(picture, colour):
    """The left, top, right and bottom of what has this colour and is thicker than a letter's stroke."""
    near = (np.abs(np.asarray(picture.convert("RGB"), np.int16) - colour) < 24).all(axis=2)
    rows, columns = np.nonzero(ndimage.minimum_filter(near, 9, mode="constant"))
    return (
        np.array([columns.min() - 4, rows.min() - 4, columns.max() + 5, rows.max() + 5])
        if len(rows)
        else None
    )


def captures(person, trial):
    for shot in person.session.events("capture").query("trial == @trial").to_dict("records"):
        scenes: SceneMap = person.scene_map
        rows = np.flatnonzero(scenes.scene_of == scenes.scene_at(shot["time_s"]))
        with Image.open(shot["file"]) as capture:
            yield capture.copy(), rows


def ad_error_px(person, picture, rows):
    scenes = person.scene_map
    [ad] = rows[scenes.layer_region[rows] == "ad"]
    return np.abs(find(picture, MAGENTA) - np.r_[scenes.low[ad], scenes.high[ad]]).max()


@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", SITTINGS)
def test_markers_are_where_the_log_puts_them(people, name):
    person, errors_px = people[name], {"scrolled": [], "reflowed": [], "ad": []}
    scenes, page = person.scene_map, stimulus_image(person.study, "reflowing/library/nuvexa")
    on_page = find(page, INK).reshape(2, 2) / page.size
    for picture, rows in captures(person, "markers"):
        sheets = rows[scenes.layer_region[rows] == ""]
        logged = scenes.corner[sheets[-1]] + on_page * scenes.size[sheets[-1]]
        (left, top), (right, bottom) = scenes.low[sheets[0]].round(), scenes.high[sheets[0]].round()
        if top < logged[0, 1] and logged[1, 1] < bottom - 40:
            seen = find(picture.crop((left, top, right, bottom - 40)), INK).reshape(2, 2) + (left, top)
            errors_px["scrolled" if len(sheets) > 1 else "reflowed"].append(
                np.abs((seen - logged).mean(axis=0)).max()
            )
            # And the other way, as gaze goes: from the screen to the page.
            middle = seen.mean(axis=0, keepdims=True)
            hit = scenes.locate(scenes.start_s[scenes.scene_of[rows[:1]]], middle)
            assert np.abs((scenes.fractions(hit.row, middle) - on_page.mean(axis=0)) * page.size).max() <= 2
        if len(sheets) == 1:
            errors_px["ad"].append(ad_error_px(person, picture, rows))
    print(
        name,
        {
            kind: (len(found), round(float(max(found, default=np.nan)), 2))
            for kind, found in errors_px.items()
        },
    )
    assert all(found and max(found) <= 2 for found in errors_px.values()), errors_px
    pressed, clicked = (
        person.session.events(event).query("trial == 'markers'") for event in ("pressed", "click")
    )
    assert list(clicked["region"]) == ["finish"]
    np.testing.assert_allclose(clicked[["x_px", "y_px"]], pressed[["x_px", "y_px"]], atol=2)
    assert clicked["time_s"].iloc[0] > pressed["time_s"].iloc[0] - 0.05


@pytest.mark.timeout(900)
def test_gaze_on_a_popup_counts_for_the_popup_alone(people):
    person = people["100%"]
    [(picture, rows)] = captures(person, "popup")
    assert ad_error_px(person, picture, rows) <= 2
    table = person.attention({"popup": "reading"}).set_index("region")
    assert (
        table["dwell_s"]["ad"] == pytest.approx(table["shown_s"]["ad"], abs=0.05)
        and table["shown_s"]["ad"] > 1
    )
    assert table["dwell_s"]["backdrop"] == table["dwell_s"]["close"] == 0
    fixations = person.fixations.query("trial == 'popup'")
    seconds = fixations.groupby("region")["duration_s"].sum()
    assert seconds[""] == pytest.approx(table["shown_s"]["whole"] - table["shown_s"]["ad"], abs=0.5)
    exposure = page_exposure(person, person.session.trials.set_index("trial", drop=False).loc["popup"])
    assert exposure["time_to_dismiss_s"] == pytest.approx(table["shown_s"]["ad"], abs=1e-3)


@pytest.mark.timeout(900)
def test_nothing_done_to_the_browser_spoils_a_trial_silently(people):
    person = people["100%"]
    session, trials = read_session(person.session.path), person.session.trials.set_index("trial")
    outcomes = dict.fromkeys(["markers", "popup", "tab_enter", "space", "shortcuts", "minimised"], "complete")
    outcomes |= dict.fromkeys(["sound", "noting"], "skipped")
    assert trials["outcome"].to_dict() == outcomes | dict.fromkeys(["closed", "resized"], "interrupted")
    assert trials["back"].all()
    for trial in ("shortcuts", "minimised"):
        assert ad_error_px(person, *next(captures(person, trial))) <= 2
    for event in ("focus_lost", "focus_back"):
        assert "minimised" in set(session.events(event)["trial"]) and "markers" not in set(
            session.events(event)["trial"]
        )
    assert list(session.events("browser_problem")["trial"]) == ["closed", "resized"]
    pending = session.events("pending").set_index("trial")["commands"]
    assert pending["closed"] == pending["resized"] == ["pause"] and pending["shortcuts"] == []
    assert (session["scenes"].groupby("trial")["stimulus"].last() == "").all()


@pytest.mark.timeout(900)
def test_keys_press_the_pages_buttons_and_control_nothing(people):
    session = read_session(people["100%"].session.path)
    pressed = session.events("click").groupby("trial")["region"].agg(list)
    assert pressed["tab_enter"] == pressed["space"] == ["close", "finish"] and "noting" not in pressed
    assert session.events("note")["text"].tolist() == ["Sighs at 12 s"]
    assert not {"tab_enter", "space", "shortcuts"} & set(session.events("operator")["trial"])


def test_a_short_dry_run_reads_rates_and_ranks(tmp_path_factory, display, adgaze):
    names = ["mobile-prestitial", "mobile-prestitial-countdown-3", "mobile-sticky-top"]
    study = web_study(tmp_path_factory, experiences=names, demographics=[])
    adgaze("run", study.folder, "--participant", "one", "--dry-run", "--short")
    session = read_session(study.sessions_folder / "rehearsals" / "one.h5")
    assert list(session.trials["kind"]) == ["instructions", "page", "questions", "ranking"]
    assert set(session.trials["outcome"]) == {"complete"} and len(session["answers"]) == 1 + 10 + 2
    assert sorted(session.events("ranking")["experiences"][0]) == names
    assert "ad" in set(session["scenes"]["region"])
