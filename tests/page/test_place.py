"""A reader's place in a list, and what they typed above it, are there when they come back."""

from playwright.sync_api import expect

from page.browsing import button, on_both_stores, set_language, unreachable
from support import walks


def listed(room, open_page, table, first):
    """Sixty hands, of which the one with the highest number comes first."""
    list(room.client().import_hands([walks(range(first, first + 60), table=table)]))
    return open_page("/", {"table": table}, alone=True)


def link(tab, name):
    return tab.get_by_role("link", name=name, exact=True)


@on_both_stores
def test_back_and_a_change_of_language_keep_the_rows_and_the_fields(room, open_page):
    tab = listed(room, open_page, "Long", 9000)
    rows = tab.locator(".hand-row")
    tab.get_by_label("Player", exact=True).fill("half typed")
    tab.get_by_label("Verdict").select_option("faulty")
    with unreachable(tab):
        button(tab, "Show more").click()
        expect(tab.get_by_role("alert")).to_contain_text("The server did not answer.")
    button(tab, "Show more").click()
    expect(rows).to_have_count(50)
    link(tab, "9015").scroll_into_view_if_needed()
    top = tab.evaluate("scrollY")
    link(tab, "9015").click()
    expect(tab.locator("#ruling")).to_be_visible()

    room.add(walks([9099], table="Long"))  # It must not push the rows down.
    tab.go_back()
    expect(rows).to_have_count(50)
    expect(link(tab, "9015")).to_be_focused()
    assert tab.evaluate("scrollY") == top > 0

    set_language(tab, "zh-Hans")
    expect(rows).to_have_count(50)
    expect(rows.first).not_to_contain_text("hold'em")
    expect(tab.locator("#player")).to_have_value("half typed")
    expect(tab.locator("#verdict")).to_have_value("faulty")


def test_a_hand_leads_to_its_neighbours_past_the_end_of_a_page(room, open_page):
    tab = listed(room, open_page, "Row", 9100)
    title = tab.get_by_role("heading", level=1)
    link(tab, "9135").click()
    for step, number in [("Next hand", 9134), ("Next hand", 9133), ("Previous hand", 9134)]:
        link(tab, step).click()
        expect(title).to_have_text(f"Hand {number}")
    link(tab, "Back to the list").click()
    expect(tab.locator(".hand-row")).to_have_count(50)
    expect(link(tab, "9135")).to_be_in_viewport()

    link(tab, "Hands").click()
    expect(tab.get_by_label("Table", exact=True)).to_have_value("")
    room.add(walks([9199], year=2999, month=1, day=1))
    link(tab, "Hands").click()  # A link to the same address starts it afresh.
    link(tab, "9199").click()
    expect(link(tab, "Next hand")).to_be_visible()
    expect(link(tab, "Previous hand")).to_have_count(0)
