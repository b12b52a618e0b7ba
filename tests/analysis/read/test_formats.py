"""Zip files, old and open workbooks, and SPSS and Stata files."""

import io
import struct
import zipfile

import pandas as pd
import pyreadstat
import pytest
import xlwt

from strooplab.stimuli.tablefile import read_table
from support import exports as x
from support.exports import found, read, refusal, save, truth

ROWS = x.plain_rows("007", "Zoë")
GRID = [[], ["My data"], list(ROWS[0]), *(list(row.values()) for row in ROWS)]


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def xls():
    book = xlwt.Workbook()
    book.add_sheet("empty")
    sheet = book.add_sheet("data")
    for row, cells in enumerate(GRID):
        for column, value in enumerate(cells, 1):
            sheet.write(row, column, value)
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(repeat=""):
    def cell(value):
        if isinstance(value, int | float):
            return f'<table:table-cell office:value-type="float" office:value="{value}"{repeat}/>'
        text = f"<text:p>{value or ''}</text:p>"
        return f'<table:table-cell office:value-type="string">{text}</table:table-cell>'

    tall = repeat.replace("columns", "rows")
    rows = "".join(
        f"<table:table-row{tall}>{''.join(map(cell, r))}</table:table-row>" for r in GRID
    )
    table = f'<table:table table:name="data">{rows}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:document-content>{table}</office:document-content>",
        }
    )


@pytest.mark.parametrize("make", [xls, ods])
def test_other_workbooks(tmp_path, make):
    path = save(tmp_path, f"a.{make.__name__}", make())
    assert found(read(tmp_path)) == truth("007", "Zoë")
    assert [number for number, _ in read_table(path, "subject")[:2]] == [3, 4]


@pytest.mark.parametrize("ending", ["sav", "zsav", "dta"])
def test_spss_and_stata_with_value_labels(tmp_path, ending):
    table = pd.DataFrame(ROWS).assign(rt=lambda t: pd.to_numeric(t["rt"]) / 1000)
    codes, labels = pd.factorize(table["condition"])
    table, labels = table.assign(condition=codes), {"condition": dict(enumerate(labels))}
    path = tmp_path / f"a.{ending}"
    if ending == "dta":
        table.to_stata(path, write_index=False, value_labels=labels, version=118)
    else:
        pyreadstat.write_sav(table, path, variable_value_labels=labels, compress=ending == "zsav")
    assert found(read(tmp_path)) == truth("007", "Zoë")
    path.write_bytes(path.read_bytes()[:-400])
    assert f"a.{ending}: cannot be read" in refusal(path)


def test_a_zip_file_is_a_folder_also_beside_its_unpacked_copy(tmp_path):
    files = {f"data/{who}.csv": x.table(x.plain_rows(who)) for who in "ab"}
    path = save(tmp_path, "data.zip", zipped(files | {"a.png": b"\0", "inner.zip": zipped(files)}))
    data = read(path)
    assert found(data) == truth("a", "b")
    assert [file.path for file in data.files] == [path / name for name in files]
    assert ["a.png" in data.notes[0], "inner.zip" in data.notes[1]] == [True, True]
    save(tmp_path, "data/a.csv", files["data/a.csv"])
    assert found(read(tmp_path)) == truth("a", "b")


def test_a_damaged_zip_file_stops_the_run_unless_told(tmp_path):
    save(tmp_path, "a.csv", x.plain_rows("a"))
    whole = zipped({"b.csv": x.table(x.plain_rows("b"))})
    for content in (whole[:-30], whole[:60] + b"x" * 9 + whole[69:]):
        save(tmp_path, "b.zip", content)
        assert "cut off, damaged" in refusal(tmp_path)
        assert found(read(tmp_path, skip_unreadable=True)) == truth("a")


def test_sizes_are_refused_before_loading(tmp_path):
    content = bytearray(zipped({"a.csv": "subject,rt\n"}))
    struct.pack_into("<I", content, content.index(b"PK\1\2") + 24, 2 * 10**9)  # the unpacked size
    assert "unpacks to over 1,000 MB" in refusal(save(tmp_path, "a.zip", bytes(content)))
    vast = ods(' table:number-columns-repeated="16000"')
    assert "over 10,000,000 cells" in refusal(save(tmp_path, "a.ods", vast))
    pyreadstat.write_sav(pd.DataFrame(ROWS), path := tmp_path / "a.sav")
    content = bytearray(path.read_bytes())
    struct.pack_into("<i", content, 80, 10**9)  # the number of cases
    assert "more than strooplab reads" in refusal(save(tmp_path, "a.sav", bytes(content)))


@pytest.mark.parametrize("count", [199, 200, 201, 401])
def test_small_files_parsed_together_keep_their_own_rows(tmp_path, count):
    """Among them are files that must be parsed alone, and files with another order of columns."""
    shapes = [
        "trial,type,rt,remark\n1,congruent,{0},\n2,conflict,{1},\n",
        'trial,type,rt,remark\n"1","congruent","{0}","say ""a"" now"\n2,conflict,{1},\n',
        'trial,type,rt,remark\n1,congruent,{0},"a, b"\n\n2,conflict,{1},\n',
        "remark,rt,type,trial\n,{0},congruent,1\n,{1},conflict,2\n",
    ]
    for n in range(count):
        save(tmp_path, f"p{n}.csv", shapes[n // 3 % 4].format(400 + n, 900 + n))
    got = read(tmp_path).trials[["participant", "rt_ms"]].to_numpy().tolist()
    assert got == [[f"p{n}", base + n] for n in range(count) for base in (400, 900)]
