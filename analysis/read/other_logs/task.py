"""What people were asked to do: name the ink, read the word, or another task altogether."""

import numpy as np

from ..dataset import Design
from ..findings import Findings, choice, listed, one_of, quoted, shown
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.filters import filtered, pick, which_protocol
from ..table.numbers import Mask
from ..table.text_column import by_group
from ..tools.base import Tool
from .codes import INCONGRUENT
from .word_and_ink import WordAndInk


def choose_experiments(tables: list[Tool], options: ReadOptions, found: Findings) -> list[str]:
    """Leave out the rows of other experiments, and give the names of those that stay."""
    columns, names, places = {rows: rows.experiments() for rows in tables}, {}, {}
    for rows, cells in columns.items():
        for name in (name for name in cells.counts(rows.live) if v.key(name) not in names):
            names[v.key(name)] = name
            places[name] = rows.sheet_of(int(cells.where(name.__eq__).argmax()))
    chosen, named = list(places), list(filter(None, places))
    if options.protocol:
        chosen = pick(options.protocol, named, "protocol") + [""] * (len(named) == 1)
    elif not options.pool_protocols:
        chosen = [name for name in chosen if not v.other_task(name)] or chosen
        if len(several := list(filter(None, chosen))) > 1:
            where = listed(f"{shown(name)} ({places[name]})" for name in several)
            raise which_protocol(f"The files hold several experiments: {where}.", several)
    for name, place in places.items():
        if name not in chosen:
            found.notes.append(f"Set aside the experiment {shown(name)} ({place}).")
        elif v.other_task(name):
            found.notes.append(f"{place}: {shown(name)} is not a Stroop task.")
    for rows, cells in columns.items():
        rows.leave_out(
            cells.where(lambda t: names.get(v.key(t)) not in chosen), "another experiment"
        )
    return list(filter(None, chosen))


def task_of_file(stem: str) -> str:
    return "reading" if _task(stem, loosely=False) == "word" else "naming"


def find_reading(rows: Tool, condition: str) -> Mask:
    """The rows in which the word was to be read. Asks if the file mixes tasks."""
    reading = rows.nothing
    for name in [n for n in rows.columns if n != condition and not v.matches(v.NAMES.not_roles, n)]:
        labels = list(rows.labels(name)) * (len(rows.labels(name)) <= 12)
        about = v.matches(v.NAMES.about_task, name) or any("stroop" in v.key(t) for t in labels)
        kinds = {text: _task(text, about or v.matches("cond.*", name)) for text in labels}
        read = [text for text in labels if kinds[text] == "word"]
        plainly = about and any(_task(t, False) or v.has_word(t, v.WORDS.reverse) for t in read)
        read *= plainly or v.matches(f"{v.NAMES.task}|task.*", name) or "ink" in kinds.values()
        if read:
            reading |= rows[name].where(read.__contains__)
            rows.decide(f"Task: {quoted(read)} in {name} is word reading, the reverse Stroop task.")
        if name not in filtered(rows) and 0 < len(read) < len(labels):
            naming = tuple(f"{name}={text}" for text in labels if text not in read)
            text = f"{name} mixes word reading ({quoted(read)}) with colour naming."
            both = choice("you want it and the reverse effect", keep=f"{name}=*")
            rows.ask(text, choice("you want the Stroop effect", keep=naming), both)
        elif name not in filtered(rows) and _mixes_tasks(name, labels):
            ask_which_task(rows, name)
    told = rows.options.task
    return np.full(len(rows), told.lower() == "word") if told else reading


def _task(label: str, loosely: bool) -> str | None:
    parts = set(v.words(label)) | {v.key(label)}
    if parts & v.WORDS.reading or (parts & v.WORDS.reverse and (loosely or "stroop" in parts)):
        return "word"
    if parts & v.WORDS.naming:
        return "ink"
    ink = bool(parts & {"ink", "color", "colour", "farbe", "name"})
    word = bool(parts & {"word", "words", "wort", "meaning"})
    return None if not loosely or ink == word else "ink" if ink else "word"


def _mixes_tasks(name: str, labels: list[str]) -> bool:
    if len(labels) < 2 or all(v.condition(text, short=True) for text in labels):
        return False
    tasks = {v.other_task(text) or "stroop" * ("stroop" in v.key(text)) for text in labels} - {""}
    return len(tasks) > 1 or v.matches(f"{v.NAMES.task}|event(type)?|screen", name)


def ask_which_task(rows: Tool, name: str) -> None:
    each = one_of("keep", (f"{name}={text}" for text in rows.labels(name)))
    pool = choice("they are all one task", keep=f"{name}=*")
    rows.ask(f"{name} may name several tasks: {quoted(rows.labels(name))}.", *each, pool)


def check_responses(rows: Tool, response: str, colours: WordAndInk, naming: Mask) -> None:
    """People who name the ink seldom answer with the word. If they do, the task was another."""
    word, ink = colours.word, colours.ink
    said, shown_word = (
        rows[n].renamed(lambda text: v.colour(text) or "") for n in (response, word)
    )
    at = naming & rows.live & (colours.codes == INCONGRUENT) & said.filled
    follows = np.where(at, said.equals(shown_word), np.nan)
    # Someone who guesses among four colours hits the word a quarter of the time.
    by_chance = 0.25 + 3 * np.sqrt(0.25 * 0.75 / max(1, at.sum()))
    if at.sum() < 8 or (share := np.nanmean(follows)) < max(0.3, by_chance):
        return
    turned = choice("the columns are the other way round", word_column=ink, ink_column=word)
    choices = [choice("the task was to read the word", task="word"), turned] * bool(share > 0.7)
    for name in (n for n in rows.factors() if n != response and not v.matches(v.ACCURACY, n)):
        shares = by_group(follows, rows[name].codes, "mean")
        if not choices and (abs(shares[at] - 0.5) > 0.3).all():
            keep = tuple(f"{name}={text}" for text in rows[name].counts(at & (shares < 0.5)))
            choices.append(choice("you want only the trials that follow the ink", keep=keep))
    text = f"{response} is the word in {word}, not the ink, in {share:.0%} of incongruent trials."
    rows.ask(text, *choices, choice("the task was to name the ink all the same", task="ink"))


def name_design(rows: Tool, sides: tuple[str, str] | None, has_colours: bool = False) -> Design:
    """`sides` are the file's names for the conditions, if those are not kinds of congruency."""
    task = rows.options.task or ""
    if not task and not has_colours:
        labels = [*rows.experiments().counts(rows.live), *rows.own]
        labels += [text for name in rows.find(f"{v.NAMES.role}|test") for text in rows.labels(name)]
        named = set(map(v.other_task, labels)) - {""}
        if len(named) == 1 and not any("stroop" in v.key(text) for text in labels):
            task = named.pop()
            rows.decide(f"Task: {task}, going by the names of the files and what is in them.")
    task = {"ink": "", "word": "", "stroop": "", "simon": "Simon"}.get(task.lower(), task)
    return Design(task, not (task or (sides and not rows.options.task)), *(sides or ()))
