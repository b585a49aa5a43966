"""A committed deck: honest hands are clean, a rigged deal is caught, and closed cards stay so."""

import base64
import json
from hashlib import sha256

import pytest
from google.protobuf import text_format
from pyarrow import parquet

import cardspeak
from builders.committed_hands import (
    payouts,
    play_open_face,
    play_poker,
    play_thirteen,
    seeded,
    split,
    start_poker,
)
from cardspeak.client import fact
from cardspeak.domain.cards import NAMES
from cardspeak.domain.committed.hashes import DeckTree
from cardspeak.domain.poker.variants import Game
from cardspeak.formats.wording import LANGUAGES
from cardspeak.services.evidence.errors import Unproven
from cardspeak.services.evidence.exhibit import verify_evidence
from cardspeak.services.kafka.bookmarks import EventStamp
from cardspeak.services.kafka.records import records_of
from cardspeak.services.kafka.topics import EVENTS, HANDS, KafkaTopic
from cardspeak.services.store.application import EventRef
from cardspeak.v1 import deck_pb2 as deck
from cardspeak.v1 import hand_pb2
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import thirteen_pb2 as thirteen
from cardspeak.v1.stream_pb2 import ClosedHand
from proofs import outsider
from service.asking import answers, cards_in, commands, proofs, queries
from serving import Server, fails, fetch, holdem, url_of
from support import call

