"""What went wrong with the cards, and what a floor manager rules."""

from cardspeak.domain.cards import UNKNOWN, Card, Cards
from cardspeak.domain.findings import UNDETERMINED, Rule, Severity
from cardspeak.domain.phrases import Faces, Phrase, Value, say
from cardspeak.domain.poker import dealing, deck, posting, tabling
from cardspeak.domain.poker.dealing import DEAL
from cardspeak.domain.poker.facts import (
    Boxed,
    Burned,
    Exposed,
    FouledDeckCalled,
    KillCause,
    Killed,
    MisdealCalled,
    MisdealCause,
    NoBurn,
    Premature,
    Reported,
)
from cardspeak.domain.poker.street import FLOP, PREFLOP
from cardspeak.domain.poker.table import Table

MISDEAL = Rule("misdeal", Severity.RULING, cites="TDA 37")
LATE_MISDEAL = Rule("late-misdeal", Severity.VIOLATION, cites="TDA 38")
SUBSTANTIAL_ACTION = Rule("substantial-action", Severity.RULING, cites="TDA 38")
BOXED_CARD = Rule("boxed-card", Severity.NOTE, cites="TDA 37")
EXPOSED_CARD = Rule("exposed-card", Severity.RULING, cites="TDA 37")
WRONG_KILL = Rule("wrong-kill", Severity.VIOLATION, cites="TDA 14")
FOULED_DECK_CALLED = Rule("fouled-deck", Severity.RULING, cites="TDA 37")
LATE_CLAIM = Rule("late-claim", Severity.RULING, cites="TDA 37")
FOUR_CARD_FLOP = Rule("four-card-flop", Severity.RULING, cites="TDA 41")
NO_BURN = Rule("no-burn", Severity.RULING, cites="TDA 41")
PREMATURE_CARD = Rule("premature-card", Severity.RULING, cites="TDA 41")
NO_EFFECT = Rule("no-effect", Severity.NOTE, cites="manual: incidents")


def call_misdeal(table: Table, fact: MisdealCalled) -> None:
    cause = say(f"misdeal.{fact.cause}")
    if table.substantial:
        table.find(LATE_MISDEAL, None, cause=cause, actions=tabling.substantial_action(table))
    else:
        _misdeal(table, cause, fact.cause)


def report(table: Table, fact: Reported) -> None:
    cause = say(
        "misdeal.reported", player=table.name(fact.seat), cause=say(f"misdeal.{fact.cause}")
    )
    if not table.substantial:
        _misdeal(table, cause, fact.cause)
        return
    _too_late(table, cause)
    suspects = table.live if fact.cause is MisdealCause.WRONG_COUNT else [fact.seat]
    for seat in list(suspects):
        if seat in table.live and table.has_wrong_count(seat) and not table.over:
            tabling.kill_wrong_count(table, seat)


def box(table: Table, fact: Boxed) -> None:
    table.boxed += 1
    deck.draw(table, (fact.card,))
    if table.boxed > 1 and table.street.number == PREFLOP and not table.street.actions:
        _misdeal(table, say("misdeal.boxed-cards"))
    else:
        table.find(BOXED_CARD, None, card=Faces((fact.card,)))


def expose(table: Table, fact: Exposed) -> None:
    seat, card = fact.seat, fact.card
    cards, player = table.holes[seat], table.name(seat)
    if card not in cards and UNKNOWN not in cards:
        _misapplied(table, "not-held", player=player, card=Faces((card,)))
        return
    table.exposed += 1
    placed = card in cards
    if not placed:
        deck.draw(table, (card,))
        cards = _swap(cards, UNKNOWN, card)
    # The first two off the deck are the first cards of the first two players.
    maybe_first = seat < 2 and cards[0] == card
    if not placed and fact.was_first is not None:
        placed, maybe_first = True, seat < 2 and fact.was_first
    if table.exposed > 1 or (maybe_first and placed):
        key = "misdeal.second-exposed" if table.exposed > 1 else "misdeal.first-exposed"
        cause = say(key, player=player, card=Faces((card,)))
        if not table.substantial:
            _misdeal(table, cause)
            return
        _too_late(table, cause)
        if fact.new is None:
            table.holes[seat] = cards
            return
    elif maybe_first and fact.new is None and not table.substantial:
        table.find(UNDETERMINED, seat, "exposed", player=player, card=Faces((card,)))
    new = UNKNOWN if fact.new is None else fact.new
    table.holes[seat] = _swap(cards, card, new)
    table.find(EXPOSED_CARD, seat, player=player, card=Faces((card,)))
    deck.draw(table, (new,))


