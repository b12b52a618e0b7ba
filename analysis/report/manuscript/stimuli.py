"""Each task's stimuli, keys and items, in sentences for the Method."""

from collections.abc import Iterator

import pandas as pd

from ...prepare.trials import holds, occurring
from ...sections.section import Table
from ...statistics.study import Study
from ...wording import counted, listed
from .procedure import TESTS, Record, steps_of

_LANGUAGES = {"en": "English", "de": "German", "es": "Spanish", "fr": "French", "nl": "Dutch"}
_NO_FACTOR = ("word", "picture", "ink", "count", "marker", "points")
_RULES = {
    "ink": ("the ink's colour", " if the word lay on a paint splatter (ink task)"),
    "word": ("the colour that the word named", " if it lay on a speech bubble (word task)"),
}
_POINTERS = ("touch", "mouse")
_REMINDERS = {
    "labels": "The colours' names stayed on the screen as a reminder of the keys.",
    "patches": "Colour patches stayed on the screen as a reminder of the keys.",
}


def task_paragraphs(record: Record, sessions: list[Record], trials: pd.DataFrame) -> Iterator[str]:
    # Session files of version 1 know only Stroop'd, whose settings stand in the protocol.
    tasks = record.get("tasks") or {"stroopd": {"settings": record["protocol"]}}
    for name, task in tasks.items():
        if name == "stroopd":
            sentences = list(_stroop(record, task["settings"], trials))
        else:
            sentences = [task.get("method") or f"[Describe the {name} task.]"]
        yield " ".join([*sentences, _keys(name, record, sessions, trials)])
    if items := _items(record):
        yield " ".join(_item_sentences(items))


def _stroop(record: Record, settings: Record, trials: pd.DataFrame) -> Iterator[str]:
    on_card = settings.get("display", "card") == "card"
    own = trials[holds(trials, "task", *_RULES)]
    rules = [_RULES[rule] for rule in occurring(own, "task")] or [_RULES["ink"]]
    what = "a picture in a coloured frame or " * any("picture" in item for item in _items(record))
    where = "on a card" if on_card else "on a dark ground"
    yield f"Each Stroop trial showed {what}a word in coloured ink, {where}."
    if len(rules) == 1:
        yield f"Participants responded to {rules[0][0]}."
    elif on_card:
        yield f"Participants responded to {', and to '.join(map(''.join, rules))}."
    else:
        yield f"Participants responded to {rules[0][0]} (ink task) or to {rules[1][0]} (word task)."
    inks, palette = _key_map("stroopd", record).values(), record.get("colours") or {}
    colours = (
        f"{ink} ({palette[ink]})" if ink in palette else ink
        for ink in [*palette, *inks]
        if ink in inks
    )
    yield f"The colours, with their sRGB values, were {listed(dict.fromkeys(colours))}."
    words = record.get("words") or {}
    shown = [words[code] for code in words if code in occurring(own, "word")]
    if shown and not all(
        step.get("items") for step in steps_of(record) if step.get("kind") in TESTS
    ):
        yield f"The words were {listed(shown, 14)}."
    if holds(own[holds(own, "task", "word")], "ink_colour", "white").any():
        yield "Neutral trials of the word task had white ink."
    if language := _LANGUAGES.get(record.get("language", "")):
        yield f"The session was in {language}."
    if settings.get("font"):
        yield f"The font was {settings['font']}."
    if (size := settings.get("size_deg")) and record.get("keyboard_backend") == "browser":
        yield (
            f"Capitals were drawn to be {size:g}° high at a viewing distance of "
            f"{settings['distance_cm']:g} cm."
        )
    elif size:
        yield (
            f"Capitals were {size:g}° high, for a viewing distance of "
            f"{settings['distance_cm']:g} cm "
            f"from a screen {settings['screen_width_cm']:g} cm wide."
        )
    if settings.get("background") == "chain":
        yield "Each card's background had the colour of the previous correct answer."
    if record["protocol"].get("pairing") == "pairs" and _has_dealt_blocks(record):
        yield (
            "In blocks without a list of items, " * bool(_items(record)) + "the colours formed two "
            "pairs that took turns, so that neither word nor ink repeated from one trial "
            "to the next."
        ).capitalize()
    if on_card and settings.get("hand") in _REMINDERS:
        yield _REMINDERS[settings["hand"]]
    if settings.get("hand") == "memorised" and holds(own, "response_key", *_POINTERS).any():
        yield "For responses by touch or mouse, the colours and their names stayed on the screen."


