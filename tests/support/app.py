"""The app, served from this process, and a user of it in real Chromium."""

import time
from contextlib import closing
from itertools import cycle
from threading import Thread
from types import SimpleNamespace

import httpx
import pytest


@pytest.fixture
def app(tmp_path):
    """`url` is the home page, and `open(path)` gives a study's address, to which "run" is added.

    `client` sends what the app's own pages would. `state` is the `App`.
    """
    from strooplab.cli.actions.studies import OpenedStudies
    from strooplab.cli.app import server
    from strooplab.cli.app.page import App

    state = App(OpenedStudies(tmp_path / "settings" / "studies.txt"), tmp_path / "workspace")
    with server.listen(0) as listener:
        url = server.address(state, listener)
        thread = Thread(target=server.serve, args=(state, listener), daemon=True)
        thread.start()
        own = {"Origin": url.rsplit("/", 2)[0]}
        with httpx.Client(
            headers=own, follow_redirects=True, timeout=90, trust_env=False
        ) as client:
            client.get(url)
            yield SimpleNamespace(
                url=url,
                state=state,
                client=client,
                open=lambda path: f"{url}study/{state.studies.open(path).key}/",
            )
        state.quit()
        thread.join()


@pytest.fixture
def tab(app, browser_path):
    """A Playwright page of 1280 x 720 on the home page.

    The test fails after a script error, a breach of the content policy or a request elsewhere.
    """
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        browser = playwright.chromium.launch(executable_path=browser_path, args=arguments)
        page = browser.new_context(viewport={"width": 1280, "height": 720}).new_page()
        page.set_default_timeout(60_000)
        problems, local = [], ("http://127.0.0.1:", "data:", "blob:", "about:")
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on("console", lambda m: "Content Security" in m.text and problems.append(m.text))
        page.on("request", lambda r: r.url.startswith(local) or problems.append(r.url))
        page.goto(app.url)
        yield page
        browser.close()
    assert problems == []


def press_in_window(app, screen, *keys, until=lambda: False):
    """Press the keys in turn, until the window that the app has just opened is closed."""
    from strooplab.experiment.window.virtual import VirtualKeyboard

    end = time.monotonic() + 180
    with closing(VirtualKeyboard(screen.display)) as keyboard:
        for key in cycle(keys):
            if until() or app.state.window.ended.wait(0.12):
                return
            assert time.monotonic() < end, f"{app.state.window.title}: the window stays open"
            keyboard.tap(key)


def press(tab, name):
    """By keyboard. The page is busy until the change is shown."""
    button = tab.get_by_role("button", name=name).first
    button.wait_for()
    tab.wait_for_load_state()  # A button is there before the script that answers it.
    button.press("Enter")
    tab.locator("#editor[aria-busy]").wait_for(state="detached")


def paste(tab, label, text):
    tab.context.grant_permissions(["clipboard-write"])
    tab.evaluate("(text) => navigator.clipboard.writeText(text)", text)
    tab.get_by_label(label).press("ControlOrMeta+V")
