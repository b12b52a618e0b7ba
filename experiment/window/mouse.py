"""The pointer, and left clicks as presses of the keys that a scene's areas stand for."""

from typing import Any

from pyglet.window.mouse import LEFT

from ...stimuli.scene import Scene
from ..running.frontend import Press
from .clock import now_ms


class Mouse:
    """A click is timed when the window's events are polled, as it has no stamp of its own."""

    def __init__(self, handle: Any, always_visible: bool) -> None:
        self._handle = handle
        self._always_visible = self._visible = always_visible
        self._scene = Scene()
        self._clicks: list[Press] = []
        handle.push_handlers(on_mouse_press=self._click)

    def follow(self, scene: Scene) -> None:
        """Call this once `scene` is on the screen: a click belongs to what could be seen."""
        self._scene = scene
        visible = self._always_visible or bool(scene.areas)
        if visible != self._visible:
            self._visible = visible
            self._handle.set_mouse_visible(visible)

    def _click(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if button == LEFT and self._scene.areas:
            # The window's own size, which on a scaled screen is in the same units as the click.
            size = self._handle.width, self._handle.height
            key = self._scene.key_at((x, size[1] - y), size)
            self._clicks.append(Press(key or "", now_ms(), "mouse"))
        return True

    def poll(self) -> list[Press]:
        """The clicks since the last poll. One that missed every area has the key ""."""
        clicks, self._clicks = self._clicks, []
        return clicks

    def targets(self) -> dict[str, tuple[int, int]]:
        """Where on the desktop to click for each key of the scene that is up."""
        if not self._scene.areas:
            return {}
        left, top = self._handle.get_location()
        inside = self._scene.targets((self._handle.width, self._handle.height))
        return {key: (left + x, top + y) for key, (x, y) in inside.items()}
