"""Published studies: two short protocols, and the steps of a participant who has the one file."""

import json
import re
import zipfile

from strooplab.analysis.read import read_logs
from strooplab.cli.actions.publish import SUFFIXES, publish
from strooplab.experiment.logformat.parcels import unpack

ITEMS = """
name = "drink"
display = "plain"
colours = ["red", "blue"]
keys = ["f", "j"]
arms = ["control", "primed"]
contrasts = ["category=alcohol,neutral"]
timing = { blank_ms = 50, fixation_ms = 50, deadline_ms = 10000 }
step = [
  { kind = "consent", text = "Will you take part?" },
  { kind = "text", arm = "primed", text = "Think back to your last party. </script>" },
  { kind = "block", items = "words.csv" },
  { kind = "block", items = "words.csv" },
]
"""
WORDS = "word,category\nbière,alcohol\nboat,neutral\n"
PLANNING = """
name = "plans"
colours = ["red", "blue"]
keys = ["f", "j"]
timing = { blank_ms = 50, fixation_ms = 50, deadline_ms = 10000 }
[[step]]
kind = "puzzles"
count = 2
[[step]]
kind = "episodes"
count = 2
trials = 4
practice = false
first_control_ms = 1000
"""
# What each gives when it is played through: test trials and puzzles.
SIZES = {ITEMS: (8, 0), PLANNING: (8, 4)}


def written(folder, protocol):
    (folder / "words.csv").write_text(WORDS, encoding="utf-8")
    (path := folder / "protocol.toml").write_text(protocol, encoding="utf-8")
    return path


def published(folder, protocol, format):
    """The file that `publish` writes, with one plan for each group, and the plans' keys."""
    out = folder / f"study{SUFFIXES[format]}"
    path = publish(written(folder, protocol), format, out, seed=1, plans=1).path
    return path, [unpack(plan["key"]) for plan in bundle_of(path)["plans"]]


def bundle_of(path):
    if zipfile.is_zipfile(path):
        path = next(each for each in zipfile.Path(path).iterdir() if each.is_dir()) / "index.html"
    return json.loads(
        re.search('<script id="bundle".*?>(.*?)</script>', path.read_text("utf-8"))[1]
    )


def says(words):
    """For the robot's `until`."""
    return lambda seen: words in seen.get("text", "")


async def give_id(page, who):
    await page.fill("#who", who)
    await page.keyboard.press("Enter")


async def hand_in(robot, folder):
    """Play to the end, and put the file that the page saves into `folder`."""
    async with robot.page.expect_download() as saving:
        last = await robot.play(until=says("hand in"))
    download = await saving.value
    await download.save_as(path := folder / download.suggested_filename)
    return path, last


def check_whole(results, protocol, who, source="online"):
    """One session with every answer right and every puzzle solved, which was resumed on the way."""
    data, (trials, puzzles) = read_logs(results), SIZES[protocol]
    tests = data.trials[data.trials["phase"] == "test"]
    assert (data.source, set(tests["participant"]), len(tests)) == (source, {who}, trials)
    # A card that was up at the reload is not shown again.
    assert list(tests["correct"] == 0) == list(tests["lost_focus"] == 1)
    assert tests["correct"].sum() >= trials - 1
    assert (data.tables["puzzles"]["solved"].sum() if puzzles else 0) == puzzles
    [session] = data.sessions
    assert session["completed"]
    assert "resumed" in [gap["reason"] for gap in session["gaps"]]
    return data
