"""The rows that the user chose, with --keep, --drop, --source or --protocol."""

from collections.abc import Iterable, Sequence

from ....stimuli.errors import StrooplabError
from ..findings import Question, Refusal, choice, one_of, option, quoted
from ..options import ReadOptions, matcher
from .numbers import Mask
from .rows import Rows


def apply_filters(tables: Sequence[Rows], options: ReadOptions, strict: bool) -> None:
    """If `strict`, every table that has rows must have the columns that --keep names."""
    for flag, filters in (("keep", options.keep), ("drop", options.drop)):
        unused = dict.fromkeys(filters)
        for rows in tables:
            chosen: dict[str, Mask] = {}
            for text in filters:
                column, _, values = map(str.strip, text.partition("="))
                must = strict and flag == "keep" and rows.live.any()
                if name := rows.require(column, flag) if must else rows.named(column):
                    found = rows[name].where(matcher([values, *values.split(",")]))
                    chosen[name] = found | chosen.get(name, False)
                    if found.any():
                        unused.pop(text, None)
            for name, found in chosen.items():
                if rows.leave_out(~found if flag == "keep" else found, f"--{flag}", gap=True):
                    rows.decide(f"Rows: chosen by --{flag} on {name}.")
        for text in unused:
            fix = "Check the spelling of the column and of the value."
            raise StrooplabError(f"{option(flag, text)} matches no row in any file. {fix}")


def filtered(rows: Rows, filters: Iterable[str] | None = None) -> set[str | None]:
    """The columns of which the user has said what values they want."""
    filters = (*rows.options.keep, *rows.options.drop) if filters is None else filters
    return {rows.named(text.partition("=")[0].strip()) for text in filters}


def pick(wanted: Sequence[str], present: list[str], flag: str) -> list[str]:
    for name in wanted:
        if not any(map(matcher([name]), present)):
            has = f"They have {quoted(present, 20)}." if present else "They name none."
            raise StrooplabError(f"{option(flag, name)}: not in these files. {has}")
    return list(filter(matcher(wanted), present))


def which_protocol(text: str, names: list[str]) -> Refusal:
    each = one_of("protocol", names)
    text += f" Pick one with {' or '.join(map(str, each[:8]))}, or add --pool-protocols."
    return Refusal(Question(text, [*each, choice(pool_protocols=True)]))
