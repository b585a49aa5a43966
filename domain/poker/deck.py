"""Two equal cards, or a card foreign to the game, foul the deck."""

from cardspeak.domain.cards import UNKNOWN, Card, Cards
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.phrases import Faces, Phrase, say
from cardspeak.domain.poker.table import Table

FOULED_DECK = Rule("fouled-deck", Severity.VIOLATION, cites="TDA 37")


def draw(table: Table, cards: Cards) -> None:
    """These cards have come off the deck."""
    for card in cards:
        if table.gone >> card & 1:
            foul(table, card)
        elif card != UNKNOWN:
            table.gone |= 1 << card


def turn_over(table: Table, cards: Cards) -> None:
    """These cards have come off the deck onto the board."""
    table.turned += cards
    draw(table, cards)
    check_face_up(table)


def foul(table: Table, card: Card) -> None:
    if table.voided is None:
        table.fouls.append(card)
        if table.foul is None:
            table.foul = table.find(FOULED_DECK, None, "hidden", cause=cause(table, card))


def check_face_up(table: Table) -> None:
    """Once everyone can see the foul, the hand is void whether or not anybody calls it."""
    if not table.fouls or table.over or table.voided is not None:
        return
    face_up = [*table.turned, *(card for cards in table.shown.values() for card in cards)]
    for card in table.fouls:
        if face_up.count(card) >= (1 if _is_foreign(table, card) else 2):
            replace_foul(table, None)
            table.foul = table.find(FOULED_DECK, None, "face-up", cause=cause(table, card))
            table.voided = table.foul
            return


def replace_foul(table: Table, ruling: Finding | None) -> None:
    """One foul is one finding, so a later word on it takes the earlier one's place."""
    if table.foul is not None:
        table.withdraw(table.foul)
    if ruling is not None:
        table.found.append(ruling)
    table.foul = ruling


def cause(table: Table, card: Card) -> Phrase:
    return say("foul.foreign" if _is_foreign(table, card) else "foul.twice", card=Faces((card,)))


def _is_foreign(table: Table, card: Card) -> bool:
    return card >> 2 < table.variant.ranking.lowest_rank
