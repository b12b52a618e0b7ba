import doctest
import inspect
import re
from importlib import import_module
from random import Random

import pytest
from typer.main import get_command

from strooplab.cli.main import app
from strooplab.experiment import load_protocol
from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.design.dealing import deal
from strooplab.experiment.logformat.codebook import codebook
from strooplab.experiment.logformat.markers import Marker
from strooplab.stimuli.tasks.folders import built_in_tasks
from support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PUBLIC = ["stimuli", "stimuli.stroopd", "stimuli.skipbo", "experiment", "analysis"]
PUBLIC += ["analysis.statistics", "analysis.read", "analysis.export", "stimuli.tasks"]


def text_of(name):
    return (ROOT / name).read_text(encoding="utf-8")


def test_the_codebook_is_the_generated_one():
    assert text_of("docs/codebook.md") == codebook(), "docs/contributing.md says how to renew it"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_the_page(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", text_of(path))
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
    assert page.name == "README.md" or f"docs/{page.name}" in text_of("README.md")


def test_every_command_and_option_shown_exists():
    shown = [
        line
        for page in PAGES
        for line in re.findall(
            r"(?m)(?:^|`)(?:\$ )?strooplab ([a-z][^`#\n]*)(?:`|#|$)", text_of(page)
        )
        if "--" in line or len(line.split()) <= 4
    ]
    assert len(shown) > 40
    for line in shown:
        command, words = get_command(app), line.split()
        while words and hasattr(command, "commands"):
            command = command.commands.get(words.pop(0))
            assert command, line
        options = {name for p in command.params for name in (*p.opts, *p.secondary_opts)}
        assert set(re.findall(r"--[a-z-]+", line)) <= options | {"--help"}, line


def trial_markers():
    for protocol in map(load_protocol, built_in_tasks()):
        for step in (step for step in protocol.step if step.kind == "block"):
            run = deal(protocol, step, groups_of(protocol)[0], Random(0))
            yield from (trial.marker for trial in run.trials)


def test_every_marker_code_is_documented():
    table = " ".join(re.findall(r"(?m)^\| ([\d, ]+) \|", text_of("docs/markers.md")))
    assert sorted(map(int, re.findall(r"\d+", table))) == sorted({*Marker, *trial_markers()})


def test_the_public_names_are_the_documented_ones():
    rows = dict(re.findall(r"(?m)^\| `strooplab\.([\w.]+)` \|(.*)", text_of("docs/python.md")))
    assert sorted(rows) == sorted(PUBLIC)
    for name, row in rows.items():
        package = import_module(f"strooplab.{name}")
        assert sorted(re.findall(r"`(\w+)`", row)) == sorted(package.__all__)
        assert all(getattr(package, public) is not None for public in package.__all__)


@pytest.mark.parametrize("name", PUBLIC)
def test_every_public_function_has_an_example(name):
    package = import_module(f"strooplab.{name}")
    named = {public: inspect.unwrap(getattr(package, public)) for public in package.__all__}
    functions = {public: value for public, value in named.items() if inspect.isfunction(value)}
    assert [public for public, f in functions.items() if ">>> " not in (f.__doc__ or "")] == []


@pytest.mark.slow
def test_the_python_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = text_of("docs/python.md").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(source, {}, "python.md", None, 0)
    outcome = doctest.DocTestRunner().run(examples)
    assert outcome.attempted > 10
    assert outcome.failed == 0
