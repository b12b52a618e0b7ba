"""Drawing figures in a second process, while the analysis goes on to its later sections."""

import gc
import pickle
import signal
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from importlib import import_module
from multiprocessing import get_context
from typing import Self

from ..sections.section import Figure, Section

Pictures = dict[str, bytes]


def draw(figure: Figure, pdf_figures: bool, simulated: bool) -> Pictures:
    from .drawing import render  # It needs matplotlib, which is slow to load.

    return render(figure, ["svg", *["pdf"] * pdf_figures, "phone"], simulated)


class DrawingAhead:
    """Use as a context manager. The process takes a second to start, so it suits large data."""

    def __init__(self, pdf_figures: bool) -> None:
        self._pdf_figures = pdf_figures
        self._pool = ProcessPoolExecutor(1, get_context("spawn"), _prepare)
        self._pool.submit(int)  # The process starts with its first job.
        self._jobs: dict[str, Future[Pictures]] = {}

    def begin(self, section: Section, simulated: bool) -> None:
        for figure in (item for item in section.body if isinstance(item, Figure)):
            # A figure that cannot be sent over is drawn here in the end.
            with suppress(pickle.PicklingError, AttributeError, BrokenExecutor):
                job = pickle.dumps((figure, self._pdf_figures, simulated))
                self._jobs[figure.name] = self._pool.submit(_draw_pickled, job)

    def draw(self, figure: Figure, pdf_figures: bool, simulated: bool) -> Pictures:
        with suppress(BrokenExecutor):
            if figure.name in self._jobs:
                return self._jobs[figure.name].result()
        return draw(figure, pdf_figures, simulated)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)


def _prepare() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the first process to answer.
    import_module(".drawing", __package__)
    gc.freeze()


def _draw_pickled(job: bytes) -> Pictures:
    return draw(*pickle.loads(job))
