"""The Design page: a gallery to start from, and forms over a study's protocol."""

import json
from collections import OrderedDict
from contextlib import suppress
from io import BytesIO
from threading import Lock

from starlette.responses import Response

from ...analysis.wording import bounded
from ...stimuli.errors import StrooplabError
from ...stimuli.own_code import NotApproved
from ...stimuli.scene import Scene
from .. import defaults
from ..actions.drafting import saving, view
from ..actions.drafting.changes import change
from ..actions.drafting.draft import Draft, Drafted
from ..actions.drafting.forms import STEP_KINDS, summary_of, titled
from ..actions.drafting.gallery import cover, gallery, typical
from ..actions.drafting.trying import screens_of, simulate_report, try_out, typed_effect
from ..actions.preview import words_on
from ..actions.protocol import copy_protocol
from ..actions.protocol_check import check_protocol
from ..actions.studies import new_folder
from .page import Page, Routes

routes = Routes()

_KEPT_SCENES = 600
_MOST_SIMULATED = 500
_scenes = OrderedDict[str, Scene]()  # those of the latest previews, for the browser to ask for
_drawing = Lock()  # A font cannot be used by two threads at once.


@routes.get("design")
def show(page: Page) -> Response:
    if page.opened is None or page.study.protocol is None:
        return page.render("gallery.html", gallery=gallery())
    return _editor(page, _draft(page), ask=page.request.method == "GET")


@routes.post("design/new", back=show)
def new(page: Page) -> Response:
    if (start := page.text("start")) not in gallery():
        raise StrooplabError("Choose a design to start from.")
    with page.blame("name"):
        folder = new_folder(page.app.workspace, page.text("name"))
    copy_protocol(start, file := folder / f"{folder.name}.toml")
    return page.redirect("design", f"Your study is in {folder}", page.app.studies.open(file))


def _draft(page: Page) -> Draft:
    sent = page.text("draft")
    return Draft.model_validate_json(sent) if sent else Draft.of(page.protocol_file)


@routes.post("design/edit")
def edit(page: Page) -> Response:
    draft = _draft(page)
    for action, name, *words in json.loads(page.text("changes") or "[]"):
        if action == "catch-up":
            draft, _ = saving.caught_up(draft, page.protocol_file)
        elif action == "discard":
            draft = Draft.of(page.protocol_file)
        else:
            change(draft, page.protocol_file, action, name, words)
    return _editor(page, draft)


def _editor(page: Page, draft: Draft, ask: bool = False, data_warning: str = "") -> Response:
    """With `ask`, a task that is not yet trusted leads to the frame's question."""
    clashes, unreadable, protocol, text = list[str](), "", None, ""
    try:
        latest, clashes = saving.caught_up(draft, page.protocol_file)
        draft = draft if clashes else latest
    except StrooplabError as error:
        unreadable = str(error)
    drafted = Drafted(draft, page.protocol_file)
    if ask or not drafted.unapproved:
        protocol = drafted.load()
    with suppress(StrooplabError):
        text = saving.text_of(drafted)
    forms = {form.name: form for form in (*drafted.settings, *drafted.steps)}
    form = forms.get(draft.shown, forms["study"])
    homes = {field.name: own for own in forms.values() for field in own.fields} | forms
    return page.render(
        "design.html",
        drafted=drafted,
        form=form,
        entries=view.entries(drafted, form, protocol),
        outline=view.outline(drafted, protocol),
        problems=[(homes[name], name, message) for name, message in drafted.problems.items()],
        kinds={kind: (titled(kind), summary_of(model)) for kind, model in STEP_KINDS.items()},
        tables=sorted({*draft.tables, *saving.tables_in(page.study.folder)}),
        is_sound=protocol is not None,
        is_changed=saving.is_changed(drafted),
        sessions=len(saving.session_files(page.study)),
        clashes=clashes,
        unreadable=unreadable,
        data_warning=data_warning,
        file_text=text,
    )


def _drafted(page: Page) -> Drafted:
    return Drafted(_draft(page), page.protocol_file)


