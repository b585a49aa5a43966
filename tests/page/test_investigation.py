"""What `investigate` finds is shown, and each lead opens its hands."""

from leads.cheats import Dumper
from leads.trials import poker
from playwright.sync_api import expect

from page.browsing import button, serious


def test_a_lead_has_its_plot_and_opens_its_hands(room, open_page):
    text = poker(Dumper("raise-then-fold", 0.2))(4, 300)
    list(room.client().import_hands([text.replace("'Ann'", "'Giver'").replace("'Bo'", "'Taker'")]))
    tab = open_page("/investigate")
    tab.get_by_label("Player").fill("Giver")
    button(tab, "Investigate").click()

    lead = tab.locator("#leads .across")
    expect(lead.locator(".rule")).to_contain_text(
        "Giver / Takerchip-dumpingchips flow one way", timeout=120_000
    )
    expect(lead.get_by_role("img")).to_be_visible()
    expect(tab.locator("#checks")).to_contain_text("Not checked:")
    assert serious(tab) == []
    with tab.expect_download() as download:
        button(tab, "Download the report").click()
    assert "chip-dumping" in download.value.path().read_text("utf-8")

    lead.get_by_role("link").first.click()
    expect(tab.locator("#timeline")).to_contain_text("Giver folds")
    tab.go_back()
    expect(lead).to_be_visible()


def test_only_an_auditor_investigates(room):
    for token in (room.token, room.issue("analyst"), room.issue("player", player="Ana")):
        for path in ("investigation", "investigation/report"):
            assert room.ask(path, token).status == 403
