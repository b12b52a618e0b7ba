"""Real Chromium, at the sizes of phones, a laptop and a projector."""

import asyncio
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
SMALL_PHONE = PHONE | {"viewport": {"width": 320, "height": 454}}
SIDEWAYS = PHONE | {"viewport": {"width": 568, "height": 260}}
CHROMEBOOK = {"viewport": {"width": 1366, "height": 650}}
PROJECTOR = {"viewport": {"width": 1280, "height": 720}}

expect.set_options(timeout=60_000)


@asynccontextmanager
async def chromium(arguments=(), **options):
    async with async_playwright() as playwright:
        # Nothing but loopback can be reached by name.
        arguments = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", *arguments]
        browser = await playwright.chromium.launch(
            executable_path=CHROMIUM, args=arguments, **options
        )
        try:
            yield browser
        finally:
            await browser.close()


async def new_page(browser, device):
    """`page.problems` collects script errors, and `page.requests` every address asked for."""
    page = await (await browser.new_context(**device)).new_page()
    page.set_default_timeout(90_000)
    page.problems, page.requests = [], []
    page.on("pageerror", lambda error: page.problems.append(str(error)))
    page.on("request", lambda request: page.requests.append(request.url))
    return page


def in_browser(scenario, *arguments):
    async def run():
        async with chromium() as browser:
            return await scenario(browser, *arguments)

    return asyncio.run(run())


def visit(device, steps):
    """Take these steps on one page, which must raise no script error."""

    async def scenario(browser):
        page = await new_page(browser, device)
        await steps(page)
        assert page.problems == []
        return page

    return in_browser(scenario)


async def eventually(holds):
    async with asyncio.timeout(60):
        while not holds():
            await asyncio.sleep(0.02)
