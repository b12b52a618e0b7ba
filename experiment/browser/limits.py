"""What a browser cannot do."""

from collections.abc import Iterator
from pathlib import Path

from ...stimuli.errors import StrooplabError
from ..design.protocol import Protocol, load_protocol
from ..design.steps import TextStep
from ..design.trial_steps import Scanner, TrialStep


def playable(file: str | Path, language: str | None = None) -> Protocol:
    """Load a protocol, and refuse it if a browser would have to leave part of it out."""
    if problems := list(_problems(protocol := load_protocol(file, language))):
        raise StrooplabError("\n".join(f"{file}, {problem}" for problem in problems))
    return protocol


def _problems(protocol: Protocol) -> Iterator[str]:
    if protocol.size_deg and not protocol.browser.height_cm:
        yield (
            "size_deg: a browser does not know the size of its screen. Add height_cm under "
            "[browser], to have it measured against a bank card, or remove size_deg."
        )
    for number, step in enumerate(protocol.step, 1):
        if isinstance(step, Scanner):
            yield f"step {number}: a browser cannot keep time with a scanner. Remove this step."
        if isinstance(step, TextStep) and step.wait_for_experimenter:
            yield (
                f"step {number}: no experimenter sits beside a browser. Remove "
                "wait_for_experimenter."
            )
        if isinstance(step, TrialStep) and any("marker" in item for item in step.items):
            yield (
                f"step {number}: a browser cannot send serial, parallel or LSL markers. Remove "
                'the column "marker" from the items.'
            )
