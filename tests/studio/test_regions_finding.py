"""Following a region and finding a logo from the Regions page, on footage whose truth is planted."""

from fractions import Fraction

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from region_editing import editing, expect, near

from adgaze.analysis.aoi.shapes import outline
from adgaze.configs.regions import Keyframe, Marking, Region, Regions, load_regions, save_regions
from adgaze.core.errors import UserError
from adgaze.stimuli.video import open_video
from adgaze.stimuli.video.writer import write_video
from adgaze.studio.regions.following import followed_keyframes

SIZE_PX, LOGO_PX, FPS = (320, 240), (80, 60), 30
# The logo moves through the first and the last of three shots.
FRAMES, CUTS = 45, (20, 32)


def logo():
    picture = Image.new("RGB", LOGO_PX, "gold")
    draw = ImageDraw.Draw(picture)
    draw.ellipse((4, 4, 30, 30), "darkred")
    draw.polygon([(40, 28), (56, 3), (75, 28)], "navy")
    draw.text((6, 30), "Velox", "black", ImageFont.load_default(26))
    return picture


def scene(seed, logo_at=None):
    colours = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    picture = Image.fromarray(colours).resize(SIZE_PX, Image.Resampling.BICUBIC)
    if logo_at:
        picture.paste(logo(), logo_at)
    return picture


def corner_px(frame):
    return None if frame in range(*CUTS) else (20 + 4 * frame, round(90 + 50 * np.sin(frame / 8)))


def box(corner):
    return np.array([corner, np.add(corner, LOGO_PX)]) / SIZE_PX


@pytest.fixture
def study(tmp_path):
    (tmp_path / "posters").mkdir()
    frames = (scene(np.searchsorted(CUTS, at, "right"), corner_px(at)) for at in range(FRAMES))
    write_video(tmp_path / "spot.mp4", frames, Fraction(FPS), fine=True)
    for seed, (name, corner) in enumerate({"a": None, "b": (200, 150), "c": (30, 40)}.items(), 5):
        scene(seed, corner).save(tmp_path / f"posters/{name}.png")
    blocks = 'kind = "video"\nads = "spot.mp4"', 'kind = "stills"\npictures = "posters"'
    (tmp_path / "study.toml").write_text("".join(f"[[blocks]]\n{block}\n" for block in blocks))
    return tmp_path


def frames_on_logo(regions):
    """The frames that show a region. Each must show it where the logo is."""
    shown = []
    for region in regions:
        for frame, shape in enumerate(outline(region, np.arange(FRAMES) / FPS)):
            if shape:
                assert shape.bounds == near(box(corner_px(frame)).ravel(), by=0.03)
                shown.append(frame)
    return sorted(shown)


def test_one_box_is_followed_through_its_shot_and_a_correction_through_another(browser, study):
    with editing(browser, study) as user:
        slider, job = user.page.locator("#frame"), user.page.locator("#jobs .job")
        expect(user.page.locator("#shot")).to_have_text("Shot 1 of 3")
        for key, frame in (("s", CUTS[0]), ("s", CUTS[1]), ("Shift+S", CUTS[0])):
            user.keys(key)
            expect(slider).to_have_value(str(frame))

        user.go_to(10)
        user.drag(*box(corner_px(10)))
        user.keys("f")
        job.get_by_text("Cancel").click()
        expect(user.page.locator("#follow")).to_be_enabled()
        drawn = user.saved()["spot"].regions
        assert len(drawn[0].keyframes) == 1

        user.keys("f")
        job.wait_for()
        user.page.get_by_role("link", name="Results").click()
        user.page.get_by_role("button", name="Stay").click()
        user.reload()
        expect(user.page.locator("#regions")).to_contain_text("0.0–0.7 s")
        followed = user.saved()["spot"].regions
        assert frames_on_logo(followed) == list(range(CUTS[0])) and len(followed[0].keyframes) < 12

        user.click(box(corner_px(10)).mean(axis=0))
        user.go_to(40)
        user.keys("h")
        user.drag(box(corner_px(CUTS[0] - 1)).mean(axis=0), box(corner_px(40)).mean(axis=0))
        expect(user.page.locator("#follow")).to_be_enabled()
        assert frames_on_logo(user.saved()["spot"].regions) == [*range(CUTS[0]), *range(CUTS[1], FRAMES)]

        user.keys("Control+z", "Control+z")
        assert user.saved()["spot"].regions == followed
        user.page.click("#unfollow")
        assert user.saved()["spot"].regions == drawn


