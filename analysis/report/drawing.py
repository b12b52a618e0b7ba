"""A figure as the bytes of a vector file, in the report's style."""

import io
import re
import threading
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Canvas
from matplotlib.layout_engine import TightLayoutEngine

from ..figures.palette import GREY, INK, ORANGE
from ..sections.section import Figure

_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    # Labels come from the data, where a dollar sign is a dollar sign.
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "path.simplify": False,
    # Text stays text, to be edited, and ids are the same on every run.
    "svg.fonttype": "none",
    "svg.hashsalt": "strooplab",
    "pdf.fonttype": 42,
}
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# matplotlib's settings are global, and the classroom writes reports from threads.
_ONE_AT_A_TIME = threading.Lock()


def render(figure: Figure, formats: list[str], simulated: bool) -> dict[str, bytes]:
    files = {}
    with _ONE_AT_A_TIME, mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        # The viewer's own fonts draw the text of an SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=figure.inches)
        figure.draw(canvas)
        layout = TightLayoutEngine(pad=0.4, w_pad=2.5)
        if simulated:
            layout.set(rect=(0, 0, 1, 1 - 0.16 / figure.inches[1]))
            canvas.text(1, 1, "SIMULATED DATA ", ha="right", va="top", color=ORANGE, weight="bold")
        # Left to itself, saving would draw everything twice to find the layout.
        layout.execute(canvas)
        for kind in formats:
            stream = io.BytesIO()
            canvas.savefig(stream, format=kind, dpi=200, metadata=_NO_DATE[kind])
            files[kind] = stream.getvalue()
    files["svg"] = _tidy(files["svg"])
    return files


def _tidy(svg: bytes) -> bytes:
    """Name fonts that every computer has, and drop characters that XML forbids."""
    svg = svg.replace(b"'DejaVu Sans'", b"Helvetica, Arial, 'DejaVu Sans', sans-serif")
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", svg)
