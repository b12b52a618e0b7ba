import ast

import pytest

from support.paths import ROOT

ACTIONS = sorted((ROOT / "cli" / "actions").glob("*.py"))
TERMINAL = sorted((ROOT / "cli" / "terminal").glob("*.py"))
TALKING = {"typer", "rich", "click", "terminal", "print", "input", "stdin", "stdout", "stderr"}


def words(source):
    """Every name, attribute and imported module in the source."""
    found = set()
    for node in ast.walk(ast.parse(source)):
        for field in ("id", "attr", "module", "name"):
            found.update(str(getattr(node, field, "")).split("."))
    return found


def spelt_defaults(source):
    """The numbers and texts that are written out as the default of a parameter or an option."""
    defaults = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.arguments):
            defaults += [*node.defaults, *filter(None, node.kw_defaults)]
        elif isinstance(node, ast.ClassDef):
            defaults += [f.value for f in node.body if isinstance(f, ast.AnnAssign) and f.value]
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Option":
            defaults += node.args[4:5] + [k.value for k in node.keywords if k.arg == "default"]
    parts = [part for default in defaults for part in ast.walk(default)]
    values = [part.value for part in parts if isinstance(part, ast.Constant)]
    return [value for value in values if value not in (None, "") and not isinstance(value, bool)]


def test_the_checks_find_what_they_look_for():
    assert words("from ..terminal import x\nprint(sys.stderr)") >= {"terminal", "print", "stderr"}
    source = "def f(a=0, b=Path('data'), c=False, d=defaults.D): Option('e', int, 'N', 'Help', 7)"
    assert spelt_defaults(source) == [0, "data", 7]


def test_no_action_prints_or_prompts():
    assert ACTIONS
    assert not [(p.name, found) for p in ACTIONS if (found := words(p.read_bytes()) & TALKING)]


def test_commands_and_actions_name_their_defaults():
    spelt = {path: spelt_defaults(path.read_bytes()) for path in (*ACTIONS, *TERMINAL)}
    assert {path: values for path, values in spelt.items() if values} == {}


@pytest.mark.parametrize("package", ["analysis", "cli"])
def test_each_default_is_used_by_its_own_package(package):
    file = ROOT / package / "defaults.py"
    names = {word for word in words(file.read_bytes()) if word.isupper()}
    users = [path for path in (ROOT / package).rglob("*.py") if path != file]
    assert names
    assert names - set().union(*(words(path.read_bytes()) for path in users)) == set()
