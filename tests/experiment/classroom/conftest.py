import pytest

from support.classroom import Server


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("classes")) as server:
        yield server


@pytest.fixture
def server(running):
    """One server for the module, with a new class for each test."""
    running.teacher("POST", "classes")
    running.folder = running.out / running.view()["folder"]
    return running
