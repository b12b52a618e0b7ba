"""Bringing sessions into a study: another station's folder, or the results of an online study."""

from starlette.responses import Response

from ..actions.stations import merge_folders
from ..actions.studies import StudyFolder, typed_path
from .page import Page


def show(page: Page) -> Response:
    return page.render("run_merge.html")


def merge_folder(page: Page) -> Response:
    with page.blame("other"):
        other = typed_path(page.text("other"))
    data = page.study.data
    source = StudyFolder(other).data if StudyFolder(other).data.is_dir() else other
    page.start("merge", f"Merging {source}", lambda _: merge_folders([source], data))
    return page.redirect("run/merge")
