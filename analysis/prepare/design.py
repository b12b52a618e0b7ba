"""What a study set out to compare: its contrasts, and the tasks that they belong to."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from importlib.resources import files

import pandas as pd

from ...stimuli.errors import StrooplabError, suggest
from ...stimuli.tasks.contrast import Contrast, read_contrasts
from ..read import Dataset
from ..wording import capital
from .trials import occurring

_FILE = files("strooplab.stimuli").joinpath("tasks/stroopd/contrasts.toml")
# For logs of version 1 and other tools' files, which carry no contrasts.
STROOPD = read_contrasts(tomllib.loads(_FILE.read_text(encoding="utf-8")))


@dataclass
class Design:
    """`contrasts` has the main one first, and `methods` a description of each task.

    `conditions` has the file's own word for a congruency, where it has another than ours.
    `doubts` says where the session files left the contrasts unclear.
    """

    contrasts: dict[str, Contrast] = field(default_factory=dict)
    methods: dict[str, str] = field(default_factory=dict)
    conditions: dict[str, str] = field(default_factory=dict)
    doubts: list[str] = field(default_factory=list)
    foreign_task: str = ""

    def tell_apart(self) -> None:
        """Contrasts that share a title, as two of one column do, are called by their levels."""
        titles = [contrast.title for contrast in self.contrasts.values()]
        for name, contrast in self.contrasts.items():
            if titles.count(contrast.title) > 1 and not tasks_of([contrast]):
                title = f"{capital(contrast.definition)} difference"
                self.contrasts[name] = replace(contrast, title=title)

    def phrase(self, name: str) -> str:
        """A title as it stands after "the". It keeps a capital that a task's description keeps."""
        title = self.contrasts[name].title
        title += " effect" * (" " not in title)
        prose = " ".join([*self.methods.values(), "the Stroop", f"the {self.foreign_task}"])
        proper = re.search(rf"[a-z,] {re.escape(title.split()[0])}\b", prose)
        return title if proper or title[1:2].isupper() else title[0].lower() + title[1:]


def read_design(data: Dataset, trials: pd.DataFrame) -> Design:
    if not data.native and len(trials) and not occurring(trials, "congruency"):
        return Design()
    if data.design and not data.design.stroop:
        return _of_another_task(data.design.task, data.design.congruent, data.design.incongruent)
    design, tasks = Design(), occurring(trials, "task")
    for stored in _distinct(data, "contrasts"):
        for name, contrast in _read(stored).items():
            if _meaning(design.contrasts.setdefault(name, contrast)) != _meaning(contrast):
                design.doubts.append(
                    f'The session files define "{name}" in different ways, and the first was used.'
                )
    for stored in _distinct(data, "tasks"):
        for name, task in stored.items() if isinstance(stored, Mapping) else ():
            if isinstance(task, Mapping):
                design.methods.setdefault(name, str(task.get("method", "")))
    older = not data.sessions or any("contrasts" not in session for session in data.sessions)
    if (older and {*tasks} & {*tasks_of(STROOPD.values())}) or not (tasks or design.contrasts):
        design.contrasts |= {k: c for k, c in STROOPD.items() if k not in design.contrasts}
    for task in tasks if older else ():
        if task not in tasks_of(design.contrasts.values()):
            design.contrasts.setdefault(task, _congruency_effect(task))
            design.doubts.append(
                f"No session file names an effect of the {task} task, so incongruent − congruent "
                "was tried."
            )
    return design


def find_contrast(name: str | Contrast, trials: pd.DataFrame) -> Contrast:
    """An effect of Stroop'd, the congruency effect of a task in `trials`, or COLUMN=A,B."""
    if isinstance(name, Contrast):
        return name
    if name in STROOPD:
        return STROOPD[name]
    if "=" in name:
        return Contrast.parse(name)
    if name not in (tasks := occurring(trials, "task")):
        known = [*STROOPD, *(task for task in tasks if task not in tasks_of(STROOPD.values()))]
        raise StrooplabError(f'There is no effect "{name}". {suggest(name, known)}')
    return _congruency_effect(name)


def tasks_of(contrasts: Iterable[Contrast]) -> list[str]:
    return list(dict.fromkeys(task for c in contrasts for task in c.where.get("task", ())))


def families(contrasts: Iterable[Contrast]) -> list[list[str]]:
    """The names of the contrasts, in order, in groups that share a task.

    Those that name no task join the only group, or else make their own.
    """
    tasks = {contrast.name: set(tasks_of([contrast])) or {""} for contrast in contrasts}
    groups: list[set[str]] = []
    for own in tasks.values():
        joined = own.union(*(group for group in groups if group & own))
        groups = [group for group in groups if not group & own] + [joined]
    if len(groups) == 2 and {""} in groups:
        return [list(tasks)]
    found = ([name for name, own in tasks.items() if own <= group] for group in groups)
    return sorted(found, key=lambda names: list(tasks).index(names[0]))


def _congruency_effect(task: str) -> Contrast:
    data = {"where": {"task": task}, "compare": {"congruency": ["incongruent", "congruent"]}}
    return Contrast.from_data(task, data)


def _of_another_task(task: str, congruent: str, incongruent: str) -> Design:
    """Stroop's effects under their usual keys, in words that say nothing of ink."""
    names = {"congruent": congruent, "incongruent": incongruent}
    plain = "Congruency" if congruent == "congruent" else incongruent
    title, contrasts = f"{task or plain} effect", {}
    for name in ("stroop", "interference", "facilitation", "sequence"):
        contrast = STROOPD[name]
        a, b = (names.get(level, level) for level in contrast.compare["congruency"])
        definition, slower = f"{a} − {b}", f"on {a} trials than on {b} trials"
        if name == "sequence":
            definition, slower = f"{definition}, after {b} trials − after {a} trials", ""
        contrasts[name] = replace(
            contrast,
            title=capital(title) if name == "stroop" else contrast.title,
            definition=definition,
            slower=slower,
            basis="test trials",
            prefer={},
        )
    return Design(contrasts, conditions=names, foreign_task=task)


def _distinct(data: Dataset, key: str) -> list[object]:
    found: list[object] = []
    for session in data.sessions:
        if key in session and session[key] not in found:
            found.append(session[key])
    return found


def _read(stored: object) -> dict[str, Contrast]:
    try:
        return read_contrasts(stored)
    except StrooplabError as error:
        raise StrooplabError(f"A session file was changed. {error} Restore the file.") from None


def _meaning(contrast: Contrast) -> object:
    return contrast.where, contrast.cells, list(contrast.prefer.values()), contrast.matched
