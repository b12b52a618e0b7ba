"""`strooplab protocol copy`, `check` and `preview`."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from .. import defaults
from .options import LanguageName, ProtocolName, as_typed, option
from .printing import print_table, say


def copy(
    protocol: ProtocolName,
    file: Annotated[Path, typer.Argument(help="The file to write.")] = defaults.PROTOCOL_COPY,
) -> None:
    """Write a commented copy of a protocol, to edit."""
    from ..actions.protocol import copy_protocol

    copy_protocol(protocol, file)
    print(f"Wrote {file}. Edit it, then: strooplab protocol check {as_typed(file)}")


def check(
    protocol: ProtocolName,
    as_json: Annotated[bool, option("--json", "Print JSON and nothing else.")] = False,
) -> None:
    """Validate a protocol, and give its length, trials, sample size and known confounds."""
    from ...experiment.design.protocol import load_protocol

    loaded = load_protocol(protocol)
    from ..actions.protocol_check import check_protocol  # Only now, so that a refusal is quick.

    found = check_protocol(loaded)
    if as_json:
        print(json.dumps(found, indent=2, allow_nan=False))
        return
    say(f"{protocol} is valid. Its name is {found['name']}, and its hash {found['hash']}.")
    for number, step in enumerate(found["steps"], 1):
        say(f"{number:3}  {_step_line(step)}")
    for arm in found["arms"]:
        _print_arm(arm, found["assumptions"]["page_s"])
    if any(arm["contrasts"] for arm in found["arms"]):
        _print_assumptions(found)
    for warning in found["warnings"]:
        some = 0 < len(warning["arms"]) < len(found["arms"])
        where = f" ({', '.join(warning['arms'])})" * some
        say(f"\nWarning{where}: {warning['text']}\n  {warning['fix']}")


def _step_line(step: dict[str, Any]) -> str:
    detail = [step.get(key) for key in ("kind", "task", "congruency", "name")]
    detail += [f"{step['cards']} cards"] * bool(step["cards"])
    detail += [f"{step.get('duration_s', 0):g} s"] * ("duration_s" in step)
    detail += [f"{step['repeat']} times"] * (step["repeat"] > 1)
    detail += [f"arm {step.get('arm')}"] * ("arm" in step)
    return ", ".join(filter(None, detail))


def _print_arm(arm: dict[str, Any], page_s: float) -> None:
    import pandas as pd

    from ...analysis.wording import bounded

    say(f"\nArm {arm['arm']}" if arm["arm"] else "", bold=True)
    if arm["cards"]:
        say(f"{arm['cards']} cards, without warm-ups and repeated practice.")
    say(f"A simulated participant takes {arm['minutes']:.1f} minutes, with {page_s} s a page.")
    if arm["timed"]:
        say(
            "A timed block's trials depend on the person's speed. No reliability is foretold for "
            "its points: `strooplab analyze` measures it in a pilot."
        )
    rows = [
        {
            "Effect": name,
            "Trials in its cells": " / ".join(map(str, found["cells"].values())),
            "Reliability": bounded(found["reliability"]),
            **{f"N for {ms} ms": count for ms, count in found["participants"].items()},
        }
        for name, found in arm["contrasts"].items()
    ]
    if rows:
        print_table("Expected from one session", pd.DataFrame(rows))


def _print_assumptions(found: dict[str, Any]) -> None:
    assumed = found["assumptions"]
    say(
        f"\nN is the participants that find an effect of that size with {assumed['power']:.0%} "
        f"power, in a two-sided paired test at α = {assumed['alpha']:g}."
        + " A difference between arms takes more."
        * (len(found["arms"]) > 1)
        + f" N and the reliability assume that true effects have an SD of "
        f"{assumed['between_sd_ms']:g} ms and trials one of {assumed['trial_sd_ms']:g} ms, and "
        f"that {1 - assumed['usable']:.0%} of trials are lost, as for the Stroop effect in Hedge, "
        "Powell and Sumner (2018). Other effects may vary less between people, and are then less "
        "reliable. `strooplab power` takes your own values, or a pilot."
    )


def preview(
    protocol: ProtocolName,
    out: Annotated[Path, typer.Option(help="Folder for the pictures.")] = defaults.PREVIEW_FOLDER,
    language: LanguageName = None,
) -> None:
    """Draw every kind of screen as a picture, with no window."""
    from ...experiment.design.protocol import load_protocol
    from ..actions.preview import preview_protocol

    page, count = preview_protocol(load_protocol(protocol, language), out)
    say(f"Drew {count} screens. Open {page.resolve()}")
