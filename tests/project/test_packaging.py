import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from support.needs import need
from support.paths import ROOT, SOURCE

pytestmark = pytest.mark.slow

PIP = (sys.executable, "-m", "pip", "-q", "--disable-pip-version-check")


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A copy of the source as it stands, committed to a repository of its own."""
    need(shutil.which("git"), "this test needs git")
    copy = tmp_path_factory.mktemp("repository")
    for name in SOURCE:
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init", "-q"], ["add", "."], ["commit", "-q", "--no-gpg-sign", "-m", "Copy"]):
        subprocess.run([*git, *words], cwd=copy, check=True)
    return copy


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*PIP, "wheel", "--no-deps", "-w", folder, repository], check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_the_whole_tree_under_one_import_name(repository, wheel):
    files = (path for name in SOURCE for path in (repository / name).rglob("*") if path.is_file())
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {f"strooplab/{path.relative_to(repository).as_posix()}" for path in files}


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_it_runs_when_installed_outside_the_checkout(repository, wheel, tmp_path, origin):
    source = wheel if origin == "wheel" else f"git+{repository.as_uri()}"
    subprocess.run(
        [*PIP, "install", "--no-deps", "--target", tmp_path / "site", source], check=True
    )
    # A researcher's own folder of this name must not get in the way.
    (tmp_path / "analysis").mkdir()
    (tmp_path / "analysis" / "__init__.py").write_text("raise SystemExit('not ours')")
    # With -S the dependencies are found, but the editable install of the checkout is not.
    libraries = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    paths = os.pathsep.join([str(tmp_path / "site"), *libraries])
    for words in (["simulate", "planning", "--participants", "3"], ["analyze", "data"]):
        subprocess.run(
            [sys.executable, "-S", "-m", "strooplab.cli", *words],
            cwd=tmp_path,
            env=os.environ | {"PYTHONPATH": paths},
            check=True,
        )
    assert "<html" in (tmp_path / "results" / "report.html").read_text(encoding="utf-8")
