"""A protocol and an unfinished simulated session, as format version 1 stored them."""

import json
import shutil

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
