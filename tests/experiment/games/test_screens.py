"""Every screen of real games can be put into words, and stays within the window."""

from dataclasses import replace
from random import Random

import pytest

from strooplab.experiment.games import keys
from strooplab.experiment.games.replay import replay_log
from strooplab.experiment.games.result_screen import ResultScreen
from strooplab.experiment.games.skipbo_screens import FELT
from strooplab.experiment.running.frontend import Press, Stopped
from strooplab.stimuli.language import built_in_languages, load_language
from strooplab.stimuli.skipbo.bots import naive
from support.games import SkipboGuest, StroopdGuest, sit

SIZE = (640, 360)


def check(screens, language):
    screens = list(dict.fromkeys(screens))
    scenes = [screen.scene(language) for screen in screens]
    one_of_a_kind = {type(screen): scene for screen, scene in zip(screens, scenes, strict=True)}
    for scene in one_of_a_kind.values():
        scale = scene.scale(SIZE)
        for sprite in scene.sprites:
            image = sprite.art.draw(scale)
            x, y = sprite.corner(image.size, scale, SIZE)
            left, top, right, bottom = image.getbbox()
            assert 0 <= x + left < x + right <= SIZE[0], sprite
            assert 0 <= y + top < y + bottom <= SIZE[1], sprite


@pytest.mark.slow
@pytest.mark.parametrize("players", range(2, 11))
def test_stroopd(tmp_path, players):
    guest, codes = StroopdGuest(1100, own_ms=900, slips=0.2), built_in_languages()
    sit(tmp_path, guest, "stroopd", players=players, games=1)
    check(guest.screens, load_language(codes[players % len(codes)]))


@pytest.mark.slow
@pytest.mark.parametrize("players", range(2, 7))
def test_skipbo(tmp_path, players):
    guest, codes = SkipboGuest(naive), built_in_languages()
    options = {"short": True, "match": True, "partners": players in (4, 6), "levels": ("easy",)}
    sit(tmp_path, guest, "skipbo", players=players, games=1, **options)
    check(guest.screens, load_language(codes[players % len(codes)]))


def test_the_rare_screens_no_hand_deep_discards_and_a_drawn_game(tmp_path):
    guest = SkipboGuest()
    sit(tmp_path, guest, "skipbo", short=True, games=1)
    table, result = guest.screens[1], guest.screens[-1]
    view = table.view._replace(turn=0, hand=(), discards=(((7,) * 40,) * 4,) * 2, draw_size=0)
    drawn = ResultScreen((), (), result.sides, result.sheet, False, FELT)
    check([replace(table, view=view, slots=(None,) * 5), drawn], load_language())


class Monkey:
    """Presses any key at any time, and leaves after 1,500 screens."""

    KEYS = (*keys.SOURCES, *keys.PILES * 3, *"dfjkerui" * 2, "tab", "backspace", *["space"] * 9)

    def __init__(self, seed):
        self.chance, self.screens = Random(seed), []

    def react(self, screen):
        self.screens.append(screen)
        if len(self.screens) > 1500:
            return [Press("escape", 1)]
        times = sorted(self.chance.uniform(0, 2000) for _ in range(3))
        return [*(Press(self.chance.choice(self.KEYS), ms) for ms in times), Press("space", 5000)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "players"), [("stroopd", 2), ("stroopd", 5), ("stroopd", 10), ("skipbo", 4)]
)
def test_random_keys_break_neither_a_screen_nor_the_replay(tmp_path, game, players):
    monkey = Monkey(players)
    with pytest.raises(Stopped, match="escape"):
        sit(tmp_path, monkey, game, players=players, partners=game == "skipbo")
    check(monkey.screens, load_language())
    assert replay_log(game, tmp_path / f"sub-g1_ses-1_{game}.csv")[1]