# Dealt in packets with burns: Ann, Bo and Cy, then the board. Cy will fold.
TOP = split("AsAhKsKhQsQh" + "4c2c7d9h" + "4dJd" + "4h3d")
STACKED = [*TOP, *(card for card in NAMES[:52] if card not in TOP)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """On SQLite alone, since a deck is three more facts to either database."""
    with Server(tmp_path_factory.mktemp("deck")) as running:
        yield running


def violations(report):
    return {found.rule for found in report.findings if found.severity == "violation"}


def violations_shown(text):
    """The violations that one reader's file shows, on which both verifiers must agree."""
    findings = verify_evidence(text).reading.result["findings"]
    found = {each["rule"] for each in findings if each["severity"] == "violation"}
    on_the_deck = {rule for rule in found if rule.startswith("deck-")} - {"deck-reshuffled"}
    assert outsider.verify(text) == on_the_deck
    return found


def assert_clean(auditor, hand):
    """Returns the cards that Bo's evidence opens."""
    report = auditor.report(hand.id)
    assert report.verdict == "clean", report.findings
    assert "committed-deck" not in report.unchecked
    whole, bos = auditor.evidence(hand.id), auditor.evidence(hand.id, player="Bo")
    assert violations_shown(whole) == violations_shown(bos) == set()
    evidence = json.loads(bos)
    opened = [each["card"] for each in evidence["deck"]]
    events = json.dumps([event["says"] for event in evidence["events"]])
    assert set(opened) <= {"Xx", *cards_in(events.replace("Xx", " "))}
    return opened


def finish(platform, hand, **play):
    play_poker(hand, **play)
    hand.close(*payouts(platform, hand))


def committed(cards, **order):
    key = sha256("".join(cards).encode()).digest()
    tree = DeckTree(tuple(map(NAMES.index, cards)), key)
    commitment = deck.DeckCommitted(root=tree.root, size=len(cards), **order)
    return commitment, deck.DeckOpened(cards="".join(cards), key=key)


def stacked_hand(platform, cards=STACKED, *, holes=None, river=None, before=(), opened=None):
    """Ann and Bo check it down and show. `opened` is what the platform opens, if not its deck."""
    commitment, opening = committed(cards, burns=True, in_packets=True)
    holes = holes or ["".join(cards[at : at + 2]) for at in (0, 2, 4)]
    hand = start_poker(platform, observe=True)
    hand.record(commitment, *before)
    hand.record(*(poker.HoleCards(seat=seat, cards=own) for seat, own in enumerate(holes)))
    hand.record(poker.Fold(seat=2), poker.Call(seat=0, amount=5), poker.Check(seat=1))
    for street in ("".join(cards[7:10]), cards[11], river or cards[13]):
        hand.record(poker.Board(cards=street), poker.Check(seat=0), poker.Check(seat=1))
    hand.record(poker.Show(seat=0), poker.Show(seat=1))
    hand.close(*payouts(platform, hand), *([opening] if opened is None else opened))
    return hand


# Honest hands


@pytest.mark.parametrize("game", Game)
def test_an_honest_hand_of_each_variant_is_clean(platform, auditor, game):
    hand, number = start_poker(platform, game), list(Game).index(game)
    seeded(hand, burns=number % 2 == 0, in_packets=number % 3 == 0)
    finish(platform, hand, folds=[2])
    assert assert_clean(auditor, hand)


@pytest.mark.parametrize("two_boards", [False, True])
def test_each_run_and_each_board_has_its_own_cards(platform, auditor, two_boards):
    hand = start_poker(platform, stacks=[poker.Stack(chips=10)] * 3, two_boards=two_boards)
    seeded(hand, burns=True).deal()
    hand.record(poker.Call(seat=2, amount=10), poker.Call(seat=0, amount=5))
    hand.deck.deal()
    hand.record(poker.RunAgreed(times=2))
    finish(platform, hand)
    assert len(assert_clean(auditor, hand)) == 6 + (14 if two_boards else 7)


@pytest.mark.parametrize("players", [7, 8])
def test_a_full_stud_table_uses_its_burns_or_a_community_card(platform, auditor, players):
    hand = start_poker(platform, "stud", players)
    seeded(hand, burns=True)
    finish(platform, hand)
    assert len(assert_clean(auditor, hand)) == 49
    assert len(hand.state.boards[0]) == 2 * (players == 8)


@pytest.mark.parametrize("rules", ["live", "pokerstars"])
def test_a_draw_that_runs_short_is_dealt_from_a_committed_reshuffle(platform, auditor, rules):
    hand = start_poker(platform, "deuce-triple-draw", 6, rules=rules)
    seeded(hand, burns=True)
    finish(platform, hand, folds=[2], draws=4)
    assert len(assert_clean(auditor, hand)) == 5 + 3 * 4  # Bo's own, and nobody else's.
    assert sum(each.fact.HasField("deck_committed") for each in auditor.events(hand.id)) > 1


@pytest.mark.parametrize("rules", ["online", "pokerstars"])
def test_replacements_may_wait_until_everyone_has_discarded(platform, auditor, rules):
    hand = start_poker(platform, "deuce-triple-draw", 6, rules=rules)
    held = {each.seat: each.cards for each in seeded(hand).deal()}
    hand.record(*(poker.Call(seat=seat, implied=True) for seat in (2, 3, 4, 5, 0, 1)))
    for _ in range(3):
        hand.record(*(poker.Discard(seat=seat, cards=cards) for seat, cards in held.items()))
        held = {each.seat: each.cards for each in hand.deck.deal()}
        hand.record(*(poker.Check(seat=seat) for seat in held))
    finish(platform, hand)
    assert len(assert_clean(auditor, hand)) == 20


def test_an_exposed_and_a_premature_card_keep_the_order(platform, auditor):
    hand = start_poker(platform, rules="live")
    *_, cy = seeded(hand, burns=True).deal()
    (exposed,) = hand.deck.fill(poker.Exposed(seat=2, card=cy.cards[:2], new="??"))
    (early,) = hand.deck.fill(poker.Premature(cards="??????"))
    hand.deck.reshuffle()
    hand.deck.seed(0, "again")
    finish(platform, hand, folds=[2])
    opened = assert_clean(auditor, hand)
    assert {exposed.card, *split(early.cards)} <= set(opened)
    assert not {exposed.new, cy.cards[2:]} & set(opened)


@pytest.mark.parametrize(
    ("flop", "turn"),
    [
        ([poker.Boxed(card="4c"), poker.Board(cards="7d9h4d")], "4h"),
        ([poker.Board(cards="2c7d9h4d"), poker.Burned(card="7d")], "Jd"),
        ([poker.Board(cards="4c2c7d"), poker.NoBurn(card="2c", new="9h")], "Jd"),
    ],
)
def test_a_boxed_card_a_four_card_flop_and_a_missed_burn(platform, auditor, flop, turn):
    commitment, opening = committed(STACKED, burns=True, in_packets=True)
    hand = start_poker(platform, rules="live", observe=True)
    holes = [poker.HoleCards(seat=n, cards="".join(TOP[2 * n : 2 * n + 2])) for n in range(3)]
    hand.record(commitment, *reversed(holes))
    hand.record(poker.Fold(seat=2), poker.Call(seat=0, amount=5), poker.Check(seat=1), *flop)
    hand.record(poker.Check(seat=0), poker.Check(seat=1), poker.Board(cards=turn))
    hand.record(poker.Bet(seat=0, to=20), poker.Fold(seat=1))
    hand.close(poker.Payout(seat=0, amount=20), opening)
    assert_clean(auditor, hand)


def test_a_misdeal_opens_its_deck_and_is_dealt_again_from_another(platform, auditor):
    void = start_poker(platform)
    seeded(void).deal()
    void.record(poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_OTHER))
    with fails("FAILED_PRECONDITION"):
        platform.redeal(void.id)
    void.deck.open()
    again = platform.redeal(void.id)
    seeded(again)
    finish(platform, again)
    assert (len(assert_clean(auditor, void)), len(assert_clean(auditor, again))) == (2, 11)


