"""Two hands of a table side by side: who stayed, and what became of their chips and the blinds."""

import re
from collections.abc import Sequence
from decimal import Decimal

from msgspec import Struct

from cardspeak.domain.facts import Details, Seat
from cardspeak.domain.money import MAX_SCALE, to_amount
from cardspeak.projections.across import identity
from cardspeak.projections.across.checks import HandRef

BaseUnits = int  # An amount at MAX_SCALE decimal places, since two hands may differ in scale.

_BY_POSITION = tuple(f"p{seat}" for seat in range(1, 11))
_SEAT_LABEL = re.compile(r"(?i)(?:player|seat|anonymous|anon|villain|incognito)[ _#-]?[0-9]{1,2}")


def amount_of(units: BaseUnits, scale: int = 0) -> Decimal:
    """The amount with `scale` decimal places, or with more if it needs them."""
    while units % 10 ** (MAX_SCALE - scale):
        scale += 1
    return to_amount(units // 10 ** (MAX_SCALE - scale), scale)


class HandSummary(Struct, frozen=True, gc=False):
    """Who sat where in one hand, with what stack, and who had the blinds.

    Players are in order from the button's left. None is a figure that cannot be known.
    """

    ref: HandRef
    details: Details
    moment: int | None  # In seconds, on the record's own clock.
    names: tuple[str, ...]
    starts: tuple[BaseUnits | None, ...] = ()  # Starting stacks. Empty if none is reliable.
    ends: tuple[BaseUnits | None, ...] = ()  # Final stacks by the rules.
    paid: tuple[BaseUnits | None, ...] = ()  # Final stacks by the record, where it pays wrongly.
    unstated_rake: tuple[BaseUnits, ...] = ()  # The most that each winner can have been raked.
    may_hide_rake: bool = False
    # Winners of a split that is finer than the hand's bets, and the chip that those were made in.
    splitters: tuple[Seat, ...] = ()
    coarsest_chip: BaseUnits = 0
    scale: int = 0
    level: BaseUnits = 0  # The big blind, or else the least bet.
    big_blind: Seat | None = None
    has_button: bool = True  # Stud has none, and its players are in order from the lowest seat.
    has_small_blind: bool = False
    has_button_blind: bool = False
    all_ante: bool = False
    entrants: tuple[Seat, ...] = ()  # Players who posted an extra blind to be dealt in.
    saw_flop: bool = False
    void: bool = False


def seconds_between(first: HandSummary, second: HandSummary) -> int | None:
    if first.moment is None or second.moment is None or first.details.zone != second.details.zone:
        return None
    return second.moment - first.moment


class HandPair(Struct):
    earlier: HandSummary
    later: HandSummary
    stayers: dict[Seat, Seat]  # Players in both hands: from the earlier seat to the later.
    in_order: bool  # The stayers sit in the same order round the table.
    # Each stack's change between the hands, by earlier seat, where both stacks are known.
    changes: dict[Seat, BaseUnits]

    @property
    def seconds(self) -> int | None:
        return seconds_between(self.earlier, self.later)

    @property
    def same_players(self) -> bool:
        return len(self.stayers) == len(self.earlier.names) == len(self.later.names)

    @property
    def same_table(self) -> bool:
        """Whether enough players stayed for this to be one table, and not just one table name."""
        fewest = min(len(self.earlier.names), len(self.later.names))
        return 2 * len(self.stayers) >= fewest > 0 and (len(self.stayers) > 1 or fewest <= 2)

    @property
    def has_button(self) -> bool:
        return self.earlier.has_button and self.later.has_button

    @property
    def is_redeal(self) -> bool:
        return self.later.details.redeal_of != "" and self.earlier.void

    @property
    def carried(self) -> int:
        """How many stacks carried over unchanged."""
        return sum(not change for change in self.changes.values())

    def is_topped_up(self, seat: Seat) -> bool:
        """Whether a stack grew to a round buy-in, which winning a hand seldom produces."""
        start, level = self.later.starts[self.stayers[seat]] or 0, self.later.level
        return self.changes[seat] > 0 and level > 0 and start % (10 * level) == 0


def is_nameless(summary: HandSummary) -> bool:
    """Whether the names are only PHH's positions (p1, p2), with no seat numbers to follow."""
    names = summary.names
    return names == _BY_POSITION[: len(names)] and len(summary.details.seats) != len(names)


def pair_of(earlier: HandSummary, later: HandSummary) -> HandPair:
    stayers = _stayers(earlier, later)
    changes: dict[Seat, BaseUnits] = {}
    if earlier.starts and later.starts:
        for before, after in stayers.items():
            end, start = earlier.ends[before], later.starts[after]
            if end is not None and start is not None and not _sat_down_anew(later, after):
                # A wrong payout is the earlier hand's fault, so accept the stack as due or as paid.
                # A player who was paid short may then have topped up, to less than was due.
                paid = earlier.paid[before] if earlier.paid else None
                if paid is not None and (start == paid or paid < start < end):
                    end = paid
                changes[before] = start - end
    if earlier.splitters:
        _allow_for_odd_chip(earlier, changes)
    return HandPair(earlier, later, stayers, _is_rotation(list(stayers.values())), changes)


def _allow_for_odd_chip(earlier: HandSummary, changes: dict[Seat, BaseUnits]) -> None:
    """A record may halve a chip that the dealer could not, and gave to one of the winners."""
    moved = {seat: changes[seat] for seat in earlier.splitters if seat in changes}
    if not sum(moved.values()) and all(abs(by) < earlier.coarsest_chip for by in moved.values()):
        changes.update(dict.fromkeys(moved, 0))


def allow_for_rake(pairs: Sequence[HandPair]) -> int:
    """Zeroes the changes that an unstated rake explains, and returns how many there were.

    A table is taken to be raked if its winners keep starting the next hand a little short.
    """
    short: list[tuple[HandPair, Seat]] = []
    whole = 0
    for pair in pairs:
        for seat, most in enumerate(pair.earlier.unstated_rake):
            if most and (change := pair.changes.get(seat)) is not None:
                whole += not change and pair.earlier.saw_flop
                if -most <= change < 0:
                    short.append((pair, seat))
    if all(pair.earlier.may_hide_rake for pair, _ in short):
        is_raked = whole < 3 * len(short)
    else:
        is_raked = len(short) > max(whole, 2)
    for pair, seat in short if is_raked else []:
        pair.changes[seat] = 0
    return len(short) if is_raked else 0


def _stayers(earlier: HandSummary, later: HandSummary) -> dict[Seat, Seat]:
    if is_nameless(earlier) or is_nameless(later):
        return {}
    if identity.hides_players(earlier.details.site):
        return _hidden_stayers(earlier, later)
    were, are = earlier.details.seats, later.details.seats
    names, ends = later.names, earlier.ends
    goes_round = earlier.has_button and later.has_button
    if goes_round and earlier.names == names and ends != later.starts == ends[1:] + ends[:1]:
        # The names are of positions, such as SB and BB, and the stacks have gone round.
        return {at: (at - 1) % len(names) for at in range(len(names))}
    if earlier.names == _BY_POSITION[: len(earlier.names)]:
        are_real = were != are or not goes_round  # With a button, real seats change places.
        return {at: are.index(seat) for at, seat in enumerate(were) if seat in are and are_real}
    named = _known_in_both(earlier, later)
    if len(were) != len(earlier.names) or len(are) != len(names):
        return named
    seated = {before: after for before, after in named.items() if were[before] == are[after]}
    # Some writers number the seats from the button, so that everyone seems to move.
    from_button = were == tuple(sorted(were)) and are == tuple(sorted(are))
    if not seated and from_button and not earlier.details.unique_number:
        return named if _is_rotation(list(named.values())) else {}
    return seated


def _keys(summary: HandSummary) -> Sequence[str | None]:
    details, names = summary.details, summary.names
    if not details.player_ids and not identity.hides_players(details.site):
        return names
    return [identity.key_of(details, name, seat) for seat, name in enumerate(names)]


def _known_in_both(earlier: HandSummary, later: HandSummary) -> dict[Seat, Seat]:
    keys = _keys(later)
    return {at: keys.index(key) for at, key in enumerate(_keys(earlier)) if key and key in keys}


def _hidden_stayers(earlier: HandSummary, later: HandSummary) -> dict[Seat, Seat]:
    """Where names do not last, a player is followed by their seat, if no stranger can have it."""
    stayers, were, are = _known_in_both(earlier, later), earlier.details.seats, later.details.seats
    if not (identity.keeps_seats(later.details) and earlier.starts and later.starts):
        return stayers
    nameless = {seat: at for at, seat in enumerate(are) if _keys(later)[at] is None}
    seated = {
        at: nameless[seat]
        for at, (seat, key) in enumerate(zip(were, _keys(earlier), strict=False))
        if key is None and seat in nameless
    }
    kept = {at for at, now in seated.items() if earlier.ends[at] in (None, later.starts[now])}
    # If most stacks are new, the players may have been seated afresh.
    is_same_table = 2 * len(kept) > len(seated)
    for at, now in seated.items():
        # A newcomer comes in at the big blind, by posting, or in the place of one who went broke.
        may_be_new = _may_come_in(later, now) or now in later.entrants or earlier.ends[at] == 0
        if at in kept or (is_same_table and not may_be_new and len(are) > 3):
            stayers[at] = now
    return dict(sorted(stayers.items()))


def _may_come_in(summary: HandSummary, seat: Seat) -> bool:
    """Whether a newcomer could be dealt in here without posting: in stud, anywhere."""
    return seat == summary.big_blind or not summary.has_button


def _is_rotation(places: list[Seat]) -> bool:
    """Whether the seats ascend round the table, wrapping at most once."""
    return sum(place < places[at - 1] for at, place in enumerate(places)) <= 1


def _sat_down_anew(summary: HandSummary, seat: Seat) -> bool:
    """Whether the player bought in afresh, or a stranger took over an anonymous seat."""
    if summary.details.tournament:
        return False
    if seat in summary.entrants:
        return True
    return (
        _may_come_in(summary, seat)
        and summary.level > 0
        and (summary.starts[seat] or 0) % (10 * summary.level) == 0
        and _SEAT_LABEL.fullmatch(summary.names[seat]) is not None
    )


def places_moved(pair: HandPair) -> int | None:
    """How many places the blinds moved, where 1 is right. None where no rule says how far."""
    earlier, later = pair.earlier, pair.later
    if earlier.void or later.void or not pair.in_order or len(pair.stayers) < 2:
        return None
    last, now_last = len(earlier.names) - 1, len(later.names) - 1
    if not pair.same_players and min(last, now_last) < 2:
        return None  # Houses differ on the way into and out of heads-up play.
    if sum(chips != 0 for chips in earlier.ends) < 2:
        return None  # The game stopped until someone bought in again, and the button is drawn anew.
    button = _places_between(pair, last, now_last)
    if earlier.big_blind is None or later.big_blind is None:
        both = earlier.has_button_blind and later.has_button_blind
        return button if both and (pair.same_players or button == 1) else None
    # When players come or go, a house may advance either the big blind or the button by one.
    if not (pair.same_players and has_plain_blinds(earlier)):
        behind_blinds = (earlier.big_blind - 1 - earlier.has_small_blind) % len(earlier.names)
        if 1 in (button, _places_between(pair, behind_blinds, now_last)):
            return 1
    return _places_between(pair, earlier.big_blind, later.big_blind)


def is_in_lockstep(pair: HandPair) -> bool:
    """Whether the blinds passed straight on, with no turn for a player who came or went."""
    earlier, later, stayers = pair.earlier, pair.later, pair.stayers
    was, now = earlier.big_blind, later.big_blind
    if was is None or now is None or min(len(earlier.names), len(later.names)) < 3:
        return pair.same_players
    if stayers.get((was + 1) % len(earlier.names)) != now:
        return False
    if was not in stayers:
        return earlier.ends[was] == 0
    # A newcomer on a moving button holds the blinds where they are for a second hand.
    button_stayed = len(later.names) - 1 in stayers.values()
    return button_stayed and later.has_small_blind and stayers[was] == now - 1


def has_plain_blinds(summary: HandSummary) -> bool:
    """Whether the blinds directly follow the button, as they may not after a dead button."""
    return summary.has_small_blind and summary.big_blind == int(len(summary.names) > 2)


def stayers_after(pair: HandPair, seat: Seat) -> list[Seat]:
    """The stayers clockwise from a seat of the earlier hand, with that seat last."""
    return sorted(pair.stayers, key=lambda other: (other <= seat, other))


def _places_between(pair: HandPair, was: Seat, now: Seat) -> int:
    """Places moved from `was` to `now`: the stayers skipped, plus 1. No move is a full lap."""
    size = len(pair.later.names)
    ahead = [pair.stayers[seat] for seat in stayers_after(pair, was)]
    return 1 + ahead.index(min(ahead, key=lambda seat: (seat - now) % size))
