"""The stimuli of a study's first block, for tests whose studies have only one that matters."""

import numpy as np

from adgaze.experiment.blocks import protocols
from adgaze.experiment.blocks.protocol import Request
from adgaze.stimuli.still.magazine import open_magazine
from adgaze.stimuli.video.block import block_videos
from adgaze.stimuli.web.experiences import WebContent


def magazine_of(study):
    return open_magazine(study, study.blocks[0])


def videos_of(study):
    return block_videos(study, study.blocks[0])


def web_of(study):
    return WebContent(study, study.blocks[0])


def protocol_of(study):
    return protocols(study)[0]


def request(place, others=(), rng=None, **levels):
    return Request(levels, frozenset(), lambda period: place, others, rng or np.random.default_rng(place))
