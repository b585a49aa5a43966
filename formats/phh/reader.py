"""Reads a PHH hand into facts. A fault in the record is kept for the engine to find."""

import re
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Final

from cardspeak.domain import money
from cardspeak.domain.facts import MAX_EVENTS, Details, Fact, HandClosed, UnsupportedHand
from cardspeak.domain.games import POKER
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.facts import FinishingStack
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import VARIANTS, Game, Limit
from cardspeak.formats import presets
from cardspeak.formats.input import toml, toml_fields
from cardspeak.formats.input.records import BadInput, bad, check_players, nearest, quote
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.input.toml_fields import (
    DETAILS,
    as_text,
    as_whole,
    flag_of,
    list_of,
    text_of,
)
from cardspeak.formats.notation import coin_places
from cardspeak.formats.phh.actions import action_reader, join_boards, places_in
from cardspeak.formats.phh.amounts import PhhAmounts, read_amounts, read_stakes
from cardspeak.formats.phh.stud import turn_cards_up
from cardspeak.formats.poker import check_card_counts, usual_hole_count

_LIMITS = {"N": Limit.NO_LIMIT, "P": Limit.POT_LIMIT, "F": Limit.FIXED_LIMIT}
CODES: Final = {
    letter + variant.code: (limit, game)
    for letter, limit in _LIMITS.items()
    for game, variant in VARIANTS.items()
    if variant.allows(limit)
}

# Optional fields that change a result. A misspelling of one is an error, and is not ignored.
_DECISIVE = (
    "finishing_stacks",
    "winnings",
    "ante_trimming_status",
    "currency",
    "_rules",
    "_boards",
)
_TAKEN: Final = ("_stated_rake", "_stated_fees")  # PHH itself has no field for either.
KNOWN_KEYS: Final[frozenset[str]] = DETAILS.union(
    _DECISIVE,
    ("variant", "antes", "blinds_or_straddles", "min_bet", "small_bet", "big_bet", "actions"),
    ("starting_stacks", "hand", "players", "currency_symbol", "seat_count", "level", "_expect"),
    ("author", "event", "url", "address", "city", "region", "postal_code", "country"),
    ("time_limit", "time_banks", "_id", "_contradicts", "_limit_unknown", "bring_in"),
    _TAKEN,
)
_STUD_BETS: Final[tuple[str, ...]] = ("small_bet", "big_bet", "bring_in")
_BOARDS: Final = range(1, 11)
_USUAL_RULES: Final = PokerRules()
# A placeholder that several players of an anonymous table may share.
_PLACEHOLDER: Final = re.compile(
    r"(?i)\W*(?:anon(?:ymous)?|unknown|hidden|deleted|redacted|villain|opponent|player|n/?a|x+"
    r"|匿名|玩家)?\W*"
)
_FINISHING_STACK: Final = FinishingStack  # Compiled code finds a Final name more quickly.
_CLOSED: Final = HandClosed()
_INDEXES: Final = list(range(MAX_EVENTS))


