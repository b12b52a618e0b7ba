"""A figure as the bytes of a vector file, in the report's style."""

import io
import re
import threading
import warnings
from typing import Any

import matplotlib as mpl
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from ..figures.palette import GREY, INK, ORANGE
from ..sections.section import Figure
from .layout import in_a_column, in_a_row

_STYLE: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 9,
    "text.color": INK,
    # Labels come from the data, where a dollar sign is a dollar sign.
    "text.parse_math": False,
    # Left to itself, a title's place is worked out anew from every tick.
    "axes.titley": 1.0,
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
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_MARK_INCHES = 0.16
# matplotlib's settings are global, and the classroom writes reports from threads.
_ONE_AT_A_TIME = threading.Lock()


def render(figure: Figure, formats: list[str], simulated: bool) -> dict[str, bytes]:
    """`formats` are svg, pdf and png; "phone", last, is an SVG with its panels in a column."""
    files = {}
    with _ONE_AT_A_TIME, mpl.rc_context(), warnings.catch_warnings():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        # The viewer's own fonts draw the text of an SVG.
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(figsize=figure.inches)
        FigureCanvasAgg(canvas)  # It keeps one renderer for all the measuring.
        figure.draw(canvas)
        if simulated:
            canvas.text(1, 1, "SIMULATED DATA ", ha="right", va="top", color=ORANGE, weight="bold")
        in_a_row(canvas, _MARK_INCHES * simulated)
        for name in formats:
            if name == "phone":
                in_a_column(canvas, _MARK_INCHES * simulated)
            kind, stream = "svg" if name == "phone" else name, io.BytesIO()
            canvas.savefig(stream, format=kind, dpi=300, metadata=_NO_DATE[kind])
            files[name] = _tidy(stream.getvalue()) if kind == "svg" else stream.getvalue()
    return files


def _tidy(svg: bytes) -> bytes:
    """Name fonts that every computer has, and drop characters that XML forbids."""
    svg = svg.replace(b"'DejaVu Sans'", b"Helvetica, Arial, 'DejaVu Sans', sans-serif")
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", svg)
