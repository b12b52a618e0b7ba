"""Which rows are the Stroop trials: filters, experiments and practice."""

import numpy as np
import pandas as pd

from ....stimuli.errors import StrooplabError
from ...wording import counted
from ..findings import Findings, Question, Refusal, choice, listed, one_of, option, quoted, shown
from ..options import ReadOptions, matcher
from ..table import vocabulary as v
from ..table.rows import Rows
from ..table.text_column import Cells, Ints, Mask, changes, firsts, groups
from ..tools.base import Tool, other_task

_FEWEST_PRACTICE = 4


def apply_filters(rows: Rows, options: ReadOptions, used: set[str], strict: bool = True) -> None:
    """Apply --keep and --drop. Those that matched some row are added to `used`."""
    for flag, filters in (("keep", options.keep), ("drop", options.drop)):
        chosen: dict[str, Mask] = {}
        for text in filters:
            column, _, values = text.partition("=")
            if column.strip() == "@file":
                rows.columns["@file"] = rows.by_place()
            name = rows.named(column.strip())
            if name is None and flag == "keep" and strict:
                name = rows.require(column.strip(), flag)
            if name:
                found = rows[name].where(matcher([values, *values.split(",")]))
                chosen[name] = found | chosen.get(name, False)
                if found.any():
                    used.add(text)
        for name, found in chosen.items():
            count = rows.leave_out(~found if flag == "keep" else found, f"--{flag}", gap=True)
            if count:
                rows.decide(f"Rows: chosen by --{flag} on {name}.")


def check_filters_matched(options: ReadOptions, used: set[str]) -> None:
    for flag, filters in (("keep", options.keep), ("drop", options.drop)):
        for text in filters:
            if text not in used:
                raise StrooplabError(
                    f"{option(flag, text)} matches no row in any file. Check the spelling of the "
                    "column and of the value."
                )


def is_filtered(rows: Rows, name: str, options: ReadOptions) -> bool:
    """Whether the user has said which values of a column they want."""
    filters = (*options.keep, *options.drop)
    return any(rows.named(text.partition("=")[0].strip()) == name for text in filters)


def choose_experiments(tools: list[Tool], options: ReadOptions, found: Findings) -> list[str]:
    """Leave out the rows of other experiments, and give the names of those that stay."""
    columns = [tool.experiments() for tool in tools]
    names: dict[str, str] = {}
    places = {}
    for tool, cells in zip(tools, columns, strict=True):
        for name in cells.counts(tool.rows.live):
            if v.key(name) not in names:
                names[v.key(name)] = name
                places[name] = tool.rows.sheets[tool.rows.sheet[cells.where(name.__eq__).argmax()]]
    present = list(names.values())
    named = [name for name in present if name]
    if options.protocol:
        chosen = pick(options.protocol, named, "protocol") + [""] * (len(named) == 1)
    elif options.pool_protocols:
        chosen = present
    else:
        chosen = [name for name in present if not other_task(name)] or present
        if len(several := [name for name in chosen if name]) > 1:
            where = listed(f"{shown(name)} ({places[name].label})" for name in several)
            choices = [*one_of("protocol", several), choice(pool_protocols=True)]
            raise Refusal(Question(f"The files hold several experiments: {where}.", choices))
    for name in present:
        if name not in chosen:
            found.notes.append(f"Set aside the experiment {shown(name)} ({places[name].label}).")
        elif other_task(name):
            found.notes.append(f"{places[name].label}: {shown(name)} is not a Stroop task.")
    for tool, cells in zip(tools, columns, strict=True):
        others = ~cells.where(lambda name: names.get(v.key(name)) in chosen)
        tool.rows.leave_out(others, "another experiment")
    return [name for name in chosen if name]


def pick(wanted: tuple[str, ...], present: list[str], flag: str) -> list[str]:
    for name in wanted:
        if not any(map(matcher([name]), present)):
            has = f"They have {quoted(present, 20)}." if present else "They name none."
            raise StrooplabError(f"{option(flag, name)}: not in these files. {has}")
    return list(filter(matcher(wanted), present))


def leave_out_practice(tool: Tool, options: ReadOptions) -> bool:
    """Leave out practice, however it is marked, and say whether there was any."""
    rows = tool.rows
    rows.confirm_letters("phase|stage|part|blocktype")
    marks = [*(_practice_in(rows, name, options) for name in rows.own), tool.practice()]
    before = rows.live.sum()
    for mask, how in filter(None, marks):
        if rows.leave_out(mask, "practice", gap=True):
            rows.decide(f"Practice: {how}.")
    return bool(rows.live.sum() < before)


