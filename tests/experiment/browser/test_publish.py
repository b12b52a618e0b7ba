"""What `publish` writes, and what it refuses."""

import json
import re
import zipfile
from collections import Counter

import pytest

from strooplab.cli.actions.publish import publish
from strooplab.experiment.browser.limits import playable
from strooplab.experiment.browser.pictures import Gallery
from strooplab.experiment.browser.plan import WRITERS, make_plan
from strooplab.experiment.design.counterbalance import groups_of
from strooplab.experiment.design.protocol import built_in_protocols
from strooplab.experiment.logformat.parcels import unpack
from strooplab.experiment.procedure import RUNNERS
from strooplab.experiment.running.seat import Seat
from strooplab.stimuli.errors import StrooplabError
from support.online import ITEMS, bundle_of, published, written
from support.sessions import SHORT, step, write_protocol

GALLERY = Gallery()
SIZED = 'display = "plain"\nsize_deg = 2\nscreen_width_cm = 50\ndistance_cm = 60\n'


def test_every_kind_of_step_is_played_or_refused():
    assert set(RUNNERS) - set(WRITERS) == {"scanner"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (step("scanner") + SHORT, "step 1: .*scanner"),
        (step("text", text="Hi", wait_for_experimenter=True) + SHORT, "wait_for_experimenter"),
        (step() + 'items = [{ word = "sky", marker = 7 }]\n', "serial.*marker"),
        (SIZED + SHORT, "size_deg.*height_cm"),
        ('browser.return_url = "javascript:alert(1)"\n' + SHORT, "whole web address"),
        ('browser.return_url = "https://a.example/{pid}"\n' + SHORT, "Write {id}"),
    ],
)
def test_what_a_browser_cannot_do_is_refused_by_name(tmp_path, text, named):
    with pytest.raises(StrooplabError, match=rf"study\.toml.*{named}"):
        publish(write_protocol(tmp_path, text), "file", tmp_path / "out.html")
    assert not (tmp_path / "out.html").exists()


@pytest.mark.slow
def test_the_command_refuses_markers_and_writes_over_nothing(strooplab, tmp_path):
    command = ("publish", written(tmp_path, ITEMS), "--format", "file", "--out", "s.html")
    assert "serial port" in strooplab(*command, "--serial", "COM3", ok=False).stderr
    assert "4 plans" in strooplab(*command, "--plans", 3).stdout
    before = (tmp_path / "s.html").read_bytes()
    assert "--overwrite" in strooplab(*command, ok=False).stderr
    assert (tmp_path / "s.html").read_bytes() == before


def test_the_archive_has_what_jatos_imports(tmp_path):
    path, _ = published(tmp_path, ITEMS, "jatos")
    with zipfile.ZipFile(path) as archive:
        [properties] = [name for name in archive.namelist() if name.endswith(".jas")]
        about = json.loads(archive.read(properties))
        study = about["data"]
        page = archive.read(f"{study['dirName']}/{study['componentList'][0]['htmlFilePath']}")
    assert (about["version"], study["title"], len(study["batchList"])) == ("3", "drink", 1)
    assert re.findall(rb'<script src="(.*?)"', page) == [b"jatos.js"]


@pytest.mark.slow
def test_each_run_of_places_fills_every_group_and_a_test_trial_has_no_answer(tmp_path):
    path = publish(written(tmp_path, ITEMS), "file", tmp_path / "s.html", plans=12).path
    plans = bundle_of(path)["plans"]
    records = [unpack(plan["key"])["record"] for plan in plans]
    for start in (0, 4, 8):
        assert len({(r["group"], r["arm"]) for r in records[start : start + 4]}) == 4
    assert Counter(record["arm"] for record in records) == {"control": 6, "primed": 6}
    assert len({record["seed"] for record in records}) == 12
    assert all("answer" not in look for look in unpack(plans[0]["script"])["looks"])


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(built_in_protocols()) - {"stroopd"}))
def test_every_built_in_protocol_can_be_dealt(name):
    protocol = playable(name)
    script, key = make_plan(Seat(protocol, groups_of(protocol)[0], 1), GALLERY)
    assert len(script["steps"]) == key["record"]["steps"]


@pytest.mark.slow
def test_stroopd_fits_3_mb_and_names_nothing_outside(tmp_path):
    done = publish("stroopd", "file", tmp_path / "stroopd.html", seed=1)
    assert (done.path.stat().st_size <= 3_000_000, done.plans >= 24) == (True, True)
    assert not re.search(r"https?://", done.path.read_text(encoding="utf-8"))
