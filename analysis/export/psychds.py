"""Psych-DS: CSV files named by keywords, and a schema.org description of every column."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from .contents import Contents
from .files import write_json, write_readme, write_table
from .session_files import SIDECAR_KEY
from .variables import Variable

_LAYOUT = (
    "The data folder has one file for each session and kind of row, with the session's settings in "
    "the JSON file beside it, and tables of the participants and the sessions. "
    "dataset_description.json describes every column. An empty cell is a missing value.",
    "A file name can hold only letters and digits of an id, so the participant column has the id "
    "as it was given.",
)


def write_psychds(contents: Contents, root: Path) -> list[str]:
    description: dict[str, Any] = {
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": contents.name,
        "description": " ".join(contents.summary()),
    }
    if contents.authors:
        description["author"] = [{"@type": "Person", "name": name} for name in contents.authors]
    write_json(
        root / "dataset_description.json", description | {"variableMeasured": _all(contents)}
    )
    write_readme(root / "README.md", contents.name, [*contents.summary(), *_LAYOUT])
    for sheet in (contents.participant_table, contents.session_table):
        write_table(root / "data" / f"description-{sheet.name}_data.csv", sheet.cells)
    for session in contents.sessions:
        for table, cells in session.tables.items():
            stem = (
                f"subject-{contents.subjects[session.participant]}_session-{session.number}"
                f"_task-{contents.tasks[session.cell('protocol'), table]}_data"
            )
            write_table(root / "data" / f"{stem}.csv", cells)
            if session.record:
                write_json(root / "data" / f"{stem}.json", {SIDECAR_KEY: contents.record(session)})
    return []


def _all(contents: Contents) -> list[dict[str, Any]]:
    """One entry for each name, though its meaning may differ from table to table."""
    uses: dict[str, dict[Variable, list[str]]] = defaultdict(lambda: defaultdict(list))
    for sheet in contents.sheets:
        for variable in sheet.variables:
            uses[variable.name][variable].append(sheet.name)
    return [_entry(name, meanings) for name, meanings in uses.items()]


def _entry(name: str, meanings: dict[Variable, list[str]]) -> dict[str, Any]:
    texts = [
        f"In {' and '.join(tables)}: " * (len(meanings) > 1) + _meaning(variable)
        for variable, tables in meanings.items()
    ]
    entry: dict[str, Any] = {"@type": "PropertyValue", "name": name, "description": " ".join(texts)}
    if len(units := {variable.unit for variable in meanings}) == 1 and any(units):
        entry["unitText"] = units.pop()
    if all(variable.type == "boolean" for variable in meanings):
        entry |= {"minValue": 0, "maxValue": 1}
    return entry


def _meaning(variable: Variable) -> str:
    values = f" Values: {', '.join(variable.levels)}." if variable.levels else ""
    return variable.description + values
