"""The home page: the user's studies, the demo and the games. And quitting."""

from starlette.background import BackgroundTask
from starlette.responses import Response

from ...stimuli.errors import StrooplabError
from .. import defaults
from ..actions.studies import protocols_in, typed_path
from .page import Page, Routes

routes = Routes()
_GAMES = {"stroopd": "Stroop'd", "skipbo": "Skip-Bo"}
_LOGS = {"demo": defaults.DEMO_FOLDER, "games": defaults.GAMES_FOLDER}


@routes.get("")
def show(page: Page) -> Response:
    logs = {name: page.app.workspace / folder for name, folder in _LOGS.items()}
    return page.render(
        "home.html",
        studies=page.app.studies.all(),
        games=_GAMES,
        logs={name: folder for name, folder in logs.items() if any(folder.glob("sub-*"))},
    )


@routes.post("open", back=show)
def open_study(page: Page) -> Response:
    with page.blame("path"):
        path = typed_path(page.text("path"))
        if path.is_dir() and len(protocols_in(path)) > 1:
            return page.redirect("/folders", "Choose one of this folder's protocols.", at=path)
        study = page.app.studies.open(path)
    return page.redirect("run" if study.protocol else "analyse", study=study)


@routes.post("forget", back=show)
def forget(page: Page) -> Response:
    if study := page.app.studies.find(page.text("study")):
        page.app.studies.forget(study)
        return page.redirect("/", f"{study.name} is off the list. Its files are in {study.folder}.")
    return page.redirect("/")


@routes.post("demo", back=show)
def demo(page: Page) -> Response:
    return _launch(page, "demo", "The demo", ["demo", f"--language={page.text('language')}"])


@routes.post("play", back=show)
def play(page: Page) -> Response:
    if (game := page.text("game")) not in _GAMES:
        raise StrooplabError("Choose a game.")
    options = [f"--players={page.number('players', 2, 10) or defaults.PLAYERS}"]
    options += [f"--{name}={page.text(name)}" for name in ("level", "language")]
    return _launch(page, "games", _GAMES[game], ["play", game, *options])


def _launch(page: Page, name: str, title: str, arguments: list[str]) -> Response:
    page.app.workspace.mkdir(parents=True, exist_ok=True)
    page.launch(name, f"{title} is in a window of its own", arguments, page.app.workspace)
    return page.redirect("/")


@routes.post("quit")
def quit_app(page: Page) -> Response:
    if (cut_short := page.app.background_work()) and not page.text("sure"):
        return page.render("quit.html", cut_short=cut_short)
    # The page has its own style, since the app is gone by the time that the browser asks for more.
    closed = page.render("closed.html", window=page.app.window and page.app.window.running)
    closed.background = BackgroundTask(page.app.quit)
    return closed
