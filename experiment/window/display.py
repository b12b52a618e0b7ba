"""Scenes in a PsychoPy window: textures built ahead, drawn to the back buffer, then flipped."""

from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import prod

import pyglet
from PIL import Image, ImageColor
from psychopy import visual
from pyglet import gl

from ...stimuli.errors import StrooplabError
from ...stimuli.scene import TABLE, Art, Scene, Sprite
from .clock import now_ms
from .display_link import swap_of
from .refresh import BlankWait, measure_refresh

WINDOWED_SIZE = (1280, 720)
# Textures are kept up to this many screens' worth of pixels: a block's cards need about 12.
_CACHED_SCREENS = 24
_CACHED_TEXTURES = 1500


@dataclass(frozen=True)
class _Square:
    colour: str
    pixels: int

    def draw(self, scale: float) -> Image.Image:
        return Image.new("RGBA", (self.pixels, self.pixels), self.colour)


class _Texture:
    """An image on the graphics card, drawn pixel for pixel.

    PsychoPy's ImageStim takes some 2 ms to make, which is too slow for a game table that changes.
    """

    def __init__(self, image: Image.Image) -> None:
        self.size = image.size
        self._id = gl.GLuint()
        gl.glGenTextures(1, self._id)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._id)
        for rule in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, rule, gl.GL_NEAREST)
        pixels = (gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, image.tobytes())
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA8, *self.size, 0, *pixels)

    def draw(self, left: int, top: int) -> None:
        gl.glBindTexture(gl.GL_TEXTURE_2D, self._id)
        gl.glBegin(gl.GL_QUADS)
        for across, down in ((0, 0), (0, 1), (1, 1), (1, 0)):
            gl.glTexCoord2f(across, down)
            gl.glVertex2f(left + across * self.size[0], top + down * self.size[1])
        gl.glEnd()

    def delete(self) -> None:
        gl.glDeleteTextures(1, self._id)


@contextmanager
def _in_pixels(size: tuple[int, int]) -> Iterator[None]:
    """Draw blended textures by pixels from the top left, and leave PsychoPy's state as it was."""
    gl.glPushAttrib(gl.GL_ENABLE_BIT | gl.GL_TRANSFORM_BIT)
    for matrix in (gl.GL_MODELVIEW, gl.GL_PROJECTION):
        gl.glMatrixMode(matrix)
        gl.glPushMatrix()
        gl.glLoadIdentity()
    gl.glOrtho(0, *size, 0, -1, 1)
    gl.glEnable(gl.GL_TEXTURE_2D)
    gl.glEnable(gl.GL_BLEND)
    gl.glColor4f(1, 1, 1, 1)
    try:
        yield
    finally:
        for matrix in (gl.GL_PROJECTION, gl.GL_MODELVIEW):
            gl.glMatrixMode(matrix)
            gl.glPopMatrix()
        gl.glPopAttrib()


class Display:
    def __init__(self, windowed: bool, screen: int, photodiode: bool) -> None:
        screens = pyglet.canvas.get_display().get_screens()
        if screen > len(screens):
            raise StrooplabError(
                f"There is no screen {screen}: this computer shows {len(screens)}. Use --screen 1, "
                "or extend the desktop to the other monitor."
            )
        full = screens[screen - 1].width, screens[screen - 1].height
        self._window = visual.Window(
            size=tuple(map(min, full, WINDOWED_SIZE)) if windowed else full,
            fullscr=not windowed,
            screen=screen - 1,
            winType="pyglet",
            units="height",
            color=TABLE,
            allowGUI=windowed,
            checkTiming=False,
            waitBlanking=True,
            autoLog=False,
            title="strooplab",
        )
        self._window.mouseVisible = windowed
        self.handle = self._window.winHandle
        self.handle.activate()
        self.windowed = windowed
        self.photodiode = photodiode
        self.renderer = str(gl.gl_info.get_renderer())
        self._textures: OrderedDict[tuple[Art, float], _Texture] = OrderedDict()
        self._pixels = 0
        self._swapped_ms = self._waited_ms = 0.0
        self._blank_wait = BlankWait()
        # PsychoPy has no public hook between the swap and its wait for the blank.
        self._swap_buffers = swap_of(self._window.backend)
        self._window.backend.swapBuffers = self._swap
        self.refresh = measure_refresh(self.flip_empty)

    @property
    def size(self) -> tuple[int, int]:
        """In real pixels, also on a scaled screen."""
        width, height = self._window.frameBufferSize
        return int(width), int(height)

    def draw(self, scene: Scene) -> None:
        """Draw to the back buffer and wait until that is done, leaving `flip` only the swap."""
        red, green, blue = ImageColor.getrgb(scene.background)[:3]
        gl.glClearColor(red / 255, green / 255, blue / 255, 1)
        self._window.clearBuffer()
        size = self.size
        scale = scene.scale(size)
        with _in_pixels(size):
            for sprite in self._sprites(scene):
                texture = self._texture(sprite.art, scale)
                square = isinstance(sprite.art, _Square)
                texture.draw(*((0, 0) if square else sprite.corner(texture.size, scale, size)))
        gl.glFinish()

    def build(self, scene: Scene) -> None:
        """Make the scene's textures, and draw each off the screen, since a first draw is slow."""
        size = self.size
        with _in_pixels(size):
            for sprite in self._sprites(scene):
                self._texture(sprite.art, scene.scale(size)).draw(*size)

    def flip(self, timed: bool) -> float:
        """Show what was drawn, and return its onset. A reaction time starts at a `timed` flip."""
        needed = self._blank_wait.is_needed(self.refresh)
        # The other flips always wait, so that a screen that begins to synchronise is noticed.
        self._flip(wait=needed or not timed)
        return self._waited_ms if needed else self._swapped_ms

    def flip_empty(self) -> float:
        self.draw(Scene())
        self._flip(wait=True)
        return self._waited_ms

    def _flip(self, wait: bool) -> None:
        self._window.waitBlanking = wait
        self._window.callOnFlip(self._stamp)
        # Clearing would come between the swap and the stamp, so `draw` does it.
        self._window.flip(clearBuffer=False)
        if wait:
            self._blank_wait.recent_ms.append(self._waited_ms - self._swapped_ms)

    def _swap(self, flip: bool = True) -> None:
        self._swap_buffers(flip)
        self._swapped_ms = now_ms()

    def _stamp(self) -> None:
        self._waited_ms = now_ms()

    def _sprites(self, scene: Scene) -> Iterator[Sprite]:
        yield from scene.sprites
        if self.photodiode:
            pixels = max(32, self.size[1] // 18)
            yield Sprite(_Square("white" if scene.shows_card else "black", pixels))

    def _texture(self, art: Art, scale: float) -> _Texture:
        texture = self._textures.pop((art, scale), None)
        if texture is None:
            texture = _Texture(art.draw(scale))
            self._pixels += prod(texture.size)
            most = _CACHED_SCREENS * prod(self.size)
            while self._textures and (
                self._pixels > most or len(self._textures) >= _CACHED_TEXTURES
            ):
                _, oldest = self._textures.popitem(last=False)
                self._pixels -= prod(oldest.size)
                oldest.delete()
        self._textures[art, scale] = texture
        return texture

    def close(self) -> None:
        self._textures.clear()
        self._window.close()
