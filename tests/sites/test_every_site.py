"""What every reader must do, on one invented hand in each site's layout."""

import json
import re
import runpy

import pytest

import cardspeak
from builders.site_hands import (
    LAYOUTS,
    TEXT_LAYOUTS,
    coinpoker,
    ipoker,
    ohh,
    pokernow,
    pokerstars,
    written,
)
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.sites import lines as site_lines
from cardspeak.projections.replay import replay
from support import ROOT, audit_one, violations_in

every_layout = pytest.mark.parametrize("layout", LAYOUTS)
text_layouts = pytest.mark.parametrize("layout", TEXT_LAYOUTS)
NET = {"Ann": 70, "Bo": -10, "Cy": -60}


@every_layout
def test_a_right_hand_is_clean(layout):
    report = audit_one(written(layout))
    assert (report.hand, report.verdict, report.status) == ("7001", "clean", "settled")
    assert (report.net, report.rake) == (NET, 0)


@every_layout
def test_where_and_when_are_kept(layout):
    (record,) = read_text(written(layout), "hand")
    details = record.opening.details
    is_home_game = details.site == "PokerNow"  # It names no tournament, table or currency.
    assert (details.number, details.seats) == ("7001", (2, 3, 1))
    assert details.tournament == ("" if is_home_game else "55")
    assert (details.date, details.time) == ("2024-03-09", "14:15:30")
    assert details.site and (details.table or is_home_game or layout is coinpoker)
    currencies = {"winamax": "EUR", "coinpoker": "USDT", "wpn": "", "ignition": ""}
    assert details.currency == currencies.get(layout.__name__, "" if is_home_game else "USD")
    zones = {"pokerstars": "ET", "partypoker": "CET", "partypoker_new": "EST"}
    zones |= dict.fromkeys(("winamax", "wpn", "ohh", "pokernow", "pokernow_json"), "UTC")
    zones["coinpoker"] = "UTC-05"
    assert details.zone == zones.get(layout.__name__, "")


@every_layout
def test_a_wrong_winner_is_caught(layout):
    report = audit_one(written(layout, winner="Cy"))
    assert sorted(violations_in(report)) == [("payout", "Ann"), ("payout", "Cy")]
    assert (report.owed, report.net) == ({"Ann": 130, "Cy": -130}, NET)


@every_layout
def test_a_short_payout_is_caught(layout):
    report = audit_one(written(layout, short=5))
    assert violations_in(report) in ([("payout", "Ann")], [("rake", None)])
    assert report.owed == {"Ann": 5} or report.rake == 5


@every_layout
def test_an_under_raise_is_caught_at_its_line(layout):
    text = written(layout, to=30)
    report = audit_one(text)
    assert violations_in(report) == [("min-raise", "Ann")]
    assert re.search('(?i)raise|type="23"|"type": 8', text.split("\n")[report.findings[0].line - 1])


@text_layouts
def test_a_missing_small_blind_is_caught(layout):
    text = re.sub(r"(?m)^.*Bo ?:? (?:posts |has )?(?:the )?[Ss]mall blind.*\n", "", written(layout))
    assert ("forced-bet", "Bo") in violations_in(audit_one(text))


@every_layout
def test_a_duplicate_card_is_caught(layout):
    assert ("fouled-deck", None) in violations_in(audit_one(written(layout, river="Kh")))


@every_layout
@pytest.mark.parametrize(
    ("ann", "cy"),
    [
        ("Cy: folds", "Cy"),
        ("Bo calls (5)", "12345"),
        ("Seat 9: [x] (1)", "Dealt to Bo"),
        ('a&b <"ü">', "大老二 .*"),
        ("Total pot", "Player Bo"),
    ],
)
def test_a_name_may_hold_anything(layout, ann, cy):
    report = audit_one(written(layout, ann=ann, cy=cy))
    assert (report.verdict, report.net) == ("clean", {ann: 70, "Bo": -10, cy: -60})


@every_layout
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_it_was_saved(layout, encoding, tmp_path):
    path = tmp_path / "hands.dat"
    text = written(layout, ann="Zoë").replace("\n", "\r\n\r\n")
    if encoding == "cp1252":  # It has no suits, and no sign for tether.
        text = text.translate(str.maketrans("♣♦♥♠₮", "cdhs$"))
    path.write_bytes(text.encode(encoding))
    (report,) = cardspeak.audit(path)
    assert (report.verdict, report.net["Zoë"]) == ("clean", 70)


@text_layouts
def test_a_hand_pasted_from_a_web_page_is_read(layout):
    text = written(layout).replace(" ", "\xa0").replace("'", "’")
    assert audit_one(text).net == NET


@text_layouts
def test_an_unknown_line_with_money_is_quoted_and_accuses_nobody(layout):
    lines = written(layout, short=5).split("\n")
    lines.insert(12, "Ann tips the dealer 5")
    report = audit_one("\n".join(lines))
    assert (report.verdict, report.net, report.owed) == ("undetermined", None, {})
    assert [f.line for f in report.findings if '"Ann tips the dealer 5"' in f.message] == [13]


@text_layouts
def test_an_unknown_line_without_money_is_only_noted(layout):
    lines = written(layout).split("\n")
    lines.insert(12, "Ann throws a tomato")
    report = audit_one("\n".join(lines))
    assert (report.verdict, report.findings[0].rule) == ("clean", "unknown-line")


