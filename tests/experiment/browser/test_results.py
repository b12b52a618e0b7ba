"""What comes back from a published study. The sample was played in Chromium by a robot."""

import json
import shutil
import textwrap
import zipfile
import zlib
from statistics import fmean

import pytest

from strooplab.analysis import analyze
from strooplab.analysis.read import read_logs
from strooplab.cli.actions.stations import merge_folders
from strooplab.cli.actions.status import study_status
from strooplab.stimuli.errors import StrooplabError
from support.paths import FROZEN
from support.stations import withdraw

SAMPLE = FROZEN / "online-v1" / "result-robot.txt"
WHOLE = json.loads(SAMPLE.read_bytes())
EVENTS = WHOLE["events"]
HALF = [n for n, event in enumerate(EVENTS) if event["type"] == "trial"][5]


def parcel(who, run="a", first=0, end=None, events=EVENTS, **changes):
    """Written as the page writes it, and without the code that reads it."""
    start = {"time": f"{2100 if run == 'later' else 2026}-01-01T10:{ord(who[0]) % 60:02}:00Z"}
    events = [events[0] | start, *events[1:]]
    head = {"strooplab_result": 1, "participant": who, "run": run, "page": "p"}
    body = head | {"first": first, **({} if first else {"key": WHOLE["key"]}), **changes}
    text = json.dumps(body | {"events": events[first:end]}, separators=(",", ":"))[:-1]
    return f'{text},"check":"{zlib.crc32(text.encode()):08x}"}}\n'


def handed_in(folder, **files):
    (folder := folder / "in").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.txt").write_text(text, encoding="utf-8")
    return folder


def counts(data):
    return data.trials.query("phase == 'test'").groupby("participant").size().to_dict()


def test_a_result_of_version_1_gives_the_times_that_the_page_recorded():
    results = analyze([SAMPLE]).results
    times = [event["rt_ms"] for event in EVENTS if event.get("position")]
    # The robot waited 250 ms for a neutral word, and 350 ms for the other.
    slow, fast = (fmean(ms for ms in times if (ms > 325) == late) for late in (True, False))
    assert results["effects"]["alcohol_vs_neutral"]["mean_ms"] == pytest.approx(slow - fast)
    data = read_logs(SAMPLE)
    assert (data.source, data.sessions[0]["answers"]) == ("online", {"age": 18})
    assert list(data.tables["puzzles"]["solved"]) == [1, 1]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig") + b"\0" * 50,
        lambda text: textwrap.fill(text, 70, initial_indent="> ", subsequent_indent="> ").encode(),
        lambda text: json.dumps(json.loads(text), indent=2).replace("\n", "\r\n").encode(),
    ],
    ids=["UTF-16", "padded", "mailed", "indented"],
)
def test_a_result_as_programs_resave_it_is_read_the_same(tmp_path, saved):
    (path := tmp_path / "result.txt").write_bytes(saved(parcel("ann")))
    assert read_logs(path).trials.equals(read_logs(handed_in(tmp_path, a=parcel("ann"))).trials)


def test_each_mishap_is_named_and_nobody_counts_twice(tmp_path):
    edited = parcel("eve").replace('"rt_ms":2', '"rt_ms":1', 1)
    folder = handed_in(
        tmp_path,
        retried=parcel("ann", end=HALF) * 2 + parcel("ann", first=HALF),
        first=parcel("bob"),
        again=parcel("bob", "later"),
        left=parcel("cat", end=HALF),
        cut=parcel("dan", end=HALF) + parcel("dan", first=HALF)[:200],
        edited=edited + '[{"trial_type":"html-keyboard-response"}]',
        forged=parcel("fay", events=[*EVENTS[:HALF], *EVENTS[HALF - 2 :]]),
        newer=parcel("gus", strooplab_result=2),
    )
    data = read_logs(folder)
    assert counts(data) == {"ann": 8, "bob": 8, "cat": 4, "dan": 4}
    assert data.people_left_out == dict.fromkeys(("eve", "fay"), "no readable log")
    assert all(not session["started"].startswith("2100") for session in data.sessions)
    for said in (data.notes, study_status(folder).warnings):
        for words in (
            "7 (2 complete, 2 unfinished, 1 repeated, 2 damaged)",
            "counted once: ann",
            "again.txt: bob took part more than once",
            "as far as they got: cat, dan",
            "cut.txt: the result of dan is cut off",
            "edited.txt: the result of eve is cut off or was edited",
            "edited.txt: left out text that is no strooplab result",
            "forged.txt: the result of fay does not fit its plan",
            "newer.txt: a result needs a newer strooplab",
        ):
            assert words in "\n".join(said)


@pytest.mark.parametrize("who", ["../../x", "=1+1", "a/b", "con" * 40])
def test_an_unsafe_id_stays_text_and_inside_the_folder(tmp_path, who):
    merge_folders([handed_in(tmp_path, a=parcel(who))], tmp_path / "data")
    [session] = study_status(tmp_path / "data").sessions
    assert session["participant"][0].isalnum() and len(session["participant"]) <= 64
    assert {path.name for path in tmp_path.iterdir()} == {"in", "data"}


def test_merged_results_are_logs_that_grow_and_stay_withdrawn(tmp_path):
    data = tmp_path / "data"
    folder = handed_in(tmp_path, a=parcel("ann", end=HALF), b=parcel("bob"))
    assert merge_folders([folder], data).added == 2
    withdraw(data, "bob")
    merged = merge_folders([handed_in(tmp_path, a=parcel("ann"))], data)
    assert (merged.added, merged.updated) == (0, 1)
    shutil.copytree(folder, data / "in")
    assert counts(read_logs(data)) == {"ann": 8}


@pytest.mark.slow
def test_analyze_status_and_export_take_the_zip_that_jatos_exports(strooplab, tmp_path):
    with zipfile.ZipFile(tmp_path / "results.zip", "w") as archive:
        archive.writestr("metadata.json", "{}")
        for number, who in enumerate(("ann", "bob", "cat")):
            archive.writestr(f"study_result_{number}/comp-result_{number}/data.txt", parcel(who))
    assert "sessions complete 3 of 3" in strooplab("status", "results.zip").stdout
    strooplab("analyze", "results.zip", "--out", "report")
    assert "browser" in (tmp_path / "report" / "report.html").read_text(encoding="utf-8")
    strooplab("export", "results.zip", "--format", "bids", "--out", "bids")
    assert len(list((tmp_path / "bids").rglob("*-simulated_events.tsv"))) == 3


def test_a_file_that_holds_no_result_is_refused(tmp_path):
    with pytest.raises(StrooplabError, match=r"a\.txt: holds no result"):
        study_status(handed_in(tmp_path, a="Dear all") / "a.txt")
