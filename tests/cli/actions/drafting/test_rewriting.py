import tomllib
from copy import deepcopy
from random import Random

import pytest

from strooplab.cli.actions.drafting.rewriting import rewritten
from support.drafts import EXAMPLES, write_example

ODD = '''# Top
name = "odd"   # stays
tasks.flanker.size = 0.1
text = """
[[step]]
# no comment
"""

[[contrasts]]
name = "a"
compare.x = ["b", "c"]

# About the first
[[step]]
kind = "block"
timing = { blank_ms = 200, fixation_ms = 0 }  # quick
[step.labels]
list = "a"

[ timing ]
blank_ms = [
  400,  # low
  900,
]

[[step]]  # the second
kind = "block"
where.a = "b"
where.c = ["d"]'''
LISTED = 'step = [{ kind = "block" }, { kind = "rest", duration_s = 1 }]  # both\n'
VALUES = [None, 3, 0.5, True, 'a "b" \\e', "\nü\n'''\"\"\"\x1b\\", 'a\nb"', [1, 2], {"one_of": [1]}]
TABLES = [(), ("timing",), ("where",), ("labels",), ("tasks", "flanker"), ("tasks", "simon")]
KEYS = ["name", "blank_ms", "list", "a", "two words", "size", "contrasts", "timing", "labels"]


def change_by_chance(data, origins, rng):
    steps = data["step"]
    for _ in range(rng.randint(1, 4)):
        table = rng.choice([data, rng.choice(steps)])
        for key in rng.choice(TABLES):
            table[key] = table[key] if isinstance(table.get(key), dict) else {}
            table = table[key]
        key, value = rng.choice(KEYS), deepcopy(rng.choice(VALUES))
        table[key] = value
        if value is None:
            del table[key]
    pairs = [*zip(origins, steps, strict=True), (99, {"kind": "text", "text": "new"})]
    origins[:], steps[:] = zip(*rng.sample(pairs, rng.randint(1, len(pairs))), strict=True)


@pytest.mark.parametrize(
    "example", ["emotional", "stroopd", "flanker", 2, ODD, LISTED], ids=range(6)
)
def test_any_change_is_read_back_by_pythons_own_parser(tmp_path, example):
    text, rng = write_example(example, tmp_path).read_text(encoding="utf-8"), Random(1)
    for _ in range(25):
        data = tomllib.loads(text)
        origins = list(range(len(data["step"])))
        change_by_chance(data, origins, rng)
        assert tomllib.loads(rewritten(text, data, origins)) == data


@pytest.mark.parametrize("example", EXAMPLES)
def test_only_the_changed_line_is_written(tmp_path, example):
    text = write_example(example, tmp_path).read_text(encoding="utf-8")
    data = tomllib.loads(text)
    data["step"][-1]["extra"] = "last"
    written = rewritten(text, data, range(len(data["step"])))
    assert written.replace('extra = "last"\n', "") == text != written


def test_comments_move_with_their_step_and_headings_stay():
    text = (
        'name = "a"  # mine\n\n# The test\n\n# Easy\n[[step]]\nkind = "x"\ntrials = 72  # even\n\n'
        '[[step]]\nkind = "y"\n\n# Hard\n[[step]]\nkind = "z"\n# repeat = 2\n\n# The end\n'
    )
    steps = [{"kind": "z"}, {"kind": "new"}, {"kind": "x", "trials": 36}]
    wanted = {"name": "b", "arms": ["c"], "timing": {"blank_ms": 5}, "step": steps}
    assert rewritten(text, wanted, [2, 3, 0]) == (
        'name = "b"  # mine\narms = ["c"]\n\n[timing]\nblank_ms = 5\n\n# The test\n\n'
        '# Hard\n[[step]]\nkind = "z"\n# repeat = 2\n\n[[step]]\nkind = "new"\n\n'
        '# Easy\n[[step]]\nkind = "x"\ntrials = 36  # even\n\n# The end\n'
    )
