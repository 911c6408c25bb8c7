"""Following a box: on real footage that people labelled, and on planted motion."""

import cv2
import numpy as np
import pytest
import shapely
from numba.extending import is_jitted
from planted_logos import Pose, lay, make_logo, scenery, write_clip
from vision_scoring import BOX, iou, labelled_boxes

from adgaze.analysis import UserError, follow_region, thin_keyframes
from adgaze.analysis.aoi.shapes import outline
from adgaze.configs.regions import Region
from adgaze.stimuli.video import open_video, read_frames
from adgaze.stimuli.vision import edges, footage, gradients
from adgaze.stimuli.vision.keyframes import unsure_spans_s

PACK = make_logo("pack", 1)


def planted(path, poses, backgrounds=None, logo=PACK, after=lambda number, frame: frame):
    """A clip with the logo at each pose that is not None, and its true boxes."""
    backgrounds = backgrounds or [scenery(1)] * len(poses)
    frames = [one.copy() for one in backgrounds]
    boxes = [lay(one, logo, pose) if pose else [np.nan] * 4 for one, pose in zip(frames, poses, strict=True)]
    return write_clip(path / "clip.mp4", map(after, range(len(frames)), frames), 20), np.array(boxes)


def seen(table):
    return table.dropna()["frame"].tolist()


def test_real_footage_is_followed_and_a_correction_helps(shared):
    video = shared / "data/vision/tracking/dragonbaby.mp4"
    truth = labelled_boxes(video)
    once = follow_region(video, {10: truth[10]})[BOX].to_numpy()
    assert iou(once, truth).mean() > 0.68
    worst = int(iou(once, truth).argmin())
    # As most people correct: by moving the box onto the object, whatever its size.
    moved = np.r_[truth[worst, :2] + (truth[worst, 2:] - once[worst, 2:]) / 2, once[worst, 2:]]
    assert iou(follow_region(video, {10: truth[10], worst: moved})[BOX], truth).mean() > 0.68
    redrawn = follow_region(video, {10: truth[10], worst: truth[worst]})
    assert iou(redrawn[BOX], truth).mean() > iou(once, truth).mean() - 0.01


@pytest.mark.parametrize("kind", ["pack", "word"])
def test_a_zoom_is_followed_forward_and_back_within_its_shot(kind, tmp_path):
    # The logo stays through both cuts, so nothing but the cuts can stop it.
    poses = [Pose(110 + 2 * at, 90, 36 * 1.02**at) for at in range(50)]
    backgrounds = [scenery(2)] * 8 + [scenery(1)] * 34 + [scenery(3)] * 8
    video, truth = planted(tmp_path, poses, backgrounds, make_logo(kind, 1))
    table = follow_region(video, {20: truth[20]})
    assert list(table["frame"]) == list(range(50)) and seen(table) == list(range(8, 42))
    assert iou(table[BOX], truth)[8:42].min() > 0.75 and not table["unsure"].any()


def test_a_short_shot_between_two_boxes_stays_empty(tmp_path):
    poses = [Pose(100, 90, 40)] * 12 + [None] * 8 + [Pose(200, 90, 40)] * 12
    video, truth = planted(tmp_path, poses, [scenery(1)] * 12 + [scenery(2)] * 8 + [scenery(3)] * 12)
    assert seen(follow_region(video, {3: truth[3], 25: truth[25]})) == [*range(12), *range(20, 32)]


def test_an_object_that_goes_is_hidden_until_it_is_back(tmp_path):
    poses = [None if 15 <= at < 19 or 30 <= at < 50 else Pose(100 + at, 90, 40) for at in range(60)]
    video, truth = planted(tmp_path, poses)
    table = follow_region(video, {0: truth[0]})
    # The brief gap is bridged, and marked.
    assert seen(table) == [*range(30), *range(50, 60)]
    assert unsure_spans_s(video, table) == [pytest.approx((15 / 25, 19 / 25))]
    assert iou(table[BOX], truth)[50:].min() > 0.8
    assert seen(follow_region(video, {0: truth[0], 10: None, 55: truth[55]})) == [*range(10), *range(55, 60)]


def test_an_object_that_leaves_the_picture_is_hidden(tmp_path):
    video, truth = planted(tmp_path, [Pose(220 + 6 * at, 90, 40) if at < 20 else None for at in range(40)])
    table = follow_region(video, {0: truth[0]})
    assert 14 <= max(seen(table)) <= 20 and (table["x_px"] + table["width_px"]).max() <= 320.01


@pytest.mark.parametrize("into", ["black", "another shot"])
def test_following_ends_in_a_fade_or_a_dissolve(into, tmp_path):
    other = scenery(2) * (into != "black")

    def faded(number, frame):
        share = np.clip((number - 20) / 20, 0, 1)
        return cv2.addWeighted(frame, 1 - share, other, share, 0)

    video, truth = planted(tmp_path, [Pose(100 + at, 90, 40) for at in range(65)], after=faded)
    assert 27 <= max(seen(follow_region(video, {0: truth[0]}))) <= 40


