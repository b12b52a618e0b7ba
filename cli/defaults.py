"""The defaults of the commands. Those of the analysis are in `analysis/defaults.py`."""

from pathlib import Path
from typing import Final

DATA_FOLDER = Path("data")
DEMO_FOLDER = DATA_FOLDER / "demo"
CLASSROOM_FOLDER = DATA_FOLDER / "classroom"
GAMES_FOLDER = DATA_FOLDER / "games"
SIMULATED_FOLDER = DATA_FOLDER / "simulated"
STUDIES_FOLDER = Path("strooplab-studies")  # in the home folder
PROTOCOL_COPY = Path("my-study.toml")
PREVIEW_FOLDER = Path("preview")
CARDS_PDF = Path("stroopd-cards.pdf")
STOPWATCH_FILE = "stopwatch.csv"

LANGUAGE = "en"
PAPER: Final = "a4"
SCREEN = 1
LSL_WAIT_S = 60
BAUD = 115_200
CLASSROOM_HOST = "0.0.0.0"
CLASSROOM_PORT = 8000

CHECKED_PROTOCOL = "stroopd"
SIMULATED_PARTICIPANTS = 20
PUZZLE_COUNT = 24

PLAYERS = 2
HUMANS = 1
BOT_LEVEL = "medium"
PLAYER_ID = "guest"
