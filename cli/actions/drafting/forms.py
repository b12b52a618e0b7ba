"""The fields of a protocol's forms, made from the definitions of its keys."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from inspect import cleandoc
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from pydantic_core import to_jsonable_python

from ....experiment.design.protocol import AnyStep, Protocol
from ....stimuli.language import built_in_languages
from ....stimuli.settings import FormHints, setting
from ....stimuli.tasks.folders import CODE, built_in_tasks, own_folder
from ....stimuli.tasks.stroopd.task import Stroopd
from ....stimuli.tasks.task import Task
from ..studies import protocols_in
from .notation import Notation, model_in, notation_for
from .rewriting import Data, Keys

STEP_KINDS = {get_args(s.model_fields["kind"].annotation)[0]: s for s in get_args(AnyStep)}
_LANGUAGES = {"de": "German", "en": "English", "es": "Spanish", "fr": "French", "nl": "Dutch"}
_UNKNOWN = "strooplab has no use for this key. Empty the field to remove it."


@dataclass(frozen=True)
class Field:
    """One key. `group` is the title of the table that it stands in, within its form."""

    keys: Keys
    title: str
    about: str
    notation: Notation
    default: Any = None
    rare: bool = False
    group: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.keys)


@dataclass(frozen=True)
class Form:
    name: str
    title: str
    about: str
    fields: list[Field]
    rare: bool = False


def step_form(number: str, step: Data, folder: Path) -> Form:
    at, kind = ("step", number), str(step.get("kind"))
    if kind not in STEP_KINDS:
        chosen = Field((*at, "kind"), "Kind", "", _choice({k: titled(k) for k in STEP_KINDS}))
        return Form("/".join(at), "Unknown step", "", [chosen])
    model = STEP_KINDS[kind]
    keys = {key: info for key, info in model.model_fields.items() if key != "kind"}
    if model.file_holds:
        keys["file"] = FieldInfo.from_annotated_attribute(
            str, setting("", "From a file", model.file_holds, rare=True)
        )
    # What every step has comes last.
    keys = dict(sorted(keys.items(), key=lambda pair: pair[0] in ("repeat", "section", "arm")))
    fields = list(_fields(keys, at, step, folder, ["kind"]))
    return Form("/".join(at), titled(kind), summary_of(model), fields)


def setting_forms(data: Data, tasks: Iterable[type[Task]], folder: Path) -> list[Form]:
    """The keys at the top of the file, those of each task, and each further table."""
    keys, used = dict(Protocol.model_fields), {task.name: task for task in tasks}
    cards = {key: keys.pop(key) for key in Stroopd.model_fields}
    tables = {key: keys.pop(key) for key in list(keys) if _model_of(keys[key])}
    del keys["step"]
    own = list(_fields(keys, (), data, folder, Protocol.model_fields))
    own += _fields({}, ("tasks",), data.get("tasks"), folder, used)
    forms = [Form("study", "Study", "", own)]
    common_first = dict(sorted(cards.items(), key=lambda pair: _hint(pair[1], "rare") is True))
    fields = list(_fields(common_first, (), {}, folder))
    forms.append(Form("stroop", "Stroop task", "", fields, Stroopd.name not in used))
    for name, task in used.items():
        if task is not Stroopd:
            at = ("tasks", name)
            fields = list(_fields(task.model_fields, at, value_at(data, at), folder))
            forms.append(Form("/".join(at), f"{task.title} task", task.method, fields))
    for key, info in tables.items():
        model = _model_of(info) or BaseModel
        fields = list(_fields(model.model_fields, (key,), data.get(key), folder))
        about, rare = info.description or summary_of(model), bool(_hint(info, "rare"))
        forms.append(Form(key, info.title or titled(key), about, fields, rare))
    return forms


def _fields(
    keys: Mapping[str, FieldInfo], at: Keys, given: Any, folder: Path, others: Iterable[str] = ()
) -> Iterator[Field]:
    """A field for each key, and for each misspelt one in `given`, so that it can be removed."""
    given = given if isinstance(given, dict) else {}
    for key, info in keys.items():
        title, rare = info.title or titled(key), bool(_hint(info, "rare"))
        if model := _model_of(info):
            inner = _fields(model.model_fields, (*at, key), given.get(key), folder)
            yield from (replace(f, rare=rare or f.rare, group=title, default=None) for f in inner)
        elif _hint(info, "form") != "never":
            default = None if info.is_required() else info.get_default(call_default_factory=True)
            default = to_jsonable_python(default, serialize_unknown=True)
            notation = _notation(info, given.get(key), folder)
            yield Field((*at, key), title, info.description or "", notation, default, rare)
    for key in given:
        if key not in (*keys, *others):
            yield Field((*at, key), key, _UNKNOWN, notation_for(Any))


def _notation(info: FieldInfo, given: Any, folder: Path) -> Notation:
    match _hint(info, "form"):
        case "task":
            return _choice(_task_names(folder))
        case "language":
            files = set(folder.glob("*.toml")) - set(protocols_in(folder))
            names = [*built_in_languages(), *sorted(file.name for file in files)]
            return _choice({name: _LANGUAGES.get(name, name) for name in names})
        case "table" if not isinstance(given, list):
            return Notation("table", str, str)
        case form:
            return notation_for(info.annotation, form)


def _choice(choices: Mapping[str, str]) -> Notation:
    return Notation("choice", str, str, choices)


def _task_names(folder: Path) -> dict[str, str]:
    """No code of a lab's task is run to list it."""
    names = {rule: f"Stroop: {rule}" for rule in Stroopd.rules}
    names |= {name: task.title for name, task in built_in_tasks().items() if task is not Stroopd}
    own = (path.parent.name for path in [*sorted(folder.glob(f"*/{CODE}")), folder / CODE])
    return names | {name: f"{name} (your own)" for name in own if own_folder(name, folder)}


def _hint(info: FieldInfo, name: str) -> Any:
    return next((getattr(m, name) for m in info.metadata if isinstance(m, FormHints)), None)


def _model_of(info: FieldInfo) -> type[BaseModel] | None:
    return model_in(_hint(info, "form")) or model_in(info.annotation)


def summary_of(model: type) -> str:
    return " ".join(cleandoc(model.__doc__ or "").split("\n\n")[0].replace("`", "").split())


def titled(key: str) -> str:
    return key.replace("_", " ").capitalize()


def value_at(data: Any, keys: Keys) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data
