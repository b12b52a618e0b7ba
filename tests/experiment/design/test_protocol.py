import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from strooplab.experiment.design.protocol import Protocol, load_protocol, protocol_path
from strooplab.stimuli.errors import StrooplabError
from support.sessions import SHORT, protocol_of, sit, step, trials_of, write_protocol

ALL = 'pairing = "all"\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            SHORT * 2 + step(trials=50),
            "step 3: 50 trials cannot be balanced over 3 conditions and 4 colours. Use 36 or 72.",
        ),
        (step(task="mixed", trials=72), "Use 64 or 128."),
        (step(trials=10), "Use 36."),
        (step(trails=72), 'step 1: there is no key "trails". Did you mean "trials"?'),
        (step("blok"), 'there is no kind "blok". Did you mean "block"?'),
        (step(task="Ink"), 'task cannot be "Ink". Did you mean "ink"?'),
        (step(trials="72"), "trials must be a whole number, without quotes"),
        (step(trials=0), "Use 1 or more"),
        (step(trials=36_000_000), "Use 2000 or less"),
        (step(repeat=0), "repeat must be from 1 to 100"),
        (step(hand="labels"), '"hand" belongs at the top of the file'),
        ('hand = "memorized"\n' + SHORT, 'Did you mean "memorised"?'),
        (
            "[timing]\ndeadline = 9\n" + SHORT,
            '[timing]: there is no key "deadline". Did you mean "deadline_ms"?',
        ),
        ("[timing]\nfixation_ms = 0.5\n" + SHORT, "use 500 for 0.5 s"),
        ("[timing]\nblank_ms = nan\n" + SHORT, "blank_ms"),
        ('keys = ["d", "d", "j", "k"]\n' + SHORT, "four different keys"),
        ('keys = ["d", "f", "j", "escape"]\n' + SHORT, 'keys cannot hold "escape"'),
        ('name = "=1+1"\n' + SHORT, "name must begin with a letter or digit"),
        ('language = "xx"\n' + SHORT, "language"),
        ('name = "x"\n', "there are no steps"),
        ('[step]\nkind = "block"\n', "[[step]]"),
        ("[[step]]\ntrials = 72\n", 'kind = "block"'),
        (ALL + 'background = "chain"\n' + step(), 'needs pairing = "pairs"'),
        (step(congruent_share=0.75), 'pairing = "all"'),
        (ALL + step(congruent_share=0.5, equal_frequency=True), "4 of the 16 pairings"),
        (ALL + step(congruent_share=0.95), "Use 0.2 to 0.8"),
        (step(task="mixed", neutral=True), "pure blocks only"),
        (step("text"), '"text" is missing'),
        (step("text", file="absent.txt"), "absent.txt"),
        (step("text", text="红色"), "step 1"),
        (step("question", name="age", text="?") * 2, '"age" is asked twice'),
    ],
)
def test_a_mistake_is_named_with_its_place_and_its_fix(tmp_path, text, message):
    with pytest.raises(StrooplabError, match=re.escape(message)) as refusal:
        protocol_of(tmp_path, text)
    assert str(tmp_path) in str(refusal.value)


def test_a_mistake_is_refused_before_a_window_or_a_folder_is_made(strooplab, tmp_path):
    write_protocol(tmp_path, step(trials=50))
    done = strooplab("run", "study.toml", "--participant", "1", ok=False)
    assert done.stderr.startswith("study.toml, step 1: 50 trials")
    assert not (tmp_path / "data").exists()
    assert 'Did you mean "stroopd"' in strooplab("simulate", "stroop", ok=False).stderr


@given(
    line=st.integers(0, 200),
    value=st.sampled_from(["0", "-1", "1e400", '""', "[]", "[[1]]", "{}", "true", "2020-01-01"]),
)
def test_any_value_in_any_place_is_accepted_or_refused_in_words(tmp_path_factory, line, value):
    lines = protocol_path("stroopd").read_text(encoding="utf-8").splitlines()
    settings = [number for number, text in enumerate(lines) if re.match(r"\w+ = ", text)]
    number = settings[line % len(settings)]
    lines[number] = f"{lines[number].split(' = ')[0]} = {value}"
    try:
        protocol = protocol_of(tmp_path_factory.mktemp("p"), "\n".join(lines))
    except StrooplabError as refusal:
        assert "study.toml" in str(refusal)
    else:
        assert len(protocol.step) == 10


def test_the_shortest_protocol_has_the_documented_defaults(tmp_path):
    record = sit(protocol_of(tmp_path, step(task="ink", trials=72)), tmp_path)
    rows = trials_of(tmp_path)
    assert list(record["key_map"]) == ["d", "f", "j", "k"]
    assert [row["phase"] for row in rows] == ["warmup"] + ["test"] * 72
    assert sum(row["congruency"] == "neutral" for row in rows[1:]) == 24
    assert {(row["background_colour"], row["fixation_ms"]) for row in rows} == {("grey", "500.000")}


def test_the_hash_follows_the_settings_and_the_texts_but_not_the_layout(tmp_path):
    def fingerprint(text, consent="Hello"):
        (tmp_path / "consent.txt").write_text(consent, encoding="utf-8")
        return protocol_of(tmp_path, text + step("consent", file="consent.txt")).fingerprint()

    plain = fingerprint(step())
    assert plain == fingerprint('# a comment\nhand = "memorised"\n' + step(trials=72))
    assert len({plain, fingerprint(step(trials=36)), fingerprint(step(), "Goodbye")}) == 3


@pytest.mark.slow
@pytest.mark.parametrize("name", ["stroopd", "classic", "demo", "planning"])
def test_a_copy_is_commented_valid_and_never_overwrites(strooplab, tmp_path, name):
    strooplab("protocol", "copy", name, "mine.toml")
    assert (tmp_path / "mine.toml").read_text(encoding="utf-8").count("#") > 5
    assert load_protocol(tmp_path / "mine.toml").step == load_protocol(name).step
    assert "Its name is mine" in strooplab("protocol", "check", "mine.toml").stdout
    assert "exists already" in strooplab("protocol", "copy", name, "mine.toml", ok=False).stderr


def test_the_steps_offered_in_comments_are_valid(tmp_path):
    text = protocol_path("stroopd").read_text(encoding="utf-8")
    (tmp_path / "consent.txt").write_text("Our study", encoding="utf-8")
    protocol = protocol_of(tmp_path, re.sub(r"(?m)^# (\[\[step|\w+ = )", r"\1", text))
    assert len(protocol.step) == 15
    assert sit(protocol, tmp_path)["completed"]


@pytest.mark.parametrize(
    "text",
    [
        SHORT,
        'colours = ["red", "green", "blue"]\n[timing]\nblank_ms = [100, 200]\n' + step(),
        step(task="flanker"),
        step(task="flanker") + step(task="simon"),
        step() + 'items = [{ word = "sky", count = 18, category = "a" }]\n',
    ],
)
def test_the_copy_in_a_session_file_is_a_protocol_with_the_keys_that_were_used(tmp_path, text):
    record = sit(protocol_of(tmp_path, text), tmp_path)
    copy = Protocol.model_validate(record["protocol"]).settings()
    # The addresses of a published study hold completion codes, and so stay out of the logs.
    assert copy["browser"].pop("return_url") == copy["browser"].pop("declined_url") == ""
    assert copy == record["protocol"]
    assert record["protocol"].get("keys", list(record["key_map"])) == list(record["key_map"])


def test_a_protocol_has_a_json_schema_as_in_the_first_release():
    assert "trials" in Protocol.model_json_schema()["$defs"]["Block"]["properties"]