def _has_dealt_blocks(record: Record) -> bool:
    return any(
        step.get("kind") == "block"
        and step.get("task") in (*_RULES, "mixed")
        and not (step.get("items") or step.get("duration_s"))
        for step in steps_of(record)
    )


def _key_map(task: str, record: Record) -> dict[str, str]:
    return dict((record.get("tasks") or {}).get(task, record).get("key_map") or {})


def _keys(task: str, record: Record, sessions: list[Record], trials: pd.DataFrame) -> str:
    labels = record.get("key_labels") or record["protocol"].get("key_labels") or {}
    keys = {
        labels.get(key) or (key.upper() if len(key) == 1 else key.replace("_", " ")): response
        for key, response in _key_map(task, record).items()
    }
    used = occurring(trials, "response_key", holds(trials, "phase", "test"))
    ways = [f"by {pointer}" for pointer in _POINTERS if pointer in used]
    by_key = not ways or bool(set(used) - {*_POINTERS})
    opening = f"Responses were given {' or '.join(ways + ['with the keys'] * by_key)}"
    if (maps := len({tuple(_key_map(task, s).values()) for s in sessions} - {()})) > 1:
        how = (
            "varied at random"
            if any(s.get("balanced") is False for s in sessions)
            else "counterbalanced"
        )
        what = f"{listed(keys)}, whose assignment to the responses"
        return (
            f"{opening} {what if by_key else 'on buttons, whose order'} was {how} "
            f"across participants ({maps} assignments from a Latin square)."
        )
    if not by_key:
        return f"{opening} on buttons for {listed(keys.values())}."
    return f"{opening} {listed(f'{key} ({response})' for key, response in keys.items())}."


def _items(record: Record) -> list[Record]:
    """The distinct rows of the test blocks' item tables."""
    tested = (step for step in steps_of(record) if step.get("kind") in ("block", "list"))
    items = {repr(item): item for step in tested for item in step.get("items") or ()}
    # {red} stands for that colour's name in the session's language.
    words = {f"{{{code}}}": word for code, word in (record.get("words") or {}).items()}
    return [i | {"word": words[i["word"]]} if i.get("word") in words else i for i in items.values()]


def _item_sentences(items: list[Record]) -> Iterator[str]:
    table = pd.DataFrame(items)
    shown = [name for name in ("word", "picture") if name in table]
    noun = shown[0] if len(shown) == 1 else "item"
    distinct = table.drop_duplicates(shown or None)
    yield (
        f"The test trials drew on a list of {counted(len(distinct), noun)} (see the "
        "supplementary material)."
    )
    for name in (name for name in table if name not in _NO_FACTOR):
        rows = table.drop_duplicates([*shown, name])[name].dropna()
        counts = (
            f"{level} ({counted(n, noun)})" for level, n in rows.value_counts(sort=False).items()
        )
        yield f"The levels of {name} were {listed(counts)}.".replace("_", " ")
    if "ink" not in table and "word" in table:
        yield "Each word came equally often in each colour."
    yield "[Add where the items came from, and how they were matched.]"


def item_table(study: Study) -> Table | None:
    protocols = {s.get("protocol_hash"): s for s in study.data.sessions}
    items = {repr(item): item for record in protocols.values() for item in _items(record)}
    if not items:
        return None
    table = pd.DataFrame(list(items.values()), dtype=object).drop(columns="marker", errors="ignore")
    shown = (
        table.fillna("")
        .astype(str)
        .rename(columns=lambda name: name.replace("_", " ").capitalize())
    )
    note = "An item without an ink came in each colour." * any(
        "ink" not in i for i in items.values()
    )
    note += " Count is how often it came in each of its inks, in one pass of the list." * (
        "count" in table
    )
    return Table("items", "Items of the test blocks", table, shown, note.strip())
