"""Saving a draft, without losing what was changed in the files meanwhile."""

from codecs import BOM_UTF8
from pathlib import Path
from typing import Any

from ....experiment.design.protocol import Protocol
from ....experiment.records.disk import write_file
from ....experiment.records.enrolment import changes
from ....experiment.records.study import Study
from ....stimuli.errors import StrooplabError
from ... import defaults
from ..studies import StudyFolder
from .draft import Draft, Drafted, numbered
from .forms import value_at
from .rewriting import rewritten
from .tables import table_text

CLASH = "Nothing was saved, because the files were changed elsewhere too."


def caught_up(draft: Draft, path: Path) -> tuple[Draft, list[str]]:
    """The draft over the files as they are now, and the changes that it lost by clashing."""
    now, mine = Draft.of(path), Drafted(draft, path)
    now.shown, clashes = draft.shown, []
    for name, typed in draft.tables.items():
        if table_text(mine.study.inside(name)) in typed:
            now.tables[name] = typed
        else:
            clashes.append(name)
    before, theirs = mine.before, numbered(now.base, path)
    # Steps have no names, so one that was changed elsewhere cannot be told from another step.
    same_steps = before["step"] == theirs["step"]
    is_moved = draft.order != list(range(len(before["step"])))
    if same_steps:
        now.order = draft.order
    elif is_moved:
        clashes.append("the list of steps")
    titles = {field.name: field.title for field in mine.fields()}
    for name, typed in draft.typed.items():
        keys = tuple(name.split("/"))
        if keys[0] == "step":
            fits = same_steps or _stayed(before["step"], theirs["step"], keys[1])
        else:
            fits = value_at(theirs, keys) in (value_at(before, keys), value_at(mine.data, keys))
        if fits:
            now.typed[name] = typed
        elif name in titles:
            step = f" of step {draft.order.index(int(keys[1])) + 1}" if keys[0] == "step" else ""
            clashes.append(titles[name] + step)
    return now, clashes


def _stayed(before: dict[str, Any], theirs: dict[str, Any], number: str) -> bool:
    return len(before) == len(theirs) and number in before and before[number] == theirs[number]


def is_changed(drafted: Drafted) -> bool:
    return drafted.data != drafted.before or bool(drafted.pasted()) or _is_moved(drafted)


def _is_moved(drafted: Drafted) -> bool:
    return list(drafted.data["step"]) != list(drafted.before["step"])


def text_of(drafted: Drafted) -> str:
    if drafted.data == drafted.before and not _is_moved(drafted):
        return drafted.draft.base
    return rewritten(drafted.draft.base, drafted.values(), drafted.draft.order)


def save(draft: Draft, path: Path) -> list[str]:
    """Write the files that have changed, and return their names."""
    draft, clashes = caught_up(draft, path)
    if clashes:
        raise StrooplabError(CLASH)
    drafted = Drafted(draft, path)
    drafted.sound()
    files = drafted.pasted()
    if (text := text_of(drafted)) != draft.base:
        raw = path.read_bytes()
        text = text.replace("\n", "\r\n") if b"\r\n" in raw.replace(b"\0", b"") else text
        files[path.name] = BOM_UTF8 * raw.startswith(BOM_UTF8) + text.encode()
    for name, content in files.items():
        try:
            write_file(drafted.study.inside(name), content)
        except OSError as error:
            raise StrooplabError(
                f"{name} cannot be written ({error.strerror}). If it is open in another program, "
                "close it there and save again."
            ) from None
    return list(files)


def tables_in(folder: Path) -> list[str]:
    files = (file for file in folder.iterdir() if file.suffix.lower() in (".csv", ".xlsx"))
    return [file.name for file in files if not file.name.startswith((".", "~"))]


def session_files(study: StudyFolder) -> list[Path]:
    """The sessions that people have sat, by their files' names alone."""
    files = study.data.rglob("sub-*_session.json")
    return [file for file in files if file.parent != study.folder / defaults.SIMULATED_FOLDER]


def data_warning(study: StudyFolder, protocol: Protocol) -> str:
    """How `protocol` differs from what the study's sessions ran, if it does."""
    folders = sorted({file.parent for file in session_files(study)})
    records = [r for folder in folders for r in Study(folder).records if r["source"] != "simulated"]
    others = [record for record in records if record.get("protocol_hash") != protocol.fingerprint()]
    if not others:
        return ""
    return (
        f"This study already has data: {len(others)} of its {len(records)} sessions ran another "
        f"design. Against participant {others[-1]['participant']}: "
        f"{'; '.join(changes(others[-1], protocol))}. Their data stay as they are, but an "
        "unfinished session cannot be resumed with the new design. To keep the two apart in the "
        "analysis, give the study a new name first."
    )
