"""Installing on the systems that we do not have. The resolver asks the package index."""

import ast
import os
import re
import runpy
import subprocess
import sys
from configparser import ConfigParser
from importlib.util import find_spec

import pytest

from support.needs import need
from support.paths import ROOT, SOURCE

BOOTSTRAP = runpy.run_path(ROOT / "bootstrap.py")
OLDEST_MACOS = "12.0"
NOT_EVERYWHERE = {"Xlib", "fcntl", "grp", "pty", "pwd", "resource", "termios", "tty", "winreg"}


def resolve(platform, python):
    need(find_spec("uv"), "this test needs uv")
    setup = ConfigParser()
    setup.read(ROOT / "setup.cfg", encoding="utf-8")
    wanted = setup["options"]["install_requires"] + setup["options.extras_require"]["lsl"]
    target = ["--python-platform", platform, "--python-version", python]
    return subprocess.run(
        [sys.executable, "-m", "uv", "pip", "compile", "-", *target, *BOOTSTRAP["WHEELS_ONLY"]],
        input=wanted,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS},
        capture_output=True,
        encoding="utf-8",
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("platform", "python"),
    [
        ("x86_64-pc-windows-msvc", "3.11"),
        ("x86_64-apple-darwin", "3.11"),
        ("x86_64-apple-darwin", "3.12"),
        ("aarch64-apple-darwin", "3.11"),
        ("aarch64-apple-darwin", "3.12"),
    ],
)
def test_every_dependency_has_a_wheel_but_the_pure_python_esprima(platform, python):
    assert BOOTSTRAP["FROM_SOURCE"] == ["esprima", "strooplab"]
    done = resolve(platform, python)
    assert done.returncode == 0, done.stderr
    assert {"psychopy", "opencv-python"} <= set(re.findall(r"^(\S+)==", done.stdout, re.M))


@pytest.mark.slow
def test_windows_cannot_yet_have_python_3_12():
    """When this fails, let bootstrap.py use 3.12 there."""
    assert "pywinhook" in resolve("x86_64-pc-windows-msvc", "3.12").stderr


def test_no_file_imports_at_its_top_what_a_system_lacks():
    """So the tests can be collected anywhere."""
    found = {}
    for path in (path for name in (*SOURCE, "tests") for path in (ROOT / name).rglob("*.py")):
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.Import | ast.ImportFrom):
                module = getattr(node, "module", None) or node.names[0].name
                found[module.split(".")[0]] = path
    assert "pytest" in found
    assert {name: found[name] for name in NOT_EVERYWHERE & set(found)} == {}
