import json
import shutil

import pytest
from colorspacious import deltaE
from fontTools import subset
from fontTools.ttLib import TTFont
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from strooplab.experiment import load_protocol
from strooplab.stimuli.errors import StrooplabError
from strooplab.stimuli.fonts import bundled_font, default_font, font_name
from strooplab.stimuli.language import load_language
from strooplab.stimuli.languagecopy import commented_copy
from strooplab.stimuli.languagefile import colour_difference
from support.paths import FROZEN

SAMPLE = FROZEN / "language-v1"
PART = '"Part {part} of {parts}"'


def changed(folder, old, new):
    text = commented_copy("en")
    assert old in text
    (folder / "own.toml").write_text(text.replace(old, new, 1), encoding="utf-8")
    return str(folder / "own.toml")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('code = "en"', "", "code: is missing"),
        ('code = "en"', 'code = "<b>"', "is not a language code"),
        ('code = "en"', "code = 7", 'code: must be text in "quotes"'),
        ('code = "en"', "code = “en”", "not valid TOML"),
        ('# based_on = "en"', 'based_on = "eng"', 'based_on: no language "eng". Did you mean "en"'),
        ('# based_on = "en"', "based_on = []", "based_on: no language"),
        ("\n[colours]", "\n[colors]", 'colors: there is no such key. Did you mean "colours"?'),
        ('slow = "Too slow"', "", "[text.feedback]: lacks slow."),
        ("slow = ", "slwo = ", '[text.feedback] slwo: there is no such key. Did you mean "slow"?'),
        ('"Too slow"', '" "', "[text.feedback] slow: is empty"),
        ('"Too slow"', '["a"]', "[text.feedback] slow: must be text"),
        ('"Too slow"', '"a\\bc"', "control character"),
        ('"Too slow"', '"a"\nfont = "b"', "font: belongs at the top"),
        ('"Too slow"', '"{key}"', "slow: cannot have {key}. Remove it."),
        (PART, '"Teil {teil} von {parts}"', "cannot have {teil}. Keep {parts} {part}"),
        (PART, '"Part {part}"', "[text.page] part: lacks {parts}"),
        (PART, '"{part} {parts} {part.__class__}"', "cannot have {part.__class__}"),
        (PART, '"{part} {parts} {part[0]}"', "cannot have {part[0]}"),
        (PART, '"{part!r} {parts}"', "cannot have {part!r}"),
        (PART, '"{part:{parts.real}} {parts}"', "cannot have {part:{parts.real}}"),
        (PART, '"{part} {parts} {}"', "cannot have {}"),
        (PART, '"{part} {parts"', "without its partner"),
        ('"Ada, Bix, ', '"', "bots: list 9 different names"),
        ('ship = "SHIP"', "", "[neutral_words]: lacks ship. Give all four."),
        ('"SHIP"', '"Red "', '[neutral_words] ship: "Red" is also [colour_words] red'),
        ('"GREEN"', '"RED"', '[colour_words] green: "RED" is also'),
        ('"SHIP"', f'"{"S" * 21}"', "too long for a card"),
        ('"#22c470"', '"green"', "[colours] green: write # and six hex digits"),
        ('"#22c470"', '"#f03030"', "[colours] red: too like green"),
        ('"#fff21a"', '"#ffffe0"', "yellow: too like the white ink"),
        ('"#2f6bff"', '"#101030"', "blue: too like the dark plate"),
        ('"#e61e1e"\ngreen = "#22c470"', '"#00c000"\ngreen = "#ff0000"', "red: looks green"),
        ('"RED"', '"红"', '[colour_words] red: the font DejaVu Sans Book has no "红" (U+7EA2)'),
        ('"Too slow"', '"慢"', "[text.feedback] slow: the font DejaVu Sans Book has no"),
        ('# font = "Noto Sans CJK SC"', 'font = "DejaVu Sanz"', 'Did you mean "dejavu sans"?'),
        ('# font = "Noto Sans CJK SC"', 'font = "none.ttf"', "font: there is no file"),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, old, new, message):
    with pytest.raises(StrooplabError) as refusal:
        load_language(changed(tmp_path, old, new))
    assert message in str(refusal.value)
    assert "own.toml" in str(refusal.value)


@given(st.lists(st.sampled_from([*"{}.[]!:0r ", "part", "{part}", "{parts}", "real"]), max_size=7))
def test_a_text_that_loads_gets_nothing_but_the_values(tmp_path_factory, pieces):
    text = "{part}{parts}" + "".join(pieces)
    path = tmp_path_factory.mktemp("text") / "own.toml"
    path.write_text(f'based_on = "en"\ntext.page.part = "{text}"', encoding="utf-8")
    try:
        language = load_language(str(path))
    except StrooplabError as error:
        assert "[text.page] part" in str(error)
    else:
        filled = language.text("page.part", part="A", parts="B")
        assert filled.startswith("AB")
        assert set(filled) <= set(text + "AB")


@given(st.lists(st.tuples(*[st.integers(0, 255)] * 3), min_size=2, max_size=2))
def test_colour_differences_agree_with_colorspacious(pair):
    expected = deltaE(*pair, input_space="sRGB255", uniform_space="CIELab")
    ours = colour_difference(*("#" + bytes(colour).hex() for colour in pair))
    assert ours == pytest.approx(expected, abs=0.15)