@pytest.mark.parametrize(
    ("players", "options"), [(3, {}), (5, {"jokers": "2", "extra_suits": "s"}), (8, {"decks": "2"})]
)
def test_closed_thirteen_opens_the_cards_dealt_and_not_the_rest(
    platform, auditor, tmp_path, players, options
):
    hand = play_thirteen(platform, players, pb.Rules(options=options), in_packets=players == 3)
    hand.close()
    assert len(assert_clean(auditor, hand)) == 13 * players
    (opening,) = [e.fact.deck_opened for e in platform.events(hand.id)[-3:-2]]
    assert (set(opening.cards), opening.key) == ({"?"}, b"")
    (file := tmp_path / "bo.json").write_text(auditor.evidence(hand.id, player="Bo"))
    assert "held back" not in call("verify", file).stdout


@pytest.mark.parametrize(
    ("rules", "fields", "opened"),
    [("open-face", {"button": 0}, 39), ("pineapple-jokers", {"fantasy_by_seat": {0: 14}}, 43)],
)
def test_open_face_opens_no_other_players_discard(platform, auditor, rules, fields, opened):
    hand = play_open_face(platform, rules, **fields)
    hand.close()
    assert len(assert_clean(auditor, hand)) == opened


# Rigged hands


def caught(auditor, hand, readers=("", "Bo", "Cy")):
    """The violations that the auditor finds, and those in Bo's and in Cy's evidence."""
    found = [violations_shown(auditor.evidence(hand.id, player=name)) for name in readers]
    assert found[0] == violations(auditor.report(hand.id))
    return tuple(found)


def test_a_swapped_river_is_caught_from_anyones_evidence(platform, auditor, server, tmp_path):
    hand = stacked_hand(platform, river="Kd")
    assert caught(auditor, hand) == ({"deck-card"},) * 3
    (file := tmp_path / "bo.json").write_text(auditor.evidence(hand.id, player="Bo"))
    assert "the table have Kd where the committed deck has 3d" in call("verify", file).stdout
    for language in LANGUAGES:
        assert "Kd" in call("replay", hand.id, "--store", server.store, "--lang", language).stdout
    page = fetch(url_of(server), f"/api/hands/{hand.id}", server.issue("player", player="Bo")).json
    assert [row["result"] for row in page["deck"]["rows"]].count("differs") == 1


def test_a_swapped_hole_card_is_caught_by_whoever_saw_it(platform, auditor):
    card = {"deck-card"}
    shown = stacked_hand(platform, holes=["AsAd", "KsKh", "QsQh"])
    assert caught(auditor, shown) == (card, card, card)
    folded = stacked_hand(platform, holes=["AsAh", "KsKh", "Qs5h"])
    assert caught(auditor, folded) == (card, set(), card)


