"""What is kept of the stimuli is made again when it is empty or cut off."""

import numpy as np
import pytest
from exported import video_folder
from PIL import Image

from adgaze.configs.rig import Rig
from adgaze.configs.study import load_study
from adgaze.experiment.session.preflight import prepare_videos, scan_videos
from adgaze.stimuli.still.pages import cache_page, find_pages
from adgaze.stimuli.video import open_video
from adgaze.stimuli.video.copies import screen_copy


@pytest.mark.parametrize("share", [0, 0.5, 0.99])
def test_each_kind_of_cache_file_is_made_again(tmp_path, share):
    study, rig = load_study(video_folder(tmp_path, seconds=1)), Rig()
    noise = np.random.default_rng(0).integers(0, 255, (60, 40, 3), np.uint8)
    Image.fromarray(noise).save(tmp_path / "page.png")

    def fill():
        scan_videos(study, rig, prepare_videos(study, rig))
        screen_copy(open_video(tmp_path / "ads/ad.mp4"), (64, 48), study.cache_folder)
        cache_page(find_pages([tmp_path / "page.png"])[0], 60, study.cache_folder)
        return {path: path.read_bytes() for path in study.cache_folder.rglob("*.*")}

    whole = fill()
    assert {path.suffix for path in whole} == {".json", ".mp4", ".jpg"}
    for path, content in whole.items():
        path.write_bytes(content[: int(share * len(content))])
    assert fill() == whole
