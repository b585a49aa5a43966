"""Splits a PokerNow log into hands, each with what only the rest of the log can say about it.

A hand runs from its `starting hand` row to the next one, so it holds what was shown or paid, and
who came or went, after it ended.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import NamedTuple

from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import STRING_OVERHEAD, RawHands, Record, Unreadable, bad
from cardspeak.formats.input.sources import stem
from cardspeak.formats.sites.pokernow import within_limit
from cardspeak.formats.sites.pokernow_entries import CHIPS, NUMBER, Setting, sheet_of
from cardspeak.formats.sites.pokernow_rows import START, Row, is_log, rows_in
from cardspeak.formats.sites.translate import record_of

# The line that a stored hand's text is given, so that it reads alone as it did in its log.
_SETTING = re.compile(rf"# owner=([\w-]*) blinds=({CHIPS}|)/({CHIPS}|)( binding)?\n")
_BLIND = re.compile(rf'" posts a (small|big) blind of ({CHIPS})$')
_NEW_BLIND = re.compile(r"The game's (small|big) blind was changed .* to ([0-9.]*[0-9])")
_SHOWN = re.compile(r' @ ([\w-]+)" shows a (.*?)\.?$')
_NEW_ID = re.compile(r'" changed the ID from ([\w-]+) to ([\w-]+)')
_PLAY = re.compile(r'" (?:posts|folds|checks|calls|bets|raises|collected) ?|^-- ending hand #(\d+)')
_SEATED = re.compile(r' @ ([\w-]+)" \(')
_OWN_CARDS = "Your hand is "
_LEAST_ROW_CHARS = 64  # Even an empty row takes memory.


class _Blinds(NamedTuple):
    small: str = ""
    big: str = ""


def recognises(start: str) -> bool:
    return is_log(start) and re.search("-- (?:start|end)ing hand #", start) is not None


def split(source: str, lines: Iterable[str]) -> Iterator[RawHands]:
    lines = within_limit(lines, _LEAST_ROW_CHARS)
    first = next(lines, "")
    columns, rows = rows_in(chain([first], lines))
    before, *hands = _hands(rows)
    if played := [found for row in before if (found := _PLAY.search(row.entry))]:
        number = played[-1][1] or stem(source)
        line = min(row.line for row in before)
        yield RawHands.of(Unreadable(source, number, line, bad("site.no-start").says))
    elif not hands:
        raise bad("site.no-start")
    if given := _SETTING.fullmatch(first):
        settings = [Setting(given[1], given[2], given[3], bool(given[4]))] * len(hands)
    else:
        settings = _settings(before, hands)
    for hand, setting in zip(hands, settings, strict=True):
        # Only the game's first hand has the rows before it, so that any download gives it the same.
        lead = before if hand is hands[0] and not played and _number(hand) == "1" else []
        size = sum([len(row.raw) + STRING_OVERHEAD for row in lead + hand])
        rest = [*map(tuple, lead)], [*map(tuple, hand)], tuple(setting)  # Tuples pickle faster.
        yield RawHands(size, _read, (source, columns.heading, size, *rest))


def _hands(rows: list[Row]) -> list[list[Row]]:
    """The rows before the first hand, and then each hand's."""
    hands: list[list[Row]] = [[]]
    for row in rows:
        if row.entry.startswith(START):
            hands.append([])
        hands[-1].append(row)
    return hands


def _number(hand: list[Row]) -> str:
    found = NUMBER.match(hand[0].entry)
    return found[1] if found else ""


def _read(
    source: str, heading: str, size: int, lead: list[Row], hand: list[Row], setting: Setting
) -> list[Record | Unreadable]:
    lead, hand, setting = [*map(Row._make, lead)], [*map(Row._make, hand)], Setting(*setting)
    in_file = sorted(lead + hand)
    if size > limits.HAND_CHARS:
        says = records.hand_too_large().says
        return [Unreadable(source, _number(hand) or stem(source), in_file[0].line, says)]
    sheet = sheet_of(lead, hand, setting, in_file[0].line)
    binding = " binding" if setting.binding else ""
    context = f"# owner={setting.owner} blinds={setting.small}/{setting.big}{binding}\n{heading}\n"
    return [record_of(sheet, source, "\n".join([row.raw for row in in_file]) + "\n", context)]


