"""What each program's files mean. To add one, subclass `Tool` and list it in `TOOLS`."""

from ..formats.sheet import Sheet
from ..table.vocabulary import key
from .base import Tool
from .bids import Bids
from .eprime import EPrime
from .gorilla import Gorilla
from .inquisit import Inquisit
from .jspsych import JsPsych
from .labjs import LabJs
from .opensesame import OpenSesame, OsWeb
from .psychopy import PsychoPy

# The first that recognises a file reads it. `Tool` itself reads any plain table.
TOOLS = (Gorilla, LabJs, JsPsych, OsWeb, OpenSesame, Inquisit, EPrime, PsychoPy, Bids, Tool)


def tool_for(sheet: Sheet) -> type[Tool]:
    return next(tool for tool in TOOLS if tool.recognises({*map(key, sheet.names)}, sheet))
