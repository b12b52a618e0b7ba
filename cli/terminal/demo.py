"""`strooplab demo`."""

from functools import partial
from pathlib import Path

from .. import defaults
from .options import DataFolder, LanguageName, Monitor, Windowed, as_typed
from .printing import print_summary, tell


def demo(
    out: DataFolder = defaults.DEMO_FOLDER,
    language: LanguageName = None,
    windowed: Windowed = False,
    screen: Monitor = defaults.SCREEN,
) -> None:
    """Feel the Stroop effect in three minutes, one volunteer after another."""
    from ...experiment.window.opening import has_screen

    if not has_screen():
        return _rehearse(out, language)
    from ..actions.demo import run_demo

    finished, coarse = run_demo(out, partial(print, flush=True), language, windowed, screen)
    if coarse:
        tell(f"The demo used coarse timing. {coarse}")
    if finished:
        print(f"Saved in {out}. For a report: strooplab analyze {as_typed(out)}")


def _rehearse(out: Path, language: str | None) -> None:
    from ..actions.rehearsal import rehearse

    log = rehearse(out, partial(print, flush=True), language)

    from ...analysis import analyze

    analysis = analyze([log])
    print_summary(analysis)
    print(f"\nLog: {log}\nReport: {analysis.write()}")
