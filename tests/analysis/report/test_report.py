"""The page in a real browser, and the results of data that allow very little."""

import csv
import json
import re
import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest

from strooplab.analysis import Options, analyze
from strooplab.analysis.read import Dataset
from strooplab.analysis.statistics import Trimming
from support.studies import cell, plain_study

pytestmark = pytest.mark.filterwarnings("error")

MARKUP = '<img src=x onerror="document.title=1">&amp;'
FORMULA = "=1+1"


def dataset(trials):
    trials = trials.rename(columns={"condition": "congruency"}).reset_index(drop=True)
    return Dataset(trials)


def saved(trials, folder, report=True, **options):
    """Write the results, and check that no gap shows as NaN or null."""
    analysis = analyze(dataset(trials), Options(splits=30, **options))
    path = analysis.write(folder, report=report)
    text = (folder / "results.json").read_text(encoding="utf-8")
    assert not re.search(r"\b(null|nan|NaN|inf|None)\b", text)
    if report:
        page = re.sub(r'base64,[^"]*', "", path.read_text(encoding="utf-8"))
        assert not re.search(r"\b(nan|NaN|None|inf)\b|&lt;NA", page)
    return json.loads(text)


def test_one_participant_gets_a_personal_report(tmp_path):
    results = saved(plain_study(people=1, trials=150, effect=120), tmp_path)
    assert re.match(r"Participant 001 was \d+ ms slower .*95% interval \d+ to", results["finding"])
    stroop = results["effects"]["stroop"]
    assert "two participants" in stroop["note"] and not {"t", "p", "ci95_ms"} & set(stroop)
    assert "three participants" in results["not_computed"]["reliability.split_half"]
    assert "neutral" in results["not_computed"]["effects.interference"]
    assert {"figures/raincloud.svg", "figures/distributions.svg", "tables/personal.csv"} <= set(
        results["files"]
    )


def test_no_variance(tmp_path):
    times = {"congruent": 500.1, "neutral": 550.2, "incongruent": 600.3}
    trials = pd.concat([cell(p, c, [ms] * 12) for p in "abcd" for c, ms in times.items()])
    results = saved(trials, tmp_path)
    assert "no variance" in results["effects"]["stroop"]["note"]
    assert {"anova.congruency", "reliability.split_half", "errors"} <= set(results["not_computed"])


def test_an_empty_cell_costs_that_participant_only(tmp_path):
    trials = plain_study()
    trials.loc[
        (trials["participant"] == "003") & (trials["condition"] == "congruent"), "correct"
    ] = 0
    results = saved(trials, tmp_path)
    assert results["effects"]["stroop"]["n"] == 11
    assert "one of its cells: 003" in results["warnings"][0]
    assert pd.read_csv(tmp_path / "participants.csv")["stroop_ms"].isna().sum() == 1


def test_a_slip_of_the_pen_is_pointed_out():
    trials = plain_study()
    trials.loc[
        (trials["participant"] == "005") & (trials["condition"] == "incongruent"), "rt_ms"
    ] += 1500
    assert "of 005 lies very far" in analyze(dataset(trials), Options(splits=1)).warnings[0]


def test_times_that_all_miss_the_window(tmp_path):
    trials = plain_study()
    results = saved(trials.assign(rt_ms=trials["rt_ms"] / 1000), tmp_path)
    assert results["effects"] == {} and results["finding"].startswith("No effect could be computed")
    assert any("Check the unit" in text for text in results["warnings"])


@pytest.mark.parametrize(("effect", "words"), [(-90, "ms faster to name"), (0, "may be chance")])
def test_the_finding_does_not_overstate(effect, words):
    assert words in analyze(dataset(plain_study(effect=effect)), Options(splits=1)).finding


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(60))
def test_any_scrap_of_data_gives_results_or_reasons(tmp_path, seed):
    rng = np.random.default_rng(seed)
    rows = int(rng.choice([1, 3, 8, 20, 60, 200]))

    def some(*values):
        return rng.choice(rng.choice(np.array(values, dtype=object), rng.integers(1, 7)), rows)

    trials = pd.DataFrame(
        {
            "participant": some(*"abcde"),
            "session": some("1", "2"),
            "condition": rng.choice(
                ["congruent", "incongruent", *some("neutral", "congruent")[:1]], rows
            ),
            "task": some("ink", "ink", "word"),
            "block_type": some("pure", "pure", "mixed"),
            "load": some(None, None, "plan", "control"),
            "arm": some("x", "y", "z", None),
            "correct": some(1, 1, 1, 1, 1, 0, np.nan).astype(float),
            "rt_ms": some(500, 500, 640, 710, 820, 100, np.nan).astype(float),
        }
    )
    trials["rt_ms"] += rng.integers(2) * rng.normal(0, 30, rows)
    rule = rng.choice(["none", "sd", "mad", "non-recursive", "modified-recursive"])
    options = {
        "by": [(), ("arm",), ("task", "block_type"), ("participant",), ("load",)][seed % 5],
        "measure": str(rng.choice(["mean", "median", "log"])),
        "trimming": Trimming(rule=str(rule), errors_from=str(rng.choice(["window", "all"]))),
    }
    results = saved(trials, tmp_path, report=seed % 7 == 0, **options)
    assert sum(row["total"] for row in results["ledger"]["trials"].values()) == rows
    assert ("stroop" in results["effects"]) != ("effects.stroop" in results["not_computed"])