def leave_out_practice_files(batches: list[Rows]) -> None:
    """Files named as practice, beside others that are not."""
    marks = [rows.by_place().where(names_practice) for rows in batches]
    if not all(mark.all() for mark in marks):
        for rows, mark in zip(batches, marks, strict=True):
            rows.leave_out_with_note(mark, "practice", "in files named as practice")


def names_practice(stem: str) -> bool:
    return (
        "pra" in stem.lower() and v.is_practice(stem) and not {"and", "with"} & set(v.words(stem))
    )


def _practice_in(rows: Rows, name: str, options: ReadOptions) -> tuple[Mask, str] | None:
    labels = rows.labels(name)
    kept = any(rows.named(text.partition("=")[0].strip()) == name for text in options.keep)
    if not labels or kept:
        return None
    if all(v.truth(text) is not None for text in labels):
        if v.matches(v.NAMES.practice_flag, name):
            return rows[name].where(v.truth), f"true in {name}"
        if v.matches("(is)?(test|main)trial|istest", name):
            return rows[name].where(lambda text: v.truth(text) is False), f"false in {name}"
        return None
    role = v.matches(v.NAMES.role, name) or v.is_practice(name)
    if v.matches(v.NAMES.not_roles, name) or not role:
        pattern = "practi[cs]e" if v.matches(v.NAMES.not_roles, name) else v.NAMES.plainly_practice
        found = [text for text in labels if v.matches(pattern, text) and len(labels) > 1]
    else:
        found = [text for text in labels if v.is_practice(text, weak=True)]
        if not any(map(v.is_practice, found)) and not _opens_runs(rows, rows[name], found):
            return None  # "training" may also be what the study is about
    if not found:
        return None
    return rows[name].where(found.__contains__), f"{quoted(found, 3)} in {name}"


def _opens_runs(rows: Rows, cells: Cells, labels: list[str]) -> bool:
    """Whether the rows with these labels are a minority, and everyone who has them has others."""
    if not labels:
        return False
    marked = cells.where(labels.__contains__)[rows.live]
    name = rows.first(v.PARTICIPANT, "id")
    who = (rows[name].codes if name else rows.parts)[rows.live]
    return bool(marked.mean() < 0.5 and np.isin(who[marked], who[~marked]).all())


def ask_about_short_first_block(
    rows: Rows, name: str, who: Cells, at: Ints, options: ReadOptions
) -> None:
    """A first block much shorter than the others may be practice. `at` is the trials, in order."""
    if is_filtered(rows, name, options) or len(rows.labels(name)) < 2:
        return
    pairs = groups(who.codes[at], rows[name].codes[at])
    start = at[firsts(pairs)]
    blocks = pd.DataFrame({"who": who.codes[start], "size": np.bincount(pairs), "row": start})
    later = blocks["who"].duplicated()
    opening = blocks[~later].set_index("who")
    share = opening["size"] / blocks[later].groupby("who")["size"].median()
    labels = rows[name].codes[opening["row"]]
    if (share <= 0.5).mean() > 0.5 and len(set(labels)) == 1:
        row = int(opening["row"].iloc[0])
        label = rows[name][row]
        rows.ask(
            f"the first block ({name} is {shown(label)}) has only "
            f"{counted(int(opening['size'].iloc[0]), 'trial')}, so it may be practice.",
            [choice("it is", drop=f"{name}={label}"), choice("it is not", keep=f"{name}=*")],
            row,
        )


def note_short_openings(
    rows: Rows, known: set[str], who: Cells, at: Ints, options: ReadOptions
) -> None:
    """A value that only everyone's first few trials have may mark practice, in any column."""
    names = [n for n in rows.own if n not in known and len(rows.labels(n)) == 2]
    names = [name for name in names if not is_filtered(rows, name, options)]
    at = at[np.argsort(who.codes[at], kind="stable")]
    new_person = changes(who.codes[at])
    for name in names:
        codes = rows[name].codes[at]
        opening = codes == codes[0]
        only_opens = (opening & changes(codes) & ~new_person).sum() == 0
        short = _FEWEST_PRACTICE * new_person.sum() <= opening.sum() <= len(at) / 3
        if opening[new_person].all() and only_opens and short:
            label = rows[name][int(at[0])]
            rows.note(
                f"everyone begins with a few trials in which {name} is {shown(label)}. They are "
                f"analysed. If they are practice, add {option('drop', f'{name}={label}')}."
            )
