"""What a participant's hands do in a video player and on saved pages; see context_driver.py."""

from context_driver import capture, click, drag, find, pause, until, xdotool


def _showing(stage):
    return next(one for one in stage.layers if one.media_time_s >= 0)


def player(stage):
    """Pauses and skips the first ad, with a double click, and watches the second to its end."""
    yield from until(stage, lambda: _showing(stage).media_time_s > 0.2)
    yield from click(stage, *find(stage, region="pause").rect.centre)
    yield from capture(stage)
    yield from click(stage, *find(stage, region="pause").rect.centre)
    yield from until(stage, lambda: find(stage, region="skip"))
    x, y = map(float, find(stage, region="skip").rect.centre)
    yield from xdotool("mousemove", x, y, "click", "--repeat", 2, "--delay", 120, 1)
    yield from until(stage, lambda: find(stage, "Harbour life"))
    yield from until(stage, lambda: not find(stage, "Harbour life"))
    yield from xdotool("key", "Return")
    yield from until(stage, lambda: find(stage, "Harbour life"))
    yield from click(stage, *find(stage, "Harbour life").rect.centre)
    yield from capture(stage)
    yield from click(stage, *find(stage, "Harbour life").rect.centre)
    yield from until(stage, lambda: not stage.layers)


def _read(stage, move):
    """`move` scrolls by about so many pixels."""

    def scroll(down_px):
        before = stage.layers[0].rect.y
        yield from move(down_px)
        yield from until(stage, lambda: stage.layers[0].rect.y != before)
        yield from capture(stage)

    yield from capture(stage)
    yield from click(stage, *find(stage, "wide").rect.centre)
    yield from scroll(100)
    while not (button := find(stage, region="finish")) or not button.clip.contains(*button.rect.centre):
        yield from scroll(500)
    yield from pause(stage, 0.3)
    yield from click(stage, *button.rect.centre)
    yield from until(stage, lambda: not stage.layers)


def desktop(stage):
    return _read(
        stage, lambda down_px: xdotool("mousemove", 400, 400, "click", "--repeat", down_px // 100, 5)
    )


def phone(stage):
    return _read(stage, lambda down_px: drag((640, 660), 0, -down_px))
