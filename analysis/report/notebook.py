"""The results as a notebook's cell shows them."""

from ..sections.section import Figure, Table
from .drawing import render
from .page import environment
from .results import Results


def notebook_html(analysis: Results) -> str:
    """What the terminal prints, with the first figure."""
    body = (item for section in analysis.sections for item in section.body)
    figure = next((item for item in body if isinstance(item, Figure)), None)
    picture = figure and render(figure, ["svg"], analysis.study.simulated)["svg"]
    items = [
        item
        for section in analysis.sections
        for item in section.terminal
        if not isinstance(item, Table) or item.shown is not None
    ]
    template = environment().get_template("notebook.html")
    return template.render(results=analysis.results, items=items, figure=figure, picture=picture)
