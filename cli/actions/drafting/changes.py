"""What a user can do to a draft."""

from collections.abc import Sequence
from pathlib import Path

from .draft import Draft, Drafted, Typed
from .forms import STEP_KINDS


def change(draft: Draft, path: Path, action: str, name: str, words: Sequence[str] = ()) -> None:
    """`name` is a field's or a form's. `words` are the text before and after typing."""
    if action == "show":
        draft.shown = name
    elif action == "type":
        _keep(draft.typed, name, Typed(*words))
    elif action == "paste":
        _paste(Drafted(draft, path), name, Typed(*words).now)
    elif action == "add" and name in STEP_KINDS:
        _add(Drafted(draft, path), name)
    elif name in (names := [f"step/{number}" for number in draft.order]):
        _rearrange(Drafted(draft, path), action, names.index(name))


def _keep(changes: dict[str, Typed], name: str, typed: Typed) -> None:
    """The latest change comes last, and one that is taken back leaves nothing."""
    was = changes.pop(name, typed).was
    if was != typed.now:
        changes[name] = Typed(was, typed.now)


def _paste(drafted: Drafted, name: str, text: str) -> None:
    """A step with no table gets a new one, as does one with a workbook, which is left alone."""
    draft = drafted.draft
    for field in (field for field in drafted.fields() if field.name == name):
        file = old = drafted.text_of(field)
        if Path(file).name != file or not file.lower().endswith(".csv"):
            file = drafted.free_table_name()
        _keep(draft.tables, file, Typed(drafted.table(file), text))
        is_there = file in draft.tables or (drafted.path.parent / file).exists()
        _keep(draft.typed, name, Typed(old, file if is_there else ""))


def _add(drafted: Drafted, kind: str) -> str:
    """After the step that is open, or else at the end. It takes the task of the others."""
    draft = drafted.draft
    used = (int(name.split("/")[1]) for name in draft.typed if name.startswith("step/"))
    number = 1 + max(len(drafted.before["step"]) - 1, *draft.order, *used, -1)
    names = [form.name for form in drafted.steps]
    draft.order.insert(names.index(draft.shown) + 1 if draft.shown in names else len(names), number)
    draft.shown = f"step/{number}"
    draft.typed[f"{draft.shown}/kind"] = Typed("", kind)
    tasks = {str(s.get("task")) for s in drafted.data["step"].values() if s.get("kind") == "block"}
    if len(tasks) == 1 and tasks != {"None"} and kind in ("block", "list", "practice"):
        draft.typed[f"{draft.shown}/task"] = Typed("ink", tasks.pop())
    return draft.shown


def _rearrange(drafted: Drafted, action: str, place: int) -> None:
    draft, form = drafted.draft, drafted.steps[place]
    order = draft.order
    if action == "copy":
        draft.shown = form.name
        new = _add(drafted, str(drafted.data["step"][str(order[place])].get("kind")))
        for field in form.fields:
            name = field.name.replace(form.name, new, 1)
            draft.typed.pop(name, None)
            _keep(draft.typed, name, Typed("", drafted.text_of(field)))
    elif action == "remove":
        del order[place]
        draft.typed = {n: t for n, t in draft.typed.items() if not n.startswith(f"{form.name}/")}
        draft.shown = f"step/{order[min(place, len(order) - 1)]}" if order else "study"
    elif action in ("up", "down"):
        order.insert(max(0, place + (1 if action == "down" else -1)), order.pop(place))