@text_layouts
@pytest.mark.parametrize("fault", [{"winner": "Cy"}, {"to": 30}, {"river": "Kh"}], ids=str)
def test_an_unknown_line_without_money_excuses_no_fault_of_money_or_cards(layout, fault):
    lines = written(layout, **fault).split("\n")
    lines.insert(12, "Ann is feeling better")
    assert violations_in(audit_one("\n".join(lines))) == violations_in(
        audit_one(written(layout, **fault))
    )


@text_layouts
def test_an_unknown_line_may_be_a_missing_turn(layout):
    report = audit_one(re.sub("(?i) ?:? folds", " passe", written(layout)))
    assert (report.verdict, report.net) == ("undetermined", None)


@text_layouts
def test_a_file_may_begin_with_part_of_a_heading(layout):
    text = written(layout).removeprefix("#Game No : 7001\n")
    assert [r.net for r in cardspeak.audit_text(f"{text[:9]}{text}\n{text}")] == [NET, NET]


@text_layouts
def test_a_hand_in_capitals_is_read(layout):
    assert audit_one(written(layout).upper()).net["ANN"] == 70


@every_layout
def test_a_hand_cut_anywhere_is_never_faulty(layout):
    text = written(layout)
    for end in range(1, len(text), 1 + len(text) // 900):
        for report in cardspeak.audit_text(text[:end]):
            assert report.verdict != "faulty", text[:end]
            assert report.verdict != "clean" or report.net == NET, text[:end]


@text_layouts
def test_a_cut_line_that_was_given_an_end_accuses_nobody(layout):
    text = written(layout)
    for word in re.finditer(r"(?m)^[A-Z][a-z]", text):
        reports = cardspeak.audit_text(f"{text[: word.end()]}\n\n{text}")
        assert "faulty" not in [report.verdict for report in reports], text[: word.end()]


@pytest.mark.parametrize("layout", [each for each in LAYOUTS if each is not pokernow])
def test_a_hand_run_into_the_next_spoils_only_itself(layout):
    first = written(layout)
    second = written(layout, number="7002").removeprefix("#Game No : 7002\n")
    cut = first.index("Jd" if layout is not ipoker else "DJ")
    reports = cardspeak.audit_text(first[:cut] + second)
    assert [report.hand for report in reports] == ["7001", "7002"]
    assert reports[0].verdict in ("undetermined", "unreadable")
    assert reports[1].verdict == "clean"


def test_one_file_may_hold_several_sites():
    text = "My hands\n\n" + "\n\n".join(map(written, TEXT_LAYOUTS))
    assert [report.verdict for report in cardspeak.audit_text(text)] == ["clean"] * len(
        TEXT_LAYOUTS
    )


@every_layout
@pytest.mark.parametrize("filler", ["1", " ", "1,000", "[", "(", '"', "a=", "Ann ", "*"])
def test_a_very_long_line_is_dealt_with(layout, filler):
    lines = written(layout).split("\n")
    lines[10] = lines[10][:-3] + filler * (200_000 // len(filler)) + lines[10][-3:]
    assert cardspeak.audit_text("\n".join(lines))[0].verdict != "faulty"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("PokerStars Tournament #55, No Limit Hold'em\nBuy-In: $9/$1\n", "tournament summary"),
        ("Winamax Poker - Tournament summary : Brunch(55)\nPlayer : Ann\n", "tournament summary"),
        ("Full Tilt Poker Game #1: Table Lyra\nSeat 1: Ann ($5)\n", "from Full Tilt"),
        ("***** Betfair Poker Hand History for Game 1 *****\nNL $1/$2\n", "from Betfair"),
        ("Hand #12-010 - 2014-01-16 23:59:34\nGame: NL Hold'em\n", "from Poker Mavens"),
        ('<Game hhversion="4" id="1">\n</Game>\n', "from Microgaming"),
        ("player_nickname,player_id,buy_in,net\nAnn,a1,5,0\n", "PokerNow ledger"),
        (written(pokerstars).replace("PokerStars", "MoonPoker"), 'unknown site.*"MoonPoker Hand'),
    ],
    ids=range(8),
)
def test_what_is_no_hand_of_a_known_site_is_named(text, cause):
    report = audit_one(text)
    assert report.verdict == "unreadable" and re.search(cause, report.findings[0].message)
    hand, stray = cardspeak.audit_text(f"{written(pokerstars)}\n{text}")
    assert hand.verdict == "clean" and re.search(cause, stray.findings[0].message)


def test_xml_entities_are_not_expanded(tmp_path):
    secret = tmp_path / "secret"
    secret.write_text("hunter2")
    doctype = f'<!DOCTYPE session [<!ENTITY a "Zed"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    text = written(ipoker).replace("<session", f"{doctype}\n<session")
    report = audit_one(text.replace('"Ann"', '"&a;&b;"'))
    assert report.net["&a;&b;"] == 70


def test_open_hand_histories_may_be_listed_on_one_line():
    hands = [json.loads(written(ohh, number=str(number))) for number in range(300)]
    reports = cardspeak.audit_text(json.dumps(hands))
    assert [(r.hand, r.verdict) for r in reports] == [(str(n), "clean") for n in range(300)]


def test_the_manual_s_new_site_reads_its_hand():
    names = runpy.run_path(str(ROOT / "docs" / "examples" / "new_site.py"))
    hand = names["HAND"]
    hand_text = site_lines.HandText(1, hand.splitlines(), len(hand), unterminated=False)
    (record,) = site_lines.read("moon", names["SITE"], hand_text)
    ruling = replay(record.facts)
    assert (ruling.verdict, ruling.net) == ("clean", [-2, 2])
