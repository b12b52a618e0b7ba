from support.paths import ROOT, TESTS


def test_the_test_tree_mirrors_the_source():
    folders = {path.parent.relative_to(TESTS) for path in TESTS.rglob("test_*.py")}
    strays = {folder.as_posix() for folder in folders if not (ROOT / folder).is_dir()}
    assert strays == {"project"}
