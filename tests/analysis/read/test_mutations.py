"""Whatever is done to a file, reading ends in a sound data set or in one message."""

import gzip
import io
import random
import re

import numpy as np
import openpyxl
import pytest

from strooplab.stimuli.errors import StrooplabError
from support import exports as x
from support.paths import FROZEN

CELLS = (
    *("", " ", "0", "1", "-1", "2", "NA", "None", "1e999", "1e99", "9" * 30, "1,234", "1.5", "²"),
    *("٣", '"', "[", "{", "true", "congruent", "practice", "reading", "rt", "trial", "subject"),
    *(
        "@row",
        "@run",
        "word",
        "session",
        "block",
        "=1+1",
        "\0",
        "\n",
        "\t",
        ";",
        "é",
        "\\ud83d",
        "x" * 400,
    ),
)
OPTIONS = (
    *[{}] * 8,
    {"skip_damaged": True},
    {"skip_damaged": True, "skip_unreadable": True, "participant_column": ("@run",)},
    {"no_header": True, "rt_column": "8", "accuracy_column": "@none"},
    {"session_column": "@file", "rt_unit": "s", "decimal": "comma"},
    {"participant_column": ("@folder",), "deadline_ms": 900, "keep": ("@file=*",)},
)


def workbook():
    book = openpyxl.Workbook()
    rows = x.plain_rows("a", "b")
    for row in (rows[0], *(row.values() for row in rows)):
        book.active.append(list(row))
    book.save(file := io.BytesIO())
    return file.getvalue()


def samples():
    files = {
        kind: (name.format("a"), make("a").encode()) for kind, (_, name, make) in x.TOOLS.items()
    }
    files |= {p.stem: (p.name, p.read_bytes()) for p in sorted(FROZEN.glob("read-v1/*.csv"))}
    pairs = "".join(f"{n},{10 + n / 7:.2f},{20 - n / 3:.2f}\n" for n in range(9))
    long = "".join(f"{n},con,{500 + n}\n{n},inc,{620 - n}\n" for n in range(9))
    return files | {
        "pairs": ("pairs.csv", f"id,congruent,incongruent\n{pairs}".encode()),
        "long": ("long.csv", f"id,condition,rt\n{long}".encode()),
        "psytoolkit": ("a.txt", x.psytoolkit_text("a").encode()),
        "xlsx": ("a.xlsx", workbook()),
        "gzip": ("a.csv.gz", gzip.compress(x.table(x.plain_rows("a")).encode(), mtime=0)),
    }


SAMPLES = samples()


def mutated(data, rng):
    at = rng.randrange(len(data) + 1)
    lines = data.split(b"\n")
    line = rng.randrange(len(lines))
    cell = rng.choice(CELLS).encode()
    tokens = re.findall(rb"[\w.]+", data[: rng.choice((200, len(data)))]) or [b"x"]
    token = rng.choice(tokens)
    match rng.randrange(11):
        case 0:
            return data[:at]
        case 1:
            return data[:at] + rng.randbytes(rng.randrange(1, 5)) + data[at + rng.randrange(40) :]
        case 2:
            return b"\n".join(lines[: rng.randrange(1, 6)]) + b"\n"
        case 3:
            return b"\n".join(
                lines[:line] + rng.choices(lines, k=rng.randrange(3)) + lines[line + 1 :]
            )
        case 4:
            return data[:at] + data[at:].replace(token, cell, 1)
        case 5:
            return data.replace(token, cell)
        case 6:
            return data.replace(token, rng.choice(tokens))
        case 7:
            return data + data[at * rng.randrange(2) :]
        case 8:
            return data.decode(errors="replace").encode(
                rng.choice(("utf-16", "utf-16-be", "utf-32"))
            )
        case 9:
            return data.replace(bytes([rng.choice(b',\t."')]), bytes([rng.choice(b",;\t |.")]))
    column = rng.randrange(lines[0].count(b",") + 1)
    rows = [row.split(b",") for row in lines[1:]]
    return b"\n".join(lines[:1] + [b",".join([*r[:column], cell, *r[column + 1 :]]) for r in rows])


def try_one(folder, kind, seed):
    rng = random.Random(f"{kind} {seed}")
    name, whole = SAMPLES[kind]
    data = whole
    for _ in range(rng.randrange(1, 4)):
        data = mutated(data, rng)
    folder = folder / str(seed)
    x.save(folder, name, data)
    if rng.random() < 0.2:
        x.save(folder, "more/" + name, mutated(whole, rng))
    try:
        result = x.read(folder, **rng.choice(OPTIONS))
    except StrooplabError as error:
        assert str(error).strip()
        return False
    trials = result.trials
    assert trials["congruency"].isin(["congruent", "neutral", "incongruent"]).all()
    assert trials[["participant", "session", "block", "trial"]].notna().all().all()
    assert trials["rt_ms"].dropna().between(0, np.inf, inclusive="left").all()
    assert trials.loc[trials["rt_ms"].notna(), "correct"].isin([0, 1]).all()
    assert trials.columns.is_unique
    return True


@pytest.mark.slow
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", SAMPLES)
def test_no_mutation_ends_in_a_traceback(tmp_path, kind):
    results = [try_one(tmp_path, kind, seed) for seed in range(40)]
    assert not all(results)
    assert any(results) or kind in ("psytoolkit", "xlsx", "gzip")