@pytest.fixture(scope="module")
def odd_text(tmp_path_factory):
    """A study whose ids, column names and levels look like markup, formulas and mathematics."""
    folder = tmp_path_factory.mktemp("odd")
    trials = plain_study(sessions=2, neutral=True)
    trials["../<b>arm"] = np.where(trials["participant"] < "006", "$\\x$ 組", "@SUM(A1)")
    trials.loc[trials["participant"] == "001", "correct"] *= trials["trial"] % 2
    trials["participant"] = trials["participant"].replace({"001": MARKUP, "002": FORMULA})
    return folder, saved(trials, folder, by=("../<b>arm",))


@pytest.mark.slow
def test_text_stays_text_in_spreadsheets_and_figures(odd_text):
    folder, _ = odd_text
    cells = set()
    for path in folder.rglob("*.csv"):
        with path.open(encoding="utf-8", newline="") as file:
            cells |= {text for row in csv.reader(file) for text in row}
    assert {f"'{FORMULA}", "'@SUM(A1)", MARKUP} <= cells
    assert not [text for text in cells if re.match(r"[=+@]|-\D", text)]
    labels = {
        text for path in folder.rglob("*.svg") for text in ET.parse(path).getroot().itertext()
    }
    assert {"$\\x$ 組", FORMULA} <= labels


def test_the_page_works_offline_on_a_phone_and_on_paper(odd_text, tmp_path, browser_path):
    from playwright.sync_api import sync_playwright

    folder, results = odd_text
    alone = tmp_path / "report.html"
    shutil.copy(folder / "report.html", alone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=browser_path)
        page, fetched = browser.new_page(viewport={"width": 375, "height": 700}), []
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(alone.as_uri())
        assert fetched == [alone.as_uri()]
        assert page.inner_text("h1") == results["finding"]
        text = page.inner_text("main")
        assert MARKUP in text and "Effects by ../<b>arm" in text
        assert results["text"]["results"] in text
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) == len(list(folder.glob("figures/*.svg"))) == 6 and all(widths)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        # The printed part of an A4 sheet is 178 mm wide.
        page.set_viewport_size({"width": 672, "height": 900})
        page.emulate_media(media="print")
        assert page.evaluate("document.documentElement.scrollWidth") == 672
        assert page.pdf(format="A4").startswith(b"%PDF")


# The least height of any text in a figure, in pixels on the screen.
_FIGURE_TEXT = """() => Math.min(...[...document.images].map((image) => {
  const svg = atob(image.currentSrc.split(",")[1]);
  const sizes = [...svg.matchAll(/font(?:-size)?: (?:\\w+ )?([\\d.]+)px/g)].map((m) => +m[1]);
  return Math.min(...sizes) * image.width / svg.match(/viewBox="0 0 ([\\d.]+)/)[1];
}))"""
_CUT_OFF = """() => [...document.querySelectorAll("td")].filter((cell) =>
  cell.scrollWidth > cell.clientWidth + 1 || cell.getBoundingClientRect().right > innerWidth - 8
).map((cell) => cell.innerText)"""


def test_nothing_is_cut_off_shrunk_or_hidden_on_a_phone(tmp_path, browser_path):
    from playwright.sync_api import sync_playwright

    trials = plain_study(sessions=2, neutral=True).assign(source="simulated")
    saved(trials, tmp_path, by=("session",))
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=browser_path).new_page()
        page.goto((tmp_path / "report.html").as_uri())
        assert page.locator("table").count() > 10
        for width in (1200, 720, 360):
            page.set_viewport_size({"width": width, "height": 640})
            page.reload()
            assert page.evaluate(_CUT_OFF) == []
            assert 10.5 < page.evaluate(_FIGURE_TEXT) < 16
        label = "cell => getComputedStyle(cell, '::before').content"
        assert page.locator("td").nth(1).evaluate(label) == '"n"'
        for link in page.locator("nav a").all():
            link.click()
            heading = page.locator(link.get_attribute("href") + " h2").bounding_box()
            banner = page.locator(".simulated").bounding_box()
            assert banner["y"] == 0 and banner["height"] <= heading["y"] < 600


def test_the_report_does_not_name_the_home_folder(tmp_path, monkeypatch):
    (home := tmp_path / "Ann O'Neil").mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    plain_study(people=3).to_csv(home / "trials.csv", index=False)
    (home / "notes.txt").write_text("Room 4 was cold.")
    page = analyze(home, Options(splits=30)).write(tmp_path / "out").read_text(encoding="utf-8")
    assert "trials.csv" in page and "notes.txt" in page and "Neil" not in page
