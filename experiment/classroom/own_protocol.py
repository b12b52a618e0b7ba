"""A teacher's own protocol, which a class plays as its only round."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...stimuli.tasks.contrast import Contrast, read_contrasts
from ..demo.rounds import Round
from ..design.protocol import Protocol, built_in_protocols
from ..design.study_contrasts import sample_trials

OWN = "own"


def described(file: str | Path, protocol: Protocol) -> dict[str, Any]:
    """What a class keeps of its protocol: enough to take late runs after the file has changed."""
    main = _main_contrast(protocol)
    return {
        "name": protocol.name,
        "file": str(file if str(file) in built_in_protocols() else Path(file).resolve()),
        "hash": protocol.fingerprint(),
        "contrasts": {main.name: main.to_data()} if main else {},
    }


def own_round(about: Mapping[str, Any]) -> Round:
    for contrast in read_contrasts(about["contrasts"]).values():
        second, first = list(contrast.compare.values())[-1]
        return Round(OWN, 1, contrast.name, (first, second), contrast)
    return Round(OWN, 1, "", ("", ""))


def _main_contrast(protocol: Protocol) -> Contrast | None:
    """As in the report: the protocol's own first, or else the first that its trials allow."""
    rows = [row for _, row in sample_trials(protocol)]
    for contrast in protocol.all_contrasts().values():
        filled = {cell.name for row in rows if (cell := contrast.cell(row))}
        if protocol.contrasts or len(filled) == len(contrast.cells):
            return contrast
    return None
