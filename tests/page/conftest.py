"""One served store and one Chromium for all of the page's tests."""

from urllib.parse import urlencode

import pytest
from page.browsing import CHROMIUM, DESKTOP, HANDS, fetch, require, url_of
from playwright.sync_api import sync_playwright

import cardspeak
from serving import Server
from support import EXAMPLES

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


class Room(Server):
    """A server whose store holds the examples and the hands beside these tests."""

    def __init__(self, folder):
        super().__init__(folder, "--allow-host", "Hands.Example:8443")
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


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    with Room(tmp_path_factory.mktemp("page")) as room:
        yield room


# Playwright keeps an event loop running, in which other tests could not start theirs.
@pytest.fixture(scope="module")
def browser():
    require(CHROMIUM, "needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


@pytest.fixture
def visit(browser):
    """Opens a URL. No script may fail, break the policy or ask anything of another origin."""
    contexts, troubles = [], []

    def visit(url, **settings):
        context = browser.new_context(**{"viewport": DESKTOP, "locale": "en-GB"} | settings)
        contexts.append(context)
        own = url.partition("#")[0]
        context.on("weberror", lambda fault: troubles.append(fault.error))
        context.on("console", lambda said: "Policy" in said.text and troubles.append(said.text))
        context.on("request", lambda sent: own in sent.url or troubles.append(sent.url))
        tab = context.new_page()
        tab.goto(url)
        tab.wait_for_selector("main[aria-busy=false]")
        return tab

    yield visit
    for context in contexts:
        context.close()
    assert troubles == []


@pytest.fixture
def open_page(room, visit):
    """Opens the room's page signed in, at a path or at a hand's number."""

    def open_page(place="/", fields=(), *, token=None, **settings):
        path = place if place.startswith("/") else f"/hand/{room.id_of(place)}"
        query = urlencode({**dict(fields), "token": token or room.auditor})
        return visit(f"{room.url}#{path}?{query}", **settings)

    return open_page
