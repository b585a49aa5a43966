"""Works out who was dealt in, and their order from the button's left."""

from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.house import PokerRules
from cardspeak.formats.sites.entries import STREETS, WAGERS
from cardspeak.formats.sites.sheet import Sheet


def dealt_in(sheet: Sheet, rules: PokerRules) -> list[str]:
    """The players dealt in, from the button's left. Seat lists also hold those who sit out."""
    names = [name for name in sheet.seats if name in sheet.active]
    if len(names) < 2:
        names += [
            name
            for name, stack in sheet.stacks.items()
            if stack and name not in sheet.away and name not in names
        ]
    seats = {name: seat for name in names if (seat := sheet.seats[name]) is not None}
    if len(seats) < len(names):
        return _from_blinds(sheet, _by_turn(sheet, names))
    if sheet.variant.is_stud:  # It has no button, whatever the record says.
        return sorted(names, key=seats.__getitem__)
    button = sheet.button or 0
    order = sorted(names, key=lambda name: (seats[name] <= button, seats[name]))
    no_button = not button and sheet.button not in sheet.seats.values()
    if no_button and sheet.habits.has_dead_button:
        likeliest = _from_blinds(sheet, order)
        # A player between the button and the blinds moves the first seat back from the blinds.
        rings = [_rotated(likeliest, -back) for back in range(len(order))]
        return next((ring for ring in rings if all(_in_order(sheet, ring))), likeliest)
    if no_button or sheet.cancelled or (len(order) == 2 and seats[order[1]] != button):
        return _from_blinds(sheet, order)
    if rules.blind_seats == "as-posted" and not _fits_play(sheet, order):
        moved = _from_blinds(sheet, order)  # The button line may be a seat behind.
        # For a dead button, a converter only guesses a seat.
        guesses = [_rotated(order, at) for at in range(len(order))] if sheet.converted else []
        return next((each for each in (moved, *guesses) if _fits_play(sheet, each)), order)
    return order


def _posters(sheet: Sheet, kind: Forced) -> list[str]:
    return [post.name for post in sheet.posts_of(kind)]


def _from_blinds(sheet: Sheet, ring: list[str]) -> list[str]:
    """The order that the blinds imply, for when no player is known to have the button."""
    small, big = _posters(sheet, Forced.SMALL_BLIND), _posters(sheet, Forced.BIG_BLIND)
    if button := _posters(sheet, Forced.BUTTON_BLIND):
        return _rotated(ring, ring.index(button[0]) + 1)
    if len(ring) == 2 and small:
        usual = _rotated(ring, ring.index(small[0]) + 1)
        return usual[::-1] if not _fits_play(sheet, usual) else usual
    return _rotated(ring, ring.index((small or big)[0])) if small or big else ring


def _rotated(ring: list[str], first: int) -> list[str]:
    return ring[first:] + ring[:first]


def _by_turn(sheet: Sheet, names: list[str]) -> list[str]:
    """Order the players by their first turns, for when someone has no seat line."""
    blinds = _posters(sheet, Forced.SMALL_BLIND)[:1] + _posters(sheet, Forced.BIG_BLIND)[:1]
    turns = [entry.name for entry in sheet.entries_of(*WAGERS)]
    return list(dict.fromkeys([*blinds, *turns, *names]))


def _fits_play(sheet: Sheet, order: list[str]) -> bool:
    """Whether any round after the flop goes in this order. True if there is none."""
    rounds = _in_order(sheet, order)
    return not rounds or any(rounds)


def _in_order(sheet: Sheet, order: list[str]) -> list[bool]:
    """For each round from the flop on in which two players act, whether it goes in this order."""
    rounds: list[list[int]] = []
    for _, verb, name, _ in sheet.entries:
        if verb in STREETS:
            rounds.append([])
        elif rounds and verb in WAGERS and order.index(name) not in rounds[-1]:
            rounds[-1].append(order.index(name))
    return [turns == sorted(turns) for turns in rounds if len(turns) > 1]
