"""The page under a schedule: a hand's ruling, the lists, and an investigation."""

from playwright.sync_api import expect

from builders.cash_month import SCHEDULE, Month, money
from page.browsing import go, viewing


def test_the_page_judges_by_the_schedule(visit, tmp_path):
    month = Month(2, "jackpot", days=[1], hands_a_day=70)
    (tmp_path / "hands.txt").write_text(month.text)
    (tmp_path / "terms.toml").write_text(SCHEDULE[SCHEDULE.index("[[fee]]") :])
    with viewing(tmp_path, "hands.txt", "--schedule", "terms.toml", "--no-browser") as (_, url):
        tab = visit(url)
        go(tab, "/?verdict=faulty&rule=fee")
        expect(tab.locator(".hand-row")).to_have_count(len(month.thefts))
        theft = month.thefts[0]
        tab.get_by_role("link", name=theft.hand).click()
        ((player, cents),) = theft.owed.items()
        expect(tab.locator("#ruling")).to_contain_text(f"{player} is owed")
        expect(tab.locator("#ruling")).to_contain_text(f"overcharged by {money(cents)}")

        go(tab, "/investigate")
        tab.locator("#run").click()
        expect(tab.locator("#excess")).to_contain_text("2024-03-01", timeout=60_000)
        expect(tab.locator("#rates")).to_contain_text("5%, rounded down")
        expect(tab.locator("#rates .stroke.dots")).to_have_count(2)
