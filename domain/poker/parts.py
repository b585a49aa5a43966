"""The parts of a poker hand's state, other than its chips.

Each has one owner. A part is changed only by the module that its docstring names or, if it names
none, through its own methods.
"""

from dataclasses import dataclass
from typing import Final, NamedTuple

from cardspeak.domain.cards import UNKNOWN, Card, Cards, CardSet, known
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.findings import Finding
from cardspeak.domain.money import Chips
from cardspeak.domain.poker.facts import FinishingStack, Forced, Payout, Word


class Seats:
    """Who is still in the hand."""

    def __init__(self, players: int) -> None:
        self.live = list(range(players))
        self.acting = self.live.copy()  # Live, and not all-in.
        self.left: list[Seat] = []  # In the order that they gave up their cards.
        self.mucked: list[Seat] = []
        self.killed: list[Seat] = []
        self.contenders: list[Seat] = []  # Live when the betting ended. Empty while it goes on.

    def stop_acting(self, seat: Seat) -> None:
        _discard(self.acting, seat)

    def leave(self, seat: Seat) -> None:
        _discard(self.live, seat)
        _discard(self.acting, seat)
        self.left.append(seat)

    def mark_mucked(self, seat: Seat) -> None:
        self.mucked.append(seat)

    def mark_killed(self, seat: Seat) -> None:
        self.killed.append(seat)

    def end_betting(self) -> None:
        self.contenders = self.contenders or list(self.live)

    def resume_betting(self) -> None:
        self.contenders = []

    def drop_contender(self, seat: Seat) -> None:
        """Remove a contender. If only one is left, there is no showdown and so no contenders."""
        rest = [other for other in self.contenders if other != seat]
        self.contenders = rest if len(rest) > 1 else []


class Unsure(NamedTuple):
    """After a discard that the record does not name: `left` of these cards are still held."""

    among: Cards
    left: int


_SURE: Final = Unsure((), 0)


