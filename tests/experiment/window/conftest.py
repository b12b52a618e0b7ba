import os

import pytest

from support.needs import need
from support.sessions import QUICK, SHORT, write_protocol


@pytest.fixture
def data(tmp_path):
    write_protocol(tmp_path, QUICK + SHORT)
    return tmp_path / "data"


@pytest.fixture
def terminal():
    """The two ends of a pseudo-terminal, as files."""
    need(hasattr(os, "openpty"), "this test needs a pseudo-terminal")
    ours, theirs = os.openpty()
    with os.fdopen(ours, "r+b", buffering=0) as near, os.fdopen(theirs, "r+b", buffering=0) as far:
        yield near, far
