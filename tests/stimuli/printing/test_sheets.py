"""The printed lesson, as a PDF reader sees it."""

import re
import shutil
import subprocess
from collections import Counter
from math import dist

import pytest
from PIL import Image, ImageChops, ImageColor

from strooplab.stimuli.language import built_in_languages, load_language
from strooplab.stimuli.printing import sheets
from support.needs import need

PALETTE = {str(name): ImageColor.getrgb(code) for name, code in load_language().palette.items()}


def described(pdf):
    need(shutil.which("pdfinfo"), "reading the PDF needs poppler-utils")
    done = subprocess.run(["pdfinfo", pdf], capture_output=True, text=True, check=True)
    assert done.stderr == ""
    return done.stdout


def ink_in(image):
    counts = Counter()
    for count, pixel in image.getcolors(1 << 20):
        counts.update({name: count for name, rgb in PALETTE.items() if dist(pixel, rgb) < 45})
    return counts.most_common(1)[0][0] if counts else None


@pytest.mark.slow
def test_the_pdf_has_the_whole_deck_at_playing_card_size(strooplab, tmp_path):
    strooplab("cards")
    info = described(tmp_path / "stroopd-cards.pdf")
    assert re.search(r"Pages: +15\n", info) and "(A4)" in info
    command = ["pdftoppm", "-r", "50.8", "-f", "5", "stroopd-cards.pdf", "page"]  # 2 pixels a mm
    subprocess.run(command, cwd=tmp_path, check=True)
    found = Counter()
    for path in sorted(tmp_path.glob("page-*.ppm")):
        with Image.open(path) as page:
            for x, y in ((210 + 126 * i, 297 + 176 * j) for i in (-1, 0, 1) for j in (-1, 0, 1)):
                ink = ink_in(page.crop((x - 40, y - 10, x + 40, y + 10)))
                found[ink, ink_in(page.crop((x - 56, y - 80, x - 44, y - 68)))] += 1
    del found[None, None]
    assert found == {(ink, ground): 8 for ink in PALETTE for ground in PALETTE if ink != ground}


@pytest.mark.slow
def test_analyze_reads_the_stopwatch_times_and_cards_keeps_them(strooplab, tmp_path, analyzed):
    strooplab("cards", "--out", "class", "--language", "de")
    times = tmp_path / "class" / "stopwatch.csv"
    filled = times.read_text()
    for number, pair in ((1, "21.5,33.5"), (2, "19,35"), (4, "25.25,39.25")):
        filled = filled.replace(f"\n{number},,", f"\n{number},{pair}")
    times.write_text(filled)
    strooplab("cards", "--out", "class/two-sided.pdf", "--paper", "letter", "--backs")
    info = described(tmp_path / "class" / "two-sided.pdf")
    assert re.search(r"Pages: +26\n", info) and "(letter)" in info
    assert times.read_text() == filled
    stroop = analyzed(times)["stroop"]
    assert (stroop["n"], stroop["mean_ms"]) == (3, pytest.approx(14_000))


@pytest.mark.parametrize("code", built_in_languages())
def test_the_text_sheets_keep_inside_the_margins_of_the_shorter_paper(code):
    language = load_language(code)
    for sheet in (
        sheets.rules_sheet("letter", language),
        sheets.stopwatch_sheet("letter", language, "stopwatch.csv"),
    ):
        left, top, right, bottom = ImageChops.invert(sheet.image).getbbox()
        assert min(left, top, sheet.image.width - right, sheet.image.height - bottom) > 150