class Holdings:
    """What each player holds, and what they have shown or discarded of it."""

    def __init__(self, players: int, count: int) -> None:
        self.holes: list[Cards] = [()] * players  # All of a player's cards, up and down.
        self.up: list[Cards] = [()] * players  # Those that were dealt face up.
        self.due = [count] * players  # How many each should hold, once this street is dealt.
        self.complete = False  # Play has begun, so the first deal is over.
        self.miscounted: list[Seat] = []  # Seats already reported for a wrong number of cards.
        # The count and the right count of a hand that was wrong, whatever it has discarded since.
        self.was_wrong: dict[Seat, tuple[int, int]] = {}
        self.discards: dict[Seat, list[Cards]] = {}  # One entry for each discard or stand-pat.
        self.unsure: dict[Seat, Unsure] = {}  # What some of the UNKNOWN cards in `holes` may be.
        self.shown: dict[Seat, Cards] = {}
        self.tabled: list[Seat] = []  # Seats that have shown every card.
        self.declared: list[Seat] = []  # Seats that have shown or mucked, in that order.

    def hold(self, seat: Seat, cards: Cards) -> None:
        self.holes[seat] = cards

    def add(self, seat: Seat, cards: Cards) -> None:
        self.holes[seat] += cards
        if self.tabled and len(self.face_up(seat)) < len(self.holes[seat]):
            self._take_back_show(seat)

    def turn_up(self, seat: Seat, cards: Cards) -> None:
        self.up[seat] += cards

    def make_door(self, seat: Seat, card: Card) -> None:
        self.up[seat] = (card,)

    def set_due(self, seat: Seat, count: int) -> None:
        self.due[seat] = count

    def swap(self, seat: Seat, old: Card, new: Card) -> None:
        self.holes[seat] = swapped(self.holes[seat], old, new)

    def remove(self, seat: Seat, card: Card) -> None:
        self.holes[seat] = swapped(self.holes[seat], card, None)

    def remove_unknown(self, seat: Seat, *, was_seen: bool) -> None:
        """Remove an unknown card. If the hand has none, which of its cards are left is unknown.

        The same holds if some of the hand `was_seen`, since a view hides every discard.
        """
        hole, (among, left) = self.holes[seat], self.unsure.get(seat, _SURE)
        if hole.count(UNKNOWN) == left or was_seen:
            among, left = among + known(hole), left + len(known(hole))
            self.holes[seat] = (UNKNOWN,) * len(hole)
        if among:
            self.unsure[seat] = Unsure(among, max(0, left - 1))
        self.remove(seat, UNKNOWN)

    def may_hold(self, seat: Seat, cards: Cards) -> bool:
        """Whether these could all be among the player's unknown cards."""
        unknown, (among, left) = self.holes[seat].count(UNKNOWN), self.unsure.get(seat, _SURE)
        never_seen = [card for card in cards if card not in among]
        return len(cards) <= unknown and len(never_seen) <= unknown - left

    def identify(self, seat: Seat, cards: Cards) -> Cards:
        """Put these in the place of unknown cards, and return those not seen in the hand before."""
        for card in cards:
            self.swap(seat, UNKNOWN, card)
        among, left = self.unsure.get(seat, _SURE)
        if among:
            rest = tuple([card for card in among if card not in cards])
            self.unsure[seat] = Unsure(rest, max(0, left - len(among) + len(rest)))
        return tuple([card for card in cards if card not in among])

    def mark_discarded(self, seat: Seat, cards: Cards) -> None:
        self.discards.setdefault(seat, []).append(cards)
        if cards and seat in self.shown:
            self.shown[seat] = tuple(
                [card for card in self.shown[seat] if card in self.holes[seat]]
            )
            self._take_back_show(seat)

    def keep_wrong_count(self, seat: Seat) -> None:
        self.was_wrong.setdefault(seat, (len(self.holes[seat]), self.due[seat]))

    def has_unknown(self) -> bool:
        """Whether any card that a player holds, or has discarded, is unknown."""
        if any(card == UNKNOWN for hole in self.holes for card in hole):
            return True
        return any(UNKNOWN in cards for draws in self.discards.values() for cards in draws)

    def face_up(self, seat: Seat) -> Cards:
        """The player's cards that everyone has seen: shown, or dealt face up."""
        shown, up = self.shown.get(seat, ()), self.up[seat]
        return beside(shown, up) if up else shown

    def _take_back_show(self, seat: Seat) -> None:
        """A hand that has changed face down has to be shown again."""
        _discard(self.tabled, seat)
        _discard(self.declared, seat)

    def end_deal(self) -> None:
        self.complete = True

    def mark_miscounted(self, seat: Seat) -> None:
        self.miscounted.append(seat)

    def show(self, seat: Seat, cards: Cards) -> None:
        self.shown[seat] = cards

    def mark_tabled(self, seat: Seat) -> None:
        self.tabled.append(seat)

    def mark_declared(self, seat: Seat) -> None:
        if seat not in self.declared:
            self.declared.append(seat)


