"""Files as people save them, and input that is broken or too big."""

import gc
import os
import zipfile
from itertools import islice
from random import Random

import pytest

import cardspeak
from builders.random_hands import Dealer, with_incidents
from cardspeak.formats.input import limits
from support import EXAMPLES, audit_one, many, phh, play, zipped

HAND = (EXAMPLES / "side-pot.phh").read_text("utf-8").replace("Ana", "Zoë")
WALK = phh("p3 f", "p1 f")


def result(report):
    return report.verdict, report.net, report.owed, [f.message for f in report.findings]


def audit_bytes(tmp_path, data, name="hand.txt"):
    (tmp_path / name).write_bytes(data)
    return list(cardspeak.audit(tmp_path / name))


def cause(report):
    assert report.verdict == "unreadable"
    return report.findings[0].message


SAVED = {
    "bom": HAND.encode("utf-8-sig"),
    "utf-16": HAND.encode("utf-16"),
    "windows-1252": HAND.encode("cp1252"),
    "crlf": HAND.replace("\n", "\r\n").encode(),
    "cr": HAND.replace("\n", "\r").encode(),
    "blank lines": HAND.replace("\n", "\n\n").encode(),
    "title": f"Tom's game, 14 March\n=====\n\n{HAND}".encode(),
    "indented": HAND.replace("\n", "\n\t").encode(),
    "upper case": HAND.upper()
    .replace("ZOË", "Zoë")
    .replace("BEN", "Ben")
    .replace("CAL", "Cal")
    .encode(),
    "typed cards": HAND.replace("AhAd", "A♥ A♦").replace("Th", "10h").encode(),
    "pasted from a chat": f"```toml\n{HAND}```\n".encode(),
    "curly quotes": HAND.replace('"NT"', "“NT”").encode(),
    "quoted numbers": HAND.replace("[260, 0, 150]", '["260", "0", "150"]').encode(),
    "commentary": HAND.replace('"p3 cbr 7"', '"# A pause", "", "p3 cbr 7 # 1.5 minutes"').encode(),
}


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_as_it_is_really_saved_gives_the_clean_file_s_result(tmp_path, data):
    (report,) = audit_bytes(tmp_path, data)
    assert result(report) == result(audit_one(HAND))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_its_sample_is_read_whole(tmp_path, encoding):
    text = many([f"{WALK}players = ['小美', '阿明', 'Bo']\n# {'陳' * 500}\n"] * 1200)
    reports = audit_bytes(tmp_path, text.encode(encoding))
    assert len(reports) == 1200
    assert {tuple(report.net) for report in reports} == {("小美", "阿明", "Bo")}


@pytest.mark.parametrize(
    ("written", "amount"),
    [("1,000.50", "1000.50"), ("30,5", "30.5"), ("$30", "30"), ("1_000", "1000")],
)
def test_amounts_may_be_spelled_in_other_ways(written, amount):
    stacks = {"stacks": [5000] * 3}
    assert play(f"p3 cbr {written}", "p1 cc", "d fouled", **stacks).refunds == (
        play(f"p3 cbr {amount}", "p1 cc", "d fouled", **stacks).refunds
    )


@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("p3 cbr 7", "p3 cbr 1,000", 9, "could be 1000 or 1.000"),
        ("p3 cbr 7", "p3 cbr -7", 9, "cannot be negative"),
        ("p3 cbr 7", "p3 cbr", 9, "stops short"),
        ("p3 cbr 7", "p3 raise 7", 9, 'no action "raise"'),
        ("p3 cbr 7", "p4 cbr 7", 9, 'no player "p4"'),
        ("d db Th", "d db Tx", 11, 'The nearest is "Ts"'),
        ("[0, 0, 0]", "[0, 0]", 3, "one entry for each of the 3 players"),
        ("[0, 0, 0]", "[0, 0, nan]", 3, "not an amount"),
        ("[0, 0, 0]", "[0, 0, true]", 3, "not an amount"),
        ("[0, 0, 0]", "[0, 0, 1e30]", 3, "limit of 17 digits"),
        ("[0, 0, 0]", "[0, 0, 1e-9]", 3, "decimal places"),
        ("[40, 110, 260]", str([100] * 11), 6, "limits of 2 to 10"),
        ("[40, 110, 260]", "[0, 110, 260]", 6, "above 0"),
        ('"NT"', '"NT."', 2, 'The nearest is "NT"'),
        ("min_bet = 2\n", "", 2, "min_bet is missing"),
        ("min_bet = 2", "min_bet = = 2", 5, "not valid TOML"),
        ("finishing_stacks", "finishing_stack", 19, 'nearest is "finishing_stacks"'),
        ("month = 3", "_rules = { raise_caps = 3 }", 16, 'nearest is "raise_cap"'),
        ("month = 3", '_rules = "onlin"', 16, 'nearest is "online"'),
        ("month = 3", '_rules = "taiwan"', 16, "Valid: live, online"),
    ],
)
def test_a_broken_hand_is_unreadable_with_its_line_and_cause(old, new, line, says):
    report = audit_one(HAND.replace(old, new, 1))
    assert (report.hand, report.line) == ("1002", line)
    assert says in cause(report) and f"Line {line}" in cause(report)


