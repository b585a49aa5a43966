"""Plays live hands of any game from a committed deck, honestly, through the client."""

from cardspeak.v1 import open_face_pb2 as open_face
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import state_pb2 as state
from cardspeak.v1 import thirteen_pb2 as thirteen

NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal"]
STUD = ("stud", "stud-hi-lo", "razz")


def split(cards):
    return [cards[at : at + 2] for at in range(0, len(cards), 2)]


def start_poker(platform, game="holdem", players=3, *, rules="online", observe=False, **fields):
    """A fixed-limit hand, up to its first card."""
    forced = {"bring_in": 5} if game in STUD else {"small_blind": 5, "big_blind": 10}
    opening = poker.PokerStarted(
        players=NAMES[:players],
        game=f"GAME_{game.upper().replace('-', '_')}",
        limit=poker.LIMIT_FIXED_LIMIT,
        stakes=poker.Stakes(min_bet=10, big_bet=20, **forced),
        **{"stacks": [poker.Stack(chips=1000)] * players} | fields,
    )
    blinds = [
        poker.Post(seat=0, kind=poker.FORCED_SMALL_BLIND, amount=5),
        poker.Post(seat=1, kind=poker.FORCED_BIG_BLIND, amount=10),
    ]
    facts = [] if game in STUD else blinds
    return platform.start_hand(opening, *facts, rules=rules, observe=observe)


def seeded(hand, **order):
    deck = hand.commit_deck(**order)
    deck.seed(1, b"\xff\x00")
    deck.seed(0, "lucky")
    return deck


def play_poker(hand, *, folds=(), draws=2, until=None):
    """Everyone calls down and shows, but for `folds`. Returns the cards that each seat holds."""
    held = {player.seat: [] for player in hand.state.players}
    while hand.state.phase != state.PHASE_SETTLEMENT and not (until and until(hand.state)):
        dealt = hand.deck.deal()
        for fact in dealt:
            if isinstance(fact, poker.HoleCards):
                held[fact.seat] += split(fact.cards)
        if not dealt:
            hand.record(_move(hand.state, held, folds, draws))
    return held


def _move(now, held, folds, draws):
    seat = now.to_act
    legal = {each.move: each for each in now.legal_actions if each.seat == seat}
    if discard := legal.get(state.MOVE_DISCARD):
        count = min(max(draws, discard.min_cards), discard.max_cards)
        cards, held[seat] = held[seat][:count], held[seat][count:]
        return poker.Discard(seat=seat, cards="".join(cards))
    if seat in folds and state.MOVE_FOLD in legal:
        return poker.Fold(seat=seat)
    if bring_in := legal.get(state.MOVE_BRING_IN):
        return poker.BringIn(seat=seat, amount=bring_in.amount)
    if call := legal.get(state.MOVE_CALL):
        return poker.Call(seat=seat, amount=call.amount)
    return poker.Check(seat=seat) if state.MOVE_CHECK in legal else poker.Show(seat=seat)


def payouts(platform, hand):
    won = [pot.won.by_player for pot in platform.report(hand.id).pots]
    totals = [sum(int(pot.get(each.name, 0)) for pot in won) for each in hand.state.players]
    return [poker.Payout(seat=seat, amount=total) for seat, total in enumerate(totals) if total]


def play_thirteen(platform, players=3, rules=None, **order):
    hand = platform.start_hand(thirteen.ThirteenStarted(players=NAMES[:players]), rules=rules)
    for dealt in seeded(hand, **order).deal():
        rows = [dealt.cards[:6], dealt.cards[6:16], dealt.cards[16:]]
        hand.record(thirteen.Arranged(seat=dealt.seat, rows=rows))
    hand.due()
    return hand


def play_open_face(platform, rules, **fields):
    """Each card goes to the first row with room, and the rest of a turn is discarded."""
    hand = platform.start_hand(open_face.OpenFaceStarted(players=NAMES[:3], **fields), rules=rules)
    deck, room = seeded(hand), [[0] * 3 + [1] * 5 + [2] * 5 for _ in range(3)]
    while turns := deck.deal():
        for dealt in turns:
            (legal,) = [each for each in hand.state.legal_actions if each.seat == dealt.seat]
            rows = ["", "", ""]
            for card in split(dealt.cards)[: legal.set_count]:
                rows[room[dealt.seat].pop()] += card
            hand.record(open_face.CardsSet(seat=dealt.seat, rows=rows))
    hand.due()
    return hand
