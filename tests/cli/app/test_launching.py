import os
import shlex
import subprocess
import sys

import httpx
import psutil
import pytest

from strooplab.cli.app.page import LANGUAGES
from strooplab.stimuli.language import built_in_languages

COMMAND = [sys.executable, "-m", "strooplab.cli", "app"]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it would use the real desktop")


@pytest.fixture
def home(tmp_path):
    """The environment of a user with an empty home folder, whose browser does nothing."""
    return os.environ | {"HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path), "BROWSER": "true"}


def test_every_language_is_offered():
    assert sorted(LANGUAGES) == built_in_languages()


def test_the_first_page_needs_no_large_library():
    source = "import sys, strooplab.cli.main, strooplab.cli.app.server, strooplab.cli.app.home\n"
    source += "print(*{'numpy', 'pandas', 'pydantic', 'PIL', 'psychopy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", source]).strip() == b""


@on_linux
@pytest.mark.slow
def test_the_icon_opens_the_app_and_a_second_click_finds_it(home, tmp_path):
    subprocess.run([*COMMAND, "--icon"], env=home, check=True)
    lines = (tmp_path / "Desktop" / "strooplab.desktop").read_text().splitlines()
    click = shlex.split(dict(line.split("=", 1) for line in lines[1:])["Exec"])
    first = subprocess.Popen(click, env=home, stdout=subprocess.PIPE, text=True)
    try:
        address = first.stdout.readline().split()[-1]
        listening = {each.laddr.ip for each in psutil.Process(first.pid).net_connections()}
        assert listening == {"127.0.0.1"}
        assert (
            subprocess.check_output(click, env=home, text=True, timeout=60).split()[-1] == address
        )
        assert (tmp_path / "strooplab" / "app-address").stat().st_mode & 0o077 == 0
        own = {"Origin": address.rsplit("/", 2)[0]}
        httpx.post(address + "quit", headers=own, trust_env=False, timeout=60)
        assert first.wait(60) == 0
    finally:
        first.kill()
        first.communicate()
    assert not (tmp_path / "strooplab" / "app-address").exists()
