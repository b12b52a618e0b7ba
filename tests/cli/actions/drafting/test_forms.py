import pytest

from strooplab.cli.actions.drafting.forms import STEP_KINDS, step_form, value_at
from strooplab.cli.actions.drafting.offers import offers
from strooplab.cli.actions.drafting.saving import save
from strooplab.cli.actions.drafting.view import entries
from strooplab.experiment import load_protocol
from strooplab.experiment.design.protocol import Protocol
from support.drafts import EXAMPLES, drafted, write_example
from support.tasks import write_cueing

BLOCK = '[[step]]\nkind = "block"\n'


def test_every_key_has_a_field_and_every_step_its_words(tmp_path):
    fields = drafted(write_example("standard", tmp_path)).fields()
    assert {field.keys[0] for field in fields} == Protocol.model_fields.keys() - {"tasks"}
    for kind, model in STEP_KINDS.items():
        form = step_form("0", {"kind": kind}, tmp_path)
        keys = {field.keys[2] for field in form.fields}
        assert model.model_fields.keys() - keys <= {"kind", "pictures", "positions"}
        assert form.about and all(model.model_fields[key].title for key in keys - {"file"})


@pytest.mark.parametrize("example", EXAMPLES)
def test_what_a_field_shows_is_read_back_as_its_value(tmp_path, example):
    draft = drafted(write_example(example, tmp_path))
    filled = [field for field in draft.fields() if draft.text_of(field)]
    assert filled or example
    for field in filled:
        value, read = value_at(draft.data, field.keys), field.notation.read(draft.text_of(field))
        assert read in (value, {"one_of": value}), field.name


def test_a_labs_own_task_gets_its_form_from_its_settings(tmp_path):
    path, code = write_cueing(tmp_path), tmp_path / "cueing" / "task.py"
    more = (
        "    shape: Literal['dot', 'star'] = Field('dot', description='What appears.')\n"
        "    loud: bool = False\n    leads: list[int] = [150, 250]\n"
        "    odd: int | list[int] = 1\n    distance: float"
    )
    imports = "from typing import Literal\nfrom pydantic import Field\n"
    code.write_text(imports + code.read_text().replace("    distance: float", more))
    typed = {"distance": "0,25", "shape": "star", "loud": "yes", "leads": "90\n80", "odd": "[2]"}
    draft = drafted(path, *(("type", f"tasks/cueing/{k}", text) for k, text in typed.items()))
    [form] = [form for form in draft.settings if form.title == "Spatial cueing task"]
    assert [(field.title, field.notation.control) for field in form.fields] == [
        ("Response keys", "line"),
        ("Shape", "choice"),
        ("Loud", "check"),
        ("Leads", "lines"),
        ("Odd", "line"),
        ("Distance", "line"),
    ]
    assert form.fields[1].about == "What appears."
    assert entries(draft, form, draft.load())[0].default == "f, j"
    save(draft.draft, path)
    task = load_protocol(path).task("cueing")
    assert [getattr(task, key) for key in typed] == [0.25, "star", True, [90, 80], [2]]
    wrong = drafted(path, ("type", "tasks/cueing/odd", "true"))
    assert wrong.load() is None and list(wrong.problems) == ["tasks/cueing/odd"]


@pytest.mark.parametrize(
    ("name", "text", "value"),
    [
        ("timing/blank_ms", "400 to 900", [400, 900]),
        ("timing/blank_ms", "400–900", [400, 900]),
        ("timing/soa_ms", "−200 or 200", {"one_of": [-200, 200]}),
        ("timing/cue_ms", "100, 800", {"one_of": [100, 800]}),
        ("keys", "a s k l", ["a", "s", "k", "l"]),
        ("arms", "no drink, drink,", ["no drink", "drink"]),
        ("colours", "red\ntan, TAN, #da8", ["red", {"name": "tan", "word": "TAN", "rgb": "#da8"}]),
        ("step/0/labels", "list = 007\nn = 7", {"list": "007", "n": 7}),
        ("counterbalance_order", "yes", True),
    ],
)
def test_values_are_typed_as_people_write_them(tmp_path, name, text, value):
    draft = drafted(write_example(BLOCK, tmp_path), ("type", name, text))
    assert value_at(draft.data, tuple(name.split("/"))) == value


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ([("type", "step/0/trials", "50")], "Use 36 or 72"),
        ([("type", "step/0/trials", "many")], "whole number"),
        ([("type", "step/0/trials", "9000")], "too large"),
        ([("type", "timing/deadline_ms", "1,500")], "thousands or decimals"),
        ([("type", "timing/deadline_ms", "1.500")], "thousands or decimals"),
        ([("type", "timing/blank_ms", "0.5")], "in milliseconds"),
        ([("type", "timing/trial_ms", "500")], "too short"),
        ([("type", "step/0/timing/fixation_ms", "-50")], "too small"),
        ([("type", "keys", "d, f, j")], "four different keys"),
        ([("type", "colours", "red\ngren")], "Did you mean"),
        ([("type", "contrasts", "kind=a,b")], "no column"),
        ([("type", "step/0/arm", "x")], "no arm"),
        ([("type", "font", "No Such Font")], "No Such Font"),
        ([("type", "step/0/max_run", "ink = 1")], "own order"),
        ([("type", "background", "chain"), ("type", "display", "plain")], "no card to colour"),
        ([("type", "step/0/task", "flanker"), ("type", "tasks/flanker/size", "3")], "too large"),
        ([("add", "text"), ("up", "step/1"), ("type", "step/1/text", "")], "Fill this in"),
        ([("add", "text"), ("type", "step/1/file", "gone.txt")], "cannot be read"),
        ([("paste", "step/0/items", "word\tink\na\tred\nb\tpink")], "items.csv, row 3"),
        ([("paste", "step/0/items", "word\n=1+1")], "formula"),
    ],
)
def test_a_mistake_is_put_at_the_field_that_caused_it(tmp_path, changes, words):
    draft = drafted(write_example(BLOCK, tmp_path), *changes)
    assert draft.load() is None
    assert list(draft.problems) == [changes[-1][1]]
    assert words in draft.problems[changes[-1][1]]


def test_a_misspelt_key_gets_a_field_by_which_it_is_removed(tmp_path):
    path = write_example(BLOCK + "trails = 36\n", tmp_path)
    draft = drafted(path)
    assert draft.load() is None and 'Did you mean "trials"' in draft.problems["step/0/trails"]
    assert drafted(path, ("type", "step/0/trails", "")).load()


def test_the_fix_that_a_message_names_is_offered_and_works(tmp_path):
    path, mistake = write_example(BLOCK, tmp_path), ("type", "step/0/max_run", "ink = 1")
    draft = drafted(path, mistake)
    draft.load()
    [offer] = [offer for field in draft.fields() for offer in offers(draft, field)]
    assert drafted(path, mistake, ("type", offer.field.name, offer.text)).load().pairing == "all"


def test_a_default_that_depends_on_other_keys_is_shown_as_it_holds(tmp_path):
    draft = drafted(write_example(BLOCK, tmp_path), ("type", "step/0/task", "mixed"))
    for protocol in (draft.load(), None):
        shown = {e.field.keys[-1]: e.default for e in entries(draft, draft.steps[0], protocol)}
        assert (shown["trials"], shown["neutral"]) == ("64", "no")
