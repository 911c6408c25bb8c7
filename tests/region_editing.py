"""Someone who marks regions in the studio, with a real mouse and real keys."""

from contextlib import contextmanager

import numpy as np
import pytest
from playwright.sync_api import Expect
from studio_pages import studio_at, window

from adgaze.configs.regions import load_regions

# The machine may be loaded. This leaves other tests' `expect` as it is.
expect = Expect()
expect.set_options(timeout=60_000)


class User:
    def __init__(self, context, address, folder):
        self.page, self.folder = context.new_page(), folder
        self.page.goto(address)
        self.page.locator("#picture").wait_for()

    def reload(self):
        self.page.reload()
        self.page.locator("#picture").wait_for()

    def comes_back(self):
        """From another program. The page would also notice changes within a few seconds."""
        self.page.evaluate("dispatchEvent(new Event('focus'))")

    def keys(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def at(self, x, y):
        box = self.page.locator("#overlay").bounding_box()
        return box["x"] + x * box["width"], box["y"] + y * box["height"]

    def drag(self, start, end, meanwhile=()):
        self.page.mouse.move(*self.at(*start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(*end), steps=2)
        self.keys(*meanwhile)
        self.page.mouse.up()

    def click(self, *points):
        for point in points:
            self.page.mouse.click(*self.at(*point))

    def enter(self, field, text):
        self.page.fill(f"#{field}", text)
        self.keys("Enter")

    def go_to(self, frame):
        expect(self.page.locator("#frame")).not_to_have_attribute("max", "0")
        self.page.locator("#frame").fill(str(frame))

    def is_refused(self, words):
        expect(self.page.locator("#hint.problem")).to_contain_text(words)

    def saved(self):
        self.page.locator("#picture").wait_for()
        self.keys("Control+s")
        expect(self.page.locator("#status")).to_have_text("Saved")
        return load_regions(self.folder).stimuli


@contextmanager
def editing(browser, folder):
    with studio_at(folder, "regions") as address, window(browser) as context:
        yield User(context, address, folder)


def near(points, by=0.005):
    return pytest.approx(np.array(points), abs=by)
