import pytest

from strooplab.analysis.read import ReadOptions, read_logs


def read(tmp_path, column, practice, test, **options):
    """Three people, with 8 trials of practice and then 40."""
    lines = [f"subject,trial,{column},congruency,correct,rt"]
    for person in range(1, 4):
        for trial in range(48):
            mark, condition = (
                practice if trial < 8 else test,
                ("congruent", "incongruent")[trial % 2],
            )
            lines.append(f"{person},{trial + 1},{mark},{condition},1,{500 + 7 * trial + person}")
    (tmp_path / "study.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_logs([tmp_path / "study.csv"], ReadOptions(**options))


@pytest.mark.parametrize(
    "marks",
    [("Teil", "Übung", "Test"), ("prac_flag", 1, 0), ("segment", "familiarisation", "main")],
)
def test_practice_is_found_under_an_unusual_column_name(tmp_path, marks):
    data = read(tmp_path, *marks)
    assert (len(data.trials), data.left_out["practice"]) == (120, 24)


def test_an_unexplained_opening_stretch_is_pointed_out(tmp_path):
    data = read(tmp_path, "leg", "A", "B")
    assert "Practice: no row is marked as such." in data.decisions
    assert "--drop leg=A" in " ".join(data.notes)
    assert len(read(tmp_path, "leg", "A", "B", drop=("leg=A",)).trials) == 120