@pytest.mark.parametrize(("shown", "faults"), [("AsAh", set()), ("AsAd", {"deck-card"})])
def test_cards_shown_with_no_recorded_deal_are_held_to_the_deck(platform, auditor, shown, faults):
    commitment, opening = committed(STACKED, in_packets=True)
    hand = start_poker(platform, observe=True)
    hand.record(commitment, poker.Fold(seat=2), poker.Fold(seat=0))
    hand.close(poker.Show(seat=0, cards=shown), opening)
    assert caught(auditor, hand) == (faults,) * 3


def drawn_hand(platform, *draws, shown):
    """Only the draw is recorded. Ann's first cards are the deck's top five, and 4c Kc come next."""
    cards = split("AsAhKsKhQs" + "2c7d9h4dJd" + "4cKc")
    commitment, opening = committed(
        [*cards, *(card for card in NAMES[:52] if card not in cards)], in_packets=True
    )
    hand = start_poker(platform, "deuce-single-draw", 2, observe=True)
    hand.record(commitment, *draws)
    hand.close(poker.Show(seat=0, cards=shown), opening)
    return hand


def draws(discard, replacements="????"):
    return poker.Discard(seat=0, cards=discard), poker.HoleCards(seat=0, cards=replacements)


@pytest.mark.parametrize(
    ("play", "shown", "caught_by", "opened"),
    [
        ([poker.Discard(seat=0)], "AsAhKsKhQs", 0, 5),
        ([poker.Discard(seat=0)], "AsAhKsKhAd", 3, 5),
        (draws("????"), "AsAhKs4cKc", 0, 0),
        (draws("????"), "AsAhAd4cKc", 1, 0),
        (draws("KhQs", "4cKc"), "AsAhKs4cKc", 0, 0),
        (draws("KhQs", "4cKc"), "AsAhAd4cKc", 1, 0),
        (draws("Kh4c"), "AsAhKsQsKc", 1, 0),  # She discards a card that she has yet to draw.
        (draws("????")[:1], "AsAhKs4cKc", 0, 0),  # Her replacements are not recorded either.
        (draws("????")[:1], "AsAhAd4cKc", 1, 0),
    ],
)
def test_a_draw_hand_with_no_recorded_deal_is_held_to_the_deck(
    platform, auditor, play, shown, caught_by, opened
):
    hand = drawn_hand(platform, *play, shown=shown)
    found = ["deck-card" in each for each in caught(auditor, hand, ("", "Ann", "Bo"))]
    assert found == [True] * caught_by + [False] * (3 - caught_by)
    assert len(json.loads(auditor.evidence(hand.id, player="Bo")).get("deck") or ()) == opened
    assert "committed-deck" in auditor.report(hand.id).unchecked  # Bo's cards are not recorded.


def test_rows_with_an_unknown_card_are_held_to_the_deck(platform, auditor):
    commitment, opening = committed(STACKED, in_packets=True)
    rows = ["??" + "".join(STACKED[1:3]), "".join(STACKED[3:8]), "".join(STACKED[9:14])]
    dealt = thirteen.Dealt(seat=0, cards="".join(STACKED[:13]))
    hand = platform.start_hand(thirteen.ThirteenStarted(players=["Bo", "Cy"]), commitment, dealt)
    hand.close(thirteen.Arranged(seat=0, rows=rows), opening)
    assert caught(auditor, hand, ("", "Bo")) == ({"deck-card"},) * 2


@pytest.mark.parametrize("holes", [["AsAh", "KsKh"], ["AsAh", "KsKh", "????"], ["????"] * 3])
def test_the_deck_is_unchecked_unless_every_card_dealt_is_named(platform, auditor, holes):
    commitment, opening = committed(STACKED, in_packets=True)
    hand = start_poker(platform, rules="live", observe=True)
    hand.record(commitment, *(poker.HoleCards(seat=n, cards=own) for n, own in enumerate(holes)))
    hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
    assert "committed-deck" in auditor.report(hand.id).unchecked
    shows = [poker.Show(seat=n, cards="".join(TOP[2 * n : 2 * n + 2])) for n in range(3)]
    hand.close(*shows[: 1 + 2 * (holes[0] == "????")], opening)
    assert ("committed-deck" in auditor.report(hand.id).unchecked) == (holes[0] != "????")