def read(fields: Fields, code: str, text: str) -> tuple[list[Fact], Callable[[], list[int]]]:
    """The hand's facts, and a function that finds their lines in `text`."""
    details = toml_fields.read_details(fields)
    if code not in CODES:
        if not re.fullmatch(r"\w[\w/ '-]*", code):
            close = nearest(code, [*CODES, "13"])
            raise bad("variant", "variant", value=quote(code), nearest=close)
        return _unsupported(fields, details, code)
    if not KNOWN_KEYS.issuperset(fields):
        _check_spelling(fields)
    limit, game = CODES[code]
    variant = VARIANTS[game]
    boards = as_whole(fields["_boards"], "_boards", _BOARDS) if "_boards" in fields else 1
    if boards > 1 + variant.allows_two_boards:
        return _unsupported(fields, details, f"{code}, _boards = {boards}")
    is_fixed = limit is Limit.FIXED_LIMIT
    if "_limit_unknown" in fields and flag_of(fields, "_limit_unknown") and not is_fixed:
        limit = Limit.UNKNOWN
    rules = presets.rules_in_file(fields.get("_rules"), PokerRules) or _USUAL_RULES
    count = len(list_of(fields, "starting_stacks"))
    if count not in (allowed := f.player_counts(variant)):
        raise bad("players", "starting_stacks", count=count, least=allowed[0], most=allowed[-1])

    lines, indexes, scale = _action_lines(fields)
    if details.currency or "currency_symbol" in fields:
        scale = max(scale, coin_places(details.currency, text_of(fields, "currency_symbol")))
    taken = [
        (key, amount)
        for key in _TAKEN
        if key in fields and (amount := toml_fields.number_of(fields, key)) is not None
    ]
    for _, amount in taken:
        scale = max(scale, money.places(amount))
    bet_keys = _STUD_BETS if variant.is_stud else _STUD_BETS[:2] if is_fixed else ("min_bet",)
    amounts = read_amounts(fields, count, bet_keys, scale)
    trim = flag_of(fields, "ante_trimming_status")
    stakes, posts = read_stakes(amounts.antes, amounts.blinds_or_straddles, amounts.bets, trim)
    actions = _read_actions(lines, indexes, amounts.scale, count, text)
    join_boards(game, boards, actions, indexes)
    if variant.is_stud:
        turn_cards_up(variant, actions, indexes)
    claimed_in, claims = _claims(amounts)
    for key, amount in taken:
        if (chips := money.to_chips(amount, amounts.scale)) > money.MAX_CHIPS:
            raise bad("too-large", key, field=key)
        claims = [*claims, f.RakeTaken(chips, fee=key == "_stated_fees")]

    given = _given_names(fields, count)
    players, holes = _distinct(given), _hole_count(game, actions)
    scale, stacks = amounts.scale, amounts.starting_stacks
    opening = f.PokerStarted(
        details, players, rules, game, limit, holes, scale, stakes, stacks, False, boards > 1
    )
    twice = _seated_twice(given) if details.site and tuple(given) != players else []
    facts = [opening, *posts, *actions, *claims, *twice, _CLOSED]
    check_card_counts(game, facts, "actions")
    return facts, partial(_locate, text, posts, indexes, claimed_in, len(claims), len(twice))


def _unsupported(
    fields: Fields, details: Details, game: str
) -> tuple[list[Fact], Callable[[], list[int]]]:
    opening = UnsupportedHand(details, _players_of_unsupported(fields), game)
    return [opening, _CLOSED], lambda: [0, 0]


def _check_spelling(fields: Fields) -> None:
    from difflib import get_close_matches

    for key in sorted(fields.keys() - KNOWN_KEYS):
        meant = [
            name for name in _DECISIVE if name not in fields and (name[0] == "_" or key[:1] != "_")
        ]
        if close := get_close_matches(key[:100], meant, n=1, cutoff=0.85):
            raise bad("unknown-field", key, field=quote(key), nearest=close[0])


def _given_names(fields: Fields, count: int) -> list[str]:
    given = list_of(fields, "players", count) if "players" in fields else [""] * count
    return [as_text(name, "players") for name in given]


def _distinct(names: list[str]) -> tuple[str, ...]:
    """Make names unique for reports: a blank becomes `p1`, and a shared name `Ann (p1)`."""
    if not all(names):
        names = [name or f"p{seat + 1}" for seat, name in enumerate(names)]
    while _has_repeats(names):
        names = [
            f"{name} (p{seat + 1})" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]
    return tuple(names)


def _has_repeats(names: list[str]) -> bool:
    """With ten names at most, comparing each pair is quicker than making a set."""
    for later in range(1, len(names)):
        if any(names[earlier] == names[later] for earlier in range(later)):
            return True
    return False