@pytest.mark.parametrize(
    "broken",
    [
        WALK.replace("]", "", 1),
        WALK.replace('"NT"', '"""NT'),
        WALK[: len(WALK) // 2],
        WALK.replace('variant = "NT"\n', ""),
        f"{WALK}_deep = {'[' * 20_000}",
        f"{WALK}{'a.' * 20_000}b = 1",
        f"{WALK}# {'x' * 2 * limits.HAND_CHARS}",
        phh(*["p3 say call"] * 3000),
        f"{WALK}venue = 0x{'f' * 5000}\n",
    ],
    ids=["bracket", "string", "cut", "no variant", "nested", "dotted", "long", "events", "number"],
)
def test_one_broken_hand_spoils_no_other_in_its_file(broken):
    reports = cardspeak.audit_text(many([WALK, broken, WALK]))
    assert [(r.hand, r.verdict) for r in reports] == [
        ("1", "clean"),
        ("2", "unreadable"),
        ("3", "clean"),
    ]
    assert reports[2].line == many([WALK, broken]).count("\n") + 2


def test_broken_hands_are_freed_without_the_collector():
    """The commands seldom run it, so hands in a cycle would pile up."""
    text = many([WALK, f"{WALK}venue = '", WALK.replace("variant", "game")])
    cardspeak.audit_text(text)
    while gc.collect():  # What earlier tests left can take several rounds.
        pass
    assert [r.verdict for r in cardspeak.audit_text(text)].count("unreadable") == 2
    assert gc.collect() == 0


@pytest.mark.parametrize(
    ("actions", "line"),
    [
        ("actions = ['p3 f', 'p3 f']", 0),
        ("ACTIONS=['p3 f', 'p3 f'] # ]", 0),
        ("actions = ['p3 f', # [sic]\n'p3 f']", 1),
        ("actions = ['''p3 f # [sic]\n''',\n'p3 f']", 2),
        ("actions = [\n\n'p3 f',\n'p3 f',\n]", 3),
    ],
)
def test_a_finding_has_the_line_of_its_action_however_the_array_is_written(actions, line):
    head = phh(holes=()).partition("actions")[0]
    (fault,) = [f for f in audit_one(head + actions).findings if f.rule == "not-in-hand"]
    assert fault.line == head.count("\n") + 1 + line


@pytest.mark.parametrize(
    ("streets", "verdict"),
    [
        ((10, 1, 1), "faulty"),
        ((11, 1, 1), "unreadable"),
        ((6, 4, 4), "unreadable"),
        ((38, 1, 1), "unreadable"),
    ],
)
def test_a_board_of_more_than_twelve_cards_is_refused(streets, verdict):
    deck = (rank + suit for rank in "23456789TJQKA" for suit in "cdhs")
    holes = ["".join(islice(deck, 4)) for _ in range(2)]
    deals = [f"d db {''.join(islice(deck, count))}" for count in streets]
    text = phh("p2 cbr 20", "p1 cc", *deals, stacks=(20, 20), holes=holes, variant="PO")
    report = audit_one(text)
    assert report.verdict == verdict
    assert verdict == "faulty" or "and a board 12" in cause(report)


def test_a_player_who_is_dealt_more_than_a_deck_is_refused():
    report = audit_one(phh(*["d dh p1 ????"] * 26, "p3 f", "p1 f"))
    assert "at most 52 cards" in cause(report)


def test_nesting_just_under_the_limit_is_safe():
    depth = limits.HAND_BRACKETS - 20
    text = f"{WALK}_a = {'{a.b.c.d.e.f = ' * depth}1{'}' * depth}\n"
    assert audit_one(text).verdict == "clean"


def test_joined_files_and_repeated_section_names_lose_no_hand():
    assert [r.verdict for r in cardspeak.audit_text(HAND + "\ufeff" + WALK + HAND)] == [
        "faulty",
        "clean",
        "faulty",
    ]
    assert [r.hand for r in cardspeak.audit_text(many([WALK] * 2) + many([WALK]))] == [
        "1",
        "2",
        "1",
    ]


def test_a_header_inside_a_long_string_starts_no_hand():
    assert len(cardspeak.audit_text(many([f"{WALK}_note = '''\n[2]\n'''\n", WALK]))) == 2


def test_quotes_in_a_comment_swallow_no_hand():
    reports = cardspeak.audit_text(many([f"{WALK}# '''\n", "antes = [0, 0]\n"]))
    assert [report.verdict for report in reports] == ["clean", "unreadable"]


def test_players_who_share_a_name_are_kept_apart():
    report = play("p3 f", "p1 f", players=["Guest", "Guest", ""])
    assert report.net == {"Guest (p1)": -5, "Guest (p2)": 5, "p3": 0}


@pytest.mark.parametrize("variant", ["F5S", "N7S", "PDRAWMAHA"])
def test_another_game_is_named_as_unsupported(variant):
    report = audit_one(f'variant = "{variant}"\nactions = ["p1 pb", "p2 sd"]')
    assert report.verdict == "unsupported" and variant in report.findings[0].message


def test_garbled_hands_always_get_a_verdict():
    rng = Random(5)
    for _ in range(600):
        dealer = Dealer(rng)
        text = with_incidents(rng, dealer, finishing_stacks=dealer.stacks[::-1])
        for _ in range(rng.randint(0, 3)):
            at, piece = (
                rng.randrange(len(text)),
                rng.choice(["", "0", "9", "?", "A", " ", "-", ".", "p1"]),
            )
            text = text[:at] + piece + text[at + rng.randint(0, 2) :]
        assert [report.to_json() for report in cardspeak.audit_text(text)], text


def test_a_folder_is_read_in_order_and_only_litter_is_passed_over(tmp_path):
    for name, text in {
        "b.phh": WALK,
        "a/z": WALK,
        "notes.txt": "Dear Sam",
        ".DS_Store": "x",
        "e": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe")
    reports = list(cardspeak.audit(f"{tmp_path}/", tmp_path / "gone"))
    assert [(r.source.removeprefix(f"{tmp_path}/"), r.verdict) for r in reports] == [
        ("a/z", "clean"),
        ("b.phh", "clean"),
        *((name, "unreadable") for name in ("e", "notes.txt", "pipe", "gone")),
    ]


def test_archives_are_read_whatever_their_name_and_may_nest(tmp_path):
    data = zipped(
        {"x/one.phh": WALK, "inner.zip": zipped({"two.phh": HAND}), "__MACOSX/._one": "x"}
    )
    reports = audit_bytes(tmp_path, data, "hands.dat")
    assert [(r.source.removeprefix(f"{tmp_path}/"), r.verdict) for r in reports] == [
        ("hands.dat/x/one.phh", "clean"),
        ("hands.dat/inner.zip/two.phh", "faulty"),
    ]


def test_a_damaged_member_spoils_no_other(tmp_path):
    data = zipped({"one": WALK, "two": HAND}, zipfile.ZIP_STORED).replace(b"p1 f", b"p1 F")
    assert [report.verdict for report in audit_bytes(tmp_path, data)] == ["unreadable", "faulty"]


def test_archives_past_the_limits_are_refused(tmp_path):
    bomb = zipped({"big": b"\n" * (limits.ARCHIVE_ALLOWANCE + 1)})
    assert "expand past the limit" in cause(*audit_bytes(tmp_path, bomb))
    nested = WALK
    for _ in range(limits.ARCHIVE_DEPTH + 1):
        nested = zipped({"in": nested})
    assert "nested past the limit" in cause(*audit_bytes(tmp_path, nested))
    assert "damaged" in cause(*audit_bytes(tmp_path, bomb[:100]))


def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    assert "over the limit" in cause(*cardspeak.audit(tmp_path / "huge"))


def test_bytes_that_are_no_text_are_named_as_such(tmp_path):
    assert "not" in cause(*audit_bytes(tmp_path, Random(1).randbytes(5000)))


def test_a_hand_that_is_named_after_its_file_keeps_to_the_limit_on_names(tmp_path):
    (tmp_path / f"{'h' * 240}.phh").write_text(WALK)
    assert [len(report.hand) for report in cardspeak.audit(tmp_path)] == [limits.NAME_CHARS]


@pytest.mark.parametrize(
    ("currency", "won"),
    [("USD", "5.00"), ("TWD", "5.00"), ("JPY", "5"), ("KWD", "5.000"), ("XXX", "5.00")],
)
def test_amounts_have_the_decimal_places_of_their_currency(currency, won):
    (report,) = cardspeak.audit_text(f'currency = "{currency}"\n{WALK}')
    assert str(max(report.net.values())) == won
