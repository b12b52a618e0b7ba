"""The home page."""

from starlette.responses import Response

from .page import Page, Routes

routes = Routes()


@routes.get("")
def show(page: Page) -> Response:
    return page.render("home.html", studies=page.app.studies.all())
