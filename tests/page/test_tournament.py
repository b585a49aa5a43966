"""A tournament's view shows its findings, what was not checked, its places and its history."""

from playwright.sync_api import expect

from cardspeak.v1.tournament_pb2 import TournamentTerms
from page.browsing import PHONE, serious
from tournaments.mtt import NUMBER, Tournament


def test_a_finding_leads_from_the_tournament_to_its_hand(room, open_page):
    tournament, platform = Tournament(1, players=12, fraud="lost-at-move"), room.client()
    list(platform.import_hands([tournament.text(), tournament.summary()]))
    terms = TournamentTerms(stack=1500, payouts=["40", "25", "15", "12", "8"], progressive="50")
    platform.record_tournament(NUMBER, terms, site="PokerStars")

    tab = open_page("/tournaments", {"number": NUMBER}, viewport=PHONE)
    tab.get_by_role("link", name=NUMBER).click()
    expect(tab.locator("#findings")).to_contain_text("325 has vanished")
    expect(tab.locator("#coverage")).to_contain_text("Whether money reached an account")
    expect(tab.locator("#places tbody tr")).to_have_count(12)
    tab.locator("#history select").select_option("entered")
    expect(tab.locator("#history tbody tr")).to_have_count(12)
    assert not serious(tab)

    tab.locator("#findings .chip").first.click()
    expect(tab.locator(".heading .particulars")).to_contain_text(f"{NUMBER} 1")