def test_a_box_with_nothing_in_it_does_not_wander(tmp_path):
    video = write_clip(tmp_path / "clip.mp4", [scenery(1) * 0] * 6)
    assert seen(follow_region(video, {2: (20, 20, 80, 40)})) == [2]


def test_a_correction_mends_both_sides(tmp_path):
    # The object jumps out of the tracker's reach.
    video, truth = planted(tmp_path, [Pose(30 if at < 15 else 280, 90, 24) for at in range(45)])
    assert seen(follow_region(video, {0: truth[0]})) == list(range(15))
    assert iou(follow_region(video, {0: truth[0], 30: truth[30]})[BOX], truth).min() > 0.8


def test_a_true_box_on_a_blurred_frame_harms_neither_side(tmp_path):
    def jolted(number, frame):
        return cv2.blur(frame, (31, 1)) if number == 15 else frame

    video, truth = planted(tmp_path, [Pose(100 + at, 90, 40) for at in range(36)], after=jolted)
    truth[15] += (-15, 0, 30, 0)
    once = iou(follow_region(video, {0: truth[0]})[BOX], truth)
    corrected = iou(follow_region(video, {0: truth[0], 15: truth[15]})[BOX], truth)
    assert once.argmin() == 15 and corrected[15] == pytest.approx(1)
    for side in (np.s_[:15], np.s_[16:]):
        assert corrected[side].mean() > once[side].mean() - 0.02


def test_a_box_that_is_redrawn_on_a_clear_frame_takes_over(tmp_path):
    video, truth = planted(tmp_path, [Pose(100 + at, 90, 48) for at in range(30)])
    too_small = truth[0] + truth[0, [2, 3, 2, 3]] * (0.1, 0.1, -0.2, -0.2)
    assert iou(follow_region(video, {0: too_small, 15: truth[15]})[BOX], truth)[12:].min() > 0.85


def test_a_box_that_is_moved_to_a_twin_stays_with_it(tmp_path):
    background = scenery(1).copy()
    twin = lay(background, PACK, Pose(30, 90, 30))
    poses = [Pose(265 + at, 90, 30) if at < 20 else None for at in range(30)]
    video, truth = planted(tmp_path, poses, [background] * 30)
    table = follow_region(video, {0: twin, 10: truth[10]})
    # Nor does the region go back to the first one when the second has gone.
    assert iou(table[BOX], truth)[10:20].min() > 0.8 and seen(table) == list(range(20))


def test_keyframes_are_few_and_give_the_same_boxes(tmp_path):
    poses = [None if 30 <= at < 45 else Pose(60 + 4 * min(at, 20), 90, 40) for at in range(55)]
    video, truth = planted(tmp_path, poses)
    table = follow_region(video, {7: truth[7]})
    keyframes = thin_keyframes(video, table, keep=[7])
    assert len(keyframes) <= 10 and 7 / 25 in [one.time_s for one in keyframes]
    corners = shapely.bounds(outline(Region(name="pack", keyframes=keyframes), np.arange(55) / 25))
    boxes = np.c_[corners[:, :2], corners[:, 2:] - corners[:, :2]] * (320, 180, 320, 180)
    assert list(np.isnan(boxes[:, 0])) == [pose is None for pose in poses]
    assert iou(boxes, truth)[~np.isnan(truth[:, 0])].min() > 0.8


def test_what_is_compiled_is_kept_on_the_disk():
    compiled = [one for module in (edges, gradients) for one in vars(module).values() if is_jitted(one)]
    assert compiled and all(one.stats.cache_path for one in compiled)


def test_frames_come_in_any_order_with_few_kept(tmp_path, monkeypatch):
    frames = [np.roll(scenery(1), 2 * at, axis=1)[:48, :64] for at in range(300)]
    video = open_video(write_clip(tmp_path / "clip.mp4", frames))
    expected = list(read_frames(video))
    monkeypatch.setattr(footage, "_KEPT_BYTES", 40 * 1.5 * 48 * 64)
    clip = footage.Footage(video, 1)
    for number in (280, *range(299, 100, -1), 0, 1, 299, 150):
        assert (clip[number] == expected[number]).all() and len(clip._kept) <= 40
    clip.close()


@pytest.mark.parametrize(
    ("boxes", "message"),
    [
        ({}, "at least one box"),
        ([(1, 1, 20, 20)], "at least one box"),
        ({2: (1, 1, 20, 20)}, "no frame 2. Its frames are 0 to 1"),
        ({0.5: (1, 1, 20, 20)}, "no frame 0.5"),
        ({0: (1, 1, 20)}, "not four numbers"),
        ({0: (1, np.nan, 20, 20)}, "not four numbers"),
        ({0: (0.1, 0.1, 0.3, 0.3)}, "at least 4 pixels"),
        ({0: (400, 1, 20, 20)}, "outside the picture, of 320 by 180"),
    ],
)
def test_bad_boxes_are_refused(boxes, message, tmp_path):
    with pytest.raises(UserError, match=message):
        follow_region(write_clip(tmp_path / "clip.mp4", [scenery(1)] * 2), boxes)
