"""The marks that figures are made of. They stay light with thousands of participants."""

from typing import TYPE_CHECKING

import numpy as np

from ..statistics.inference import Floats, mean_interval, present, varies
from .palette import INK

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Marks in one path do not darken each other, so they are dealt over this many paths.
_LAYERS = 12
# Beyond this many marks a layer is stored as pixels, to bound the size of the page.
_MOST_VECTORS = 12_000


def opacity(count: float, most: float = 0.75) -> float:
    return float(np.clip(most * (25 / max(count, 1)) ** 0.45, 0.05, most))


def strokes(axes: "Axes", x: Floats, y: Floats, colour: str, width: float, alpha: float) -> None:
    """A line for each row of `x` and `y`."""
    gap = np.full((len(x), 1), np.nan)
    x, y = np.hstack([x, gap]), np.hstack([y, gap])
    for layer in range(min(_LAYERS, len(x))):
        axes.plot(
            x[layer::_LAYERS].ravel(),
            y[layer::_LAYERS].ravel(),
            color=colour,
            linewidth=width,
            alpha=alpha,
            solid_capstyle="round",
            snap=False,
            rasterized=len(x) > _MOST_VECTORS,
        )


def dots(axes: "Axes", x: Floats, y: Floats, colour: str, crowding: float = 1) -> None:
    """Dots that fade as they grow many. `crowding` is lower where they overlap less."""
    size, alpha = (
        float(np.clip(5 * (25 / max(len(x), 1)) ** 0.2, 1.5, 5)),
        opacity(crowding * len(x)),
    )
    if len(x) <= 150:
        axes.plot(x, y, "o", color=colour, markersize=size, markeredgewidth=0, alpha=alpha)
        return
    # A very short round stroke looks like a marker, in half the bytes and a tenth of the time.
    step = 1e-4 * max(float(np.ptp(present(x))), 1)
    strokes(axes, np.column_stack([x, x + step]), np.column_stack([y, y]), colour, size, alpha)


def jitter(count: int, width: float) -> Floats:
    """An even scatter that is the same every time."""
    return np.asarray((np.arange(1, count + 1) * 0.618034 % 1 - 0.5) * width)


def density(values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """A Gaussian kernel density, by smoothing a fine histogram. The values must vary."""
    low, high = np.quantile(values, [0.25, 0.75])
    spread = min(float(values.std()), (high - low) / 1.34) or float(values.std())
    width = max(1.1 * spread * min(len(values), 3000) ** -0.2, float(np.ptp(values)) / 250)
    reach = (float(values.min()) - 3 * width, float(values.max()) + 3 * width)
    counts, edges = np.histogram(values, 300, reach, weights=weights, density=True)
    grid = (edges[1:] + edges[:-1]) / 2
    kernel = np.exp(-(((grid[:, None] - grid) / width) ** 2) / 2)
    return grid, kernel @ counts / kernel[len(grid) // 2].sum()


def cloud(axes: "Axes", place: float, values: Floats, colour: str, height: float) -> None:
    """Half a violin, to the right of `place` or, with a negative `height`, to its left."""
    if len(values) >= 5 and varies(values):
        grid, shape = density(values)
        shape = shape / shape.max()
        seen = np.flatnonzero(shape > 0.015)
        span = slice(seen[0], seen[-1] + 1)
        edge = place + height * shape[span]
        axes.fill_betweenx(grid[span], place, edge, color=colour, alpha=0.35, linewidth=0)


def mean_mark(axes: "Axes", place: float, values: Floats) -> None:
    result = mean_interval(values)
    if "ci95" in result:
        axes.plot([place, place], result["ci95"], color=INK, linewidth=2, solid_capstyle="butt")
    axes.plot(place, result["mean"], "o", color=INK, markersize=5.5, mec="white", mew=0.8)
