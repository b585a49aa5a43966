"""What `investigate` finds is shown, and each lead opens its hands."""

from playwright.sync_api import expect

from leads.cheats import Dumper
from leads.trials import poker
from page.browsing import PHONE, button, rows_of, serious, set_language, unreachable
from support import checked_down, phh, walks

WRONGLY_PAID = [1005, 995, 1000]


def investigate(open_page, fields, **settings):
    tab = open_page("/investigate", **settings)
    for name, value in fields.items():
        tab.locator(f"#{name}").fill(value)
    tab.locator("#run").click()
    expect(tab.locator(".totals")).to_be_visible(timeout=120_000)
    return tab


def report_of(tab):
    with tab.expect_download() as download:
        tab.locator(".investigation > .buttons button").click()
    return download.value.path().read_text("utf-8")


def test_a_lead_has_its_plot_and_opens_its_hands(room, open_page):
    text = poker(Dumper("raise-then-fold", 0.2))(4, 300)
    list(room.client().import_hands([text.replace("'Ann'", "'Giver'").replace("'Bo'", "'Taker'")]))
    tab = investigate(open_page, {"player": "Giver"}, viewport=PHONE)
    lead = tab.locator("#leads .across")
    expect(lead.locator(".rule")).to_contain_text("Giver / Takerchip-dumpingchips flow one way")
    for part in lead.get_by_role("img").locator("rect, path, text").all():
        box = part.bounding_box()
        assert box is None or 0 <= box["x"] <= box["x"] + box["width"] <= PHONE["width"]
    expect(tab.locator("#checks")).to_contain_text("Not checked:")
    expect(tab.locator("#checks")).to_contain_text("chip dumping: found as a lead: 1")
    expect(tab.locator("#conclusion")).to_contain_text("Giver and Taker may be acting together")
    expect(tab.locator("#rings .flows")).to_contain_text("Everyone else")
    expect(tab.locator("#rings table")).to_contain_text("Lost to the ring")
    assert serious(tab) == []
    assert "chip-dumping" in report_of(tab)

    lead.get_by_role("link").first.click()
    expect(tab.locator("#timeline")).to_contain_text("Giver folds")
    tab.get_by_role("link", name="Next hand").click()
    with unreachable(tab, "**/api/investigation*"):
        tab.get_by_role("link", name="Back to the list").click()
        expect(lead).to_be_visible()


def test_a_result_keeps_its_filter_its_place_and_its_report(room, open_page):
    def add(numbers, player):
        text = walks(numbers, players=[player, "Bo", "Cy"], finishing_stacks=WRONGLY_PAID)
        list(room.client().import_hands([text]))

    add(range(8100, 8115), "Ivy")
    add([8120], "Other")
    tab = investigate(open_page, {"player": "Ivy"}, alone=True)
    faults = tab.locator("#faults")
    button(faults, "Show 3 more").click()
    faults.get_by_role("link", name="payout").click()
    expect(tab.locator(".hand-row")).to_have_count(15)
    expect(tab.get_by_label("Player", exact=True)).to_have_value("Ivy")

    add([8130], "Ivy")
    with unreachable(tab):
        tab.go_back()
        expect(faults.locator(".chip")).to_have_count(15)
        report = report_of(tab)
    assert "8114" in report and ">8130" not in report

    tab.get_by_label("Table").fill("half typed")
    set_language(tab, "zh-Hant")
    expect(tab.locator("#table")).to_have_value("half typed")
    expect(tab.locator(".totals")).to_be_visible()


def test_unknown_rake_is_not_shown_as_none_and_stakes_differ_on_a_phone(room, open_page):
    where = {"players": ["Rae", "Bo", "Cy"], "venue": "A Long Room Name"}
    known = phh("p3 f", "p1 f", hand=8201, finishing_stacks=[995, 1005, 1000], **where)
    play = ["p3 f", "p1 cc", "p2 cc", "d db 2c7d9h", "p1 cbr 20", "p2 f"]
    unknown = phh(*play, hand=8202, blinds=(10, 20), _rules="online", **where)
    list(room.client().import_hands([known, unknown]))
    rake = investigate(open_page, {"player": "Rae"}, viewport=PHONE).locator("#rake")
    assert list(rows_of(rake).values()) == [["1", "0", "10", "0"], ["0", "1", "unknown", "unknown"]]
    assert rake.locator("th, th *, .scroller").evaluate_all(
        "all => all.every(each => each.scrollWidth <= each.clientWidth)"
    )


def test_what_was_not_judged_is_shown_and_no_hands_are_no_all_clear(room, open_page):
    players = ["Una", "Uli", "Udo"]
    play = ["p3 cc", "p1 f", "p2 cc", *checked_down("p2", "p3"), "p2 sm AsKh", "p3 sm AhKs"]
    tie = {"holes": ["????", "AsKh", "AhKs"], "winnings": [0, 12, 13]}
    rounded = phh(*play, hand=8301, players=players, _rules={"odd_chip": "any"}, **tie)
    list(room.client().import_hands([rounded, phh("p3 cc", hand=8302, players=players)]))

    tab = investigate(open_page, {"player": "Una"})
    assert rows_of(tab.locator("#rounding"))["Uli  "] == ["−1 ", "1 of 1", "8301"]
    expect(tab.locator("#causes li")).to_contain_text("The record stops")
    expect(tab.locator("#causes a")).to_have_text("8302")
    expect(tab.locator("#unchecked")).to_contain_text("the cards that stay face down")

    tab.locator("#player").fill("una")
    button(tab, "Investigate").click()
    expect(tab.locator(".investigation")).to_contain_text('name is "Una"', timeout=120_000)
    expect(tab.locator(".investigation")).to_contain_text("nothing was checked")
    expect(tab.locator(".investigation")).not_to_contain_text("No violation")


def test_only_an_auditor_investigates(room):
    for token in (room.token, room.issue("analyst"), room.issue("player", player="Ana")):
        assert room.ask("investigation", token).status == 403