def kill(table: Table, fact: Killed) -> None:
    if not table.blinds_in:
        posting.finish(table)
    seat, player = fact.seat, table.name(fact.seat)
    miscounted = len(table.holes[seat]) != table.hole_cards
    if seat not in table.live:
        table.find(NO_EFFECT, seat, "kill-out", player=player)
    elif seat in table.tabled:
        table.find(WRONG_KILL, seat, "tabled", player=player)
    elif fact.cause is KillCause.WRONG_COUNT and not miscounted:
        table.find(WRONG_KILL, seat, "count", player=player, right=table.hole_cards)
    elif table.over:
        table.find(NO_EFFECT, seat, "kill-over", player=player)
    elif fact.cause is KillCause.WRONG_COUNT:
        tabling.kill_wrong_count(table, seat)
    else:
        tabling.kill(table, seat, say(f"kill.{fact.cause}"))


def call_fouled_deck(table: Table, _: FouledDeckCalled) -> None:
    uncalled = table.voided is not None and table.voided.rule is deck.FOULED_DECK
    if table.voided is not None and not uncalled:
        return
    if table.rules.dealer == "software":
        table.found.append(DEAL.found(table.event, None, "software-foul"))
    if table.over and not uncalled:
        late = LATE_CLAIM.found(table.event, None)
        if table.foul is None or table.foul.rule is deck.FOULED_DECK:
            deck.replace_foul(table, late)
        return
    cause = deck.cause(table, table.fouls[0]) if table.fouls else say("foul.declared")
    table.voided = FOULED_DECK_CALLED.found(table.event, None, "called", cause=cause)
    deck.replace_foul(table, table.voided)


def burn(table: Table, fact: Burned) -> None:
    flop, card = table.boards[-1], Faces((fact.card,))
    unmended = table.street.number == FLOP and len(flop) == 4
    if not unmended and table.board_faulted:
        table.find(NO_EFFECT, None, "burn-late", card=card)
    elif not unmended:
        _misapplied(table, "no-four-card-flop", card=card)
    elif fact.card not in flop:
        _misapplied(table, "not-on-flop", card=card, flop=Faces(flop))
        table.burn_misnamed = True
    else:
        table.boards[-1] = flop = _swap(flop, fact.card, None)
        table.four_card_flop = None
        table.find(FOUR_CARD_FLOP, None, card=card, flop=Faces(flop))


def no_burn(table: Table, fact: NoBurn) -> None:
    street, flop = table.street, table.boards[-1]
    if street.number == PREFLOP:
        _misapplied(table, "no-flop")
    elif street.number > FLOP or street.actions:
        if fact.card is None:
            table.find(NO_BURN, None, "stands")
        else:
            _misapplied(table, "flop-stands")
    elif fact.card is None or fact.new is None:
        _misapplied(table, "no-redraw")
    elif fact.card not in flop:
        _misapplied(table, "not-on-flop", card=Faces((fact.card,)), flop=Faces(flop))
    else:
        table.boards[-1] = flop = _swap(flop, fact.card, fact.new)
        table.find(NO_BURN, None, card=Faces((fact.card,)), flop=Faces(flop))
        deck.turn_over(table, (fact.new,))


def premature(table: Table, fact: Premature) -> None:
    if dealt := tuple(card for card in fact.cards if card in table.boards[-1]):
        _misapplied(table, "on-board", cards=Faces(dealt))
        return
    table.find(PREMATURE_CARD, None, cards=Faces(fact.cards))
    # They go back into the deck, but they could not have come if somebody already had them.
    gone = table.gone
    deck.draw(table, fact.cards)
    table.gone = gone


def _misdeal(table: Table, cause: Phrase, called: MisdealCause | None = None) -> None:
    if table.voided is None:
        # A misdeal can stop the deal half way, and the short hands are then nobody's fault.
        if not table.dealt_in and (called is MisdealCause.WRONG_COUNT or all(table.holes)):
            dealing.check_counts(table)
        table.voided = table.find(MISDEAL, None, cause=cause)


def _too_late(table: Table, cause: Phrase) -> None:
    table.find(SUBSTANTIAL_ACTION, None, cause=cause, actions=tabling.substantial_action(table))


def _misapplied(table: Table, how: str, **values: Value) -> None:
    """A remedy used wrongly changes nothing."""
    table.find(DEAL, None, f"remedy.{how}", **values)


def _swap(cards: Cards, old: Card, new: Card | None) -> Cards:
    at = cards.index(old)
    return cards[:at] + (() if new is None else (new,)) + cards[at + 1 :]
