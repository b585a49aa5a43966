"""The faults in the cards themselves. The first makes the hand void, and no other is reported."""

from collections import Counter
from collections.abc import Iterator, Sequence

from cardspeak.domain.cards import JOKER, UNKNOWN, Card, Cards, known
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.open_face.facts import Rows
from cardspeak.domain.open_face.players import Player, Turn, added, cards_in
from cardspeak.domain.phrases import Faces, say
from cardspeak.domain.thirteen.house import ROW_NAMES, ROW_SIZES

DEALT_CARDS = Rule("dealt-cards", Severity.VIOLATION, cites="open-face: cards")
CARD_MOVED = Rule("card-moved", Severity.VIOLATION, cites="open-face: cards")
CARD_NOT_DEALT = Rule("card-not-dealt", Severity.VIOLATION, cites="open-face: cards")
FOULED_DECK = Rule("fouled-deck", Severity.VIOLATION, cites="open-face: cards")
SET_COUNT = Rule("set-count", Severity.VIOLATION, cites="open-face: cards")
ROW_FULL = Rule("row-full", Severity.VIOLATION, cites="open-face: cards")

Faults = Iterator[Finding]


class _Deck:
    def __init__(self, jokers: int) -> None:
        self._jokers = jokers
        self._taken = [0] * (JOKER + 1)

    def take(self, cards: Cards, event: int | None) -> Faults:
        for card in known(cards):
            self._taken[card] += 1
            most = self._jokers if card == JOKER else 1
            if not most:
                yield FOULED_DECK.found(event, None, "open-face-no-jokers")
            elif self._taken[card] > most:
                yield FOULED_DECK.found(event, None, "copies", card=Faces((card,)), most=most)


def first_fault(turns: Sequence[Turn], players: Sequence[Player], jokers: int) -> Finding | None:
    return next(_faults(turns, players, _Deck(jokers)), None)


def _faults(turns: Sequence[Turn], players: Sequence[Player], deck: _Deck) -> Faults:
    for turn in turns:
        yield from _check_turn(turn, players[turn.seat], deck)
    for player in players:
        event = player.events.get("rows")
        if not player.turns:
            yield from deck.take(cards_in(player.rows), event)
            yield from deck.take(player.discards, player.events.get("discards"))
        elif player.shown is not None:
            yield from _check_against_turns(player, player.shown, event)
        yield from _check_room(player, player.shown or (), event)


def _check_turn(turn: Turn, player: Player, deck: _Deck) -> Faults:
    """A turn's faults. A part that is not yet recorded has none."""
    size, began = turn.size, min(turn.events.values())
    when_set, when_discarded = turn.events.get("placed"), turn.events.get("discard")
    if size is None:
        yield player.found(DEALT_CARDS, began, "no-turn")
        return
    if turn.dealt is not None and len(turn.dealt) != size.dealt:
        yield player.found(DEALT_CARDS, began, "turn", count=len(turn.dealt), due=size.dealt)

    placed = cards_in(turn.placed or ())
    settled = set(cards_in(turn.before)) - {JOKER, UNKNOWN, *(turn.dealt or ())}
    if moved := tuple([card for card in placed if card in settled]):
        yield player.found(CARD_MOVED, when_set, cards=Faces(moved))

    if turn.dealt is not None:
        if extra := _not_among(placed, turn.dealt):
            yield player.found(CARD_NOT_DEALT, when_set, "set", cards=Faces(extra))
        if extra := _not_among(turn.used, turn.dealt):
            yield player.found(CARD_NOT_DEALT, when_discarded, "discard", cards=Faces(extra))

    yield from deck.take(turn.from_deck, began)

    if turn.placed is not None and len(placed) != size.placed:
        yield player.found(SET_COUNT, when_set, "set", count=len(placed), due=size.placed)
    if turn.discard is not None and (count := len(turn.discard)) != size.discarded:
        yield player.found(SET_COUNT, when_discarded, "discard", count=count, due=size.discarded)

    if turn.placed is not None:
        yield from _check_room(player, added(turn.before, turn.placed), when_set)


def _check_against_turns(player: Player, shown: Rows, event: int | None) -> Faults:
    """The rows that a player ended with must be the ones that their turns built."""
    was_set = cards_in(player.built)
    strays: list[Card] = []
    moved: list[Card] = []
    for row, built in zip(shown, player.built, strict=True):
        strays += _not_among(row, built)
        moved += [card for card in known(row) if card in was_set and card not in built]
    # One joker is like another, so one in a new row has moved only if there are no more of them.
    if cards_in(shown).count(JOKER) > was_set.count(JOKER):
        moved = [card for card in moved if card != JOKER]
    if moved:
        yield player.found(CARD_MOVED, event, "rows", cards=Faces(tuple(moved)))
    if strays:
        yield player.found(CARD_NOT_DEALT, event, "rows", cards=Faces(tuple(strays)))


def _check_room(player: Player, rows: Rows, event: int | None) -> Faults:
    for name, row, size in zip(ROW_NAMES, rows, ROW_SIZES, strict=False):
        if len(row) > size:
            yield player.found(ROW_FULL, event, row=say(f"row.{name}"), count=len(row), size=size)


def _not_among(cards: Cards, pool: Cards) -> Cards:
    """The known cards that the pool lacks, unless its unknown cards are enough to be them."""
    lacking = tuple((Counter(known(cards)) - Counter(pool)).elements())
    return lacking if len(lacking) > pool.count(UNKNOWN) else ()
