"""Messages are shared with the terminal, and may name an option or a command. Say where it is."""

import re

from markupsafe import Markup, escape

_STATION = "under This station on the Run page"
_SESSION = "on a session's page, which its id on the Run page opens"
_PLACES = {
    "--coarse-timing": f"“Go on with coarse timing”, {_STATION}",
    "--windowed": f"“Use a window”, {_STATION}",
    "--screen": f"“Screen”, {_STATION}",
    "--station": f"“Station”, {_STATION}",
    "--session": "“Session”, below the participant's id",
    "--arm": "“Arm”, below the participant's id",
    "--resume": f"“Resume”, {_SESSION}",
    "--out": "the study's folder: move it, and open it again from Home",
    "--port": "“Port”, under More options",
    "--new": "“A new class”, under More options",
    "--private": "“Keep dates, notes and free text”, under More options",
    "strooplab rename": f"“Correct the id”, {_SESSION}",
    "strooplab withdraw": f"“Withdraw”, {_SESSION}",
    "strooplab note": f"“Add the note”, {_SESSION}",
    "strooplab merge": "“Bring sessions in”, on the Run page",
    "strooplab check": "“Check the station”, on the Run page",
    "strooplab status": "the Run page",
    "strooplab analyze": "the Analyse page",
}
_NAMED = re.compile(rf"(?<![\w-])({'|'.join(_PLACES)})(?![\w-])")


def with_hints(message: object) -> Markup:
    """A message that has links or buttons already keeps them.

    >>> print(with_hints("See `strooplab status`."))
    See `strooplab status`.
    In the app, strooplab status is the Run page.
    """
    named = dict.fromkeys(_NAMED.findall(str(message)))
    hints = (f"In the app, {name} is {_PLACES[name]}." for name in named)
    return Markup("\n").join([escape(message), *hints])
