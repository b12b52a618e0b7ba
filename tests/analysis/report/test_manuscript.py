"""The Word file, the tidy files and the R script."""

import io
import json
import re
import shutil
import subprocess

import docx
import numpy as np
import pandas as pd
import pyreadstat
import pytest
from scipy import stats

from strooplab.analysis import Options, analyze
from strooplab.analysis.report.manuscript.method import method
from strooplab.analysis.report.manuscript.r_script import r_script
from strooplab.analysis.report.manuscript.tidy import Tidy, trial_table
from strooplab.analysis.report.manuscript.word import _title_case
from strooplab.analysis.report.symbols import runs
from strooplab.analysis.statistics import Trimming
from strooplab.experiment import load_protocol, simulate
from support.paths import FROZEN
from support.studies import plain_study

PROTOCOL = """
display = "plain"
colours = ["red", "green", "blue"]
keys = ["j", "k", "l"]
arms = ["control", "primed"]
contrasts = ["category=alcohol,neutral"]
timing = { blank_ms = [400, 900], fixation_ms = { one_of = [300, 600] } }
step = [
    { kind = "question", name = "age", text = "Age?", min = 18, max = 40 },
    { kind = "text", arm = "primed", text = "Think of a party." },
    { kind = "practice", task = "keys", trials = 6, criterion = 0.5 },
    { kind = "block", items = "words.csv", repeat = 2, min_gap.word = 1 },
    { kind = "questionnaire", name = "urge", items = "urge.csv", min = 1, max = 5 },
]
"""
WORDS = "word,count,category\nbeer,2,alcohol\nwine,2,alcohol\nboat,2,neutral\nlamp,2,neutral\n"
URGE = "text,type,reverse,name\nI want one.,,,\nI can wait.,,yes,\nMore?,text,,remark\n"


