import re
import subprocess
import sys

import pytest

from strooplab.stimuli.language import FOLDER, built_in_languages, load_language
from strooplab.stimuli.languagecopy import advice, commented_copy
from strooplab.stimuli.stroopd.cards import NEUTRAL_WORDS
from support.paths import ROOT

CODES = ["de", "en", "es", "fr", "nl"]


def shape(language):
    return {place: set(re.findall(r"{.*?}", text)) for place, text in language.entries()}


def test_there_is_one_file_for_each_language():
    assert built_in_languages() == CODES
    assert sorted(path.name for path in FOLDER.iterdir()) == [f"{code}.toml" for code in CODES]


@pytest.mark.parametrize("code", CODES)
def test_keys_and_placeholders_are_those_of_english(code):
    assert shape(load_language(code)) == shape(load_language("en"))


@pytest.mark.parametrize("code", CODES)
def test_it_passes_the_checks_on_a_labs_file_and_nothing_is_left_untranslated(code, tmp_path):
    (tmp_path / "copy.toml").write_text(commented_copy(code), encoding="utf-8")
    language = load_language(str(tmp_path / "copy.toml"))
    assert language.texts == load_language(code).texts
    assert language.code == code
    assert language.palette == load_language("en").palette
    assert list(advice(language)) == []


@pytest.mark.parametrize("code", CODES)
def test_neutral_words_match_in_length_and_not_in_first_letter(code):
    language = load_language(code)
    for colour, slot in NEUTRAL_WORDS.items():
        word = language.neutral_words[slot]
        assert len(word) == len(language.colour_words[colour])
        assert word[0] not in [name[0] for name in language.colour_words.values()]


@pytest.mark.parametrize("code", CODES)
def test_the_two_kinds_of_round_are_named_alike_wherever_they_appear(code):
    texts = load_language(code).texts["episode"]
    assert texts["plan_title"] in texts["kinds"]
    assert texts["control_title"] in texts["kinds"]


def test_every_text_that_the_source_names_is_there():
    texts = load_language().texts
    named = {
        key
        for path in (*ROOT.glob("experiment/**/*.*"), *ROOT.glob("cli/**/*.py"))
        if path.suffix in (".py", ".js", ".html")
        for key in re.findall(r'\b(?:text|note)\(\s*"(\w+)\.(\w+)"', path.read_text("utf-8"))
    }
    assert len(named) > 100
    assert {(section, name) for section, name in named if name not in texts[section]} == set()


def test_a_built_in_language_loads_no_font_or_shaping_library():
    script = (
        "import sys; from strooplab.stimuli.language import load_language; load_language('fr');"
        "print(*{'fontTools', 'matplotlib', 'bidi', 'arabic_reshaper', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == ""
