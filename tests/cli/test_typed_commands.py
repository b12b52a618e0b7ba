"""The commands that we print for Windows. .ci/on_windows.py pastes one into cmd."""

from types import SimpleNamespace

import pytest

from strooplab.cli.terminal import options


@pytest.mark.parametrize(
    ("word", "in_powershell", "in_cmd"),
    [
        (r"C:\Jörg\data", r"C:\Jörg\data", None),
        ("@file", '"@file"', None),
        ("R&D", '"R&D"', None),
        ("data(2)", '"data(2)"', None),
        ("a,b;c", '"a,b;c"', None),
        ("O'Neil", '"O\'Neil"', None),
        ("my data\\", '"my data\\\\"', None),
        ("", '""', None),
        ("Jo's $5", "'Jo''s $5'", '"Jo\'s $5"'),
    ],
)
def test_what_a_shell_would_act_on_is_quoted(monkeypatch, word, in_powershell, in_cmd):
    monkeypatch.setattr(options, "os", SimpleNamespace(name="nt", environ={}))
    assert options.as_typed("analyze", word) == f"analyze {in_powershell}"
    options.os.environ["PROMPT"] = "$P$G"
    assert options.as_typed(word) == (in_cmd or in_powershell)
