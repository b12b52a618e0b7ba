"""Chinese and right-to-left text, with Pillow's shaping engine and without."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, features

from strooplab.stimuli import lettering
from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.fonts import default_font, find_font, font_file, font_name
from strooplab.stimuli.language import load_language
from strooplab.stimuli.lettering import direction_of, draw_text, undrawable, wrap_lines
from support.needs import need
from support.paths import FROZEN
from support.window import run_script

SAMPLE = FROZEN / "language-v1"

# Each text, and its glyphs from left to right, spelt out from the Unicode charts.
IN_ORDER = [
    ("أحمر", "\ufeae\ufee4\ufea3\ufe83"),
    ("سلام", "\ufee1\ufefc\ufeb3"),
    ("אדום", "\u05dd\u05d5\u05d3\u05d0"),
    ("אב (12)!", "!(12) \u05d1\u05d0"),
    ("D F אב.", ".\u05d1\u05d0 D F"),
]


@pytest.fixture(params=[True, False], ids=["raqm", "basic"])
def shaping(request, monkeypatch):
    need(not request.param or features.check("raqm"), "Pillow finds no FriBiDi")
    monkeypatch.setattr(lettering, "has_shaping", lambda: request.param)
    lettering._face.cache_clear()
    yield request.param
    lettering._face.cache_clear()


@pytest.fixture
def chinese():
    try:
        find_font("Noto Sans CJK SC", SAMPLE)
    except ValueError:
        need(False, "Noto Sans CJK is not installed")
    return load_language(str(SAMPLE / "zh.toml"))


def one_by_one(glyphs, font, pixels):
    path, index = font_file(font)
    face = ImageFont.truetype(path, pixels, index, layout_engine=ImageFont.Layout.BASIC)
    mask = Image.new("L", (pixels * 12, pixels * 3))
    ImageDraw.Draw(mask).text((pixels, pixels), glyphs, 255, face)
    return mask


def likeness(first, second):
    """The correlation of two masks, each cut to its ink."""
    a, b = (np.ravel(m.crop(m.getbbox()).resize((96, 32))) for m in (first, second))
    return np.corrcoef(a, b)[0, 1]


@pytest.mark.parametrize(("text", "glyphs"), IN_ORDER)
def test_letters_join_and_run_from_the_right(shaping, text, glyphs):
    drawn = draw_text(text, default_font(), 100, "white").getchannel("A")
    assert likeness(drawn, one_by_one(glyphs, default_font(), 100)) > 0.95
    assert likeness(drawn, one_by_one(text, default_font(), 100)) < 0.7


def test_a_right_to_left_paragraph_wraps_from_its_start_and_keeps_to_the_right(shaping):
    text = "אחת שתיים שלוש ארבע"
    assert wrap_lines(text, default_font(), 20, 180) == ["אחת שתיים שלוש", "ארבע"]
    image = draw_text(text, default_font(), 20, "white", 180, "start")
    last = image.crop((0, image.height // 2, *image.size)).getbbox()
    assert last[0] > image.width / 2


def test_direction_follows_the_sentence_and_not_a_name_in_it():
    texts = ("Ada שיחקה קלף", "לחצו Tab or Enter", "Is אדום a word?", "红", "12")
    assert list(map(direction_of, texts)) == ["rtl", "rtl", "ltr", "ltr", "ltr"]


def test_marks_that_need_shaping_are_refused_without_it(shaping):
    for text in ("אָדֹם", "أَحمر", "ߒߞߏ", "ښار"):
        problem = undrawable(text, default_font())
        assert problem is None if shaping else "FriBiDi" in problem
    assert undrawable("cafe\u0301 أحمر\u200f آبی\u200cها قهوه\u200cای ماء", default_font()) is None


def test_chinese_takes_the_simplified_face_of_the_collection(shaping, chinese):
    assert font_name(chinese.bold_font) == ("Noto Sans CJK SC", "Bold")
    drawn = draw_text("直", chinese.font, 100, "white").getchannel("A")
    assert likeness(drawn, one_by_one("直", chinese.font, 100)) > 0.99
    assert likeness(drawn, one_by_one("直", find_font("Noto Sans CJK JP", SAMPLE), 100)) < 0.8


def test_a_collection_is_not_guessed_at(chinese, tmp_path):
    file = Path(font_file(chinese.font)[0]).as_posix()
    (tmp_path / "own.toml").write_text(f'based_on = "en"\nfont = "{file}"', encoding="utf-8")
    with pytest.raises(StrooplabError, match=r'several fonts.*"Noto Sans CJK SC"'):
        load_language(str(tmp_path / "own.toml"))


def test_lines_break_where_there_are_no_spaces(shaping, chinese):
    text = chinese.text("instructions.text")
    for width in range(100, 400, 20):
        lines = wrap_lines(text, chinese.font, 20, width)
        assert "".join(lines) == text
        assert max(map(len, lines)) <= width / 20
        assert not any(line[0] in "，。）" or line[-1] == "（" for line in lines)
    assert draw_text("x" * 200, default_font(), 20, "white", 300).width < 310


@pytest.mark.parametrize("name", ["zh", "ar"])
def test_the_real_window_shows_the_word(shaping, chinese, screen, tmp_path, name):
    script = f"""
        from PIL import ImageGrab
        from strooplab.stimuli import lettering
        from strooplab.stimuli.scene import Scene, Sprite
        from strooplab.stimuli.stroopd.art import CardFace
        from strooplab.stimuli.stroopd.cards import Card, Colour, Kind

        lettering.has_shaping = lambda: {shaping}
        language = load_language({json.dumps(str(SAMPLE / f"{name}.toml"))})

        class Shown:
            def scene(self, language):
                card = Card(Kind.SPEECH, Colour.RED, Colour.GREEN)
                return Scene((Sprite(CardFace(card, language, 0.95)),))

        with open_window(language) as window:
            window.show(Shown())
            window.next_press(["space"], window.now(), window.now() + 500)
            ImageGrab.grab(xdisplay=os.environ["DISPLAY"]).save("window.png")
    """
    run_script(screen, script, tmp_path)
    with Image.open(tmp_path / "window.png") as picture:
        pixels = np.asarray(picture.convert("RGB"), dtype=int)
    green = Image.fromarray((pixels[..., 1] - pixels[..., 0]).clip(20, 255).astype("uint8") - 20)
    glyphs, font = (
        ("红", chinese.bold_font) if name == "zh" else (IN_ORDER[0][1], default_font(True))
    )
    assert likeness(green, one_by_one(glyphs, font, 80)) > 0.9
