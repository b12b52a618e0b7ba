"""Protocols, simulated sessions and study folders, as each released format version stored them."""

import hashlib
import json
import shutil

import pytest

from strooplab.analysis import Options, analyze
from strooplab.experiment.design.protocol import load_protocol
from strooplab.experiment.records.study import Study
from support.paths import FROZEN
from support.sessions import cards_dealt, record_of, sit, trials_of

SAMPLE = FROZEN / "session-v1"


def test_the_protocol_keeps_its_hash_and_the_session_resumes_with_the_same_cards(tmp_path):
    shutil.copytree(SAMPLE, tmp_path, dirs_exist_ok=True)
    protocol = load_protocol(SAMPLE / "protocol.toml")
    assert protocol.fingerprint() == record_of(SAMPLE)["protocol_hash"]
    assert sit(protocol, tmp_path, again=True, source="simulated")["completed"]
    sit(protocol, tmp_path / "whole", seed=record_of(SAMPLE)["seed"])
    assert trials_of(tmp_path)[:24] == trials_of(SAMPLE)
    assert cards_dealt(trials_of(tmp_path)) == cards_dealt(trials_of(tmp_path / "whole"))


def test_the_session_is_listed_and_analysed(strooplab):
    (session,) = json.loads(strooplab("status", SAMPLE, "--json").stdout)
    assert (session["cards"], session["stopped"]) == (19, "escape")
    results = json.loads(strooplab("analyze", SAMPLE, "--json", "--no-report").stdout)
    assert results["simulated"]


RELEASED = json.loads((FROZEN / "cards-v1.json").read_bytes())


@pytest.mark.parametrize("case", RELEASED)
def test_a_released_protocol_keeps_its_hash_and_deals_the_same_cards(tmp_path, case):
    name, seed = case.split()
    record = sit(load_protocol(name), tmp_path, seed=int(seed))
    rows = trials_of(tmp_path)
    # How often a practice is repeated depends on the simulated person.
    first_try = {row["step"]: row["block"] for row in reversed(rows)}
    rows = [row for row in rows if row["phase"] != "practice" or row["block"] in first_try.values()]
    columns = ["step", "position", "artwork", "word", "ink_colour", "background_colour"]
    columns += ["hand_order", "puzzle"]
    cards = json.dumps([[row[column] for column in columns] for row in rows])
    digest = hashlib.sha256(cards.encode()).hexdigest()[:16]
    assert [record["protocol_hash"], record["group"], digest] == RELEASED[case]


def test_a_session_of_version_2_is_analysed_and_resumes_with_the_trials_that_it_was_dealt(
    strooplab, tmp_path
):
    shutil.copytree(FROZEN / "session-v2", tmp_path, dirs_exist_ok=True)
    protocol = load_protocol(tmp_path / "protocol.toml")
    assert sit(protocol, tmp_path, again=True, source="simulated")["completed"]
    rows = [row for row in trials_of(tmp_path) if row["phase"] == "test"]
    dealt = [[row[c] for c in ("word", "target", "congruency", "soa_ms")] for row in rows]
    assert dealt == json.loads((FROZEN / "dealt-v2.json").read_bytes())
    log = "sub-007_ses-1_trials.csv"
    results = json.loads(strooplab("analyze", log, "--json", "--no-report").stdout)
    assert {"alcohol_vs_neutral", "flanker"} <= set(results["effects"])


def dealt_digest(name, folder):
    """The start of each step's first run, which does not depend on the simulated person."""
    record, steps = sit(load_protocol(name), folder), {}
    for row in trials_of(folder):
        shown = [row.get(c) for c in ("word", "ink_colour", "target", "congruency", "puzzle")]
        steps.setdefault(row["step"], []).append(shown)
    dealt = json.dumps([rows[:8] for rows in steps.values()]).encode()
    return [record["protocol_hash"], record["group"], hashlib.sha256(dealt).hexdigest()[:16]]


ADDED = json.loads((FROZEN / "cards-v2.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize("name", ADDED)
def test_a_protocol_of_version_2_keeps_its_hash_and_deals_the_same_trials(tmp_path, name):
    assert dealt_digest(name, tmp_path) == ADDED[name]


def key_paths(value, path=""):
    items = value.items() if isinstance(value, dict) and path != ".files" else ()
    return {path}.union(*(key_paths(item, f"{path}.{key}") for key, item in items))


OPTIONS = Options(model=("mixed", "exgauss"), equivalence=20, splits=50)


@pytest.mark.slow
def test_a_stations_folder_with_a_labs_task_and_a_questionnaire_opens_whole(tmp_path):
    """Station 1 of 2 ran four people. One withdrew, one was renamed, and 007 has not finished."""
    folder = shutil.copytree(FROZEN / "study-v2", tmp_path / "study")
    study, protocol = Study(data := folder / "data"), load_protocol(folder / "study.toml")
    assert (sorted(study.participants()), str(study.share())) == (["001", "003", "007"], "1/2")
    assert study.withdrawals.covers("005")
    before = trials_of(data)
    assert sit(protocol, data, again=True, source="simulated")["completed"]
    assert trials_of(data)[: len(before)] == before
    targets = [row["target"] for row in trials_of(data) if row["phase"] == "test"]
    expected = json.loads((folder / "expected.json").read_bytes())
    assert targets == expected["targets"]
    assert set(expected["result_keys"]) <= key_paths(analyze(data, OPTIONS).results)
