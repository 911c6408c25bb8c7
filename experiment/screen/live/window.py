"""The participant's PsychoPy window, as a `Display`."""

import math
import sys
import time
from collections.abc import Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ....acquisition.clock import now_s
from ....configs.rig import Rig
from ....configs.texts import Appearance
from ....core.errors import UserError
from ....core.screen import Rect
from ....core.windows import require_cpp_runtime, use_fine_timers, use_real_pixels
from ....stimuli.video import Video, read_sound
from ...session.keys import KEYS
from ..display import Drag, Input, Item, Picture, Shape, Text, WindowClosed
from .decoder import Decoder
from .events import Events
from .foreground import earn_foreground
from .playback import Playback
from .sound import Speaker

if TYPE_CHECKING:
    from ...session.notes import Notes

# Time for the decoder to get ahead and for the sound to pass through its buffers.
_LEAD_S = 0.3
_REPAINT_S = 0.5


class Window:
    live = True

    def __init__(self, rig: Rig, appearance: Appearance, *, silent_ok: bool = False) -> None:
        """`silent_ok` lets a rehearsal go on where there is no sound device."""
        use_fine_timers()
        use_real_pixels()
        # By default the decoder or the console could keep the drawing thread waiting for 5 ms.
        sys.setswitchinterval(0.0005)
        self.psychopy = _open(rig, appearance)
        from .painter import Painter

        self._rig, self._silent_ok = rig, silent_ok
        self._painter = Painter(self.psychopy, appearance)
        self._handle = self.psychopy.winHandle
        self.size_px: tuple[int, int] = tuple(map(int, self.psychopy.frameBufferSize))  # type: ignore[assignment]
        # Shown in a corner of every screen, such as the sign that gaze is being recorded.
        self.notice = ""
        self._background = appearance.background
        # The frame of video that is on the screen, for the console.
        self.video_pixels: np.ndarray | None = None
        # What to play in place of each master: the same frames at the same times, prepared for this screen.
        self._video_copies: dict[Path, Video] = {}
        # One for each video so far, for the console too.
        self.playbacks: list[Playback] = []
        # While a note is open, the keys go there.
        self.notes: Notes | None = None
        # Whether the participant's browser has the screen, and whether it should now take the keyboard.
        self.hidden = self.focus_wanted = False
        self.events = Events(self._handle, self.size_px)
        self._items: Sequence[Item] = ()
        self._injected: list[Input] = []
        self._speaker: Speaker | None = None
        self.vsync, self.frame_s = self._measure_refresh()
        self._flip_s = now_s()

    def _measure_refresh(self) -> tuple[bool, float]:
        """Whether flips are locked to the screen's refresh, and how long a frame lasts."""
        flips_s = []
        for _ in range(40):
            self.psychopy.flip()
            flips_s.append(now_s())
        steps_s = np.diff(flips_s[10:])
        step_s = float(np.median(steps_s))
        is_steady = np.median(abs(steps_s - step_s)) < 0.05 * step_s
        is_plausible = 1 / 400 < step_s < 1 / 23
        # A software renderer may be steady without following any screen.
        if is_steady and is_plausible and "llvmpipe" not in self._handle.context.get_info().get_renderer():
            return True, step_s
        return False, 1 / (self._rig.screen.refresh_hz or 60)

    def now(self) -> float:
        return now_s()

    def _next_flip_s(self) -> float:
        return self._flip_s + max(1, math.ceil((now_s() - self._flip_s) / self.frame_s)) * self.frame_s

    def _draw_notice(self) -> None:
        height = self.size_px[1] / 60
        top = self.size_px[1] - 1.6 * height
        box = Rect(1.3 * height, top, 0.6 * height * (len(self.notice) + 1), 1.5 * height)
        dot = Rect(0.5 * height, top + 0.4 * height, 0.7 * height, 0.7 * height)
        # On the study's background, or it could not be read over a light page.
        self._painter.draw(Shape(box, self._background))
        self._painter.draw(Shape(dot, "#e5484d", round=True))
        self._painter.draw(Text(self.notice, box, height))

    def _flip(self, due_s: float) -> float:
        if self.notice:
            self._draw_notice()
        if not self.vsync:
            time.sleep(max(0, due_s - now_s()))
        self.psychopy.flip()
        flip_s = now_s()
        self._flip_s = flip_s if self.vsync else due_s
        return flip_s

    def present(self, items: Sequence[Item]) -> float:
        if self.hidden:
            self.hidden = False
            earn_foreground()
            self._handle.set_visible(True)
            self._handle.activate()
            self.psychopy.flip()
            self.psychopy.flip()
        self._items = items
        # The pointer would draw the eyes on a screen that has nothing to click.
        self._handle.set_mouse_visible(self._rig.gaze.follows_pointer or any(map(_may_be_pressed, items)))
        for item in items:
            self._painter.draw(item)
        return self._flip(self._next_flip_s())

    def preload(self, pictures: Sequence[Picture]) -> None:
        self._painter.preload(pictures)

    def poll(self, until_s: float) -> Input | None:
        give_up_s = min(until_s, now_s() + 0.025)
        while True:
            self._handle.dispatch_events()
            if self.events.closed:
                raise WindowClosed
            while self.events.inputs:
                entry = self.events.inputs.popleft()
                if not self._goes_to_note(entry):
                    return entry
            if self._injected and self._injected[0].time_s <= now_s():
                return self._injected.pop(0)
            if now_s() >= give_up_s:
                return None
            if until_s - now_s() > 0.1 and not self.hidden:
                self._painter.upload_one()
                # Another window may have passed over ours, and not every system says so.
                if self.events.exposed or now_s() - self._flip_s > _REPAINT_S:
                    self.events.exposed = False
                    self.present(self._items)
            time.sleep(0.001)

    def _goes_to_note(self, entry: Input) -> bool:
        if not (self.notes and self.notes.has_keyboard) or entry.kind == "press":
            return False
        if entry.value in KEYS.values():
            return False
        self.notes.type(entry)
        return True

    def receive(self, inputs: Sequence[Input]) -> None:
        """Take keys that reached a browser, as if they had been pressed here."""
        self.events.inputs.extend(inputs)

    def inject(self, entry: Input) -> None:
        self._injected.append(entry)

    def discard_injected(self) -> None:
        self._injected.clear()

    def open_sound(self) -> Speaker | None:
        try:
            self._speaker = self._speaker or Speaker(self._rig.sound.device)
        except UserError:
            if not self._silent_ok:
                raise
        return self._speaker

    def use_copies(self, copies: dict[Path, Video]) -> None:
        """Play these in place of their masters. The sound device is opened now, if any of them needs it."""
        self._video_copies = copies
        if any(video.has_sound for video in copies.values()):
            self.open_sound()

    def play(self, video: Video, rect: Rect, duration_s: float) -> Generator[list[tuple[float, int]]]:
        from .painter import Texture

        video = self._video_copies.get(video.path, video)
        speaker = self.open_sound() if video.has_sound else None
        size_px = min(video.size_px, (round(rect.width), round(rect.height)))
        with closing(Decoder(video, size_px)) as decoder:
            sound = read_sound(video, speaker.rate_hz) if speaker else None
            texture = Texture()
            try:
                texture.upload(decoder.advance(0))  # type: ignore[arg-type]
                self.present([])
                start_s = self._flip_s + round(_LEAD_S / self.frame_s) * self.frame_s
                if speaker and sound is not None:
                    latency = self._rig.latency
                    speaker.play(sound, start_s + (latency.display_ms - latency.sound_ms) / 1000)
                while self._next_flip_s() < start_s - self.frame_s / 2:
                    self._hold()
                self.playbacks.append(Playback(video, self.frame_s, 0, 0))
                shown: set[int] = set()
                # The frame is chosen by the clock, never by counting flips, so a slow flip delays nothing.
                while (due_s := self._next_flip_s()) - start_s < duration_s - self.frame_s / 2:
                    pixels = decoder.advance(video.frame_at(due_s - start_s + self.frame_s / 2))
                    if pixels is not None:
                        texture.upload(pixels)
                        self.video_pixels = pixels
                    # Without vsync, a frame that is already on the screen is not drawn again.
                    if not shown or pixels is not None or self.vsync:
                        self._painter.draw_texture(texture, rect)
                        shown.add(decoder.index)
                        played_s = due_s - start_s + self.frame_s
                        self.playbacks[-1] = Playback(video, self.frame_s, played_s, len(shown))
                        yield [(self._flip(due_s), decoder.index)]
                    else:
                        self._hold()
                self.playbacks[-1] = Playback(video, self.frame_s, duration_s, len(shown))
            finally:
                self.video_pixels = None
                texture.delete()
                if speaker:
                    speaker.stop()

    def _hold(self) -> None:
        """Let one refresh pass. With vsync that takes a flip, which shows an empty screen."""
        if self.vsync:
            self._flip(0)
        else:
            self._flip_s = self._next_flip_s()
            time.sleep(max(0, self._flip_s - now_s()))

    def take_focus(self) -> None:
        """Give the keyboard back to the participant."""
        if self.hidden:
            self.focus_wanted = True
        else:
            earn_foreground()
            self._handle.activate()

    def hide(self) -> None:
        self.hidden = True
        self._handle.set_visible(False)

    def pointer_px(self) -> tuple[float, float]:
        return self.events.pointer_px

    def drag(self) -> Drag | None:
        return self.events.drag

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()
        self._painter.close()
        self.psychopy.close()


