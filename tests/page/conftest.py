"""A served store on each database, and one Chromium, for all of the page's tests.

They need `chromium` and `firefox-esr` on `PATH`, and axe-core from `npm ci` in `tests/typescript`.
"""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import sync_playwright

import cardspeak
from page.browsing import CHROMIUM, DESKTOP, HANDS, go
from serving import Server, fetch, url_of
from support import EXAMPLES, need

_QUIET = [
    *("--disable-gpu", "--disable-software-rasterizer"),
    *("--disable-quic", "--disable-background-networking"),
    # Each window would load its own address bar's pages, which cost as much as ours.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,OptimizationHints,Translate",
]


class Room(Server):
    """A server whose store holds the examples and the hands beside these tests."""

    def __init__(self, folder, store=None):
        super().__init__(folder, "--allow-host", "Hands.Example:8443", store=store)
        with cardspeak.open_store(self.store, write=True) as store:
            store.import_hands(EXAMPLES, HANDS)
        self.url, self.auditor = url_of(self), self.issue("auditor")

    def ask(self, path, token=None, **more):
        return fetch(self.url, f"/api/{path}", token or self.auditor, **more)

    def id_of(self, number):
        (hand,) = self.ask("hands", number=number).json["hands"]
        return hand["id"]

    def add(self, text):
        (hand,) = self.client().import_hands([text])
        return hand.hand_id


class Browser:
    """No script may fail, open a dialog, break the policy or ask anything of another origin."""

    def __init__(self, chromium):
        self.chromium, self.shared, self.troubles = chromium, {}, []

    def open(self, url, settings):
        context = self.chromium.new_context(**{"viewport": DESKTOP, "locale": "en-GB"} | settings)
        own = url.partition("#")[0]
        context.on("weberror", lambda fault: self.troubles.append(fault.error))
        context.on("console", lambda said: "Policy" in said.text and self.troubles.append(said))
        context.on("request", lambda sent: own in sent.url or self.troubles.append(sent.url))
        context.on("dialog", lambda dialog: self.troubles.append(dialog) or dialog.dismiss())
        tab = context.new_page()
        tab.goto(url)
        tab.wait_for_selector("main[aria-busy=false]")
        return tab


@pytest.fixture(scope="session")
def sqlite_room(tmp_path_factory):
    with Room(tmp_path_factory.mktemp("page")) as room:
        yield room


@pytest.fixture(scope="session")
def postgresql_room(tmp_path_factory, postgresql):
    with Room(tmp_path_factory.mktemp("page"), postgresql.fresh()) as room:
        yield room


@pytest.fixture
def room(request):
    """On SQLite, and on PostgreSQL too for a test that is marked `on_both_stores`."""
    return request.getfixturevalue(f"{getattr(request, 'param', 'sqlite')}_room")


# Playwright keeps an event loop running, in which other packages' tests could not start theirs.
@pytest.fixture(scope="package")
def browser():
    need("" if CHROMIUM else "needs chromium on PATH")
    with sync_playwright() as playwright:
        yield Browser(playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET))


@pytest.fixture
def visit(browser):
    """Opens a URL in a browser of its own."""
    tabs = []

    def visit(url, **settings):
        tabs.append(browser.open(url, settings))
        return tabs[-1]

    yield visit
    for tab in tabs:
        tab.context.close()
    troubles, browser.troubles = browser.troubles, []
    assert troubles == []


@pytest.fixture
def open_page(room, browser, visit):
    """Opens the room's page signed in, at a path or at a hand's number.

    Loading the page is most of a test's time, so tests with the same settings share a tab. One
    that leaves its tab changed asks to be `alone`.
    """

    def open_page(place="/", fields=(), *, token=None, alone=False, **settings):
        path = place if place.startswith("/") else f"/hand/{room.id_of(place)}"
        path += "?" + urlencode({**dict(fields), "token": token or room.auditor})
        if alone:
            return visit(f"{room.url}#{path}", **settings)
        if (key := repr((room.url, settings))) in browser.shared:
            go(browser.shared[key], path)
        else:
            browser.shared[key] = browser.open(f"{room.url}#{path}", settings)
        return browser.shared[key]

    return open_page
