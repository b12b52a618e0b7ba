"""A figure as the bytes of a vector file, in the report's style."""

import io
import re
import threading
import warnings
from textwrap import fill
from typing import Any

import matplotlib as mpl
from matplotlib.figure import Figure as Canvas
from matplotlib.gridspec import GridSpec
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.ticker import AutoLocator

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
_NO_DATE = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
# At this width, in inches, a figure's text is over 10 pixels high on a phone of 360.
_PHONE_WIDTH, _PHONE_PANEL = 3.6, 2.6
_LETTER_WIDTH, _MOST_LABELS = 0.068, 24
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
        figure.draw(canvas)
        if simulated:
            canvas.text(1, 1, "SIMULATED DATA ", ha="right", va="top", color=ORANGE, weight="bold")
        _lay_out(canvas, simulated)
        for name in formats:
            if name == "phone":
                _stack(canvas, simulated)
            kind, stream = "svg" if name == "phone" else name, io.BytesIO()
            canvas.savefig(stream, format=kind, dpi=300, metadata=_NO_DATE[kind])
            files[name] = _tidy(stream.getvalue()) if kind == "svg" else stream.getvalue()
    return files


def _stack(canvas: Canvas, simulated: bool) -> None:
    """Lay the drawn panels out again, which costs far less than drawing them anew."""
    panels = canvas.axes
    rows = GridSpec(len(panels), 1, canvas)
    for row, axes in enumerate(panels):
        axes.set_subplotspec(rows[row])
        labels = [label.get_text() for label in axes.get_xticklabels()]
        needed = len(labels) * max(map(len, "\n".join(labels).split("\n"))) * _LETTER_WIDTH
        if isinstance(axes.xaxis.get_major_locator(), AutoLocator):
            axes.locator_params(axis="x", nbins=5)
        elif len(labels) > _MOST_LABELS:
            axes.set_xticks([])
        elif needed > _PHONE_WIDTH - 0.7:
            axes.tick_params(axis="x", labelrotation=90)
        axes.set_xlabel(fill(axes.get_xlabel(), 42))
        axes.set_ylabel(fill(axes.get_ylabel(), 32))
    canvas.set_size_inches(_PHONE_WIDTH, _PHONE_PANEL * len(panels) + 0.2)
    _lay_out(canvas, simulated)


def _lay_out(canvas: Canvas, simulated: bool) -> None:
    """Left to itself, saving would draw everything twice to find the layout."""
    top = 1 - 0.16 * simulated / canvas.get_figheight()
    TightLayoutEngine(pad=0.4, w_pad=2.5, h_pad=1.5, rect=(0, 0, 1, top)).execute(canvas)


def _tidy(svg: bytes) -> bytes:
    """Name fonts that every computer has, and drop characters that XML forbids."""
    svg = svg.replace(b"'DejaVu Sans'", b"Helvetica, Arial, 'DejaVu Sans', sans-serif")
    return re.sub(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]", b"", svg)
