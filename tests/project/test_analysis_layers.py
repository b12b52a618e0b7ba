import ast
from importlib.util import resolve_name

from support.paths import ROOT

# Each may import only those before it.
LAYERS = ["defaults", "wording", "read", "export", "prepare", "statistics", "figures"]
LAYERS += ["sections", "report", "pipeline", "__init__"]


def pairs():
    for path in (ROOT / "analysis").rglob("*.py"):
        parts = path.relative_to(ROOT).parts
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                package = ".".join(("strooplab", *parts[:-1]))
                module = resolve_name("." * node.level + (node.module or ""), package)
                for name in (f"{module}.{alias.name}" for alias in node.names):
                    if name.startswith("strooplab.analysis."):
                        yield parts[1].removesuffix(".py"), name.split(".")[2]


def test_each_stage_of_the_analysis_imports_only_earlier_ones():
    found = set(pairs())
    assert ("sections", "statistics") in found
    assert [(a, b) for a, b in found if LAYERS.index(a) < LAYERS.index(b)] == []
    assert {a for a, b in found if b == "export"} == {"export"}


def test_no_file_lies_outside_the_stages():
    folder = ROOT / "analysis"
    assert {path.relative_to(folder).parts[0] for path in folder.rglob("*.py")} == {
        name if (folder / name).is_dir() else f"{name}.py" for name in LAYERS
    }
