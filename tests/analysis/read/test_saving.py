"""Files as people save them, damaged files, stray files and the limits."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pytest

from strooplab.analysis.read import read_logs
from strooplab.analysis.read.files import limits
from strooplab.stimuli.textfile import decode, read_toml
from support import exports as x
from support.exports import found, read, refusal, save, truth

PEOPLE = ("007", "Zoë")


def grid():
    rows = [
        {
            "Subject": who,
            "Word": t.word.replace("green", "grün"),
            "Ink": t.ink,
            "Correct": str(t.correct).upper(),
            "RT": x.seconds(t),
        }
        for who in PEOPLE
        for t in x.trials(who)
    ]
    return list(csv.reader(io.StringIO(x.table(rows))))


def text(rows=None, delimiter=",", end="\n"):
    return "".join(delimiter.join(row) + end for row in rows or grid())


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def as_excel_holds_them():
    header, *rows = grid()
    return [["My data"], [], header] + [
        [*r[:3], r[3] == "TRUE", float(r[4]) if r[4] else None] for r in rows
    ]


SAVED = {
    "semicolons and decimal commas": lambda: text(delimiter=";").replace(".", ","),
    "quoted decimal commas": lambda: text(
        [[f'"{c.replace(".", ",")}"' for c in r] for r in grid()]
    ),
    "tabs": lambda: text(delimiter="\t"),
    "bars": lambda: text(delimiter="|"),
    "padded with spaces": lambda: text([[(c or "NA").ljust(9) for c in r] for r in grid()], " "),
    "BOM": lambda: text().encode("utf-8-sig"),
    "UTF-16": lambda: text(delimiter="\t", end="\r\n").encode("utf-16"),
    "UTF-16 without a mark": lambda: text().encode("utf-16-le"),
    "Windows-1252": lambda: text().encode("cp1252"),
    "Mac Roman": lambda: text(end="\r").encode("mac_roman"),
    "zeros after a power cut": lambda: text() + "\0" * 4000,
    "a DOS end mark": lambda: text() + "\x1a",
    "blank lines from Python on Windows": lambda: text(end="\r\r\n"),
    "trailing commas": lambda: text(end=",,\n"),
    "trailing commas in the rows only": lambda: text(end=",\n").replace(",\n", "\n", 1),
    "no last line end": lambda: text().rstrip(),
    "title rows": lambda: "Stroop data, class 9\nDate:,2024,,,\n\n" + text(),
    "sep line": lambda: "sep=;\n" + text(delimiter=";"),
    "empty rows": lambda: text().replace("\nZoë", "\n,,,,\n\nZoë", 3),
    "repeated headers": lambda: text(grid()[:9] + grid()[:1] + grid()[9:]),
    "capitals and spaces": lambda: text(
        [r[:1] + [c.upper() for c in r[1:]] for r in grid()], " , "
    ),
    "German booleans": lambda: text().replace("TRUE", "WAHR").replace("FALSE", "FALSCH"),
    "Russian booleans": lambda: text().replace("TRUE", "ИСТИНА").replace("FALSE", "ЛОЖЬ"),
    "each line in one cell": lambda: text([[f'"{",".join(r)}"'] for r in grid()]),
    "a row of totals": lambda: text() + "Total,,,42,41.2\n",
    "a row of units": lambda: text().replace("\n", "\n-,-,-,-,s\n", 1),
    "a footer": lambda: text() + "Exported on Monday\n",
    "row numbers from R": lambda: text([[str(n or ""), *r] for n, r in enumerate(grid())]),
    "gzip": lambda: gzip.compress(text().encode()),
    "xlsx": lambda: workbook(as_excel_holds_them(), [["notes"], ["none"]]),
    "xlsx with all in column A": lambda: workbook([[",".join(r)] for r in grid()]),
}


@pytest.mark.parametrize("how", SAVED)
def test_gives_the_same_as_the_clean_file(tmp_path, how):
    assert found(read(save(tmp_path, "data.csv", SAVED[how]()))) == truth(*PEOPLE)


def test_each_file_has_its_own_decimal_mark_and_unit(tmp_path):
    styles = {
        "a": lambda rt: f"{rt:,}",
        "b": lambda rt: f"{rt / 1000:.3f}".replace(".", ","),
        "c": lambda rt: f"{rt:,}".replace(",", "."),
    }
    for who, style in styles.items():
        save(
            tmp_path,
            f"{who}.csv",
            [r | {"rt": r["rt"] and style(r["rt"])} for r in x.plain_rows(who)],
        )
    assert found(read(tmp_path)) == truth(*"abc")


@pytest.mark.parametrize(
    ("words", "page"),
    [("Пожалуйста, нажмите пробел, чтобы начать", "cp1251"), ("Größe und Übung", "cp1252")],
)
def test_settings_in_a_windows_code_page(tmp_path, words, page):
    assert read_toml(save(tmp_path, "a.toml", f'text = "{words}"\r\n'.encode(page))) == {
        "text": words
    }


def test_no_break_spaces_around_a_setting_but_not_in_its_text(tmp_path):
    assert read_toml(save(tmp_path, "a.toml", 'a\xa0=\xa0"Prêt\xa0?"')) == {"a": "Prêt\xa0?"}


def test_a_picture_is_not_text():
    with pytest.raises(ValueError, match="not text"):
        decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)))


def test_a_polish_text_is_read_rightly_and_its_encoding_named(tmp_path, caplog):
    words = "Wyrażam zgodę na udział w badaniu"
    path = save(tmp_path, "a.toml", f'text = "{words}"'.encode("cp1250"))
    assert read_toml(path) == {"text": words}
    assert "a.toml: read as Windows-1250" in caplog.text


def test_the_encoding_of_data_is_named_and_can_be_overruled(tmp_path):
    path = save(tmp_path, "a.csv", text().encode("cp1252"))
    assert "Encoding: Windows-1252 (a.csv)" in read(path).decisions[-1]
    assert "Zoл" in found(
        read(
            save(tmp_path, "b.csv", x.table(x.plain_rows("Zoë")).encode("cp1252")),
            encoding="cp1251",
        )
    )
    assert "--encoding: must be an encoding" in refusal(path, encoding="hex")
    assert not any("Encoding" in line for line in read(save(tmp_path, "c.csv", text())).decisions)


@pytest.mark.parametrize("keep", range(1, 25))
def test_a_half_written_last_row_is_named_and_left_out(tmp_path, keep):
    rows = x.plain_rows("ab")
    rows[-1] |= {"condition": "incongruent", "rt": 1234}
    whole = x.table(rows)
    start = whole.rstrip().rindex("\n") + 1
    data = read(save(tmp_path, "a.csv", whole[: start + min(keep, len(whole) - start - 3)]))
    assert found(data)["ab"] == truth("ab")["ab"][:-1]
    assert "a.csv, line 25" in data.notes[0]


@pytest.mark.parametrize(
    "cell",
    [
        "7.45E+18",
        "1.137.400.000.002.980",
        "9,225,000,000,014,910",
        "01. Mai",
        "#VALUE!",
        "inf",
        "5l2",
    ],
)
def test_a_mangled_number_is_named_and_not_averaged(tmp_path, cell):
    rows = x.plain_rows("a", "b")
    rows[30]["rt"] = cell
    path = save(tmp_path, "a.csv", rows)
    assert f'a.csv, line 32: participant "b": rt is "{cell}"' in refusal(path)
    data = read(path, skip_damaged=True)
    assert (found(data), data.left_out) == (truth("a"), {"damaged": 24})


@pytest.mark.parametrize("factor", [1000, 0.001])
def test_one_participant_in_another_unit(tmp_path, factor):
    rows = x.plain_rows(*"abc")
    for row in rows[48:]:
        row["rt"] = row["rt"] and row["rt"] * factor
    assert 'participant "c"' in refusal(save(tmp_path, "a.csv", rows))


@pytest.mark.parametrize(
    "line",
    [
        "a,9,congruent",
        "a,9,congruent,1,512,3",
        "a,9,congru,a,10,congruent,1,500",
        ",9,congruent,1,512",
        'a,9,"congruent,1,512',
    ],
)
def test_a_broken_row_in_the_middle_stops_the_run(tmp_path, line):
    lines = x.table(x.plain_rows("a", "b")).split("\n")
    lines[9] = line
    assert "a.csv, line 10" in refusal(save(tmp_path, "a.csv", "\n".join(lines)))


def test_pasted_files_with_columns_in_another_order(tmp_path):
    turned = [dict(reversed(row.items())) for row in x.plain_rows("b")]
    assert "line 26" in refusal(
        save(tmp_path, "a.csv", x.table(x.plain_rows("a")) + x.table(turned))
    )


@pytest.mark.parametrize(
    "columns",
    ["subject trial condition correct rt", "subject condition correct rt", "condition correct rt"],
)
@pytest.mark.parametrize("copy", ["bytes", "saved again", "part", "pasted"])
def test_trials_given_twice_count_once(tmp_path, columns, copy):
    rows = [{name: row[name] for name in columns.split()} for row in x.plain_rows("a")]
    save(tmp_path, "a.csv", rows * (1 + (copy == "pasted")))
    if copy != "pasted":
        save(
            tmp_path,
            "a - Copy.csv",
            x.table(rows[: 12 if copy == "part" else 24], "," if copy == "bytes" else ";"),
        )
    data = read(tmp_path)
    assert found(data) == truth("a")
    assert "a.csv" in data.notes[0]


def test_a_merged_file_beside_its_parts_and_one_doubled_row(tmp_path):
    rows = x.plain_rows("a", "b")
    save(tmp_path, "a.csv", rows[:3] + rows[2:24])
    save(tmp_path, "all.xlsx", workbook([list(rows[0])] + [list(row.values()) for row in rows]))
    data = read_logs([tmp_path, tmp_path / "a.csv"])
    assert (found(data), data.left_out) == (truth("a", "b"), {"given twice": 25})


def test_the_same_times_under_two_ids_are_pointed_out(tmp_path):
    rows = x.plain_rows("a") + [row | {"subject": "b"} for row in x.plain_rows("a")]
    assert "the very same times" in read(save(tmp_path, "a.csv", rows)).notes[0]


def test_stray_files_are_skipped_with_a_note(tmp_path):
    save(tmp_path, "a.csv", x.plain_rows("a"))
    strays = {
        "notes.txt": "Tested on Monday, in room 4.\nThe second one was late, and tired.\n",
        "ages.csv": "subject,age\na,20\nb,31\n",
        "settings.json": '{"colours": ["red"], "max_rt": 2000}',
        "photo.png": b"\x89PNG\0\0",
        "empty.csv": "",
        "means.csv": "subject,congruent,incongruent\na,600,700\n",
        "out/results.json": '{"results_version": 1}',
        "out/participants.csv": "participant,congruent_ms,incongruent_ms\na,600,700\n",
    }
    for name, content in strays.items():
        save(tmp_path, name, content)
    save(tmp_path, ".hidden/b.csv", x.plain_rows("b"))
    data = read(tmp_path)
    assert found(data) == truth("a")
    assert all(name.split("/")[-1] in " ".join(data.notes) for name in strays)
    assert "not Stroop data" in refusal(tmp_path / "ages.csv")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("b.csv", bytes(range(256)) * 9),
        ("b.xlsx", b"PK\x03\x04 cut off"),
        ("b.csv.gz", gzip.compress(b"subject,rt\n" * 999)[:40]),
        ("b.json", json.dumps(x.jspsych_rows("b"))[:-99]),
        ("b.csv", x.table([{"subject": "b", "rt": t.rt} for t in x.trials("b")])),
    ],
    ids=["binary", "xlsx", "gzip", "json", "no contrast"],
)
def test_an_unreadable_data_file_stops_the_run_unless_told(tmp_path, name, content):
    save(tmp_path, "a.csv", x.plain_rows("a"))
    save(tmp_path, name, content)
    message = refusal(tmp_path)
    assert name in message
    assert "--skip-unreadable" in message
    data = read(tmp_path, skip_unreadable=True)
    assert found(data) == truth("a")
    assert name in data.notes[0]


def test_limits(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)  # which takes no room on the disk
    save(tmp_path, "bomb.csv.gz", gzip.compress(b"0,1\n" * 1_000_000) * 500)
    with zipfile.ZipFile(tmp_path / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 60_000_000)
    save(tmp_path, "line.csv", "subject,rt\n" + "x" * (limits.MAX_LINE_BYTES + 1))
    save(tmp_path, "deep.json", "[" * 100_000)
    save(tmp_path, "wide.csv", ("a," * 30_000 + "\n") * 2)
    for name, phrase in {
        "big.csv": "over 1,000 MB",
        "bomb.csv.gz": "250 times",
        "bomb.xlsx": "250 times",
        "line.csv": "line 2: is over 10 MB",
        "deep.json": "100 levels",
        "wide.csv": "20,000 columns",
    }.items():
        assert phrase in refusal(tmp_path / name)


def test_progress_ends_at_the_total(tmp_path):
    sizes = [save(tmp_path, f"{who}.csv", x.plain_rows(who)).stat().st_size for who in "ab"]
    calls = []
    read_logs(tmp_path, progress=lambda *call: calls.append(call))
    assert calls == [(sizes[0], sum(sizes)), (sum(sizes), sum(sizes))]
