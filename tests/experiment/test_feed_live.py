"""Feeds through `adgaze run`, with the system's wheel, drags and clicks, against captures of the screen."""

import shutil
from fractions import Fraction

import feed_hands
import numpy as np
import pytest
from context_driver import captures, edge_error_px, painted_by, run_by_hand
from feed_studies import COLOURS, feed, write_posts
from numbered_clip import numbered_frame, read_number
from PIL import Image
from still_studies import study_of

from adgaze.stimuli.video.writer import write_video

FIXED = ('order = "fixed"', "shuffle_posts = false")
QUESTION = (
    'questions = [{ name = "liking", type = "scale", text = "Like it?", options = ["No", "A bit", "Yes"] }]'
)
OFFER = (0x0B, 0x7A, 0x75)


def numbered_short(number):
    """The number runs along the top, clear of the app's own words and signs."""
    picture = Image.new("RGB", (192, 340), (90, 0, 160))
    picture.paste(numbered_frame(number, (192, 40)), (0, 60))
    return picture


@pytest.mark.timeout(900)
def test_feeds_are_where_the_log_puts_them(display, tmp_path):
    if not shutil.which("xdotool"):
        pytest.skip("it needs xdotool")
    write_posts(tmp_path, {name: colour for name, colour in COLOURS.items() if name != "ads/still.png"})
    (tmp_path / "posts/three.png").unlink()
    (tmp_path / "upright").mkdir()
    write_video(tmp_path / "upright/numbers.mp4", map(numbered_short, range(250)), Fraction(25))
    blocks = feed(*FIXED, name="phone") + feed(*FIXED, 'device = "desktop"', name="desktop")
    study_of(tmp_path, blocks + feed(*FIXED, 'style = "shorts"', QUESTION, name="shorts", ads="upright"))
    session = run_by_hand(tmp_path, feed_hands)
    assert set(session.trials["outcome"]) == {"complete"}
    assert session["answers"]["stimulus"].tolist() == ["block/shorts/numbers"]

    colours = {
        name[:-4].replace("posts/", "post-").removeprefix("ads/").replace("/", "-"): one
        for name, one in COLOURS.items()
    }
    colours["numbers"] = (90, 0, 160)
    errors_px, frames = {"phone": [], "desktop": [], "shorts": []}, []
    for trial, picture, rows in captures(session):
        block = trial.split("/")[1]
        for row in rows.itertuples():
            name, rect = row.stimulus.rpartition("/")[2], painted_by(row)
            colour = {"": colours.get(name), "post button": OFFER if block != "shorts" else None}.get(
                row.region
            )
            is_only_one = row.region == "" or (rows["region"].isin(["post button", "finish"])).sum() == 1
            # Thin slivers are too thin to find, and words lie over the edges of some.
            if colour and min(rect[2:]) > 30 and is_only_one:
                errors_px[block].append(edge_error_px(picture, colour, rect))
            if name == "numbers" and not row.region and rect.height > row.height_px - 1:
                top = rect.y + rect.height * 70 / 340
                frames.append(
                    (read_number(picture.crop((rect.x, top, rect.x + rect.width, top + 20))), row.frame)
                )
    print({block: (len(own), round(max(own), 2)) for block, own in errors_px.items()}, frames)
    assert all(len(own) >= 5 and max(own) <= 1 for own in errors_px.values()), errors_px
    [(seen, logged)] = frames
    assert seen == logged > 10

    pressed, clicked = session.events("pressed"), session.events("click")
    # No drag is a click, and the double click on the last button counts once.
    assert clicked["region"].tolist() == [
        *("post actions", "post button", "finish"),
        *("", "post actions", "post button", "finish"),
        *("", "finish"),
    ]
    assert clicked["control"].dropna().tolist() == ["like", "next", "like", "pause"]
    np.testing.assert_allclose(clicked[["x_px", "y_px"]], pressed[["x_px", "y_px"]], atol=1)
    assert session.events("liked")["stimulus"].tolist() == ["block/phone/cards-1", "block/desktop/cards-1"]
    assert session.events("card_shown")["stimulus"].tolist() == [
        "block/phone/cards-2",
        "block/desktop/cards-2",
    ]

    # A video waits at its first frame until half of it is in view.
    for block in ("phone", "desktop"):
        film = session["scenes"].query(f"stimulus == 'block/{block}/film' and region == ''")
        shares = np.array([painted_by(row).height / row.height_px for row in film.itertuples()])
        waiting = np.maximum.accumulate(shares) < 0.5
        assert waiting.any() and (film["frame"][waiting] == 0).all() and film["frame"].max() > 1
