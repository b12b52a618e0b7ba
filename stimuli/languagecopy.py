"""Help with writing a language file: a commented copy to start from, advice, and a proof."""

import json
import re
from collections.abc import Iterator

from PIL import Image

from .language import Language, built_in_file, built_in_languages, load_language, task_texts
from .scene import Scene, Sprite, Text
from .stroopd.art import CardFace
from .stroopd.cards import NEUTRAL_WORDS, Card, Kind

_TOP = """\
# A language file for strooplab. Change what is between the quotes, and save it as UTF-8.
# Test it with: strooplab language check FILE
# Use it with language = "FILE" at the top of a protocol, or with --language FILE.

# The language's code, such as "pt-BR". It goes into the session files.
code = "{code}"

# Every key below is needed. If you switch this line on, you may delete texts and whole tables,
# and participants see those of that built-in language in their place.
# based_on = "{code}"

# The default, DejaVu Sans, has Latin, Greek, Cyrillic, Hebrew and Arabic. For another font, give
# an installed family, or a .ttf or .otf file beside this one. Cards and titles use the bold one.
# font = "Noto Sans CJK SC"
# bold_font = "MyFont-Bold.ttf"
"""
_COMMENTS = {
    "[colours]": """\
# The four inks, in sRGB. Logs call them red, green, blue and yellow whatever you put here.""",
    "[colour_words]": """\
# The name of each ink, as printed on the cards.""",
    "[neutral_words]": """\
# The keys are the log's codes, not words to translate. Choose common words that suggest no colour,
# begin unlike any colour word, and match in length those for red, green, blue and yellow.""",
    "[text.keys]": """\
# From here on: all other texts. Keep each {placeholder} as it is, since strooplab fills it in.
# A new line, or \\n, breaks the line there. Long lines wrap by themselves.""",
}


def commented_copy(code: str) -> str:
    text = built_in_file(code).read_text(encoding="utf-8")
    body = text[text.index("[colours]") :]
    for section, texts in task_texts(code).items():
        header = f"[text.{section}]\n"
        lines = (f"{key} = {json.dumps(text, ensure_ascii=False)}\n" for key, text in texts.items())
        body += f"\n{header}" * (header not in body)
        body = body.replace(header, header + "".join(lines))
    body = re.sub("|".join(map(re.escape, _COMMENTS)), lambda m: f"{_COMMENTS[m[0]]}\n{m[0]}", body)
    return f"{_TOP.format(code=code)}\n{body}"


def advice(language: Language) -> Iterator[str]:
    """What is allowed, but may not be meant."""
    names = {word[0].casefold(): word for word in language.colour_words.values()}
    for colour, code in NEUTRAL_WORDS.items():
        word, name = language.neutral_words[code], language.colour_words[colour]
        if len(word) != len(name):
            yield f"The neutral word {word} is not as long as its colour word, {name}."
        if alike := names.get(word[0].casefold()):
            yield f"The neutral word {word} begins like {alike}, and may prime that colour."
    for other in map(load_language, built_in_languages()):
        if other.code == language.code and other.colour_words != language.colour_words:
            yield f'code is "{other.code}", but the colour words differ. Is it another language?'
        if other.code != language.code.split("-")[0] and (same := _sentences_of(other, language)):
            yield (
                f'Texts that are still in "{other.code}": {sum(same.values())}, in '
                f"{', '.join(same)}."
            )


def _sentences_of(other: Language, language: Language) -> dict[str, int]:
    """How many texts the two share, by section. A single word, such as Tab, may well be shared."""
    counts = {
        section: sum(
            text == other.texts[section][key] and len(re.sub(r"{\w+}", "", text).split()) > 1
            for key, text in texts.items()
            if f"{section}.{key}" not in ("play.bots", "play.heading")
        )
        for section, texts in language.texts.items()
    }
    return {section: count for section, count in counts.items() if count}


def proof(language: Language) -> Image.Image:
    """The eight words on their cards, and some of the instructions, as the window draws them."""
    sprites = []
    for place, (colour, neutral) in enumerate(NEUTRAL_WORDS.items()):
        for y, word in ((0.3, colour), (-0.07, None)):
            face = CardFace(Card(Kind.SPLATTER, word, colour), language, 0.35, 1, neutral)
            sprites.append(Sprite(face, (place - 1.5) * 0.3, y))
    texts = (language.text("rule.ink"), language.text("page.part", part=1, parts=4))
    sprites.append(Sprite(Text("\n".join(texts), language.font, width=1.2), 0, -0.28, "top"))
    return Scene(tuple(sprites)).render((1280, 960))
