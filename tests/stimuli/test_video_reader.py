from contextlib import closing

import av
import numpy as np
import pytest
from numbered_clip import numbered_frame, read_number

from adgaze.stimuli.video import open_video
from adgaze.stimuli.video.reader import FrameReader


@pytest.mark.parametrize(
    ("name", "codec"),
    [("a.mp4", "libx264"), ("a.avi", "mpeg4"), ("a.wmv", "wmv2"), ("a.ts", "mpeg2video"), ("a.mkv", "ffv1")],
)
def test_any_frame_is_the_right_one_in_any_order(name, codec, tmp_path):
    with av.open(tmp_path / name, "w") as container:
        stream = container.add_stream(codec, 25, width=128, height=48)
        stream.codec_context.gop_size = 30
        stream.codec_context.max_b_frames = 2 * (codec in ("libx264", "mpeg4", "mpeg2video"))
        for number in range(250):
            container.mux(stream.encode(av.VideoFrame.from_image(numbered_frame(number, (128, 48)))))
        container.mux(stream.encode())
    numbers = [249, 0, 1, 1, 2, 150, 151, 149, *np.random.default_rng(0).integers(0, 250, 25)]
    with closing(FrameReader(open_video(tmp_path / name))) as reader:
        times_s = reader.video.frame_times_s
        assert [read_number(reader.picture(times_s[n] + 0.01, (64, 24))) for n in numbers] == numbers