def _may_be_pressed(item: Item) -> bool:
    if isinstance(item, Shape):
        return item.pressable and not item.round
    return isinstance(item, Picture) and item.pressable


def _open(rig: Rig, appearance: Appearance) -> Any:
    try:
        from psychopy import logging, visual
    except Exception as error:  # on Linux, loading it already opens the screen
        if _is_pyglets(error):
            raise _no_screen(error) from error
        require_cpp_runtime()
        raise UserError(
            f"PsychoPy cannot be loaded: {type(error).__name__}: {error}. "
            "Run scripts/setup again, or scripts\\setup.bat on Windows."
        ) from error
    try:
        logging.console.setLevel(logging.ERROR)
        return visual.Window(
            (rig.screen.width_px, rig.screen.height_px),
            pos=(0, 0),
            color=appearance.background,  # type: ignore[arg-type]
            fullscr=rig.screen.fullscreen,
            screen=rig.screen.number,
            allowGUI=False,
            checkTiming=False,
            title="adgaze",
            autoLog=False,
        )
    except Exception as error:  # pyglet has one error class for each system, with no common base
        raise _no_screen(error) from error


def _is_pyglets(error: Exception) -> bool:
    return type(error).__module__.startswith("pyglet")


def _no_screen(error: Exception) -> UserError:
    return UserError(f"The participant's window cannot be opened: {error}. It needs a screen with OpenGL.")
