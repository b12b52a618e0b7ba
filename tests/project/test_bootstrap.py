"""The script's decisions. CI runs the whole of it, on a new machine."""

import importlib.util
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from support.paths import ROOT

SCRIPT = ROOT / "bootstrap.py"


@pytest.fixture
def bootstrap(monkeypatch):
    """The script on a Debian machine without GLU, where commands are listed and not run."""
    spec = importlib.util.spec_from_file_location("bootstrap", SCRIPT)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.ran, module.user = [], "1000"
    module.works = lambda *command: not module.ran.append(command)
    module.output = lambda *command: module.user if command[0] == "id" else ""
    module.shutil = SimpleNamespace(which=lambda name, path=None: name)
    module.ctypes = SimpleNamespace(util=SimpleNamespace(find_library=lambda name: name != "GLU"))
    monkeypatch.setattr(sys, "platform", "linux")
    return module


def test_it_needs_only_the_standard_library():
    done = subprocess.run([sys.executable, "-I", "-S", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 2
    assert "python bootstrap.py demo" in done.stderr


@pytest.mark.parametrize(("terminal", "reply"), [(True, "n"), (True, ""), (False, "y")])
def test_sudo_is_never_run_without_a_yes(bootstrap, monkeypatch, capsys, terminal, reply):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: terminal))
    bootstrap.input = lambda prompt: reply
    with pytest.raises(SystemExit, match="libglu1-mesa"):
        bootstrap.prepare_system(testing=False)
    assert bootstrap.ran == []
    assert "sudo apt-get install libglu1-mesa" in capsys.readouterr().err


@pytest.mark.parametrize(("user", "first"), [("1000", "sudo"), ("0", "env")])
def test_what_is_missing_is_installed(bootstrap, monkeypatch, user, first):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True))
    bootstrap.input, bootstrap.user = lambda prompt: "y", user
    bootstrap.prepare_system(testing=False)
    assert (bootstrap.ran[-1][0], bootstrap.ran[-1][-1]) == (first, "libglu1-mesa")


def test_without_apt_it_names_what_is_missing(bootstrap, capsys):
    bootstrap.shutil.which = lambda name, path=None: name != "apt-get"
    with pytest.raises(SystemExit):
        bootstrap.prepare_system(testing=False)
    assert "libglu1-mesa" in capsys.readouterr().err


def test_a_second_call_installs_nothing(bootstrap, tmp_path):
    bootstrap.STAMP, bootstrap.program = tmp_path / "stamp", lambda name: Path(sys.executable)
    bootstrap.version_of = lambda python: "3.11"
    installs = []
    for testing in (False, False, True, True, False):
        bootstrap.ran.clear()
        bootstrap.prepare_venv(testing)
        installs.append(bool(bootstrap.ran))
    assert installs == [True, False, True, False, False]


def test_neither_installer_compiles_where_an_older_release_has_a_wheel(bootstrap, tmp_path):
    bootstrap.STAMP, bootstrap.version_of = tmp_path / "stamp", lambda python: "3.11"
    bootstrap.works = lambda *command: not bootstrap.ran.append(command) and command[2] != "uv"
    bootstrap.prepare_venv(testing=False)
    *_, with_uv, with_pip = bootstrap.ran
    assert "--only-binary=:all:" in with_uv
    assert "--prefer-binary" in with_pip


@pytest.mark.parametrize(
    ("terminal", "reply", "asked", "made"),
    [(True, "", 1, 1), (True, "n", 1, 0), (False, "y", 0, 0)],
)
def test_the_icon_is_offered_once(bootstrap, monkeypatch, tmp_path, terminal, reply, asked, made):
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: terminal))
    bootstrap.ICON_OFFERED, prompts = tmp_path / "offered", []
    bootstrap.input = lambda prompt: prompts.append(prompt) or reply
    bootstrap.offer_icon()
    bootstrap.offer_icon()
    assert (len(prompts), len(bootstrap.ran)) == (asked, made)
