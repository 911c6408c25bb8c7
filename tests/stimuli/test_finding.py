"""Finding a given picture, and reading text, where both were planted."""

import socket
from itertools import islice

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from planted_logos import Pose, lay, make_logo, scenery, write_clip
from vision_scoring import BOX, iou

from adgaze.analysis import UserError, find_picture, load_study, propose_picture
from adgaze.stimuli.still.pages import find_pages
from adgaze.stimuli.still.proposals import propose
from adgaze.stimuli.video import open_video, read_frames
from adgaze.stimuli.vision import text

PLATE = make_logo("plate", 3)


@pytest.mark.parametrize(
    ("kind", "seed", "pose"),
    [
        ("word", 11, Pose(150, 70, 48, turn_deg=14)),
        ("emblem", 11, Pose(150, 70, 80, turn_deg=-20, yaw_deg=30, covered=0.25)),
        ("pack", 3, Pose(150, 100, 48, turn_deg=130, pitch_deg=20)),
    ],
)
def test_a_logo_is_found_over_real_footage_and_its_rival_is_not(kind, seed, pose, shared, tmp_path):
    source = read_frames(open_video(shared / "data/vision/tracking/crossing.mp4"))
    frames, logo = [one[..., :3].copy() for one in islice(source, 24)], make_logo(kind, seed)
    truth = []
    for frame in frames[3:16]:
        pose.x_px += 3
        truth.append(lay(frame, logo, pose))
    for frame in frames[16:]:
        lay(frame, make_logo(kind, seed + 1), pose)
    logo.save(tmp_path / "logo.png")
    table = find_picture(str(write_clip(tmp_path / "ad.mp4", frames)), str(tmp_path / "logo.png"))
    assert list(table["frame"]) == list(range(3, 16)) and iou(table[BOX], truth).min() > 0.7


def test_a_logo_that_is_filed_on_white_is_found_without_it(tmp_path):
    logo, page = make_logo("word", 3), scenery(1).copy()
    Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo).convert("RGB").save(tmp_path / "a.jpg")
    truth = lay(page, logo, Pose(200, 60, 90))
    Image.fromarray(page).save(tmp_path / "page.png")
    assert iou(find_picture(tmp_path / "page.png", tmp_path / "a.jpg")[BOX], truth) > [0.8]


def test_a_slogan_of_one_long_line_is_found(tmp_path):
    slogan, page = Image.new("RGBA", (900, 40)), scenery(1).copy()
    words = "Roasted slowly, in small batches, ever since you can remember"
    ImageDraw.Draw(slogan).text((0, 0), words, "white", ImageFont.load_default(28))
    truth = lay(page, slogan.crop(slogan.getbbox()), Pose(160, 90, 300))
    Image.fromarray(page).save(tmp_path / "page.png")
    assert iou(find_picture(tmp_path / "page.png", slogan)[BOX], truth) > [0.7]


def test_a_picture_is_proposed_throughout_a_study(tmp_path):
    (tmp_path / "ads").mkdir()
    poster, frames = scenery(1).copy(), [scenery(2).copy() for _ in range(10)]
    places = [lay(poster, PLATE, pose) for pose in (Pose(90, 60, 120), Pose(250, 130, 60, 10))]
    for frame in frames[2:7]:
        lay(frame, PLATE, Pose(160, 90, 80))
    Image.fromarray(poster).save(tmp_path / "ads/poster.png")
    Image.fromarray(scenery(3)).save(tmp_path / "ads/plain.png")
    write_clip(tmp_path / "ads/spot.mp4", frames)
    (tmp_path / "study.toml").write_text(
        'title = "Logos"\n[[blocks]]\nkind = "stills"\nname = "posters"\npictures = "ads"\nduration_s = 1\n'
        '[[blocks]]\nkind = "video"\nname = "spots"\nads = "ads"\n'
    )
    study = load_study(tmp_path)
    found = propose_picture(study, PLATE, "logo")
    assert list(found) == ["poster", "spot"] and not (tmp_path / "regions.toml").exists()
    corners = np.array(sorted(region.points for region in found["poster"])) * (320, 180)
    assert iou(np.c_[corners[:, 0], corners[:, 1] - corners[:, 0]], places).min() > 0.85
    (region,) = found["spot"]
    assert [(one.time_s, one.visible) for one in region.keyframes] == [
        (0.08, True),
        (0.24, True),
        (0.28, False),
    ]
    with pytest.raises(UserError, match="Did you mean 'poster'"):
        propose_picture(study, PLATE, only=["postr"])


@pytest.mark.parametrize(
    ("picture", "message"),
    [
        (Image.new("RGB", (90, 90), "red"), "is blank"),
        (Image.new("RGBA", (90, 90)), "is blank"),
        (PLATE.resize((10, 4)), "too small"),
        (Image.linear_gradient("L"), "too little detail"),
        ("absent.png", "no picture file absent.png"),
        (np.zeros((9, 9)), "path of its file"),
    ],
)
def test_a_picture_that_cannot_be_looked_for_is_refused(picture, message, tmp_path):
    with pytest.raises(UserError, match=message):
        find_picture(write_clip(tmp_path / "ad.mp4", [scenery(1)]), picture)


def test_a_video_without_the_picture_gives_no_rows(tmp_path):
    table = find_picture(write_clip(tmp_path / "ad.mp4", [scenery(1), scenery(1) * 0]), PLATE)
    assert table.empty and list(table) == ["frame", *BOX, "unsure"]


def scanned_ad(path):
    """The page, and where it names the brand."""
    image = Image.new("RGB", (600, 600), "#f4efe2")
    draw, small = ImageDraw.Draw(image), ImageFont.load_default(22)
    draw.text((40, 40), "Wake up slowly", "black", ImageFont.load_default(60))
    draw.text((40, 300), "Every cup of Velox is roasted\nin small batches.", "black", small)
    draw.text((400, 520), "VELOX", "darkred", ImageFont.load_default(40))
    image.save(path)
    return find_pages([path])[0], [(40 + draw.textlength("Every cup of Vel", small) - 5, 312), (465, 545)]


def test_text_and_the_brand_are_read_on_a_scan_without_a_network(tmp_path, monkeypatch):
    pytest.importorskip("rapidocr")
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It reached for a network."))
    page, named_at = scanned_ad(tmp_path / "scan.pdf")
    monkeypatch.setattr("adgaze.stimuli.still.proposals.LARGEST_PX", 600)
    found = propose(page, "Velox")
    assert found.headline == "Wake up slowly"
    assert [region.name for region in found.regions] == ["text", "text", "brand", "brand"]
    middles = [np.mean(region.points, axis=0) * 600 for region in found.regions[2:]]
    assert np.array(middles) == pytest.approx(np.array(named_at), abs=10)


@pytest.mark.parametrize("name", ["still.png", "scan.pdf"])
def test_without_the_extra_the_remedy_is_given(name, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "find_spec", lambda name: None)
    with pytest.raises(UserError, match=r"adgaze\[text\]"):
        propose(scanned_ad(tmp_path / name)[0])