@pytest.fixture(scope="module")
def drink(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drink")
    for name, text in (("p.toml", PROTOCOL), ("words.csv", WORDS), ("urge.csv", URGE)):
        (folder / name).write_text(text)
    people = simulate(load_protocol(folder / "p.toml"), 7, folder / "data", seed=1)
    options = Options(Trimming(rule="sd"), by=("arm",), exclude=(people[0],), splits=20)
    analysis = analyze(folder / "data", options)
    analysis.write(folder / "out", report=False, manuscript=True)
    return analysis, folder / "out" / "manuscript"


def prose(study):
    return " ".join(item for _, items in method(study) for item in items if isinstance(item, str))


@pytest.mark.slow
def test_the_method_says_what_the_protocol_and_the_sessions_say(drink):
    analysis, folder = drink
    document = docx.Document(folder / "manuscript.docx")
    text = " ".join(paragraph.text for paragraph in document.paragraphs)
    files = sorted((folder.parents[1] / "data").glob("*_session.json"))[1:]
    records = [json.loads(path.read_bytes()) for path in files]
    for fact in (
        "The sample was 6 simulated participants.",
        f"mean age was {np.mean([r['answers']['age'] for r in records]):.1f}",
        f"primed (n = {sum(r['arm'] == 'primed' for r in records)})",
        "No apparatus was used",
        "keys J, K and L",
        "blank screen of 400 to 900 ms (drawn uniformly)",
        "fixation cross of 300 or 600 ms (equally often)",
        "A session had 48 test trials.",
        "alcohol (2 words) and neutral (2 words)",
        "sum of 2 items, 1 of them reversed",
        *(section.apa_results for section in analysis.sections),
    ):
        assert fact in text
    assert not re.search(r"splatter|bubble|refresh|\bNone\b|\bnan\b", text)
    steps = [[cell.text for cell in row.cells] for row in document.tables[0].rows]
    assert steps[2] == ["2.", "primed", "A text: “Think of a party.”"]
    assert re.fullmatch(r"Test block of 24 trials .* same word returned. Run twice.", steps[4][2])


@pytest.mark.slow
def test_the_word_file_is_in_apa_style_and_marked(drink):
    document = docx.Document(drink[1] / "manuscript.docx")
    texts = [paragraph.text for paragraph in document.paragraphs]
    assert "SIMULATED" in document.sections[0].header.paragraphs[0].text and "SIMULATED" in texts[0]
    italic = {run.text for p in document.paragraphs for run in p.runs if run.italic}
    assert {"t", "p", "SD", "d", "n", "Note. "} <= italic
    tables = [text for text in texts if re.fullmatch(r"Table S?\d+", text)]
    figures = [text for text in texts if re.fullmatch(r"Figure S?\d+", text)]
    assert len(set(tables)) == len(document.tables) > 5
    assert len(set(figures)) == len(document.inline_shapes) > 3


@pytest.mark.slow
def test_the_tidy_files_give_our_numbers(drink):
    analysis, folder = drink
    ours = analysis.results["effects"]["alcohol_vs_neutral"]
    for read in (
        lambda name: pd.read_csv(folder / f"{name}.csv"),
        lambda name: pyreadstat.read_sav(folder / f"{name}.sav", apply_value_formats=True)[0],
    ):
        trials, wide = read("trials"), read("wide")
        assert len(trials) == len(analysis.study.trials) and len(wide) == 6
        assert trials["simulated"].all() and wide["simulated"].all()
        assert "urge" in wide and not [name for name in wide if "remark" in name]
        valid = trials[trials["valid"] == 1]
        cells = valid.pivot_table("rt_ms", "participant", "alcohol_vs_neutral_cell", observed=True)
        assert stats.ttest_rel(cells["alcohol"], cells["neutral"])[0] == pytest.approx(ours["t"])
        pair = wide["alcohol_vs_neutral_alcohol_ms"], wide["alcohol_vs_neutral_neutral_ms"]
        assert stats.ttest_rel(*pair)[0] == pytest.approx(ours["t"])


@pytest.mark.slow
def test_an_edited_manuscript_is_never_replaced(drink, tmp_path):
    out = shutil.copytree(drink[1].parent, tmp_path / "out")
    (out / "manuscript" / "manuscript.docx").write_bytes(b"my own words")
    drink[0].write(out, report=False)
    assert [path.read_bytes() for path in (out / "manuscript").iterdir()] == [b"my own words"]


def test_any_column_gets_a_name_that_spss_and_r_take():
    tidy = Tidy(simulated=False)
    for name in ("10_vs_1", "by", "Größe (cm)", "a b", "a.b", "A_B", "組", "x" * 80):
        tidy.add(name, ["=1+1", "y" * 300 if name == "by" else None])
    table, about = pyreadstat.read_sav(io.BytesIO(tidy.sav()), apply_value_formats=True)
    assert all(re.fullmatch(r"[A-Za-z]\w{0,63}", name, re.ASCII) for name in table)
    assert list(table) == list(pd.read_csv(io.BytesIO(tidy.csv()))) and table.shape == (2, 8)
    assert about.column_labels[2] == "Größe (cm)" and set(table.iloc[0]) == {"=1+1"}


def test_nothing_is_invented_for_another_tools_data():
    text = prose(analyze(plain_study(people=3, trials=10), Options(splits=5)).study)
    known = re.sub(r" ?\[[^\]]*\]", "", text)
    assert known == (
        "The data held 3 participants. The data held a median of 20 test trials for each "
        "participant. The conditions were congruent and incongruent."
    )
    assert text.count("[Not recorded.") == 2


def test_a_game_is_not_described_as_an_experiment():
    text = prose(analyze(FROZEN / "games-v1", Options(splits=5)).study)
    assert "[Not recorded. Add the stimuli" in text and "keys" not in text


def test_the_apparatus_is_given_as_recorded(tmp_path):
    folder = shutil.copytree(FROZEN / "session-v1", tmp_path / "data")
    path = next(folder.glob("*_session.json"))
    station = {"keyboard_backend": "ptb", "screen_size": [1920, 1080], "refresh_hz": 59.94}
    station |= {"fullscreen": True, "system": "Windows-10-10.0.19045-SP0"}
    path.write_text(json.dumps(json.loads(path.read_bytes()) | station))
    text = prose(analyze(folder, Options(splits=5)).study)
    for fact in ("PsychoPy 2026.2.5, on Windows 10.", "1920 × 1080 pixels, full screen", "60 Hz"):
        assert fact in text
    assert "Psychtoolbox" in text and "S (blue), D (yellow), K (red) and L (green)" in text


@pytest.mark.parametrize(
    ("text", "symbols"),
    [
        ("t(23) = 2.1, p < .001, dz = 0.4 (SD = 3, n = 9)", "t p d SD n"),
        ("F(1, 9) = 4, ηp² = .3, r = .2, Welch's t test", "F r t"),
        ("The keys D, F and J; group b; it isn't p01's (see t.csv)", ""),
    ],
)
def test_only_symbols_are_italic(text, symbols):
    assert [run.text for run in runs(text) if run.italic] == symbols.split()
    assert "".join(run.text for run in runs(text)) == text


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
@pytest.mark.parametrize(
    ("trimming", "measure"),
    [
        (Trimming(rule="sd", upper_only=True, drop_post_error=True), "median"),
        (Trimming(rule="mad", within=("session",), errors_from="all", max_ms=900), "log"),
        (Trimming(rule="hybrid"), "mean"),
    ],
)
def test_r_gives_our_numbers_again(tmp_path, trimming, measure):
    trials = plain_study(people=6, trials=25, sessions=2, neutral=True)
    trials["arm"] = np.where(trials["participant"] < "004", '="a"', "größer")
    trials["site"] = np.where(trials["participant"].isin(["001", "003", "005"]), "a", "b")
    contrasts = "congruency=incongruent,neutral", "site=a,b"
    options = Options(trimming, measure, by=("arm", "session"), splits=5, contrast=contrasts)
    analysis = analyze(trials, options)
    table = trial_table(analysis.study)
    (tmp_path / "trials.csv").write_bytes(table.csv())
    script = r_script(analysis.study, table) + 'write.csv(results, "out.csv")'
    (tmp_path / "analysis.R").write_text(script, encoding="ascii")
    subprocess.run(["Rscript", "analysis.R"], cwd=tmp_path, check=True, capture_output=True)
    theirs = pd.read_csv(tmp_path / "out.csv", encoding_errors="replace")
    effects, main = analysis.results["effects"], analysis.study.main
    names = [*analysis.study.effects, "a_vs_b"]
    ours = [test for name in names for test in (effects[name], effects[name]["errors"])]
    ours += [analysis.results["by"][by][main]["differences"][0] for by in analysis.study.by]
    for key in ("t", "df", "p"):
        assert theirs[key].tolist() == pytest.approx([test[key] for test in ours], rel=1e-8)


def test_groups_and_symbols_are_named_as_they_are(tmp_path):
    trials = plain_study(people=6, trials=40)
    trials["group"] = np.where(trials["participant"] < "004", "young", "old")
    analysis = analyze(trials, Options(by=["group"], model=["exgauss"], splits=30))
    analysis.write(tmp_path, report=False, manuscript=True)
    word = docx.Document(tmp_path / "manuscript" / "manuscript.docx")
    text = " ".join(paragraph.text for paragraph in word.paragraphs)
    assert "on μ, σ and τ" in text and "Σ" not in text
    assert "The effect size between groups is Cohen's d." in text


def test_the_method_says_how_responses_were_really_given(tmp_path):
    simulate(load_protocol("demo"), 2, tmp_path, seed=1)
    by_key = prose(analyze(tmp_path, Options(splits=5)).study)
    assert "with the keys D, F, J and K" in by_key and "touch" not in by_key
    for log in tmp_path.glob("*_trials.csv"):
        rows = pd.read_csv(log, dtype=str)
        rows.loc[rows["response_key"].notna(), "response_key"] = "touch"
        rows.assign(hand="memorised").to_csv(log, index=False)
    for path in tmp_path.glob("*_session.json"):
        path.write_text(
            re.sub('"hand": "[a-z]+"', '"hand": "memorised"', path.read_text("utf-8")), "utf-8"
        )
    by_touch = prose(analyze(tmp_path, Options(splits=5)).study)
    assert "given by touch on buttons" in by_touch and "the keys D" not in by_touch
    assert "the colours and their names stayed on the screen" in by_touch


def test_a_title_leaves_levels_and_units_as_they_are():
    title = _title_case("Effects of category (fed − hungry) by arm (ms)")
    assert title == "Effects of Category (fed − hungry) by Arm (ms)"
