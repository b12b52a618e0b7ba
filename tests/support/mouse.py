"""A player who has only a mouse."""

from strooplab.stimuli.language import load_language

SIZE = (1280, 720)


class Clicking:
    """Makes each of `player`'s presses a click, and fails if the screen has no place for it."""

    def __init__(self, player):
        self.player, self._language = player, load_language()

    def react(self, screen):
        presses = self.player.react(screen)
        if presses:
            scene = screen.scene(self._language)
            for press in presses:
                assert scene.key_at(scene.targets(SIZE)[press.key], SIZE) == press.key
        return [press._replace(by="mouse") for press in presses]
