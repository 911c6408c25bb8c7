"""What the participant of tests/experiment/test_feed_live.py does in each block."""

from context_driver import capture, click, drag, find, painted, pause, until, xdotool

NEXT_ARROW_PX, NOTCH = 20, ("click", 5)


def _is_whole(layer):
    return layer and abs(painted(layer).height - layer.rect.height) < 1


def _finish(stage, scroll):
    while not _is_whole(find(stage, region="finish")):
        yield from scroll()
    yield from capture(stage)
    yield from click(stage, *find(stage, region="finish").rect.centre, times=2)


def _browse(stage, scroll, turn_card):
    yield from capture(stage)
    while not _is_whole(find(stage, "cards-1", "post actions")):
        yield from scroll()
    yield from turn_card(find(stage, "cards-1"))
    yield from until(stage, lambda: not find(stage, "cards-1"))
    yield from capture(stage)
    actions = find(stage, "cards-2", "post actions").rect
    yield from click(stage, actions.x + 20, actions.centre[1])
    yield from click(stage, *find(stage, "cards-2", "post button").rect.centre)
    while not _is_whole(find(stage, "film")):
        yield from scroll()
    yield from until(stage, lambda: find(stage, "film").media_time_s > 0.2)
    yield from _finish(stage, scroll)


def _moved(stage, action):
    def places():
        return [one.rect for one in stage.layers]

    before = places()
    yield from action
    yield from until(stage, lambda: places() != before)
    yield from capture(stage)


def phone(stage):
    def turn_card(card):
        # Half-way, two cards show at once.
        yield from _moved(stage, drag(painted(card).centre, -120, 4, release=False))
        yield from xdotool("mouseup", 1)

    yield from _browse(stage, lambda: _moved(stage, drag((600, 500), 3, -197)), turn_card)


def desktop(stage):
    def turn_card(card):
        yield from click(stage, card.rect.x + card.rect.width - NEXT_ARROW_PX, card.rect.centre[1])

    yield from _browse(
        stage, lambda: _moved(stage, xdotool("mousemove", 200, 400, *NOTCH, *NOTCH)), turn_card
    )


def shorts(stage):
    yield from capture(stage)
    # Too short a drag springs back, and a long one follows the finger and then turns.
    yield from drag((600, 400), 0, -30)
    yield from capture(stage)
    assert not find(stage, "numbers")
    yield from _moved(stage, drag((600, 600), 0, -250, release=False))
    yield from xdotool("mouseup", 1)
    yield from until(stage, lambda: not find(stage, "post-one") and find(stage, "numbers").media_time_s > 0.5)
    # A tap stops the video on a frame that carries its number.
    yield from click(stage, 640, 200)
    yield from pause(stage, 0.5)
    yield from capture(stage)
    yield from _moved(stage, xdotool(*NOTCH))
    yield from _finish(stage, lambda: _moved(stage, xdotool("key", "Down")))
