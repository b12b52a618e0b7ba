"""What a page's functions are given, and how their failures reach the user."""

import logging
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from ...stimuli.errors import StrooplabError
from ...stimuli.own_code import NotApproved, approved_tasks
from .. import defaults
from ..actions.studies import OpenedStudies, StudyFolder
from .jobs import Command, Job, Progress, explained
from .option_hints import with_hints

if TYPE_CHECKING:
    from ..actions.classroom import Classroom

TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
# Named here, since the module that finds them takes longer to load than the whole first page.
LANGUAGES = {
    "en": "English",
    "de": "Deutsch",
    "es": "Español",
    "fr": "Français",
    "nl": "Nederlands",
}
TEMPLATES.globals.update(languages=LANGUAGES, defaults=defaults, with_hints=with_hints)
_CLOSING_S = 10
LARGEST_REQUEST_BYTES = 1_000_000_000
_MOST_FIELDS = 20_000
_LARGEST_FIELD_BYTES = 20_000_000
# A file from a study's folder runs no script, and so cannot use the secret in its address.
_FILE_POLICY = (
    "sandbox allow-same-origin allow-downloads; default-src 'none'; img-src 'self' data:; "
    "style-src 'unsafe-inline'; font-src data:; frame-ancestors 'self'"
)


@dataclass
class App:
    """What lasts from launch to quitting. New studies go into `workspace`."""

    studies: OpenedStudies
    workspace: Path
    secret: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    jobs: dict[str, Job] = field(default_factory=dict)
    approved: set[str] = field(default_factory=set)
    notices: dict[str, str] = field(default_factory=dict)
    stations: dict[str, dict[str, str]] = field(default_factory=dict)  # each study's equipment
    window: Job | None = None  # the latest job that opened one
    starting: RLock = field(default_factory=RLock)
    classroom: "Classroom | None" = None
    class_job: Job | None = None
    quit: Callable[[], None] = lambda: None
    is_quitting: Callable[[], bool] = lambda: False

    def background_work(self) -> list[str]:
        """The titles of what is going on in this process, and so ends with it."""
        jobs = list(self.jobs.values())
        return [job.title for job in jobs if job.running and job is not self.window]

    def end_class(self) -> None:
        if (room := self.classroom) and self.class_job:
            room.stop()
            self.class_job.ended.wait(_CLOSING_S)


