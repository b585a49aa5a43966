"""However badly a hand is played, a committed deck gives no place twice and no reader too much."""

import random

from cardspeak.domain import games
from cardspeak.domain.cards import UNKNOWN
from cardspeak.domain.committed.facts import DeckCommitted, DeckOpened
from cardspeak.domain.committed.hashes import DeckTree
from cardspeak.domain.facts import Details, face_down
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.deal_order import Dealer, portions
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import Game, Limit
from cardspeak.formats.input.detect import read_paths
from cardspeak.projections.committed.opening import opened_for_reader
from cardspeak.projections.replay import replay
from support import CASES


def test_every_worked_case_can_be_held_against_a_deck_that_it_was_not_dealt_from():
    rng, caught, count = random.Random(1), 0, 0
    for record in read_paths([str(CASES)]):
        opening, *play, close = getattr(record, "facts", [None, None])
        if opening is None or not (whole := games.start(opening).whole_deck()):
            continue
        cards, key = tuple(rng.sample(whole, len(whole))), rng.randbytes(32)
        commitment = DeckCommitted(DeckTree(cards, key).root, len(cards), count % 2 == 0)
        facts = [opening, commitment, *play, DeckOpened(cards, key), close]
        public = [face_down(fact) or fact for fact in facts]
        true, seen = replay(facts), replay(opened_for_reader(facts, public))
        is_caught = ["deck-card" in [f.rule.id for f in each.findings] for each in (true, seen)]
        caught, count = caught + is_caught[0], count + 1
        if games.family_of(opening) is games.POKER:
            dealt = [Dealer(games.play(each)).portions for each in (facts, public)]
            assert [each.places for each in dealt[0]] == [each.places for each in dealt[1]]
            places = [p for each in dealt[0] for p in each.places if p.depth < len(cards)]
            assert len(places) == len(set(places))
            has_cards = any(set(each.cards) - {UNKNOWN} for each in dealt[0])
            assert is_caught[0] or not has_cards, record.source
        assert is_caught[0] or not is_caught[1], record.source
    assert caught > 0.9 * count > 100


def test_stud_up_cards_keep_their_places_when_no_down_cards_are_recorded():
    opening = f.PokerStarted(
        Details(), ("Ann", "Bo"), PokerRules(), Game.STUD, Limit.FIXED_LIMIT,
        hole_cards=3, scale=0, stakes=f.Stakes(min_bet=2), stacks=(200, 200),
    )  # fmt: skip
    up = [f.UpCards(at % 2, (at,)) for at in range(4)]
    hand = games.play([opening, DeckCommitted(root=bytes(32), size=52), *up])
    assert [[place.depth for place in each.places] for each in portions(hand)] == [
        [4],
        [5],
        [6],
        [7],
    ]
