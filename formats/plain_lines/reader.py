"""Splits plain lines into hands, and reads each into facts."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from msgspec.structs import replace

from cardspeak.domain.thirteen.facts import MAX_PLAYERS
from cardspeak.domain.thirteen.house import ROW_SIZES
from cardspeak.formats import thirteen
from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import BadInput, RawHands, Record, Unreadable
from cardspeak.formats.input.sources import stem
from cardspeak.formats.plain_lines.cards import count_cards
from cardspeak.formats.plain_lines.grammar import Line, parse
from cardspeak.formats.plain_lines.table import NumberedLine, Table, gather

_LINES_TO_RECOGNISE = 200
_CARRIED_OVER = ("_rules", "unit", "venue")  # These hold for the later hands of a file too.


def recognises(start: str) -> bool:
    """Whether some player has three rows, or a row is named. A poker hand's text has neither."""
    if start.startswith("{"):  # JSON, such as an evidence file, may list cards too.
        return False
    sizes: list[int] = []
    for line in map(parse, islice(start.splitlines(), _LINES_TO_RECOGNISE)):
        counts = [count_cards(row) for _, row in line.rows]
        sizes = [*sizes[-2:], *counts] if line.text and not line.name else counts or sizes
        named = any(place is not None for place, _ in line.rows) and sum(counts) >= 2
        if named or sum(counts) > 10 or (sorted(sizes[-3:]) == [*ROW_SIZES] and not line.name):
            return True
    return False


def split(source: str, lines: Iterable[str]) -> Iterator[RawHands]:
    carried: dict[str, str] = {}
    for hand in _hands(lines):
        own = {line.setting[0]: typed for _, typed, line in hand if line.setting}
        context = "".join(typed for key, typed in carried.items() if key not in own)
        carried |= {key: own[key].rstrip() + "\n" for key in _CARRIED_OVER if key in own}
        text = "".join(typed for _, typed, _ in hand)
        yield RawHands(records.LEAST_CHARS + len(text), _read, (source, hand[0][0], text, context))


def _is_players(line: Line) -> bool:
    """Whether a line has cards, or something that stands for them."""
    has_cards = any(place is not None or count_cards(row) >= 2 for place, row in line.rows)
    return has_cards or line.surrenders or line.declares is not None


def _classified(lines: Iterable[str], first: int) -> Iterator[tuple[NumberedLine, bool]]:
    """Each line, and whether it is a player's. A name alone is, if cards follow it."""
    held: list[NumberedLine] = []  # A name alone, and any blank lines after it.
    for number, typed in enumerate(lines, first):
        line = parse(typed)
        if held and not line.text and len(held) < _LINES_TO_RECOGNISE:
            held.append((number, typed, line))
            continue
        is_players = _is_players(line)
        for n, each in enumerate(held):
            yield each, n == 0 and is_players and not line.name
        held = []
        if line.name and not is_players and not line.rows:
            held = [(number, typed, line)]
        else:
            yield (number, typed, line), is_players
    yield from ((each, False) for each in held)


def _hands(lines: Iterable[str]) -> Iterator[list[NumberedLine]]:
    """A new hand starts at a heading, or where a player who has all their cards comes again."""
    hand: list[NumberedLine] = []
    table, size, played = Table(), 0, 0  # `played` counts the lines up to the last player's.
    for numbered, is_players in _classified(lines, 1):
        number, typed, line = numbered
        again = is_players and table.has_finished(line.name)
        if table.players and (again or line.heading is not None):
            end = _end_of(hand, played)
            yield hand[:end]
            hand, table, size, played = hand[end:], Table(), 0, 0
        if (hand or line.text) and size <= limits.HAND_CHARS:  # Past that, `_read` refuses it.
            hand.append(numbered)
            size += len(typed)
        if is_players and len(table.players) <= 4 * MAX_PLAYERS:
            table.add(number, line)
        if is_players or line.totals or size > limits.HAND_CHARS:
            played = len(hand)
    if table.players or size > limits.HAND_CHARS:
        yield hand


def _end_of(hand: list[NumberedLine], played: int) -> int:
    """Where a hand ends, among the lines between its last player and the next hand's first."""
    seen = {line.setting[0] for _, _, line in hand[:played] if line.setting} - {"_note"}
    end = len(hand)
    for at, (_, _, line) in enumerate(hand[played:], played):
        if not line.text:
            end = at + 1
        elif line.setting is None or line.setting[0] in seen:  # A title, or the next hand's own.
            return min(at, end)
    return end


def _read(source: str, first: int, text: str, context: str) -> list[Record | Unreadable]:
    if len(text) > limits.HAND_CHARS:
        return [Unreadable(source, stem(source), first, records.hand_too_large().says)]
    lines = [*_classified(context.split("\n")[:-1], first - context.count("\n"))]
    lines += _classified(text.split("\n"), first)
    number = next((line.heading for (_, _, line), _ in lines if line.heading), "")
    name, places = number or stem(source), dict[str, int]()
    try:
        table, fields = gather(lines, places)
    except BadInput as error:
        return [Unreadable(source, name, error.line, error.says)]
    try:
        facts, _ = thirteen.read(fields | {"hand": number}, "13", "")
    except BadInput as error:
        return [Unreadable(source, name, max(places.get(error.near, 0), first), error.says)]
    facts[0] = replace(facts[0], typed=True)
    seats = [player.line for player in table.players.values()]
    claim = table.totals[0][1] if table.totals else seats[-1]
    found = [seats[fact.seat] if hasattr(fact, "seat") else claim for fact in facts[1:]]
    return [
        Record(source, name, number, first, text, facts, partial(list, [first, *found]), context)
    ]
