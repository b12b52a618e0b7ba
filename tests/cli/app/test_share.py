import zipfile

from strooplab.cli.actions.protocol import copy_protocol
from strooplab.experiment import load_protocol, simulate


def download(tab, section, button):
    tab.locator(section).get_by_role("button", name=button).click()
    with tab.expect_download() as started:
        tab.locator(section).get_by_role("link", name="Download").first.click()
    return started.value.path()


def test_a_study_is_exported_printed_and_taught(tab, app, tmp_path):
    from playwright.sync_api import expect

    copy_protocol("classic", file := tmp_path / "mine.toml")
    tab.goto(app.open(file) + "share")
    tab.get_by_label("Title").fill("Kept")
    tab.get_by_role("button", name="Export").click()
    expect(tab.locator("#export .error")).to_contain_text("no data yet")
    expect(tab.get_by_label("Title")).to_have_value("Kept")
    simulate(load_protocol(file), 2, tmp_path / "data", seed=1)
    tab.get_by_label("Format").select_option("BIDS")
    with zipfile.ZipFile(download(tab, "#export", "Export")) as archive:
        assert b'"Kept (simulated data)"' in archive.read("dataset_description.json")
        assert sum(name.endswith("_events.tsv") for name in archive.namelist()) == 2
    assert download(tab, "#cards", "Make the PDF").read_bytes().startswith(b"%PDF")
    assert app.client.get(app.open(file) + "share/download?job=cards&file=../mine.toml").is_error

    tab.get_by_label("What they do").select_option("lesson")
    tab.locator("#class summary").click()
    tab.get_by_label("Port", exact=True).fill("0")
    tab.get_by_label("On this computer only").check()
    tab.get_by_role("button", name="Start the class").click()
    with tab.context.expect_page() as opened:
        tab.get_by_role("link", name="Open the projector").click()
    expect(opened.value.locator("#room")).to_be_visible()
    assert app.state.secret not in opened.value.evaluate("document.referrer + location.href")
    tab.get_by_role("button", name="Quit").click()
    expect(tab.locator("main li")).to_have_text("The class")
    tab.get_by_role("button", name="Stop it and quit").click()
    expect(tab.locator("h1")).to_have_text("strooplab is closed")
    assert app.state.class_job.ended.wait(30)