class StreetDeal:
    """The deal of a street that takes several facts: in stud, in a draw, or to two boards."""

    def __init__(self, players: int, first_cards: int) -> None:
        self.in_progress = first_cards > 0  # The street has begun, and nobody has acted on it.
        self.is_waiting = first_cards > 0  # Something is still to come, so betting has not opened.
        self.is_faulted = False  # This street's deal has had its one finding.
        self.owed = [first_cards] * players  # Cards still to come. Below 0, cards too many.
        self.served: list[Seat] = []  # Seats that have had a card on this street.
        self.to_draw: list[Seat] = []
        self.passed_over: list[Seat] = []  # Seats that another has drawn ahead of.
        self.held_pat: list[Seat] = []  # Seats that had not drawn when the betting began.
        self.second_board = 0  # Cards that the second board lacks.

    def begin(self, seats: list[Seat], count: int, *, is_faulted: bool) -> None:
        """Owe `seats` more cards. With no action since the last street, debts carry over."""
        if not self.in_progress:
            self.owed = [0] * len(self.owed)
        for seat in seats:
            self.owed[seat] += count
        self.in_progress = self.is_waiting = True
        self.is_faulted, self.served = is_faulted, []

    def begin_draw(self, seats: list[Seat], *, is_faulted: bool) -> None:
        self.begin([], 0, is_faulted=is_faulted)
        self.to_draw, self.passed_over, self.held_pat = list(seats), [], []

    def mark_drawn(self, seat: Seat, passing: list[Seat]) -> None:
        self.to_draw.remove(seat)
        self.passed_over += passing

    def ask_for(self, seat: Seat, count: int) -> None:
        self.owed[seat] += count

    def serve(self, seat: Seat, count: int) -> None:
        self.owed[seat] -= count
        self.served.append(seat)

    def await_second_board(self, count: int) -> None:
        self.begin([], 0, is_faulted=False)
        self.second_board += count

    def serve_second_board(self) -> None:
        self.second_board = 0

    def mark_faulted(self) -> None:
        self.is_faulted = True

    def stop_waiting(self) -> None:
        self.is_waiting = False
        self.held_pat, self.to_draw = self.to_draw, []

    def end(self) -> None:
        self.in_progress = False


class Boards:
    """The community cards: `count` boards side by side, and as many again for each further run."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.runs: list[Cards] = [()] * count  # Every board, each for an equal part of a pot.
        self.agreed_runs = 1
        self.run_from = 0  # The last street that all runs share.
        self.missing = 0  # Cards that the current street still lacks, which the next makes up.
        self.four_card_flop: int | None = None  # That flop's event, until one card is burned.
        self.faulted = False  # A street had the wrong number of cards.
        self.burn_misnamed = False

    def add(self, cards: Cards) -> None:
        self.runs[-self.count] += cards

    def add_to_second(self, cards: Cards) -> None:
        self.runs[-1] += cards

    def agree_runs(self, times: int, street: int) -> None:
        self.agreed_runs, self.run_from = times, street

    def begin_run(self, shared: int) -> None:
        self.runs += [board[:shared] for board in self.runs[: self.count]]

    def expect(self, missing: int) -> None:
        self.missing = missing

    def mark_four_card_flop(self, event: int) -> None:
        self.four_card_flop = event

    def mark_burn_misnamed(self) -> None:
        self.burn_misnamed = True

    def mark_faulted(self) -> None:
        self.faulted, self.four_card_flop = True, None

    def redraw(self, flop: Cards) -> None:
        self.runs[-1] = flop

    def burn_one_of_four(self, flop: Cards) -> None:
        self.runs[-1], self.four_card_flop = flop, None


class Deck:
    """The cards that have come off the deck. Owned by `deck`."""

    def __init__(self, foreign: CardSet) -> None:
        self.seen = foreign  # The cards that cannot come: drawn already, or not in this deck.
        self.board_cards: Cards = ()  # Every card that has lain on a board.
        self.fouls: list[Card] = []  # Cards that were drawn twice, or are foreign.
        self.foul_finding: Finding | None = None
        self.dealt = 0  # How many cards have gone to the players.
        self.reshuffled_for: list[Seat] = []  # Seats that have drawn since the deck ran out.


class Blinds:
    """The forced bets so far. Owned by `posting`."""

    def __init__(self, players: int) -> None:
        self.posts: list[tuple[Seat, Forced]] = []
        self.last = players - 1  # The action starts after this seat.
        self.short: Chips = 0  # What all-in blinds could not pay, which a pot limit still counts.
        self.complete = False


class BringInDue:
    """Stud's bring-in, from the door cards until the first chips go in."""

    def __init__(self) -> None:
        self.is_due = False
        # Several players if a door card is unknown, and none if the one who would owe it is all-in.
        self.owed_by: list[Seat] = []
        self.absent: list[Seat] = []  # Killed for being away, but their door cards still count.
        self.posted_by: Seat | None = None

    def call_for(self, owed_by: list[Seat]) -> None:
        self.is_due, self.owed_by = True, owed_by

    def waive(self) -> None:
        self.is_due = False

    def mark_absent(self, seat: Seat) -> None:
        self.absent.append(seat)

    def mark_posted(self, seat: Seat) -> None:
        self.is_due, self.posted_by = False, seat


