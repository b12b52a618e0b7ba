"""OpenSesame and OSWeb: every row repeats every variable, even those set long before."""

from ..table import vocabulary as v
from ..table.numbers import simple_numbers
from ..table.rows import Rows
from ..table.text_column import Cells, firsts, groups
from .base import Tool, other_task


class OpenSesame(Tool):
    name = "OpenSesame"
    own_time = "responsetime.*"
    unit = "ms"
    participant: tuple[str, ...] = (f"(?!subjectnr)({v.PARTICIPANT})", "subjectnr")
    session = "session(nr|no|num|number)?"
    trial = ""
    order = ("count.*logger.*", "count.+", "time.*logger.*", v.TRIAL, "liverow")
    run = "datetime|sessionid|jatosstudyresultid"

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        marks = {"opensesameversion", "subjectparity", "liverow", "avgrt", "totalresponses"}
        return bool(marks & keys) and any(key.startswith("responsetime") for key in keys)

    def rt_columns(self) -> list[str]:
        """`response_time` is the trial's last response. An item that takes an earlier one
        in most trials is offered too."""
        rows = self.rows
        latest = rows.first("responsetime")
        items = rows.find("responsetime.+")
        if not latest:
            return items
        times = simple_numbers(rows[latest])
        for name in list(items):
            differs = abs(simple_numbers(rows[name]) - times) > 1
            fresh = firsts(groups(self.runs, rows[name].codes))
            if (differs & rows.live)[fresh].sum() < rows.live.sum() / 2:
                items.remove(name)
        return [latest, *items]

    def _of_item(self, rt: str, variable: str) -> str | None:
        item = v.key(rt).removeprefix("responsetime")
        return self.rows.named(variable + item) or self.rows.named(variable)

    def accuracy_columns(self, rt: str) -> list[str]:
        name = self._of_item(rt, "correct")  # acc and accuracy are running percentages
        return [name] if name and self.rows.has_values(name) else []

    def response_column(self, rt: str) -> str | None:
        return self._of_item(rt, "response")

    def experiments(self) -> Cells:
        named = super().experiments()
        title = self.rows.first("title")  # free text, which tells only another task apart
        return named.unless(~named.filled, self.rows[title].renamed(other_task)) if title else named


class OsWeb(OpenSesame):
    name = "OSWeb"
    # Online, subject_nr is drawn at random for counterbalancing, and identifies nobody.
    participant = (f"(?!subjectnr)({v.PARTICIPANT})",)

    @staticmethod
    def recognises(keys: set[str], rows: Rows) -> bool:
        online = rows.sheets[0].is_json or any(key.startswith("jatos") for key in keys)
        return online and OpenSesame.recognises(keys, rows)