def test_a_bundle_proves_live_hands_that_have_a_deck(server, platform, tmp_path):
    for number in "12":
        commitment, opening = committed(STACKED[::-1], in_packets=True)
        hand = start_poker(platform, details=hand_pb2.Details(table="bundled", number=number))
        holes = ["".join(STACKED[::-1][at : at + 2]) for at in (0, 2, 4)]
        hand.record(commitment, *(poker.HoleCards(seat=n, cards=c) for n, c in enumerate(holes)))
        hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
        hand.close(poker.Payout(seat=1, amount=10), opening)
    chosen = "--store", server.store, "--table", "bundled", "--jobs", 1
    call("investigate", *chosen, "--evidence", tmp_path)
    result = json.loads(call("verify", min(tmp_path.glob("0*.json")), "--json").stdout)
    assert result["verified"] and (len(result["proved"]), result["unsigned"]) == (2, 0), result
    assert not any("other house rules" in caution for caution in result["cautions"])


def test_a_deck_with_five_aces_is_caught(platform, auditor):
    hidden = stacked_hand(platform, [*STACKED[:14], "As", *STACKED[15:]])
    assert caught(auditor, hidden) == ({"deck-not-whole"},) * 3
    assert "As too many" in str(auditor.report(hidden.id))
    assert "As too many" not in str(platform.report(hidden.id))
    seen = stacked_hand(platform, [*STACKED[:4], "As", *STACKED[5:]])
    report = verify_evidence(auditor.evidence(seen.id, player="Cy")).reading.report("en")
    assert "it has As too many" in report.to_json()


def test_a_deck_that_is_never_opened_or_is_changed_to_fit_is_caught(platform, auditor):
    fitted = [{"3d": "Kd", "Kd": "3d"}.get(card, card) for card in STACKED]
    for opened in [], [committed(fitted)[1]]:
        hand = stacked_hand(platform, river="Kd", opened=opened)
        assert caught(auditor, hand) == ({"deck-not-opened"},) * 3


def test_a_platform_that_ignores_a_seed_is_caught(platform, auditor, tmp_path):
    hand = stacked_hand(platform, before=[deck.SeedAdded(seat=1, seed=b"my own")])
    assert caught(auditor, hand) == ({"deck-card"},) * 3
    (file := tmp_path / "bo.json").write_text(auditor.evidence(hand.id, player="Bo"))
    assert 'Bo\'s seed: 6d79206f776e, which is the text "my own"' in call("verify", file).stdout
    (summary,) = json.loads(call("verify", file, "--json").stdout)["decks"]
    assert (summary["seeds"], summary["cards"].count("??")) == ({"Bo": b"my own".hex()}, 43)


@pytest.mark.parametrize("is_due", [False, True])
def test_a_reshuffle_needs_a_cause_and_the_right_cards(platform, auditor, is_due):
    hand = start_poker(platform, rules="live")
    seeded(hand).deal()
    if is_due:
        hand.deck.fill(poker.Premature(cards="??????"))
    commitment, opening = committed(STACKED[:20])
    first = hand.deck.openings()
    hand.record(commitment, poker.Fold(seat=2), poker.Fold(seat=0))
    hand.record(poker.Payout(seat=1, amount=10), *first, opening, hand_pb2.HandClosed())
    bo = set() if is_due else {"deck-reshuffled"}
    assert caught(auditor, hand) == ({"deck-reshuffled"}, bo, bo)


