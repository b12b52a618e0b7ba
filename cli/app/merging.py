"""Bringing sessions into a study: another station's folder, or the results of an online study."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from starlette.datastructures import UploadFile
from starlette.responses import Response

from ...experiment.records.merging import Merged
from ...stimuli.errors import StrooplabError
from ..actions.dropped_files import keep_in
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


def merge_results(page: Page) -> Response:
    """No copy of the files stays, since it would outlast a participant's withdrawal."""
    sent = (file for file in page.form.getlist("files") if isinstance(file, UploadFile))
    files = [(file.filename, file.file.read()) for file in sent if file.filename]
    with page.blame("files"):
        if not files:
            raise StrooplabError("Choose the files first.")
    data = page.study.data

    def work(_: object) -> Merged:
        with TemporaryDirectory() as scratch:
            try:
                merged = merge_folders([keep_in(Path(scratch), *file) for file in files], data)
            except StrooplabError as error:
                raise StrooplabError(str(error).replace(scratch + os.sep, "")) from None
        merged.notes = [note.replace(scratch + os.sep, "") for note in merged.notes]
        return merged

    page.start("merge", "Adding the results", work)
    return page.redirect("run/merge")
