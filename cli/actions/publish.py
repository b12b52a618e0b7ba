"""Writing a protocol as a study for JATOS, or as one HTML file."""

import secrets
from pathlib import Path
from typing import NamedTuple

from ...experiment.browser.bundle import Progress, make_bundle
from ...experiment.browser.bundle_files import jatos_archive, single_file
from ...experiment.browser.limits import playable
from ...experiment.design.protocol import Protocol
from ...experiment.records.disk import write_file
from ...stimuli.errors import StrooplabError, suggest

SUFFIXES = {"jatos": ".jzip", "file": ".html"}
_ALSO = {"jatos": ".zip", "file": ".htm"}


class Published(NamedTuple):
    path: Path
    protocol: str
    plans: int
    bytes: int
    notes: list[str]


def publish(
    protocol: str | Path,
    format: str,
    out: Path,
    *,
    language: str | None = None,
    seed: int | None = None,
    plans: int | None = None,
    overwrite: bool = False,
    progress: Progress | None = None,
) -> Published:
    """`progress` is told the plans dealt and the most that there will be."""
    if format not in SUFFIXES:
        raise StrooplabError(f'There is no format "{format}". {suggest(format, SUFFIXES)}')
    loaded = playable(protocol, language)
    _check_out(out, format, overwrite)
    bundle = make_bundle(
        loaded, secrets.randbelow(2**31) if seed is None else seed, plans, progress
    )
    content = (jatos_archive if format == "jatos" else single_file)(bundle, loaded.load_language())
    _check_out(out, format, overwrite)  # Dealing takes a while.
    out.parent.mkdir(parents=True, exist_ok=True)
    write_file(out, content)
    return Published(out, loaded.name, len(bundle["plans"]), len(content), _notes(loaded, format))


def _check_out(out: Path, format: str, overwrite: bool) -> None:
    if out.is_dir() or out.suffix.lower() not in (SUFFIXES[format], _ALSO[format]):
        raise StrooplabError(f"{out}: name a file that ends in {SUFFIXES[format]}.")
    if out.exists() and not overwrite:
        raise StrooplabError(f"{out}: already there. Choose another name, or add --overwrite.")


def _notes(protocol: Protocol, format: str) -> list[str]:
    asks_consent = any(step.kind == "consent" for step in protocol.step)
    notes = {
        "The protocol has no consent step, and nobody will be there to ask.": not asks_consent,
        "The protocol has no return_url under [browser]. To send participants back to Prolific or "
        "SONA, add one, or set the End Redirect URL in JATOS.": (
            format == "jatos" and not protocol.browser.return_url
        ),
    }
    return [note for note, applies in notes.items() if applies]