@pytest.mark.parametrize("kept_too", [False, True])
def test_a_reshuffle_may_lack_the_cards_of_hands_that_are_not_recorded(platform, auditor, kept_too):
    commitment, opening = committed(STACKED, in_packets=True)
    hand = start_poker(platform, "deuce-single-draw", 8, rules="live", observe=True)
    held = ["".join(STACKED[at : at + 5]) for at in (0, 5, 10)]
    hand.record(commitment, *(poker.HoleCards(seat=n, cards=own) for n, own in enumerate(held)))
    hand.record(*(poker.Call(seat=seat, implied=True) for seat in (*range(2, 8), 0, 1)))
    held[2] = held[2][:-2]
    hand.record(*(poker.Discard(seat=seat, cards=cards) for seat, cards in enumerate(held)))
    reshuffle, second_opening = committed(STACKED[: 14 + kept_too] + STACKED[40:])
    hand.close(reshuffle, opening, second_opening)
    report = auditor.report(hand.id)
    assert ("deck-reshuffled" in violations(report)) == kept_too
    assert "committed-deck" in report.unchecked


def test_hands_that_change_seats_in_thirteen_are_caught(platform, auditor):
    commitment, opening = committed(STACKED, in_packets=True)
    deals = [thirteen.Dealt(seat=1 - n, cards="".join(STACKED[13 * n :][:13])) for n in (0, 1)]
    hand = platform.start_hand(thirteen.ThirteenStarted(players=["Bo", "Cy"]), commitment, *deals)
    hand.close(opening)
    assert caught(auditor, hand) == ({"deck-card"},) * 3


def test_an_imported_hand_is_checked_whatever_it_says_of_its_own_opening(platform, auditor):
    commitment, opening = committed(STACKED[:51])
    opening.wrong_root = True
    facts = [holdem(), commitment, poker.HandCancelled(), opening]
    (stored,) = platform.import_hands([pb.RecordedHand(facts=map(fact, facts))])
    text = auditor.evidence(stored.hand_id, public=True)
    assert outsider.verify(text) == violations(auditor.report(stored.hand_id)) == {"deck-not-whole"}


@pytest.mark.parametrize(
    "change",
    [
        lambda cards: cards.clear(),
        lambda cards: cards.pop(),
        lambda cards: cards[-1].update(card="Kd"),
        lambda cards: cards[-1].update(index=12),
        lambda cards: cards[-1].update(salt="00" * 32),
        lambda cards: cards[-1]["path"].pop(),
    ],
)
def test_a_file_whose_proofs_are_changed_or_dropped_fails(honest_file, change):
    evidence = json.loads(honest_file)
    change(evidence["deck"])
    with pytest.raises(Unproven):
        verify_evidence(json.dumps(evidence))
    with pytest.raises(AssertionError):
        outsider.verify(json.dumps(evidence))


@pytest.fixture(scope="module")
def honest_file(platform, auditor):
    return auditor.evidence(stacked_hand(platform).id, player="Bo")


def test_a_fact_that_could_bind_nobody_is_refused(platform):
    commitment, opening = committed(STACKED)
    seed, cards = deck.SeedAdded(seat=0, seed=b"x"), poker.HoleCards(seat=0, cards="AsAh")
    hand = start_poker(platform, observe=True)
    for facts in (
        [seed],
        [opening],
        [cards, commitment],
        [commitment, seed, commitment],
        [commitment, seed, seed],
        [commitment, cards, seed],
        [commitment, opening, opening],
    ):
        with fails("FAILED_PRECONDITION"):
            hand.record(*facts)
    for wrong in (
        deck.DeckCommitted(root=b"short", size=52),
        deck.DeckCommitted(root=commitment.root, size=1 << 30),
        deck.SeedAdded(seat=0),
        deck.SeedAdded(seat=0, seed=bytes(65)),
        deck.SeedAdded(seat=3, seed=b"x"),
        deck.DeckOpened(cards=opening.cards),
        deck.DeckOpened(cards="??" + opening.cards[2:], key=opening.key),
        deck.DeckOpened(cards=opening.cards.replace("T", "10"), key=opening.key),
    ):
        with fails("INVALID_ARGUMENT") as refused:
            hand.record(commitment, wrong)
        assert not cards_in(str(refused.value))


# Secrecy


