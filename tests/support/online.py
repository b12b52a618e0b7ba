"""Published studies: two short protocols, and the steps of a participant who has the one file."""

import json
import re
import zipfile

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
timing = { blank_ms = 50, fixation_ms = 50, deadline_ms = 10000 }
step = [
  { kind = "puzzles", set = "standard", count = 2 },
  { kind = "episodes", set = "episodes", count = 2, trials = 4, practice = false },
]
"""
# What each gives when it is played through: test trials and puzzles.
SIZES = {ITEMS: (8, 0), PLANNING: (8, 3)}


def published(folder, protocol, format):
    """The file that `publish` writes, with one plan for each group, and the plans' keys."""
    (folder / "words.csv").write_text(WORDS, encoding="utf-8")
    (source := folder / "protocol.toml").write_text(protocol, encoding="utf-8")
    path = publish(source, format, folder / f"study{SUFFIXES[format]}", seed=1, plans=1).path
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
