"""The rules that the Psych-DS validator's error reference lists."""

import csv
import json
import re

import pytest

FILE_NAME = r"([a-z]+-[a-zA-Z0-9]+)(_[a-z]+-[a-zA-Z0-9]+)*_data\.csv"
KEYWORDS = "study|site|subject|session|task|condition|trial|stimulus|description"


@pytest.fixture(params=["lab", "planning"])
def root(request, lab, planning, strooplab, tmp_path):
    if request.param == "lab":
        return lab.psychds
    strooplab("export", planning, "--format", "Psych-DS", "--out", "p")
    assert len(list(tmp_path.rglob("*_task-planningmoves_data.csv"))) == 4
    return tmp_path / "p"


@pytest.mark.slow
def test_the_data_set_follows_the_standard(root):
    description = json.loads((root / "dataset_description.json").read_bytes())
    assert (description["@context"], description["@type"]) == ("https://schema.org/", "Dataset")
    assert description["name"] and description["description"]
    declared = description["variableMeasured"]
    assert all(v["@type"] == "PropertyValue" and v["description"] for v in declared)
    assert next(v for v in declared if v["name"] == "rt_ms")["unitText"] == "ms"
    headers = set()
    for path in (root / "data").glob("*.csv"):
        assert re.fullmatch(FILE_NAME, path.name)
        assert all(re.fullmatch(KEYWORDS, key) for key in re.findall(r"([a-z]+)-", path.name))
        with path.open(encoding="utf-8", newline="") as file:
            header, *lines = csv.reader(file, strict=True)
        assert len(set(header)) == len(header)
        assert {len(line) for line in lines} == {len(header)}
        headers.update(header)
    assert sorted(v["name"] for v in declared) == sorted(headers)
    assert not any(path.read_bytes().startswith(b"\xef\xbb\xbf") for path in root.rglob("*.*"))


def test_the_cells_are_the_logs(lab, rows):
    files = list(lab.psychds.glob("data/subject-*_data.csv"))
    assert len(files) == 9
    for exported in map(rows, files):
        who, session = exported[0]["participant"], exported[0]["session"]
        assert exported == rows(lab.logs / f"sub-{who}_ses-{session}_trials.csv")