def _settings(before: list[Row], hands: list[list[Row]]) -> list[Setting]:
    owners = iter(_owners(hands))
    announced, rows = [], before
    blinds = _Blinds()
    for hand in hands:
        for row in rows:
            if row.entry.startswith("The game's") and (new := _NEW_BLIND.match(row.entry)):
                blinds = blinds._replace(**{new[1]: new[2]})
        announced.append(blinds)
        rows = hand
    settings = []
    for blinds, pairs in groupby(zip(announced, hands, strict=True), lambda pair: pair[0]):
        level = [hand for _, hand in pairs]
        usual = _usual_blinds(level)
        # Early logs announce blinds in cents. A change may come too late for the next hand.
        agree = all(_digits(a) == _digits(b) for a, b in zip(blinds, usual, strict=True))
        binding = agree and all(usual)
        settings += [Setting(next(owners), *usual, binding and at > 0) for at in range(len(level))]
    return settings


def _digits(amount: str) -> str:
    return amount.replace(".", "").lstrip("0")


def _usual_blinds(hands: list[list[Row]]) -> _Blinds:
    """The commonest small and big blind that were posted in full."""
    posted: dict[str, Counter[str]] = {"small": Counter(), "big": Counter()}
    for row in chain.from_iterable(hands):
        if "blind of" in row.entry and (found := _BLIND.search(row.entry)):
            posted[found[1]][found[2]] += 1
    return _Blinds(*(max(sizes, key=sizes.__getitem__, default="") for sizes in posted.values()))


def _owners(hands: list[list[Row]]) -> list[str]:
    """For each hand, the id of the player who downloaded the log, or empty if no show tells it."""
    first_id: dict[str, str] = {}  # For an id that a login gave, the one that it replaced.
    logins: list[tuple[int, str]] = []
    evidence: Counter[str] = Counter()
    for at, hand in enumerate(hands):
        own: list[str] = []
        for row in hand:
            entry = row.entry
            if entry.startswith(_OWN_CARDS):
                own = entry[len(_OWN_CARDS) :].split(", ")
            elif own and " shows a " in entry and (shown := _SHOWN.search(entry)):
                # The owner's own show gives the same cards, and nobody else's does.
                fits = set(shown[2].split(", ")) <= set(own)
                evidence[first_id.get(shown[1], shown[1])] += 1 if fits else -1
            elif "changed the ID" in entry and (login := _NEW_ID.search(entry)):
                first_id[login[2]] = first_id.get(login[1], login[1])
                logins.append((at, login[2]))
    likely = [player for player, weight in evidence.items() if weight > 0]
    if not likely and not logins:
        likely = [player for player in _seated_with_cards(hands) if player not in evidence]
    owners = [likely[0] if len(likely) == 1 else ""] * len(hands)
    for at, new in logins:
        if first_id[new] == owners[0]:
            owners[at + 1 :] = [new] * (len(hands) - at - 1)
    return owners


def _seated_with_cards(hands: list[list[Row]]) -> set[str]:
    """The ids of those who were dealt in to just the hands that give the owner's cards."""
    with_cards: list[set[str]] = []
    without: set[str] = set()
    for hand in hands:
        stacks = (row.entry for row in hand if row.entry.startswith("Player stacks"))
        seated = set(_SEATED.findall(next(stacks, "")))
        if any(row.entry.startswith(_OWN_CARDS) for row in hand):
            with_cards.append(seated)
        elif any("-- ending" in row.entry for row in hand):
            without |= seated
    return set.intersection(*with_cards) - without if with_cards else set()
