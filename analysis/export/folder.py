"""From logs to a finished export, which never takes the place of anything."""

import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ...stimuli.errors import StrooplabError, suggest
from ..read import Dataset, ReadOptions, read_logs
from .bids import write_bids
from .contents import gather
from .psychds import write_psychds

FORMATS = ("bids", "psychds", "xlsx")
WORKBOOK = "strooplab.xlsx"
# Tells the reader of a study's folder that what is here is a copy. It lists what was exported.
MARKER = ".strooplab-export"

# The last sentence or alternative before such an option, through to the end of the sentence.
_OTHER_OPTION = re.compile(
    r"(?:, or|\.(?= ))(?:(?!, or|\. ).)* --(?!source (?!external)|protocol|include-pilot)"
    r"(?:(?!\.(?:\s|$)).)*"
)


@dataclass(frozen=True)
class Exported:
    """Where the export is, what it holds, and what was set aside or changed on the way."""

    path: Path
    name: str
    participants: int
    sessions: int
    rows: dict[str, int]
    notes: list[str]


def export_logs(
    paths: Iterable[Path | str],
    format: str,
    out: Path | str,
    *,
    source: Sequence[str] = (),
    protocol: Sequence[str] = (),
    include_pilot: bool = False,
    name: str = "",
    authors: Sequence[str] = (),
    private: bool = False,
) -> Exported:
    """Write strooplab's logs into the folder `out`. The keywords are the command's options.

    >>> from strooplab.experiment import load_protocol, simulate
    >>> ids = simulate(load_protocol("demo"), 3, "data", seed=1)
    >>> export_logs(["data"], "psychds", "shared").participants
    3
    """
    paths, out = list(paths), Path(out)
    if format not in FORMATS:
        raise StrooplabError(f'There is no format "{format}". {suggest(format, FORMATS)}')
    target = out / WORKBOOK if format == "xlsx" else out
    _refuse_to_overwrite(out, target)
    options = ReadOptions(
        tuple(source), tuple(protocol), pool_protocols=True, include_pilot=include_pilot
    )
    contents = gather(_read(paths, options), ", ".join(map(str, paths)), name, authors, private)
    with _draft(out, target) as draft:
        if format == "xlsx":
            from .workbook import write_workbook

            notes = write_workbook(contents, draft / WORKBOOK)
        else:
            notes = (write_bids if format == "bids" else write_psychds)(contents, draft)
    (out / MARKER).write_text(f"{WORKBOOK}\n" if format == "xlsx" else "", encoding="utf-8")
    rows = {table: len(sheet.cells) for table, sheet in contents.tables.items()}
    counts = len(contents.subjects), len(contents.sessions)
    return Exported(target, contents.name, *counts, rows, contents.notes + notes)


def _read(paths: list[Path | str], options: ReadOptions) -> Dataset:
    try:
        data = read_logs(paths, options)
    except StrooplabError as error:
        raise StrooplabError(_for_export(str(error))) from None
    return replace(data, notes=list(map(_for_export, data.notes)))


def _for_export(message: str) -> str:
    """The reader words its advice for `analyze`, most of whose options this command lacks."""
    message = _OTHER_OPTION.sub("", message)
    return re.sub(
        r"(?<= )[Aa]nalyse(?= )", lambda m: "Export" if m[0].istitle() else "export", message
    )


def _refuse_to_overwrite(out: Path, target: Path) -> None:
    if out.exists() and not out.is_dir():
        raise StrooplabError(f"{out}: this is a file. Give --out a new folder.")
    if target != out and target.exists():
        raise StrooplabError(
            f"{target}: already there, and never overwritten. Give --out a new folder."
        )
    # An empty marker says that the whole folder is an export.
    holds_export = (out / MARKER).is_file() and not (out / MARKER).stat().st_size
    if (
        (target == out or holds_export)
        and out.exists()
        and any(p.name[0] != "." for p in out.iterdir())
    ):
        raise StrooplabError(
            f"{out}: not empty, and an export never overwrites or mixes with other files. Give "
            "--out a new folder."
        )


@contextmanager
def _draft(out: Path, target: Path) -> Iterator[Path]:
    """A hidden folder whose content moves into `out` once it is whole."""
    draft = out / f".draft-{secrets.token_hex(4)}"
    draft.mkdir(parents=True)
    try:
        yield draft
        _refuse_to_overwrite(out, target)
        for path in draft.iterdir():
            path.rename(out / path.name)
    except OSError as error:
        raise StrooplabError(
            f"{out}: cannot be written ({error.strerror}). Make room on the disk, or choose "
            "another --out."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)
