"""`classroom --protocol`."""

import asyncio

import pytest

from strooplab.experiment.classroom.class_folders import ClassFolders
from strooplab.stimuli.errors import StrooplabError
from support.browser import CHROMEBOOK, PHONE, expect, in_browser
from support.class_pages import Student, open_projector
from support.classroom import Server
from support.online import ITEMS, PLANNING, check_whole, written


@pytest.mark.usefixtures("browser_path")
@pytest.mark.parametrize(
    ("protocol", "device", "contrast"),
    [(ITEMS, CHROMEBOOK, "alcohol_vs_neutral"), (PLANNING, PHONE, "stroop")],
    ids=["items", "planning"],
)
def test_the_projector_plots_the_main_contrast(tmp_path, analyzed, protocol, device, contrast):
    async def lesson(browser):
        projector = await open_projector(browser, server)
        student = await Student.arrive(browser, server, device)
        await student.play(until=student.after(2))
        await student.page.reload()
        await student.answer(await student.play(until=student.after(3)))
        await student.page.context.set_offline(True)
        await student.play("#trouble")
        await student.page.context.set_offline(False)
        await student.sees("#result", "Saved")
        await projector.click("#reveal")
        await expect(projector.locator("#plot .student")).to_have_count(1)
        await expect(projector.locator("#rounds")).to_be_empty()
        assert student.page.problems == projector.problems == []

    with Server(tmp_path / "classes", "--protocol", written(tmp_path, protocol)) as server:
        in_browser(lesson)
        group = server.view("own")["group"]
        assert "<h1" in server.teacher("GET", "report.html").text
    check_whole(server.folder, protocol, f"{server.folder.name[-4:]}-01", "classroom")
    effect = analyzed(server.folder)[contrast]
    assert group["effect_ms"] == pytest.approx(effect["mean_ms"], abs=0.001)


@pytest.mark.usefixtures("browser_path")
def test_a_student_who_declines_leaves_no_log(tmp_path):
    async def lesson(browser):
        student = await Student.arrive(browser, server, PHONE)
        await asyncio.gather(student.choose("Go on"), student.sees(".sl-page"))
        await student.choose("No, I do not agree")
        await student.sees("#declined", "Thank you")

    with Server(tmp_path / "classes", "--protocol", written(tmp_path, ITEMS)) as server:
        in_browser(lesson)
    assert list(server.folder.glob("sub-*")) == []


def test_a_class_carries_on_only_with_the_protocol_that_it_played(tmp_path):
    def opened(folder, **options):
        with ClassFolders(folder, **options) as classes:
            return classes.current.folder

    file, classes = written(tmp_path, ITEMS), tmp_path / "classes"
    first = opened(classes, protocol=file)
    assert opened(classes, protocol=file) == opened(first) == first
    assert opened(classes) != first
    written(tmp_path, ITEMS.replace("10000", "9000"))
    with pytest.raises(StrooplabError, match=r"protocol\.toml: changed since"):
        opened(first)
    assert opened(classes, protocol=file) != first


def test_what_a_browser_cannot_do_is_refused_before_a_folder_is_made(tmp_path):
    file = written(tmp_path, ITEMS.replace('arm = "primed"', "wait_for_experimenter = true"))
    with pytest.raises(StrooplabError, match=r"protocol\.toml, step 2.*wait_for_experimenter"):
        ClassFolders(tmp_path / "classes", protocol=file)
    assert not (tmp_path / "classes").exists()