def _seated_twice(names: list[str]) -> list[Fact]:
    """A `SeatedTwice` for each repeated name, unless it is a placeholder such as "Anonymous"."""
    if len(names) > 2 and len(set(names)) == 1:  # One name for all is a placeholder.
        return []
    return [
        f.SeatedTwice(seat, names.index(name))
        for seat, name in enumerate(names)
        if names.index(name) < seat and not _PLACEHOLDER.fullmatch(name)
    ]


def _players_of_unsupported(fields: Fields) -> tuple[str, ...]:
    count = len(list_of(fields, "players")) if "players" in fields else 0
    check_players(POKER, max(count, f.MIN_PLAYERS), "players")  # Only the maximum applies.
    return _distinct(_given_names(fields, count))


def _action_lines(fields: Fields) -> tuple[list[str], list[int], int]:
    """The lines that are not just comments, their indexes in `actions`, and the scale needed."""
    lines: list[str] = list_of(fields, "actions")
    if len(lines) > MAX_EVENTS:
        raise bad("too-many-events", "actions", limit=MAX_EVENTS)
    try:
        joined = "".join(lines)
    except TypeError:
        raise bad("type.texts", "actions", field="actions") from None
    indexes = _INDEXES[: len(lines)]
    if "#" in joined or len(joined) > 1024 or any(not line or line.isspace() for line in lines):
        bare = [" ".join(line.partition("#")[0].split()) for line in lines]
        lines, indexes = list(filter(None, bare)), [at for at in indexes if bare[at]]
    fractions = "." in joined or "," in joined or "-" in joined
    return lines, indexes, max(map(places_in, lines), default=0) if fractions else 0


def _read_actions(lines: list[str], at: list[int], scale: int, count: int, text: str) -> list[Fact]:
    reader = action_reader(scale, count)
    actions: list[Fact] = []
    try:
        for line in lines:
            actions.append(reader.read(line))
    except BadInput as error:
        says = say("error.action", action=quote(lines[len(actions)]), cause=error.says)
        index = at[len(actions)]
        raise BadInput(says, line=toml.item_lines(text, "actions", index + 1)[index] + 1) from None
    return actions


def _hole_count(game: Game, actions: list[Fact]) -> int:
    allowed = VARIANTS[game].hole_counts
    if len(allowed) == 1:
        return allowed[0]
    held: Counter[int] = Counter()
    for fact in actions:
        if isinstance(fact, f.HoleCards):
            held[fact.seat] += len(fact.cards)
    return usual_hole_count(game, list(held.values()))


def _claims(amounts: PhhAmounts) -> tuple[str, list[Fact]]:
    """The field that says what was paid, and its facts.

    All zeros mean that nothing was recorded. With an unknown stack, `winnings` is preferred.
    """
    stacks, winnings = amounts.finishing_stacks, amounts.winnings
    counted: list[Fact] = [
        _FINISHING_STACK(seat, stack) for seat, stack in enumerate(stacks) if stack is not None
    ]
    complete = len(counted) == len(stacks) and all(s is not None for s in amounts.starting_stacks)
    if any(stacks) and (complete or not any(winnings)):
        return "finishing_stacks", counted
    return "winnings", [f.Payout(seat, amount) for seat, amount in enumerate(winnings) if amount]


def _locate(
    text: str, posts: list[f.Post], at: list[int], claimed_in: str, claims: int, seated_twice: int
) -> list[int]:
    items = toml.item_lines(text, "actions", at[-1] + 1 if at else 0)
    actions = [items[n] for n in at]
    keys = ["antes" if post.kind is f.Forced.ANTE else "blinds_or_straddles" for post in posts]
    keys += [claimed_in] * claims + ["players"] * seated_twice
    line = {key: toml.line_of(text, key) for key in set(keys)}
    fielded = [line[key] for key in keys]
    lines = [0, *fielded[: len(posts)], *actions, *fielded[len(posts) :]]
    return [*lines, lines[-1]]