def test_no_way_out_gives_a_closed_card_or_its_salt(server, platform, auditor, tmp_path):
    """The river is rigged and the deck is short, so that findings have cards to name."""
    hand = start_poker(platform, details=hand_pb2.Details(table="secrecy"))
    cards = STACKED[:51]
    commitment, opening = committed(cards, burns=True, in_packets=True)
    holes = [poker.HoleCards(seat=n, cards="".join(TOP[2 * n : 2 * n + 2])) for n in range(3)]
    said = [hand.record(commitment, *holes, poker.Fold(seat=2), poker.Call(seat=0, amount=5))]
    said.append(hand.record(poker.Check(seat=1), opening))  # Opened while the hand is live.
    readers = {"Bo": server.issue("player", player="Bo")}
    readers |= {role: server.issue(role) for role in ("platform", "analyst", "auditor")}
    own = {"Bo": {"Ks", "Kh"}}
    tree = DeckTree(tuple(map(NAMES.index, cards)), opening.key)
    salts = {card: tree.proof(index).salt for index, card in enumerate(cards)}

    def assert_only(allowed, text):
        assert cards_in(text.translate(str.maketrans("♠♥♦♣", "shdc"))) <= allowed
        for secret in opening.key, *(salts[card] for card in salts.keys() - allowed):
            escaped = text_format.MessageToString(deck.SeedAdded(seed=secret))[7:-2]
            spellings = secret.hex(), base64.b64encode(secret).decode(), escaped
            assert not any(each in text for each in spellings)

    def everything(token):
        client, version = server.client(token=token), hand.state.version
        calls = [*queries(hand.id, "secrecy", version, True), *proofs(hand.id)]
        calls += list(commands(hand.id, version, True))[:2]
        page = [f"/api/hands/{hand.id}{part}" for part in ("", "/evidence", "/what-if")]
        answered = [fetch(url_of(server), path, token).text for path in page]
        return "\n".join([*(answers(client, *each) for each in calls), *answered])

    for name in ("Bo", "auditor"):
        assert_only(own.get(name, set()), everything(readers[name]))
    for street in ("2c7d9h", "Jd", "Kd"):
        said.append(hand.record(poker.Board(cards=street)))
        last = poker.Bet(seat=1, to=20) if street == "Kd" else poker.Check(seat=1)
        hand.record(poker.Check(seat=0), last)
    hand.record(poker.Fold(seat=0))
    said.append(hand.close(poker.Payout(seat=1, amount=20)))

    public = {"2c", "7d", "9h", "Jd", "Kd", "3d"}  # The last is the river that was due.
    assert_only(public, str(said))
    for name in readers.keys() - {"auditor"}:
        assert_only(public | own.get(name, set()), everything(readers[name]))
    assert cards_in(everything(readers["auditor"])) >= set(cards)  # The search does find cards.
    assert_only(public, "\n".join(kafka_records(server, hand)))
    assert not cards_in(server.log.read_text() + server.metrics())

    honest = start_poker(platform, details=hand_pb2.Details(table="exported"))
    seeded(honest)
    held = play_poker(honest, folds=[2])
    honest.close(*payouts(platform, honest))
    dealt = {*sum(held.values(), split(honest.state.boards[0]))}
    for form in ("phh", "ohh", "parquet"):
        folder = tmp_path / form
        arguments = "--store", server.store, "--table", "exported", "--format", form
        assert call("export", *arguments, "--out", folder).returncode == 0
        assert cards_in(exported_text(folder)) == dealt


def kafka_records(server, hand):
    """What the relay would send for the hand, to the two topics that are for everyone."""
    messages = {EVENTS: pb.HandEvent, HANDS: ClosedHand}
    topics = {kind: KafkaTopic(kind, "", 1, 1 << 20) for kind in messages}
    stamps = [EventStamp(EventRef(1, hand.id, n), "", "") for n in range(hand.state.version + 1)]
    with cardspeak.open_store(server.store) as store:
        records = list(records_of(store.history, stamps, topics, "en"))
    assert {each.topic.name for each in records} == set(messages)
    return [str(messages[each.topic.name].FromString(each.value)) for each in records]


def exported_text(folder):
    files = [path for path in folder.rglob("*") if path.is_file()]
    return "\n".join(
        str(parquet.read_table(path).to_pylist()) if path.suffix == ".parquet" else path.read_text()
        for path in files
    )
