"""Showing, mucking and dead hands."""

from cardspeak.domain.cards import UNKNOWN, Cards, known
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.phrases import Faces, Phrase, say
from cardspeak.domain.poker import betting, dealing, deck, turns
from cardspeak.domain.poker.facts import Muck, Show, Word
from cardspeak.domain.poker.table import Table
from cardspeak.domain.poker.unknown_stacks import doubt

SHOWN_CARDS = Rule("shown-cards", Severity.VIOLATION, cites="TDA 13")
DEAD_HAND = Rule("dead-hand", Severity.RULING, cites="TDA 37")
TABLED_HAND = Rule("tabled-hand", Severity.NOTE, cites="TDA 14")


def show(table: Table, fact: Show) -> None:
    dealing.ready(table)
    seat = fact.seat
    shown = fact.cards or table.holes[seat]
    if shown == table.holes[seat]:
        table.shown[seat] = known(shown)
    else:
        _reveal(table, seat, shown)
    deck.check_face_up(table)
    if seat not in table.live:
        return
    if seat not in table.declared and not table.over:
        table.declared.append(seat)
    if 0 < len(table.holes[seat]) <= len(known(shown)) and seat not in table.tabled:
        if not table.has_wrong_count(seat):
            table.tabled.append(seat)
            table.check_end()
        elif not table.over:
            kill_wrong_count(table, seat)


def muck(table: Table, fact: Muck) -> None:
    dealing.ready(table)
    seat = fact.seat
    if seat not in table.live:
        return
    if seat in table.tabled:
        table.find(TABLED_HAND, seat, player=table.name(seat))
        return
    if table.over:
        return
    if table.board_complete and (table.street.turn not in (None, seat) or table.doubts):
        _presume_all_in(table)
    if not table.contenders and seat in table.acting:
        betting.act(table, seat, Word.FOLD, None)  # With betting to come, it is a fold.
        return
    if seat not in table.declared:
        table.declared.append(seat)
    hole = table.holes[seat]
    if table.rules.mucked_hand == "plays" and len(known(hole)) == table.hole_cards:
        return  # Like a hand that is neither shown nor mucked, it is judged on its dealt cards.
    table.mucked.append(seat)
    table.leave(seat)
    turns.drop_out(table, seat)


def kill(table: Table, seat: Seat, cause: Phrase) -> None:
    """The chips stay in, but for a bet that nobody has called."""
    returned = betting.take_back_uncalled(table, seat)
    how = "returned" if returned else ""
    table.find(
        DEAD_HAND, seat, how, player=table.name(seat), cause=cause, returned=table.money(returned)
    )
    table.killed.append(seat)
    table.leave(seat)
    turns.drop_out(table, seat)


def kill_wrong_count(table: Table, seat: Seat) -> None:
    count, right = len(table.holes[seat]), table.hole_cards
    cause = say("kill.count", count=count, right=right)
    if table.substantial:
        cause = say("kill.count-late", count=cause, actions=substantial_action(table))
    kill(table, seat, cause)


def substantial_action(table: Table) -> Phrase:
    """The actions that made it too late for a misdeal."""
    return say(
        "substantial.actions",
        actions=[
            say(
                "substantial.chips"
                if chips
                else f"substantial.{'fold' if word is Word.FOLD else 'check'}",
                player=table.name(seat),
                amount=table.money(chips),
                event=event,
            )
            for event, seat, word, chips in table.first_actions
        ],
    )


def judge_unshown(table: Table) -> None:
    """A hand that the record neither shows nor mucks is judged on its dealt cards."""
    if table.board_complete and (table.declared or table.doubts):
        _presume_all_in(table)
    if table.contenders and table.board_complete:
        for seat in list(table.live):
            if table.has_wrong_count(seat) and not table.over:
                kill_wrong_count(table, seat)
        table.over = True


def _reveal(table: Table, seat: Seat, shown: Cards) -> None:
    """Shown cards take the place of unknown ones. Known ones must be the cards that were dealt."""
    dealt = table.holes[seat]
    if not known(dealt) and len(shown) > len(dealt):
        table.holes[seat] = dealt = (UNKNOWN,) * len(shown)
        if table.has_wrong_count(seat):
            dealing.check_count(table, seat)
    unshown, fresh, matched = list(dealt), [], []
    for card in known(shown):
        if card in unshown:
            unshown.remove(card)
            matched.append(card)
        else:
            fresh.append(card)
    if len(fresh) > unshown.count(UNKNOWN):
        table.find(
            SHOWN_CARDS, seat, player=table.name(seat), shown=Faces(shown), dealt=Faces(dealt)
        )
        fresh = []
    deck.draw(table, tuple(fresh))
    before = [card for card in table.shown.get(seat, ()) if card not in matched]
    table.shown[seat] = (*before, *matched, *fresh)
    new = iter(fresh)
    table.holes[seat] = tuple(next(new, card) if card == UNKNOWN else card for card in dealt)


def _presume_all_in(table: Table) -> None:
    """A showdown with the river's betting unfinished is in order if unknown stacks ran out."""
    if table.street.turn is not None and (all_in := turns.all_ins_that_close(table)):
        due = table.name(table.street.turn)
        fault = dealing.DEAL.found(table.event, None, "early-showdown", due=due)
        doubt(table, fault, all_in, hides_amounts=True)
        turns.close_round(table)