def test_a_polygon_keeps_its_shape_and_stays_hidden_where_it_was_hidden(study):
    (left, top), (right, bottom) = box(corner_px(6))
    corners = [(left, top), (right, top), (left, bottom)]
    own = [Keyframe(time_s=0.2, points=corners), Keyframe(time_s=0.5, points=corners, visible=False)]
    region = Region(name="pack", shape="polygon", keyframes=own)
    keyframes = followed_keyframes(study / "spot.mp4", region)
    followed = Region(name="pack", shape="polygon", keyframes=keyframes)
    assert [one for one in keyframes if not one.followed] == own
    assert frames_on_logo([followed]) == list(range(15))
    shape = outline(followed, open_video(study / "spot.mp4").frame_times_s)[14]
    assert shape.area == pytest.approx(shape.envelope.area / 2)


def test_unsure_stretches_are_stepped_through(browser, study):
    points = [(0.1, 0.1), (0.3, 0.3)]
    keyframes = [
        Keyframe(time_s=frame / FPS, points=points, followed=frame > 0, unsure=frame in (6, 9, 30))
        for frame in (0, 6, 9, 12, 30, 36)
    ]
    save_regions(
        study, Regions(stimuli={"spot": Marking(regions=[Region(name="pack", keyframes=keyframes)])})
    )
    with editing(browser, study) as user:
        user.go_to(1)
        user.click((0.2, 0.2))
        expect(user.page.locator("#stretches .unsure")).to_have_count(2)
        for frame in (9, 33, 9):
            user.keys("u")
            expect(user.page.locator("#frame")).to_have_value(str(frame))


def test_a_logo_given_once_is_proposed_everywhere_and_counts_once_accepted(browser, study):
    (study / "broken.png").write_text("no picture")
    with editing(browser, study) as user:
        user.page.set_input_files("#logo-file", study / "broken.png")
        user.page.click("dialog .primary")
        expect(user.page.locator("dialog")).to_contain_text("broken.png cannot be read as an image")
        user.keys("Escape")

        logo().save(study / "velox.png")
        user.page.set_input_files("#logo-file", study / "velox.png")
        user.page.fill("dialog input", "pack")
        user.keys("Enter")
        expect(user.page.locator("#logos small")).to_have_text("Found in 3")
        assert user.saved() == {}
        user.keys("Enter", "n", "Enter", "n")
        user.page.click("#discard")
        saved = user.saved()
        assert len(frames_on_logo(saved["spot"].regions)) >= 0.95 * (FRAMES - CUTS[1] + CUTS[0])
        (region,) = saved["b"].regions
        assert region.name == "pack" and region.points == near(box((200, 150)), by=0.02)
        assert set(saved) == {"spot", "b"}

        user.reload()
        expect(user.page.locator("#logos")).to_contain_text("Show 1 rejected")
        expect(user.page.locator("#stimuli em:visible")).to_have_count(0)

        user.page.click("#logos [title=Remove]")
        user.page.route("**/search", lambda route: route.abort())
        expect(user.page.locator("#logos li")).to_have_count(0)
        user.drag(*box((30, 40)))
        user.page.click("#cut-logo")
        expect(user.page.locator("#logos small")).to_have_text("4 still to search")
    (cut,) = (study / "logos").iterdir()
    with Image.open(cut) as picture:
        assert np.abs(np.asarray(picture, int) - np.asarray(logo())).mean() < 1


def test_thousands_of_keyframes_are_saved_and_too_many_are_refused(tmp_path):
    points = [(0.1234, 0.2345), (0.3456, 1e-5)]
    keyframes = [Keyframe(time_s=at / 8, points=points, followed=True) for at in range(5000)]
    marking = Marking(regions=[Region(name='a "b"\n', shape="ellipse", keyframes=keyframes)])
    regions = Regions(stimuli={'café "v.2"': marking, "plain": Marking()})
    save_regions(tmp_path, regions)
    with pytest.raises(UserError, match="too large to read again"):
        save_regions(tmp_path, Regions(stimuli=dict.fromkeys("abcde", marking)))
    assert load_regions(tmp_path) == regions
    assert (tmp_path / "regions.toml").stat().st_size < 100 * len(keyframes)
