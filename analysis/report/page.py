"""report.html: one file, with nothing to fetch and no script."""

import base64
import os
import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup, escape

from .. import wording
from ..sections.section import Figure, Table
from .results import Results
from .symbols import runs
from .tables import Grid, grid

_MOST_ROWS = 60
_MOST_INPUTS = 200
# The letters of a table that fit across a phone, and across a narrow window.
_PHONE_LETTERS, _WINDOW_LETTERS = 38, 70
_PLACES = {"Left:": "Top:", "Right:": "Bottom:", "On the right": "At the bottom"}
_POINTER = re.compile(r" [A-Z][^.]* (participants|tables/\w+)\.csv\.")
_TITLES = {
    "anova": "ANOVA",
    "ez": "EZ-diffusion",
    "delta": "Delta plot",
    "retest_icc": "across sessions",
    "split_half": "split-half",
}


def environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["figure"] = lambda item: isinstance(item, Figure)
    environment.tests["table"] = lambda item: isinstance(item, Table)
    environment.filters["grid"] = lambda shown: grid(shown, _MOST_ROWS)
    environment.filters["apa"] = _apa
    environment.filters["heading"] = lambda text: _apa(text, heading=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["caption"] = _caption
    environment.filters["breadth"] = _breadth
    return environment


def page(analysis: Results, pictures: dict[str, dict[str, bytes]], alone: bool = False) -> str:
    """`pictures` has each figure, by name, as `render` drew it.

    A page that is handed over `alone` leaves out the sentences that point to files beside it.
    """
    results, templates = analysis.results, environment()
    if alone:
        templates.filters["apa"] = lambda text: _apa(_POINTER.sub("", text))
    html = templates.get_template("report.html").render(
        alone=alone,
        pictures=pictures,
        results=results,
        sections=[section for section in analysis.sections if section.body],
        facts=_facts(analysis),
        tiles=_tiles(analysis),
        gaps=_gaps(analysis),
        options=", ".join(_settings(results["options"])),
        inputs=results["inputs"][:_MOST_INPUTS],
    )
    # A report is sent to others, and the path of the home folder has the user's name in it.
    home = os.path.expanduser("~") + os.sep  # noqa: PTH111 (Path.home fails where there is none)
    return re.sub(rf"(?<=[\s>]){re.escape(escape(home))}", lambda _: "~" + os.sep, html)


def _apa(text: str, heading: bool = False) -> Markup:
    """Escape the text, and set the symbols of statistics in italics."""
    return Markup().join(
        Markup("<i>{}</i>" if italic else "<sub>{}</sub>" if low else "{}").format(part)
        for part, italic, low in runs(text, heading)
    )


def _caption(text: str) -> Markup:
    """On a phone, panels that stood side by side stand one above the other."""
    for across, down in _PLACES.items():
        both = Markup('<span class="across">{}</span><span class="down">{}</span>')
        text = escape(text).replace(across, both.format(across, down))
    return Markup(text)


def _breadth(cells: Grid) -> str:
    """A class by the least width that the table needs. Where that is lacking, rows become cards."""
    letters = sum(cells.least_widths()) + 2 * len(cells.headings)
    return (
        "narrow"
        if letters <= _PHONE_LETTERS
        else "wide"
        if letters <= _WINDOW_LETTERS
        else "widest"
    )


def _facts(analysis: Results) -> list[str]:
    data, people = analysis.study.data, len(analysis.participants)
    facts = [wording.counted(people, "participant")] if people else []
    if analysis.study.excluded:
        facts.append(f"{len(analysis.study.excluded):,} excluded")
    if len(data.trials) and not data.per_person:
        facts.append(wording.counted(len(data.trials), "trial"))
    if data.protocols:
        facts.append(f"protocol {wording.listed(data.protocols, 3)}")
    return [*facts, f"{data.source} data"] if data.native else facts


def _tiles(analysis: Results) -> list[tuple[str, str, str]]:
    """The few numbers that a reader looks for first: a label, a value and a remark."""
    study, results = analysis.study, analysis.results
    if asked := next((section.tiles for section in analysis.sections if section.tiles), None):
        return asked
    if "t" not in (main := results["effects"].get(study.main, {})):
        return []
    scale, reliability = study.scale, results["reliability"]
    if len(tasks := study.by_task()) > 1:
        found = ((task.title(), results["effects"][task.main]) for task in tasks)
        return [
            (k, f"{scale.mean(r)} {scale.unit}", f"95% CI {scale.interval(r)}") for k, r in found
        ]
    test = f"t({main['df']}) = {wording.number(main['t'], 2)}, {wording.p_clause(main['p'])}"
    tiles = [
        (study.title(), f"{scale.mean(main)} {scale.unit}", f"95% CI {scale.interval(main)}"),
        ("Effect size dz", wording.number(main["dz"], 2), test),
        ("Above zero", f"{main['n_positive']:,} of {main['n']:,}", "participants"),
    ]
    if "split_half" in reliability:
        tiles.append(("Reliability", wording.bounded(reliability["split_half"]), "split-half"))
    return tiles


def _gaps(analysis: Results) -> dict[str, str]:
    """Each reason once, with the names of all that it keeps out."""
    names: dict[str, list[str]] = {}
    titles = _TITLES | {name: c.title for name, c in analysis.study.design.contrasts.items()}
    for key, reason in analysis.results["not_computed"].items():
        parts = [part for part in key.split(".") if part not in ("effects", "others")]
        name = ", ".join(titles.get(part, part.replace("_", " ")) for part in parts)
        names.setdefault(reason, []).append(wording.capital(name))
    return {reason: "; ".join(found) for reason, found in names.items()}


def _settings(options: dict[str, Any]) -> list[str]:
    found = []
    for name, value in options.items():
        if isinstance(value, dict):
            found += _settings(value)
        elif value != []:
            text = " ".join(map(str, value)) if isinstance(value, list) else value
            found.append(f"{name} = {text}")
    return found
