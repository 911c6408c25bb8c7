"""`web_reader.py` with one more script, in which the ad's video freezes as on a hung decoder."""

import sys

import web_reader


def stalled(stage, _):
    yield from web_reader.until(lambda: any(layer.media_time_s > 0.3 for layer in stage.layers))
    kiosk = next(one for key, one in stage.cache.items() if str(key).startswith("kiosk"))
    kiosk.submit(kiosk._ask, "document.querySelector('video').playbackRate = 0")
    yield from web_reader.pause(stage, 30)
    raise AssertionError("The trial goes on although its video stands still.")


if __name__ == "__main__":
    web_reader.stalled = stalled
    web_reader.main(*sys.argv[1:])
