"""A player and saved pages through `adgaze run`, with real wheel, drags and clicks, against captures."""

import shutil

import numpy as np
import page_hands
import pytest
from context_driver import captures, edge_error_px, painted_by, run_by_hand
from saved_pages import (
    BLUE,
    CYAN,
    GREEN,
    MAGENTA,
    REACHING,
    RED,
    YELLOW,
    own_server,
    plain_video,
    study_of,
    write_page,
    write_player,
)

from adgaze.analysis import load_participant, load_study
from adgaze.analysis.blocks import analysis_of
from adgaze.core.screen import Rect
from adgaze.stimuli.catalogue import Catalogue

COLOURS = {"first": YELLOW, "Harbour life": BLUE, "wide": MAGENTA, "box": CYAN}


def place_of(picture, colour):
    rows, columns = np.nonzero((np.asarray(picture.convert("RGB")) == colour).all(axis=2))
    return Rect(columns.min(), rows.min(), np.ptp(columns) + 1, np.ptp(rows) + 1) if len(rows) else None


def logged_marks(catalogue, rows):
    """Each colour's rectangle on the screen: an ad's, less the header over it, or one in a surround."""
    marks = {}
    for row in rows[rows["region"] == ""].itertuples():
        if colour := COLOURS.get(row.stimulus.rpartition("/")[2]):
            marks[colour] = painted_by(row)
            continue
        picture = catalogue[row.stimulus].picture()
        for colour in (GREEN, RED):
            if place := place_of(picture, colour):
                x, y, width, height = np.multiply(place, row.width_px / picture.width)
                marks[colour] = Rect(row.x_px + x, row.y_px + y, width, height).intersect(painted_by(row))
    if header := marks.get(RED):
        below = header._replace(y=header.y + header.height, height=9999)
        marks |= {colour: rect.intersect(below) for colour, rect in marks.items() if colour != RED}
    return {colour: rect for colour, rect in marks.items() if min(rect[2:]) > 12}


@pytest.mark.timeout(900)
def test_a_player_and_saved_pages_are_where_the_log_puts_them(display, tmp_path):
    if not shutil.which("xdotool"):
        pytest.skip("it needs xdotool")
    player, page = write_player(tmp_path, programme_s=5, ad_s=2), write_page(tmp_path)
    plain_video(tmp_path / "spots/first.mp4", YELLOW, 60, (120, 90))
    player |= {"order": "fixed", "unskippable": ["second"], "breaks_s": [0, 1]}
    phone = page | {"name": "phone", "device": "mobile", "scripts": True}
    study_of(tmp_path, player, page | {"name": "desktop"}, phone)
    with own_server() as (host, reached):
        story, reaching = tmp_path / "site/story.html", REACHING.replace("HOST", host)
        story.write_text(f"{story.read_text('utf-8')}<div hidden>{reaching}</div>", "utf-8")
        session = run_by_hand(tmp_path, page_hands)
        assert not reached()
    assert set(session.trials["outcome"]) == {"complete"}

    study = load_study(tmp_path, simulated=session.path.parent.name == "simulated")
    errors_px, is_cut = {}, False
    for trial, picture, rows in captures(session):
        marks = logged_marks(Catalogue(study), rows)
        is_cut |= MAGENTA in marks and marks[MAGENTA].height < 0.1 * marks[MAGENTA].width
        for colour, rect in marks.items():
            errors_px.setdefault((trial.split("/")[1], colour), []).append(
                edge_error_px(picture, colour, rect)
            )
    print({key: (len(own), round(max(own), 2)) for key, own in errors_px.items()})
    on_pages = {(block, colour) for block in ("desktop", "phone") for colour in (RED, GREEN, MAGENTA, CYAN)}
    assert set(errors_px) == {("player", YELLOW), ("player", BLUE), *on_pages} and is_cut
    assert max(map(max, errors_px.values())) <= 1

    person = load_participant(study, "P1")
    analyses = [analysis_of(study, block) for block in study.blocks]
    ads = [one.measure(person, one.attention(person)).ads.set_index("stimulus") for one in analyses]
    first, second = ads[0].loc["first"], ads[0].loc["second"]
    assert first["skipped"] == 1 and first["skip_s"] >= 1 and first["in_view_s"] > first["watched_s"] + 0.3
    assert first["watched_s"] == pytest.approx(first["skip_s"], abs=0.5)
    assert np.isnan(second["skipped"]) and second["watched_s"] == pytest.approx(2, abs=0.5)
    assert session.events("ad_ended")["stimulus"].tolist() == ["block/player/second"]
    # The second click of the double click did not pause the programme, which went on where it had stopped.
    assert len(session.events("video_pause")) == 2
    programme_s = session["scenes"].query("stimulus == 'block/player/Harbour life'")["media_time_s"]
    assert programme_s.is_monotonic_increasing and programme_s.min() == 0 and programme_s.max() > 4.5
    assert [own.at["wide", "ad_clicks"] for own in ads[1:]] == [1, 1]
    assert ads[1].at["box", "watched_s"] > 0.5