def test_based_on_fills_in_only_what_is_left_out(tmp_path):
    path = tmp_path / "own.toml"
    path.write_text('based_on = "de"\ncolours.red = "#ff0000"\ntext.feedback.slow = "Schneller!"')
    own, german = load_language(str(path)), load_language("de")
    assert own.palette == {**german.palette, "red": "#ff0000"}
    assert set(own.entries()) - set(german.entries()) == {("[text.feedback] slow", "Schneller!")}
    assert german.text("feedback.slow") == "Zu langsam"
    assert load_language(str(path)) is own


def test_colour_words_of_two_languages_are_never_mixed(tmp_path):
    (tmp_path / "own.toml").write_text('based_on = "en"\ncolour_words.red = "ROSSO"')
    with pytest.raises(StrooplabError, match="lacks green, blue, yellow"):
        load_language(str(tmp_path / "own.toml"))


def test_a_font_beside_the_file_is_found_by_file_or_family(tmp_path):
    shutil.copy(bundled_font("DejaVuSerif.ttf"), tmp_path / "ours.ttf")
    for number, name in enumerate(("ours.ttf", "dejavu serif")):
        (tmp_path / f"{number}.toml").write_text(f'based_on = "en"\nfont = "{name}"')
        language = load_language(str(tmp_path / f"{number}.toml"))
        assert language.font == language.bold_font == str((tmp_path / "ours.ttf").resolve())


def test_a_font_must_be_whole_and_have_the_digits(tmp_path):
    font, cutter = TTFont(default_font()), subset.Subsetter()
    cutter.populate(text="".join(text for _, text in load_language().entries()).replace("3", ""))
    cutter.subset(font)
    font.save(tmp_path / "few.ttf")
    (tmp_path / "bad.ttf").write_text("a web page that was saved by mistake")
    for name, message in (("few", 'for keys and numbers: .* no .*"3"'), ("bad", "is not a font")):
        (tmp_path / f"{name}.toml").write_text(f'based_on = "en"\nbold_font = "{name}.ttf"')
        with pytest.raises(StrooplabError, match=message):
            load_language(str(tmp_path / f"{name}.toml"))


def test_files_of_version_1_still_load():
    hebrew = load_language(str(SAMPLE / "he.toml"))
    assert (hebrew.code, hebrew.direction, hebrew.palette["yellow"]) == ("he", "rtl", "#c850ff")
    assert font_name(hebrew.bold_font) == ("DejaVu Sans", "Bold")


@pytest.mark.slow
def test_from_a_copy_to_a_session(strooplab, tmp_path):
    strooplab("language", "new", "it.toml", "--from", "es")
    assert "never overwritten" in strooplab("language", "new", "it.toml", ok=False).stderr
    path = tmp_path / "it.toml"
    text = path.read_text(encoding="utf-8").replace('code = "es"', 'code = "it"')
    text = text.replace('"ROJO"', '"ROSSO"').replace('"TREN"', '"VASO"')
    path.write_text(text, encoding="utf-16", newline="\r\n")
    printed = strooplab("language", "check", "it.toml", "--picture", "it.png").stdout
    assert "MESA is not as long as its colour word, ROSSO" in printed
    assert "VASO begins like VERDE" in printed
    assert 'Texts that are still in "es"' in printed
    with Image.open(tmp_path / "it.png") as picture:
        assert (0xE6, 0x1E, 0x1E) in picture.getdata()
    (tmp_path / "study.toml").write_text('language = "it.toml"\n[[step]]\nkind = "block"')
    strooplab("simulate", "study.toml", "--participants", 1, "--out", "logs")
    record = json.loads(next(tmp_path.glob("logs/*_session.json")).read_bytes())
    assert (record["language"], record["words"]["red"]) == ("it", "ROSSO")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("protocol", "language", "message"),
    [
        ('kind = "block"', "own.toml", "U+7EA2"),
        ('kind = "block"', "it", "strooplab language new"),
        ('kind = "block"', "lost.toml", "lost.toml: no such file"),
        ('kind = "text"\ntext = "谢谢"', "de", "U+8C22"),
    ],
)
def test_a_session_does_not_start(strooplab, tmp_path, protocol, language, message):
    changed(tmp_path, '"RED"', '"红"')
    (tmp_path / "study.toml").write_text(f"[[step]]\n{protocol}", encoding="utf-8")
    options = ("--participant", "1", "--language", language, "--out", "logs")
    assert message in strooplab("run", "study.toml", *options, ok=False).stderr
    assert not list(tmp_path.glob("logs/sub-*"))


def test_a_whole_file_of_version_1_still_opens_and_serves_the_released_protocols():
    """If this fails, name the new text in LATER_TEXTS."""
    path = str(FROZEN / "language-v1" / "whole.toml")
    assert load_protocol("planning", path).load_language().colour_words["red"] == "ROOD"
    with pytest.raises(StrooplabError, match=r"Add \[text.flanker\]"):
        load_protocol("flanker", path)
