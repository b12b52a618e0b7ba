"""The front end for a real participant: the PsychoPy window, the keyboard and the mouse."""

import gc
import signal
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ...stimuli.language import Language
from ..running.frontend import TYPED, Disturbances, Press, Screen, Stopped
from ..running.presses import PressQueue
from .clock import now_ms
from .display import Display
from .keyboard import Keyboard
from .mouse import Mouse

# Keys are stamped in the back end's own thread, so the poll does not enter their times.
_POLL_S = 0.0005
# A process that has used little CPU before a flip is less often interrupted during it.
_WAITING_POLL_S = 0.002
_SPIN_MS = 0.3
# Ask for the flip this many frames ahead, to catch the refresh nearest to the time wanted.
_LEAD_FRAMES = 0.75
_GARBAGE = 20_000


class WindowFrontEnd:
    def __init__(self, display: Display, keyboard: Keyboard, language: Language) -> None:
        self.display = display
        self.keyboard = keyboard
        self.mouse = Mouse(display.handle, always_visible=display.windowed)
        self._language = language
        self._queue = PressQueue()
        self._labels = keyboard.layout.labels if keyboard.backend == "ptb" else {}
        self._stop: str | None = None
        self._focused = True
        self._dropped = 0
        display.handle.push_handlers(
            on_close=lambda: self._stop_for("window closed"),
            on_activate=lambda: self._focus(True),
            on_deactivate=lambda: self._focus(False),
        )

    def _stop_for(self, reason: str) -> bool:
        self._stop = reason
        return True

    def _focus(self, focused: bool) -> None:
        self._focused = focused
        self._queue.counted.lost_focus |= not focused

    @contextmanager
    def stopping_on_signals(self) -> Iterator[None]:
        """Turn a request to terminate into `Stopped` at the next wait, so it cannot cut a row."""
        names = [name for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
        before = {
            name: signal.signal(
                getattr(signal, name), lambda number, _: self._stop_for(signal.Signals(number).name)
            )
            for name in names
        }
        try:
            yield
        finally:
            for name, handler in before.items():
                signal.signal(getattr(signal, name), handler)

    def now(self) -> float:
        return now_ms()

    def prepare(self, *screens: Screen) -> None:
        for screen in screens:
            self.display.build(screen.scene(self._language))
            self._poll()
        self._collect_garbage()

    def show(self, screen: Screen, at_ms: float | None = None) -> float:
        scene, frame_ms = screen.scene(self._language), self.display.refresh.frame_ms
        if not scene.shows_card:
            self._collect_garbage()
        self.display.draw(scene)
        if at_ms is not None:
            self._wait(at_ms - _LEAD_FRAMES * (frame_ms or 0))
        onset = self.display.flip(timed=scene.shows_card)
        self.mouse.follow(scene)
        if scene.shows_card and frame_ms and at_ms is not None:
            self._dropped += max(0, round((onset - at_ms) / frame_ms))
        return onset

    def _collect_garbage(self) -> None:
        if gc.get_count()[0] > _GARBAGE:
            gc.collect()

    def _wait(self, until_ms: float) -> None:
        while True:
            self._poll()
            self._queue.check_escape(now_ms())
            self._check_stop()
            if (spare_ms := until_ms - now_ms() - _SPIN_MS) <= 0:
                break
            time.sleep(min(_WAITING_POLL_S, spare_ms / 1000))
        while now_ms() < until_ms:
            pass

    def _poll(self) -> None:
        self.display.handle.dispatch_events()
        presses = self.keyboard.poll()
        if not self._focused:
            # The back end hears what is typed into other windows, too. That answers nothing.
            presses = [Press("", press.time_ms) for press in presses]
        self._queue.waiting.extend(presses)
        self._queue.waiting.extend(self.mouse.poll())

    def _check_stop(self) -> None:
        if self._stop:
            raise Stopped(self._stop)

    def next_press(
        self, keys: Collection[str], since_ms: float, until_ms: float | None = None
    ) -> Press | None:
        self.keyboard.typing = TYPED in keys
        while True:
            # Read the clock first: a press just inside the limit is then sure to be fetched.
            over = until_ms is not None and now_ms() >= until_ms
            self._poll()
            press = self._queue.take(keys, since_ms, until_ms)
            if press:
                return press
            self._check_stop()
            if over:
                return None
            time.sleep(_POLL_S)

    def disturbances(self) -> Disturbances:
        counted = self._queue.disturbances()
        counted.lost_focus |= not self._focused
        counted.clock_step_ms = self.keyboard.take_clock_step()
        if self.display.refresh.frame_ms:
            counted.dropped_frames, self._dropped = self._dropped, 0
        return counted

    def describe(self) -> Mapping[str, Any]:
        display = self.display
        return {
            "screen_size": list(display.size),
            "fullscreen": not display.windowed,
            "refresh_hz": display.refresh.hz,
            "refresh_jitter_ms": display.refresh.jitter_ms,
            "frames_timed": display.refresh.flips,
            "dropped_frames": display.refresh.dropped,
            "renderer": display.renderer,
            "photodiode": display.photodiode,
            "keyboard_backend": self.keyboard.backend,
            "key_labels": self._labels,
        }