class Turns:
    """Whose turn it is. Owned by `turns`."""

    def __init__(self) -> None:
        self.current: Seat | None = None  # None when no round of betting is open.
        # In stud, until someone acts: all who may act first, as a tie or an unknown card allows.
        self.openers: list[Seat] = []
        self.passed_over: Seat | None = None  # Skipped by an action out of turn, on this street.
        self.skipped: set[Seat] = set()  # Skipped on an earlier street, and not heard from since.
        self.overrun = False  # Play went on after the round closed, so turns mean nothing now.

    def is_on(self, seat: Seat) -> bool:
        current = self.current
        return current is not None and current == seat


class Action(NamedTuple):
    """An action with its total. A call with no total is for whatever is due, if anything."""

    word: Word
    to: Chips | None = None


class EarlyAction(NamedTuple):
    action: Action
    street: int
    raises: int  # How many bets and raises the hand had seen when it was made.


class Conduct:
    """Words and early actions that will bind a player. Owned by `conduct`, within a street."""

    def __init__(self) -> None:
        self.said: dict[Seat, Action] = {}
        self.early: dict[Seat, EarlyAction] = {}


class Incidents:
    """What decides whether a slip in the deal is a misdeal. Owned by `incidents` and `exposed`."""

    def __init__(self) -> None:
        self.boxed = 0
        self.exposed: list[Seat] = []  # For each exposed card, whose it was.


class FirstActions:
    """The hand's first actions in turn, until they make substantial action (TDA 38)."""

    def __init__(self) -> None:
        self.taken: list[tuple[int, Seat, Word, Chips]] = []  # Each with its event.
        self.substantial = False

    def count(self, event: int, seat: Seat, word: Word, chips: Chips) -> None:
        """Add an action. Any three are substantial, and so are two if either puts chips in."""
        taken = self.taken
        taken.append((event, seat, word, chips))
        self.substantial = len(taken) == 3 or (len(taken) == 2 and bool(chips or taken[0][3]))


class Claims:
    """What the record says of the money, kept for a projection to judge. Owned by `claims`."""

    def __init__(self) -> None:
        self.payouts: list[tuple[int, Payout | FinishingStack]] = []  # Each with its event.
        self.asides: list[tuple[int, Fact]] = []
        self.stated_rake: Chips | None = None  # With the fees.
        self.stated_fees: Chips = 0
        self.late_cancel: int | None = None  # The event that cancelled a hand already decided.


@dataclass
class Doubt:
    """A fault that an all-in by a player of unknown stack would explain."""

    fault: Finding
    note: Finding  # The `undetermined` note that is reported in the fault's place.
    all_in: list[set[Seat]]  # The fault is explained if all the players of any one set are all-in.
    callers: set[Seat]  # Or if all these are, though they may first call on this street.
    street: int
    hides_amounts: bool  # The size of that all-in is unknown, so the pots are too.


class UnknownStacks:
    """Who may be all-in from an unknown stack, and the open doubts. Owned by `unknown_stacks`."""

    def __init__(self) -> None:
        self.maybe_all_in: set[Seat] = set()  # Seats that have not acted since putting chips in.
        self.doubts: list[Doubt] = []


def swapped(cards: Cards, old: Card, new: Card | None) -> Cards:
    """The cards with `new` in the place of `old`, or with nothing there."""
    at = cards.index(old)
    return cards[:at] + (() if new is None else (new,)) + cards[at + 1 :]


def beside(shown: Cards, up: Cards) -> Cards:
    """The cards shown, and the up cards that the show left out."""
    left_out = list(up)
    for card in shown:
        if card in left_out:
            left_out.remove(card)
    return shown + tuple(left_out)


def _discard(seats: list[Seat], seat: Seat) -> None:
    for at, other in enumerate(seats):
        if other == seat:
            seats.pop(at)
            return
