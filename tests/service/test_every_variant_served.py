"""Every game is played over gRPC, and no down card, drawn card or discard gets out."""

import random

import pytest

from builders.random_hands import GAMES, deal
from cardspeak.client import Refused
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import state_pb2
from service.asking import answers, cards_in, queries
from serving import Server, as_messages, fails, fetch, holdem, url_of
from support import call, phh

SECRET, PUBLIC = ("hole_cards", "discard"), ("up_cards", "board", "show")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("variants")) as running:
        yield running


@pytest.fixture(scope="module")
def readers(server):
    roles = {role: server.client(role) for role in ("platform", "auditor", "analyst")}
    return roles | {"p1": server.client("player", player="p1")}


def cards_of(facts, kinds, seat=None):
    bodies = [getattr(fact, kind) for fact in facts for kind in kinds if fact.HasField(kind)]
    return cards_in(" ".join(each.cards for each in bodies if seat is None or each.seat == seat))


def to_a_showdown(game):
    """A hand with three to four players, of whom one folds, and in which every raise can be met."""
    rng = random.Random(game)
    dealers = (deal(rng, game) for _ in range(5000))
    return next(d for d in dealers if 1 < len(d.live) < d.count < 5 and all(d.behind))


@pytest.mark.parametrize("game", GAMES)
def test_a_reader_sees_only_their_own_cards_and_the_table_s(server, readers, game):
    dealer = to_a_showdown(game)
    opening, rules, facts = as_messages(dealer.text(finishing_stacks=dealer.finishing_stacks()))
    hand = readers["platform"].start_hand(opening, rules=rules)
    shows = next(at for at, fact in enumerate(facts) if fact.HasField("show"))
    for start, end in ((0, shows), (shows, len(facts))):
        response, sent = hand.record(*facts[start:end]), facts[:end]
        public, has_ended = cards_of(sent, PUBLIC), end == len(facts)
        assert cards_in(str(response)) == public
        calls = [*queries(hand.id, "none", end, is_poker=True)]
        calls.append(("GetEvidence", pb.GetEvidenceRequest(hand_id=hand.id)))
        for name in ("analyst", "p1", "auditor")[: 3 - has_ended]:
            told = " ".join(answers(readers[name], *each) for each in calls)
            own = cards_of(sent, SECRET, seat=0) if name == "p1" else set()
            assert cards_in(told) == public | own, name
        if not has_ended:
            assert cards_in(call("replay", hand.id, "--store", server.store).stdout) == public
    assert response.report.verdict == "clean"
    drawn = fetch(url_of(server), f"/api/hands/{hand.id}", server.token).text
    assert cards_in(drawn) == public
    assert cards_in(str(readers["auditor"].events(hand.id))) == public | cards_of(facts, SECRET)


def draw_hand(first, discard, new, *ending):
    actions = ("p2 cc", "p1 cc", "p1 sd", f"p2 sd {discard}", f"d dh p2 {new}", "p1 cc", "p2 cc")
    table = {"variant": "N2L1D", "stacks": [99, 99], "holes": ["KsKhQdJc9s", first]}
    return phh(*actions, *ending, winnings=[0, 20], **table)


@pytest.mark.parametrize(
    "shows", [("p2 sm -",) * 2, ("p2 sm 7h5d4c3s2c", "p2 sm 5d4c3s2c7h"), ("", "")]
)
def test_a_showdown_does_not_tell_which_cards_were_drawn(readers, shows):
    """Not even where the record pays the hand without a show."""
    texts = [
        draw_hand("7h5d4c3sAd", "Ad", "2c", shows[0]),
        draw_hand("5d4c3s2cTd", "Td", "7h", shows[1]),
    ]
    told = []
    for result in readers["platform"].import_hands(texts):
        facts = [event.fact for event in readers["p1"].events(result.hand_id)]
        told.append((facts[1:], readers["p1"].hand(result.hand_id).state.players))
    assert told[0] == told[1]


def test_a_refused_discard_names_no_card(readers):
    opening, rules, facts = as_messages(draw_hand("7h5d4c3sAd", "Ad", "2c"))
    hand = readers["platform"].start_hand(opening, *facts[:6], rules=rules)
    assert (hand.state.phase, hand.state.to_act) == (state_pb2.PHASE_DRAW, 0)
    for seat, guesses, rule in ((1, ["Ad", "Ac"], "out-of-turn"), (0, ["Ad", "Ac"], "discard")):
        refusals = set()
        for guess in guesses:
            with pytest.raises(Refused) as refused:
                hand.record(poker.Discard(seat=seat, cards=guess))
            refusals.add((refused.value.rule, f"{refused.value} {refused.value.findings}"))
        ((refused_by, words),) = refusals
        assert (refused_by, cards_in(words)) == (rule, set())
    state = hand.record(poker.Discard(seat=0, cards="KsKh")).state
    assert (state.players[0].discard_counts, state.players[0].card_count) == ([2], 3)


STUD = {
    "game": poker.GAME_STUD,
    "limit": poker.LIMIT_FIXED_LIMIT,
    "stakes": poker.Stakes(min_bet=10, big_bet=20, bring_in=3),
}


def test_a_stud_hand_offers_the_bring_in_and_is_dealt_again_with_its_door_cards(readers):
    platform = readers["platform"]
    void = platform.start_hand(holdem(**STUD), poker.MisdealCalled(cause=poker.MISDEAL_CAUSE_OTHER))
    hand = platform.redeal(void.id, ["AsAh9c", "KsKh2d", "QsQhJd"])
    assert [(each.cards, each.up_cards) for each in hand.state.players[:2]] == [
        ("????9c", "9c"),
        ("????2d", "2d"),
    ]
    offers = [(each.seat, each.move, each.amount, each.min_to) for each in hand.state.legal_actions]
    assert offers == [(1, state_pb2.MOVE_BRING_IN, 3, 0), (1, state_pb2.MOVE_BET, 0, 10)]
    last = hand.record(poker.BringIn(seat=1, amount=3)).state.legal_actions[-1]
    assert (last.seat, last.move, last.sizes) == (2, state_pb2.MOVE_COMPLETE, [10])


@pytest.mark.parametrize(
    "fields",
    [
        STUD | {"limit": poker.LIMIT_NO_LIMIT},
        STUD | {"two_boards": True},
        STUD | {"stakes": poker.Stakes(min_bet=10, big_bet=20)},
        STUD | {"stakes": poker.Stakes(big_blind=10, big_bet=20, bring_in=3)},
        STUD | {"game": poker.GAME_HOLDEM},
    ],
)
def test_a_table_that_no_game_has_is_refused(readers, fields):
    with fails("INVALID_ARGUMENT"):
        readers["platform"].start_hand(holdem(**fields))