class Page:
    """One request. Templates have it as `page`."""

    def __init__(self, request: Request, form: FormData) -> None:
        self.request, self.form, self.query = request, form, request.query_params
        self.app: App = request.app.state.app
        self._key: str = request.path_params.get("study", "")
        self.opened: StudyFolder | None = self.app.studies.find(self._key) if self._key else None
        self.error: str | None = None
        self.error_field: str | None = None
        self.error_shown = False
        self.warnings: dict[str, None] = {}
        self.current_form = ""

    @property
    def study(self) -> StudyFolder:
        """The study in the address. Use `opened` on a page that also works without one."""
        if self.opened is None:
            raise StrooplabError("This study is not open. Choose it on the home page.")
        if not self.opened.path.exists():
            raise StrooplabError(
                f"{self.opened.path} is no longer there. If it was moved, open it again from the "
                "home page."
            )
        return self.opened

    @property
    def protocol_file(self) -> Path:
        if self.study.protocol is None:
            raise StrooplabError(f"{self.study.folder} has no protocol. Start a new study.")
        return self.study.protocol

    def text(self, name: str) -> str:
        """What was typed into a field."""
        value = self.form.get(name, "")
        return value.strip() if isinstance(value, str) else ""

    def number(self, name: str, least: int = 1, most: int = 9999) -> int | None:
        """A whole number, or None for an empty field."""
        text = self.text(name)
        with self.blame(name):
            if text and not (text.isdecimal() and len(text) < 19 and least <= int(text) <= most):
                raise StrooplabError(f"Type a whole number from {least} to {most}.")
        return int(text) if text else None

    @contextmanager
    def blame(self, name: str) -> Iterator[None]:
        """Show an error from this block beside the field `name`, and not above its form."""
        try:
            yield
        except (StrooplabError, OSError):
            self.error_field = self.error_field or name
            raise

    def url(self, path: str = "", study: StudyFolder | None = None, **query: object) -> str:
        """The address of "run/note" in this study or `study`. "/path" is outside any study."""
        key = "" if path.startswith("/") else study.key if study else self._key
        address = f"/{self.app.secret}/{f'study/{key}/' if key else ''}{quote(path.lstrip('/'))}"
        return f"{address}?{urlencode(query, doseq=True)}" if query else address

    def render(self, template: str, **context: Any) -> Response:
        ui = TEMPLATES.get_template("ui.html").make_module({"page": self})
        html = TEMPLATES.get_template(template).render(page=self, ui=ui, **context)
        return HTMLResponse(html.encode("utf-8", "replace"), 400 if self.error else 200)

    def redirect(
        self, path: str, notice: str = "", study: StudyFolder | None = None, **query: object
    ) -> Response:
        """Go on to a page, which shows `notice` once."""
        if notice:
            self.app.notices[token := secrets.token_hex(4)] = notice
            query["notice"] = token
        path, mark, place = path.partition("#")
        return RedirectResponse(self.url(path, study, **query) + mark + place, 303)

    def file(self, path: Path, download: bool = True) -> Response:
        if not path.is_file():
            raise StrooplabError(f"{path}: no such file. Make it again.")
        headers = {"Content-Security-Policy": _FILE_POLICY}
        return FileResponse(path, headers=headers, filename=path.name if download else None)

    def job(self, name: str) -> Job | None:
        """This study's latest job of that name."""
        return self.app.jobs.get(f"{self._key}/{name}")

    def start(self, name: str, title: str, work: Callable[[Progress], Any]) -> Job:
        """Begin slow work. `ui.job(name)` shows it, and loads the page again when it ends."""
        with self.app.starting:
            if (before := self.job(name)) and before.running:
                raise StrooplabError(f"{before.title}: this is still going on. Wait for its end.")
            job = self.app.jobs[f"{self._key}/{name}"] = Job(title, work)
        return job

    def launch(self, name: str, title: str, arguments: Sequence[object], folder: Path) -> Job:
        """Run a command as a job. Load its protocol first, so that the user is asked about code."""
        return self.open_window(name, title, lambda _: Command(arguments, folder).output())

    def open_window(self, name: str, title: str, work: Callable[[Progress], Any]) -> Job:
        """Start a job that takes the screen and the keyboard, as only one at a time may."""
        with self.app.starting:
            self.require_free_screen()
            self.app.window = self.start(name, title, work)
            return self.app.window

    def require_free_screen(self) -> None:
        if self.app.window and self.app.window.running:
            raise StrooplabError(
                f"A window is still open: {self.app.window.title}. Finish there first."
            )

    def was_sent(self) -> bool:
        """Whether the form that is being drawn is the one that was just sent."""
        return self.form.get("_form") == self.current_form

    def kept(self, name: str, default: object = "") -> object:
        """A field's value: what the user sent, if the form comes back, or else `default`."""
        return self.form.get(name, "") if self.was_sent() else default

    def enter(self, form: str) -> str:
        self.current_form = form
        return ""

    def take_error(self, name: str | None = None) -> str | None:
        """The error, if it belongs to this field of the form being drawn, or with None to it."""
        if self.error_shown or not self.was_sent() or name not in (None, self.error_field):
            return None
        self.error_shown = True
        return self.error


Handler = Callable[[Page], Response]


class Routes(list[Route]):
    """A page's addresses, such as "run" and "run/note". Each works with a study or without."""

    def get(self, path: str) -> Callable[[Handler], Handler]:
        return self._add("GET", path, None)

    def post(self, path: str, back: Handler | None = None) -> Callable[[Handler], Handler]:
        """After an error, `back` draws the form again, with the message and the user's input."""
        return self._add("POST", path, back)

    def _add(self, method: str, path: str, back: Handler | None) -> Callable[[Handler], Handler]:
        def decorate(handler: Handler) -> Handler:
            async def endpoint(request: Request) -> Response:
                if int(request.headers.get("content-length", 0)) > LARGEST_REQUEST_BYTES:
                    page = Page(request, FormData())
                    page.error = "The files are over 1,000 MB. Open their folder from Home instead."
                    return page.render("base.html")
                async with request.form(
                    max_files=_MOST_FIELDS,
                    max_fields=_MOST_FIELDS,
                    max_part_size=_LARGEST_FIELD_BYTES,
                ) as form:
                    return await run_in_threadpool(_answer, Page(request, form), handler, back)

            self.append(Route(f"/{path}", endpoint, methods=[method]))
            return handler

        return decorate


class _ToPage(logging.Handler):
    """Shows the library's warnings, as of a guessed encoding, on the page that met them."""

    def emit(self, record: logging.LogRecord) -> None:
        if page := _current.get():
            page.warnings[record.getMessage()] = None


_current: ContextVar[Page | None] = ContextVar("page", default=None)
WARNINGS = _ToPage()


def _answer(page: Page, handler: Handler, back: Handler | None) -> Response:
    _current.set(page)
    approved_tasks.set(page.app.approved)
    try:
        return handler(page)
    except NotApproved as task:
        return page.render("approve.html", task=task)
    except Exception as error:  # Even after a fault of our own, the user keeps their input.
        page.error = page.error or explained(error)
    return _answer(page, back, None) if back else page.render("base.html")
