import warnings
from itertools import combinations, product

import numpy as np
import pytest
from matplotlib.colors import XKCD_COLORS, to_rgb

from strooplab.stimuli.language import load_language
from strooplab.stimuli.stroopd.art import CardFace
from strooplab.stimuli.stroopd.cards import Card, Colour, Kind
from strooplab.stimuli.stroopd.shapes import shape

with warnings.catch_warnings():
    warnings.simplefilter("ignore")
    from colorspacious import cspace_convert, deltaE

ENGLISH = load_language()
COMMON_NAMES = "red green blue yellow orange purple pink brown grey black white turquoise teal lime"


def closest_pair(colours, deficiency):
    """In CAM02-UCS, under Machado et al.'s (2009) model of a full deficiency."""
    seen = np.array([to_rgb(colour) for colour in colours])
    if deficiency:
        space = {"name": "sRGB1+CVD", "cvd_type": deficiency, "severity": 100}
        seen = np.clip(cspace_convert(seen, space, "sRGB1"), 0, 1)
    return min(deltaE(a, b) for a, b in combinations(seen, 2))


@pytest.mark.parametrize("deficiency", [None, "protanomaly", "deuteranomaly"])
def test_the_four_colours_stay_apart(deficiency):
    assert closest_pair(ENGLISH.palette.values(), deficiency) > 18


def test_the_screens_pure_colours_would_not():
    assert closest_pair(["#f00", "#0f0", "#00f", "#ff0"], "protanomaly") < 10


@pytest.mark.parametrize("colour", Colour)
def test_each_colour_is_nearest_to_its_own_name_in_the_xkcd_survey(colour):
    def distance(name):
        return deltaE(to_rgb(ENGLISH.palette[colour]), to_rgb(XKCD_COLORS[f"xkcd:{name}"]))

    assert min(COMMON_NAMES.split(), key=distance) == colour


def test_splatter_and_bubble_cover_about_the_same_area():
    areas = [np.mean(shape(kind, artwork)) for kind, artwork in product(Kind, (1, 2))]
    assert max(areas) / min(areas) < 1.06


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "artwork"), list(product(Kind, (1, 2))))
def test_the_word_and_its_plate_are_the_same_on_every_card(kind, artwork):
    def plate(kind, artwork, background):
        card = Card(kind, Colour.YELLOW, Colour.BLUE, background)
        pixels = np.array(CardFace(card, ENGLISH, 1, artwork).draw(700).convert("RGB"))
        return pixels[315:385, 90:410]

    first = plate(Kind.SPLATTER, 1, None)
    assert (first == [0x2F, 0x6B, 0xFF]).all(axis=2).mean() > 0.15
    for background in (Colour.RED, Colour.GREEN, Colour.YELLOW):
        assert (plate(kind, artwork, background) == first).all()
