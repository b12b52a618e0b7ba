"""OpenSesame and OSWeb: every row repeats every variable, even those set long before."""

from ..formats.sheet import Sheet
from ..table import vocabulary as v
from ..table.text_column import Cells, firsts, groups
from .base import Tool


class OpenSesame(Tool):
    name = "OpenSesame"
    known_by = ("opensesameversion|subjectparity|liverow|avgrt|totalresponses", "responsetime.*")
    own_time = "responsetime.*"
    unit = "ms"
    participant: tuple[str, ...] = (f"(?!subjectnr)({v.PARTICIPANT})", "subjectnr")
    session = "session(nr|no|num|number)?"
    trial = ""
    order = ("count.*logger.*", "count.+", "time.*logger.*", v.TRIAL, "liverow")
    run = "datetime|sessionid|jatosstudyresultid"

    def rt_columns(self) -> list[str]:
        """`response_time` is the trial's last response. An item that takes an earlier one
        in most trials is offered too."""
        latest, items = self.first("responsetime"), self.find("responsetime.+")
        return [latest, *(n for n in items if self._is_other(n, latest))] if latest else items

    def _is_other(self, item: str, latest: str) -> bool:
        differs = (abs(self[item].numbers - self[latest].numbers) > 1) & self.live
        return bool(differs[firsts(groups(self.runs, self[item]))].sum() >= self.live.sum() / 2)

    def _of_item(self, variable: str) -> str | None:
        item = v.key(self.rt).removeprefix("responsetime")
        return self.named(variable + item) or self.named(variable)

    def accuracy_columns(self) -> list[str]:
        name = self._of_item("correct")  # acc and accuracy are running percentages
        return [name] if name and self.filled(name).any() else []

    def response_column(self) -> str | None:
        return self._of_item("response")

    def experiments(self) -> Cells:
        named = super().experiments()
        title = self.first("title")  # free text, which tells only another task apart
        return named.unless(~named.filled, self[title].renamed(v.other_task)) if title else named


class OsWeb(OpenSesame):
    name = "OSWeb"
    # Online, subject_nr is drawn at random for counterbalancing, and identifies nobody.
    participant = (f"(?!subjectnr)({v.PARTICIPANT})",)

    @classmethod
    def recognises(cls, keys: set[str], sheet: Sheet) -> bool:
        online = sheet.is_json or any(key.startswith("jatos") for key in keys)
        return online and super().recognises(keys, sheet)