@routes.post("design/trust", back=show)
def trust(page: Page) -> Response:
    _drafted(page).load()
    return page.redirect("design")


@routes.post("design/outlook")
def outlook(page: Page) -> Response:
    """The screens, the length and the reliability. They take longer than the forms do."""
    drafted = _drafted(page)
    places = {form.name: place for place, form in enumerate(drafted.steps)}
    try:
        with _drawing:
            protocol = drafted.sound()
            shots = screens_of(protocol, places.get(drafted.draft.shown))
            found = check_protocol(protocol)
    except (StrooplabError, NotApproved) as error:
        return page.render("outlook.html", problem=str(error))
    screens = [(_kept(shot.scene), shot.caption, words_on(shot.scene)) for shot in shots[:100]]
    first = typical(shots[:100]) if shots else 0
    return page.render(
        "outlook.html", problem="", found=found, screens=screens, first=first, bounded=bounded
    )


def _kept(scene: Scene) -> str:
    with _drawing:
        _scenes[key := f"{hash(scene):x}"] = scene
        _scenes.move_to_end(key)
        if len(_scenes) > _KEPT_SCENES:
            _scenes.popitem(last=False)
    return key


@routes.get("design/screen")
def screen(page: Page) -> Response:
    name, png = page.query.get("name", ""), BytesIO()
    with _drawing:
        scene = cover(name) if name in gallery() else _scenes.get(name)
        if scene is None:
            return Response(status_code=404)
        size = (1280, 720) if "large" in page.query else (800, 450)
        scene.render(size).save(png, "png", compress_level=1)
    return Response(png.getvalue(), media_type="image/png")


@routes.post("design/save", back=show)
def save(page: Page) -> Response:
    draft, clashes = saving.caught_up(_draft(page), page.protocol_file)
    if clashes:
        raise StrooplabError(saving.CLASH)
    drafted = Drafted(draft, page.protocol_file)
    is_asked = saving.is_changed(drafted) and not page.text("all_the_same")
    if is_asked and (warning := saving.data_warning(page.study, drafted.sound())):
        return _editor(page, drafted.draft, data_warning=warning)
    written = saving.save(drafted.draft, page.protocol_file)
    notice = f"Saved {' and '.join(written)}." if written else "There was nothing to save."
    return page.redirect("design", notice)


@routes.post("design/try", back=show)
def try_it(page: Page) -> Response:
    drafted = _drafted(page)
    drafted.sound()
    page.open_window(
        "try",
        "Trying the study (Esc twice stops it)",
        lambda _: try_out(drafted.draft, drafted.path),
    )
    return page.redirect("design")


@routes.get("design/simulated")
def simulated(page: Page) -> Response:
    return page.render("simulated.html", job=page.job("simulate"))


@routes.post("design/simulate", back=show)
def simulate(page: Page) -> Response:
    protocol, people = _drafted(page).sound(), defaults.SIMULATED_PARTICIPANTS
    page.start("simulate", "Simulating", lambda tell: simulate_report(protocol, people, {}, tell))
    return page.redirect("design/simulated")


@routes.post("design/simulated/again", back=simulated)
def simulate_again(page: Page) -> Response:
    if not (job := page.job("simulate")) or not job.result:
        return page.redirect("design")
    protocol, effects = job.result.protocol, {}
    people = page.number("participants", 2, _MOST_SIMULATED) or job.result.participants
    for name, before in job.result.planted.items():
        with page.blame(f"effect:{name}"):
            if (
                ms := typed_effect(page.text(f"effect:{name}"))
            ) != before or name in job.result.given:
                effects[name] = ms
    page.start(
        "simulate", "Simulating", lambda tell: simulate_report(protocol, people, effects, tell)
    )
    return page.redirect("design/simulated")


@routes.get("design/simulated/report")
def report(page: Page) -> Response:
    if not (job := page.job("simulate")) or not job.result:
        raise StrooplabError("There is no simulated report. Simulate the study again.")
    return page.file(job.result.report, download=False)
