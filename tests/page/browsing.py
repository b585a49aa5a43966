"""Short ways to ask the page's server, and to do what a support agent does in a browser."""

import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from support import ROOT, command, environment, need

HANDS = ROOT / "tests" / "page" / "hands"
AXE = ROOT / "tests" / "typescript" / "node_modules" / "axe-core" / "axe.min.js"
CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
PHONE, DESKTOP = {"width": 360, "height": 740}, {"width": 1280, "height": 800}

expect.set_options(timeout=20_000)

on_both_stores = pytest.mark.parametrize("room", ["sqlite", "postgresql"], indirect=True)


def button(tab, name):
    return tab.get_by_role("button", name=name, exact=True)


def go(tab, path):
    """To a path other than the one that it is at."""
    tab.evaluate("path => { main.ariaBusy = true; location.hash = path }", path)
    settled(tab)


def find(tab, number):
    tab.get_by_label("Hand number or id").fill(number)
    tab.keyboard.press("Enter")
    expect(tab.get_by_role("heading", level=1)).to_have_text(f"Hand {number}")


def settled(tab):
    tab.wait_for_selector("main[aria-busy=false]")


def set_language(tab, language):
    tab.locator("#language").select_option(language)
    tab.wait_for_selector(f"html[lang={language}] main[aria-busy=false]")


@contextmanager
def unreachable(tab, calls="**/api/**"):
    """Those calls fail as they do when the network is down."""
    tab.route(calls, lambda call: call.abort())
    yield
    tab.unroute(calls)


def cards_in(locator, kind=".card"):
    return locator.locator(kind).evaluate_all("cards => cards.map(card => card.ariaLabel)")


def rows_of(locator):
    """A table's rows, by the text of their first cell."""
    rows = locator.locator("tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
    )
    return {name: cells for name, *cells in rows}


def pages_in(pdf):
    return len(re.findall(rb"/Type\s*/Page\b", pdf))


def serious(tab):
    """What axe finds that is serious or worse."""
    need("" if AXE.exists() else "needs axe-core: run `npm ci` in tests/typescript")
    if not tab.evaluate("'axe' in window"):
        tab.evaluate(AXE.read_text("utf-8"))
    found = tab.evaluate("async () => (await axe.run({ resultTypes: ['violations'] })).violations")
    grave = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], node["html"]) for each in grave for node in each["nodes"]]


@contextmanager
def viewing(folder, *arguments, **settings):
    env = environment(TMPDIR=str(folder), **settings)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command("view", *arguments), cwd=folder, env=env, **pipes) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.terminate()
