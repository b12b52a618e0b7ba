"""What people were asked to do: name the ink, read the word, or another task altogether."""

import numpy as np

from ..dataset import Design
from ..findings import choice, one_of, quoted
from ..options import ReadOptions
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Mask, by_group
from ..tools.base import Tool, other_task
from .trial_rows import is_filtered
from .word_and_ink import INCONGRUENT, WordAndInk


def add_task_of_files(rows: Rows) -> None:
    names = ("naming", "reading")
    rows.columns["@task"] = rows.per_sheet(lambda s: names[_task(s.stem, loosely=False) == "word"])


def find_reading(rows: Rows, condition: str | None, options: ReadOptions) -> Mask:
    """The rows in which the word was to be read. Asks if the file mixes tasks."""
    reading = rows.nothing
    for name in [name for name in rows.columns if name != condition]:
        labels = rows.labels(name)
        if not 0 < len(labels) <= 12 or v.matches(v.NAMES.not_roles, name):
            continue
        about_task = v.matches(v.NAMES.about_task, name) or any(
            "stroop" in v.key(t) for t in labels
        )
        kinds = {text: _task(text, about_task or v.matches("cond.*", name)) for text in labels}
        read = [text for text in labels if kinds[text] == "word"]
        plainly = v.matches(f"{v.NAMES.task}|task.*", name) or (
            about_task and any(_task(t, False) or v.WORDS.reverse & set(v.words(t)) for t in read)
        )
        if read := read * (plainly or "ink" in kinds.values()):
            reading |= rows[name].where(read.__contains__)
            rows.decide(f"Task: {quoted(read)} in {name} is word reading, the reverse Stroop task.")
        if is_filtered(rows, name, options):
            continue
        if 0 < len(read) < len(labels):
            naming = tuple(f"{name}={text}" for text in labels if text not in read)
            rows.ask(
                f"{name} mixes word reading ({quoted(read)}) with colour naming.",
                [
                    choice("you want the Stroop effect", keep=naming),
                    choice("you want it and the reverse effect", keep=f"{name}=*"),
                ],
            )
        elif _mixes_tasks(name, list(labels)):
            each = one_of("keep", (f"{name}={text}" for text in labels))
            pool = choice("they are all one task", keep=f"{name}=*")
            rows.ask(f"{name} may name several tasks: {quoted(labels)}.", [*each, pool])
    return np.full(len(rows), options.task.lower() == "word") if options.task else reading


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
    tasks = {other_task(text) or "stroop" * ("stroop" in v.key(text)) for text in labels} - {""}
    return len(tasks) > 1 or v.matches(f"{v.NAMES.task}|event(type)?|screen", name)


def ask_if_responses_follow_the_word(
    rows: Rows, response: str, colours: WordAndInk, naming: Mask
) -> None:
    """People who name the ink seldom answer with the word. If they do, the task was another."""
    numbers = {name: n for n, name in enumerate(v.ENGLISH_COLOUR.split("|"))}
    said, word = (
        rows[name].numbered(lambda text: numbers.get(v.colour(text) or ""))
        for name in (response, colours.word)
    )
    at = naming & rows.live & (colours.condition == INCONGRUENT) & ~np.isnan(said)
    follows = np.where(at, said == word, np.nan)
    if at.sum() < 8 or (share := np.nanmean(follows)) < 0.3:
        return
    choices = [
        choice("the task was to read the word", task="word"),
        choice(
            "the columns are the other way round", word_column=colours.ink, ink_column=colours.word
        ),
    ] * bool(share > 0.7)
    for name in (n for n in rows.own if 1 < len(rows.labels(n)) < 5 and n != response):
        shares = by_group(follows, rows[name].codes, "mean")
        if not choices and not v.matches(v.ACCURACY, name) and (abs(shares[at] - 0.5) > 0.3).all():
            keep = tuple(f"{name}={text}" for text in rows[name].counts(at & (shares < 0.5)))
            choices.append(choice("you want only the trials that follow the ink", keep=keep))
    rows.ask(
        f"{response} is the word in {colours.word}, and not the ink, in {share:.0%} of the "
        "incongruent trials.",
        [*choices, choice("the task was to name the ink all the same", task="ink")],
    )


def name_design(
    tool: Tool, sides: tuple[str, str] | None, has_colours: bool, options: ReadOptions
) -> Design:
    """`sides` are the file's names for the conditions, if those are not kinds of congruency."""
    rows = tool.rows
    task = options.task or ""
    if not task and not has_colours:
        labels = [*tool.experiments().counts(rows.live), *rows.own]
        labels += [text for name in rows.find(f"{v.NAMES.role}|test") for text in rows.labels(name)]
        named = set(map(other_task, labels)) - {""}
        if len(named) == 1 and not any("stroop" in v.key(text) for text in labels):
            task = named.pop()
            rows.decide(f"Task: {task}, going by the names of the files and what is in them.")
    task = {"ink": "", "word": "", "stroop": "", "simon": "Simon"}.get(task.lower(), task)
    return Design(task, not (task or (sides and not options.task)), *(sides or ()))
