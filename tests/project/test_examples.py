"""Runs the examples in the source's docstrings, each docstring in an empty folder of its own."""

import doctest
import re
from importlib import import_module

import pytest

from support.paths import module_name, source_files

# Only files with examples are imported, so those that need a screen are left alone.
WITH_EXAMPLES = [path for path in source_files() if re.search(rb"(?m)^\s*>>> ", path.read_bytes())]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=module_name)
def test_examples(path, tmp_path_factory, monkeypatch):
    docstrings = doctest.DocTestFinder().find(import_module(module_name(path)))
    runner, report = doctest.DocTestRunner(verbose=False, optionflags=FLAGS), []
    for docstring in docstrings:
        monkeypatch.chdir(tmp_path_factory.mktemp("example"))
        runner.run(docstring, out=report.append)
    if runner.failures:
        pytest.fail("".join(report), pytrace=False)
    written = len(re.findall(rb"(?m)^\s*>>> ", path.read_bytes()))
    assert runner.tries >= written, "an example is skipped, or stands where doctest does not look"
