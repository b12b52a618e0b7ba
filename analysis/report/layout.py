"""A figure's panels in a row, or in a column for a phone, with room for their labels.

matplotlib's tight layout takes as long as all the drawing. This measures only the labels.
"""

from collections.abc import Iterable
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.text import Text
from matplotlib.ticker import AutoLocator, FixedLocator
from matplotlib.transforms import ScaledTranslation

# In inches. At this width, the text is over 10 pixels high on a phone of 360.
_PHONE_WIDTH, _PHONE_PANEL = 3.6, 2.1
_EDGE, _GAP, _TICK, _PAD, _LETTER = 0.08, 0.28, 0.1, 0.06, 0.068
_USUAL_BOTTOM, _MOST_LABELS = 0.6, 24


def in_a_row(canvas: Canvas, top: float) -> None:
    """Keep the figure's width and the panels' shares of it. `top` is left free."""
    panels, (width, height) = canvas.axes, canvas.get_size_inches()
    shares = [axes.get_position().width for axes in panels]
    for axes, share in zip(panels, shares, strict=True):
        _fit_names(axes, (width - 0.8 * len(panels)) * share / sum(shares))
    bottom = _EDGE + max(map(_below, panels))
    height += max(bottom - _USUAL_BOTTOM, 0)  # Upright names must not squeeze the panels.
    canvas.set_size_inches(width, height)
    tall = max(height - top - _EDGE - max(map(_above, panels)) - bottom, 0.5)
    lefts = [_beside(axes, tall) for axes in panels]
    rights = [_GAP + _legend(axes) for axes in panels]
    room, x = max(width - sum(lefts) - sum(rights), 0.5), _EDGE
    for axes, left, right, share in zip(panels, lefts, rights, shares, strict=True):
        wide = room * share / sum(shares)
        axes.set_position(((x + left) / width, bottom / height, wide / width, tall / height))
        x += left + wide + right


def in_a_column(canvas: Canvas, top: float) -> None:
    panels = canvas.axes
    for axes in panels:
        _narrow(axes)
    margins = [(_above(axes) + 2 * _EDGE, _below(axes) + _EDGE) for axes in panels]
    y = height = top + sum(map(sum, margins)) + _PHONE_PANEL * len(panels)
    canvas.set_size_inches(_PHONE_WIDTH, height)
    left = _EDGE + max(_beside(axes, _PHONE_PANEL) for axes in panels)
    wide, y = _PHONE_WIDTH - left - 2 * _EDGE - max(map(_legend, panels)), y - top
    for axes, (above, below) in zip(panels, margins, strict=True):
        y -= above + _PHONE_PANEL
        axes.set_position(
            (left / _PHONE_WIDTH, y / height, wide / _PHONE_WIDTH, _PHONE_PANEL / height)
        )
        y -= below


def _narrow(axes: Axes) -> None:
    axes.set_xlabel(fill(axes.get_xlabel(), 42))
    if isinstance(axes.xaxis.get_major_locator(), AutoLocator):
        axes.locator_params(axis="x", nbins=5)
    elif len(axes.get_xticks()) > _MOST_LABELS:
        axes.set_xticks([])
    _fit_names(axes, _PHONE_WIDTH - 0.7)


def _fit_names(axes: Axes, wide: float) -> None:
    """Names along the x axis are wrapped to their share of it, or else stood upright."""
    if not isinstance(axes.xaxis.get_major_locator(), FixedLocator):
        return
    names = [" ".join(label.get_text().split()) for label in axes.get_xticklabels()]
    letters = int(wide / max(len(names), 1) / _LETTER)
    if max(map(len, names), default=0) > (line := round(0.85 * letters)):
        upright = max(map(len, " ".join(names).split())) > letters
        wrapped = [fill(name, 16 if upright else line, break_long_words=False) for name in names]
        axes.set_xticks(axes.get_xticks(), wrapped, rotation=90 * upright)


def _legend(axes: Axes) -> float:
    """The width of a legend that stands beside its panel."""
    legend = axes.get_legend()
    if legend is None or legend.get_bbox_to_anchor() is axes.bbox:
        return 0
    return legend.get_window_extent().width / axes.figure.dpi


def _above(axes: Axes) -> float:
    return _extent([axes.title], 1)


def _below(axes: Axes) -> float:
    """Place the x label, and return the room that it and the ticks need."""
    ticks = _TICK + _extent(axes.get_xticklabels(), 1)
    down = ScaledTranslation(0, -ticks, axes.figure.dpi_scale_trans)
    axes.xaxis.set_label_coords(0.5, 0, axes.transAxes + down)
    return ticks + _extent([axes.xaxis.label], 1)


def _beside(axes: Axes, tall: float) -> float:
    """The same for the y label. The ticks depend on the panel's height, so that is set first."""
    canvas = axes.figure
    axes.set_position((0, 0, axes.get_position().width, tall / canvas.bbox.height * canvas.dpi))
    axes.set_ylabel(fill(axes.get_ylabel(), max(round((tall + 0.2) / _LETTER), 20)))
    ticks = _TICK + _extent(axes.get_yticklabels(), 0)
    aside = ScaledTranslation(-ticks, 0, canvas.dpi_scale_trans)
    axes.yaxis.set_label_coords(0, 0.5, axes.transAxes + aside)
    return ticks + _extent([axes.yaxis.label], 0)


def _extent(texts: Iterable[Text], direction: int) -> float:
    """The greatest width (0) or height (1) of some texts, with a little space."""
    return max(
        (
            float(text.get_window_extent().size[direction]) / text.figure.dpi + _PAD
            for text in texts
            if text.get_text()
        ),
        default=0,
    )
