import ast
import os
import subprocess
import sys
from importlib.util import resolve_name

import pytest

from support.paths import ROOT

MAY_IMPORT = {
    "stimuli": ("stimuli",),
    "experiment": ("stimuli", "experiment"),
    "analysis": ("stimuli", "analysis", "experiment.logformat"),
    "cli": ("stimuli", "experiment", "analysis", "cli"),
}


def imports(folder):
    """Each source file in the folder, with the full name of each thing that it imports."""
    for path in (ROOT / folder).rglob("*.py"):
        package = ".".join(("strooplab", *path.relative_to(ROOT).parts[:-1]))
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path, f"{module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_data_flows_one_way(folder):
    ours = [(path, name) for path, name in imports(folder) if name.startswith("strooplab.")]
    allowed = tuple(f"strooplab.{name}." for name in MAY_IMPORT[folder])
    assert ours
    assert [(path, name) for path, name in ours if not f"{name}.".startswith(allowed)] == []


EXPERIMENT_LAYERS = (
    ("logformat",),
    ("design",),
    ("records",),
    ("running",),
    ("planning",),
    ("procedure",),
    ("window", "simulation", "browser"),
    ("demo", "games"),
    ("classroom",),
    ("__init__",),
)


def test_each_part_of_the_experiment_imports_only_earlier_ones():
    rank = {name: rank for rank, layer in enumerate(EXPERIMENT_LAYERS) for name in layer}
    pairs = {
        (path.relative_to(ROOT / "experiment").parts[0].removesuffix(".py"), name.split(".")[2])
        for path, name in imports("experiment")
        if name.startswith("strooplab.experiment.")
    }
    assert ("running", "design") in pairs
    assert [(a, b) for a, b in pairs if a != b and rank[a] <= rank[b]] == []


def test_only_the_window_imports_psychopy():
    users = {
        path.parent
        for folder in MAY_IMPORT
        for path, name in imports(folder)
        if name.split(".")[0] in ("psychopy", "psychtoolbox", "pyglet")
    }
    assert users == {ROOT / "experiment" / "window"}


def test_help_loads_nothing_heavy():
    script = "import sys, strooplab.cli.main; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "typer" in loaded
    assert not {"numpy", "pandas", "PIL", "pydantic", "psychopy", "starlette"} & set(loaded)


@pytest.mark.slow
def test_without_psychopy_everything_but_the_window_works(tmp_path):
    env = os.environ | {"DISPLAY": "never-opened"}

    def run(*arguments):
        script = "import sys; sys.modules['psychopy'] = None; import strooplab.cli.__main__"
        command = [sys.executable, "-c", script, *arguments]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)

    assert run("simulate", "planning", "--participants", "2").returncode == 0
    assert run("analyze", "data", "--no-report").returncode == 0
    for command in (["run", "classic", "--participant", "1"], ["demo"], ["play", "skipbo"]):
        assert "Python 3.11" in run(*command).stderr
