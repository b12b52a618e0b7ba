"""A protocol and an unfinished simulated session, as format version 1 stored them."""

import hashlib
import json
import shutil

import pytest

from strooplab.experiment.design.protocol import load_protocol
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
