"""The same few things that a user does, in Chromium and in Firefox. Places are given as XPath."""

import shutil
import subprocess
from contextlib import contextmanager

import pytest
from recording_helpers import eventually

PATIENCE_S = 90


class ChromiumHands:
    def __init__(self, page):
        self.page = page
        page.set_default_timeout(1000 * PATIENCE_S)

    def _find(self, path):
        return self.page.locator(f"xpath={path}").first

    def go(self, address):
        self.page.goto(address)

    def see(self, path):
        self._find(path).wait_for()

    def attribute(self, path, name):
        return self._find(path).get_attribute(name)

    def click(self, path):
        self._find(path).click()

    def type(self, path, text):
        self._find(path).fill(text)

    def choose(self, path, words):
        self._find(path).select_option(label=words)

    def give_files(self, path, files):
        self._find(path).set_input_files(files)

    def drag(self, path, by_px):
        """From the middle of an element."""
        self._find(path).hover()
        box = self._find(path).bounding_box()
        self.page.mouse.down()
        self.page.mouse.move(
            box["x"] + box["width"] / 2 + by_px, box["y"] + box["height"] / 2 + by_px, steps=3
        )
        self.page.mouse.up()


class FirefoxHands:
    """Playwright drives only a Firefox of its own making, so this uses Firefox's own protocol."""

    def __init__(self, driver):
        self.driver = driver

    def _do(self, path, action):
        from marionette_driver import errors

        def attempt():
            try:
                return [action(self.driver.find_element("xpath", path))]
            except errors.MarionetteException:  # it is not there yet, or the page is being drawn anew
                return None

        return eventually(attempt, PATIENCE_S)[0]

    def go(self, address):
        self.driver.navigate(address)

    def see(self, path):
        eventually(lambda: self._do(path, lambda element: element.is_displayed()), PATIENCE_S)

    def attribute(self, path, name):
        return self._do(path, lambda element: element.get_attribute(name))

    def click(self, path):
        self._do(path, lambda element: element.click())

    def type(self, path, text):
        self._do(path, lambda element: (element.clear(), element.send_keys(text)))

    def choose(self, path, words):
        self.click(f"{path}/option[.='{words}']")

    def give_files(self, path, files):
        self._do(path, lambda element: element.send_keys("\n".join(map(str, files))))

    def drag(self, path, by_px):
        def from_the_middle(element):
            mouse = self.driver.actions.sequence("pointer", "mouse", {"pointerType": "mouse"})
            mouse.pointer_move(0, 0, origin=element).pointer_down()
            mouse.pointer_move(by_px, by_px, duration=100, origin="pointer").pointer_up().perform()

        self._do(path, from_the_middle)


@contextmanager
def firefox_hands(profile):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.skip("needs Firefox")
    marionette = pytest.importorskip("marionette_driver.marionette")
    profile.mkdir()
    (profile / "user.js").write_text('user_pref("marionette.port", 0);\n')
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", str(profile)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced = profile / "MarionetteActivePort"
            port = eventually(lambda: announced.exists() and announced.read_text(), PATIENCE_S)
            driver = marionette.Marionette("127.0.0.1", int(port))
            driver.start_session({"strictFileInteractability": False})  # file inputs hide behind buttons
            driver.set_window_rect(width=1280, height=800)
            yield FirefoxHands(driver)
            driver.delete_session()
        finally:
            process.terminate()
