import pytest

from support.sessions import SHORT, protocol_of


@pytest.fixture
def protocol(tmp_path):
    return protocol_of(tmp_path, SHORT)
