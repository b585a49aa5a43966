"""A hand in the Poker Hand History format (PHH), as facts. It translates and never repairs."""

from collections import Counter
from collections.abc import Callable, Sequence
from decimal import Decimal
from functools import lru_cache, partial
from typing import Any, cast

from cardspeak.domain.facts import MAX_EVENTS, Details, Fact, HandClosed, UnsupportedHand
from cardspeak.domain.money import MAX_CHIPS, Chips, places, to_chips
from cardspeak.domain.phrases import say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.dealing import MAX_RUNS
from cardspeak.domain.poker.house import PokerRules
from cardspeak.domain.poker.variants import VARIANTS, Game, Limit
from cardspeak.formats import presets, toml
from cardspeak.formats.currencies import coin_places
from cardspeak.formats.fields import DETAILS, as_text, flag_of, list_of, read_details, text_of
from cardspeak.formats.notation import Number, read_number
from cardspeak.formats.phh_actions import places_in, read_action
from cardspeak.formats.phh_stakes import read_stakes
from cardspeak.formats.records import BadInput, bad, quote
from cardspeak.formats.toml import Fields

_LIMITS = {"N": Limit.NO_LIMIT, "P": Limit.POT_LIMIT, "F": Limit.FIXED_LIMIT}
_GAMES = {"T": Game.HOLDEM, "S": Game.SHORT_DECK, "O": Game.OMAHA, "O/8": Game.OMAHA_HI_LO}
CODES = {a + b: (limit, game) for a, limit in _LIMITS.items() for b, game in _GAMES.items()}

# Optional fields that change a result, so that a misspelling must not pass for a field of no use.
_DECISIVE = ("finishing_stacks", "winnings", "ante_trimming_status", "currency", "_rules")
_KNOWN = DETAILS.union(
    _DECISIVE,
    ("variant", "antes", "blinds_or_straddles", "min_bet", "small_bet", "big_bet", "actions"),
    ("starting_stacks", "hand", "players", "currency_symbol", "seat_count", "level", "_expect"),
    ("author", "event", "url", "address", "city", "region", "postal_code", "country"),
    ("time_limit", "time_banks"),
)
_CLOSED = HandClosed()
_WAGERS = (f.Fold, f.Call, f.Bet, f.Pushed, f.TimedOut, f.Disconnected)

Place = str | int  # A field, or an index into `actions`.


def read(fields: Fields, code: str, text: str) -> tuple[list[Fact], Callable[[], list[int]]]:
    """The hand's facts, and a way to find their lines in `text`."""
    details = read_details(fields)
    if code not in CODES:
        return [UnsupportedHand(details, _any_players(fields), code), _CLOSED], lambda: [0, 0]
    if not _KNOWN.issuperset(fields):
        _check_spelling(fields)
    limit, game = CODES[code]
    rules = presets.rules_of_record(fields.get("_rules"), PokerRules)
    count = len(list_of(fields, "starting_stacks"))
    if not f.MIN_PLAYERS <= count <= f.MAX_PLAYERS:
        raise bad(
            "players", "starting_stacks", count=count, least=f.MIN_PLAYERS, most=f.MAX_PLAYERS
        )

    lines, places_of_lines = _action_lines(fields)
    scale, chips = _amounts(fields, count, limit, details, lines)
    bets = tuple(chips[key][0] for key in _bet_keys(limit))
    trim = flag_of(fields, "ante_trimming_status")
    stakes, posts = read_stakes(chips["antes"], chips["blinds_or_straddles"], bets, trim)
    actions = _read_actions(lines, places_of_lines, scale, count, text)
    _join_boards(actions, places_of_lines)
    claimed_in, claims = _claims(chips)

    opening = f.PokerStarted(
        details,
        _players(fields, count),
        rules,
        game,
        limit,
        _hole_cards(game, actions),
        scale,
        stakes,
        chips["starting_stacks"],
    )
    facts = [opening, *posts, *actions, *claims, _CLOSED]
    return facts, partial(_locate, text, posts, places_of_lines, claimed_in, len(claims))


def _check_spelling(fields: Fields) -> None:
    from difflib import get_close_matches

    for key in sorted(fields.keys() - _KNOWN):
        meant = [
            name for name in _DECISIVE if name not in fields and (name[0] == "_" or key[:1] != "_")
        ]
        if close := get_close_matches(key[:100], meant, n=1, cutoff=0.85):
            raise bad("unknown-field", key, field=quote(key), nearest=close[0])


def _players(fields: Fields, count: int) -> tuple[str, ...]:
    """Reports go by name, so a name that two players share gets their positions added."""
    given = list_of(fields, "players", count) if "players" in fields else [""] * count
    names = [as_text(name, "players") or f"p{seat + 1}" for seat, name in enumerate(given)]
    while len(set(names)) < count:
        names = [
            f"{name} (p{seat + 1})" if names.count(name) > 1 else name
            for seat, name in enumerate(names)
        ]
    return tuple(names)


def _any_players(fields: Fields) -> tuple[str, ...]:
    count = len(list_of(fields, "players")) if "players" in fields else 0
    if count > f.MAX_PLAYERS:
        raise bad("players", "players", count=count, least=f.MIN_PLAYERS, most=f.MAX_PLAYERS)
    return _players(fields, count)


def _bet_keys(limit: Limit) -> tuple[str, ...]:
    return ("small_bet", "big_bet") if limit is Limit.FIXED_LIMIT else ("min_bet",)


def _amounts(
    fields: Fields, count: int, limit: Limit, details: Details, lines: list[str]
) -> tuple[int, dict[str, tuple[Any, ...]]]:
    """The hand's scale, and its lists of amounts in chips. An unknown stack is None."""
    numbers: dict[str, Sequence[Number | None]] = {}
    scale = coin_places(details.currency, text_of(fields, "currency_symbol"))
    optional = [key for key in ("finishing_stacks", "winnings") if key in fields]
    for key in ("starting_stacks", "antes", "blinds_or_straddles", *optional, *_bet_keys(limit)):
        values = (
            [fields[key]] if key.endswith("_bet") and key in fields else list_of(fields, key, count)
        )
        if set(map(type, values)) != {int} or min(values) < 0:
            values = [_number(value, key) for value in values]
            scale = max([scale, *(places(value) for value in values if isinstance(value, Decimal))])
        if 0 in values and key.endswith(("starting_stacks", "_bet")):
            raise bad("zero", key, field=key)
        numbers[key] = values
    joined = "".join(lines)
    if "." in joined or "," in joined:
        scale = max(scale, *map(places_in, lines))
    return scale, {key: _in_chips(tuple(values), scale, key) for key, values in numbers.items()}


def _number(value: object, key: str) -> Number | None:
    if key.endswith("_stacks") and str(value).lower() in ("infinity", "inf"):
        return None
    return read_number(value, key, signed=key in ("blinds_or_straddles", "finishing_stacks"))


@lru_cache(maxsize=1024)
def _in_chips(values: tuple[Number | None, ...], scale: int, key: str) -> tuple[Chips | None, ...]:
    chips = tuple([None if value is None else to_chips(value, scale) for value in values])
    if any(abs(amount or 0) > MAX_CHIPS for amount in chips):
        raise bad("too-large", key, field=key)
    return chips


def _action_lines(fields: Fields) -> tuple[list[str], list[int]]:
    """The lines that are more than commentary, and where each stands in the list."""
    lines = list_of(fields, "actions")
    if len(lines) > MAX_EVENTS:
        raise bad("too-many-events", "actions", limit=MAX_EVENTS)
    if not {str}.issuperset(map(type, lines)):
        raise bad("type.texts", "actions", field="actions")
    joined = "".join(lines)
    if "#" not in joined and len(joined) < 1024 and all(map(str.strip, lines)):
        return lines, list(range(len(lines)))
    bare = [" ".join(line.partition("#")[0].split()) for line in lines]
    return [line for line in bare if line], [at for at, line in enumerate(bare) if line]


def _read_actions(lines: list[str], at: list[int], scale: int, count: int, text: str) -> list[Fact]:
    actions: list[Fact] = []
    try:
        for line in lines:
            actions.append(read_action(line, scale, count))
    except BadInput as error:
        says = say("error.action", action=quote(lines[len(actions)]), cause=error.says)
        raise BadInput(says, line=_action_line(text, at[len(actions)]) + 1) from None
    return actions


def _join_boards(actions: list[Fact], at: list[int]) -> None:
    """A flop may be written a card at a time, and a board run again is just more cards."""
    boards = [n for n, fact in enumerate(actions) if type(fact) is f.Board]
    cards = [cast(f.Board, actions[n]).cards for n in boards]
    sizes = list(map(len, cards))
    if sum(sizes) > 5:
        last_wager = max(
            (n for n, fact in enumerate(actions) if isinstance(fact, _WAGERS)), default=-1
        )
        common = sum(size for n, size in zip(boards, sizes, strict=True) if n < last_wager)
        runs, rest = divmod(sum(sizes) - common, 5 - common) if common in (0, 3, 4) else (0, 1)
        if not rest and 1 < runs <= MAX_RUNS and _is_all_in_runout(sizes, common, runs):
            first = next(n for n in boards if n > last_wager)
            actions.insert(first, f.RunAgreed(runs))
            at.insert(first, at[first])
    elif sizes[:3] == [1, 1, 1] and boards[2] - boards[0] == 2:
        first = boards[0]
        actions[first : first + 3] = [f.Board(cards[0] + cards[1] + cards[2])]
        del at[first + 1 : first + 3]


def _is_all_in_runout(sizes: list[int], common: int, runs: int) -> bool:
    streets = [3, 1, 1]
    shared = (0, 3, 4).index(common)
    return sizes == streets[:shared] + streets[shared:] * runs


def _hole_cards(game: Game, actions: list[Fact]) -> int:
    """As many as most players hold, and the fewer in a tie."""
    allowed = VARIANTS[game].hole_counts
    if len(allowed) == 1:
        return allowed[0]
    held: Counter[int] = Counter()
    for fact in actions:
        if isinstance(fact, f.HoleCards):
            held[fact.seat] += len(fact.cards)
    return max(allowed, key=list(held.values()).count)


def _claims(chips: dict[str, tuple[Any, ...]]) -> tuple[str, Sequence[Fact]]:
    """All zeros mean that none were recorded, and an unknown stack cannot show a payout."""
    stacks, winnings = chips.get("finishing_stacks", ()), chips.get("winnings", ())
    complete = None not in stacks and None not in chips["starting_stacks"]
    if any(stacks) and complete:
        return "finishing_stacks", list(map(_finishing_stack, range(len(stacks)), stacks))
    if any(winnings):
        return "winnings", [
            f.Payout(seat, amount) for seat, amount in enumerate(winnings) if amount
        ]
    known = [
        f.FinishingStack(seat, stack) for seat, stack in enumerate(stacks) if stack is not None
    ]
    return "finishing_stacks", known if any(stacks) else []


_finishing_stack = lru_cache(maxsize=4096)(f.FinishingStack)


def _action_line(text: str, index: int) -> int:
    lines = toml.item_lines(text, "actions")
    return lines[index] if index < len(lines) else toml.line_of(text, "actions")


def _locate(
    text: str, posts: list[f.Post], at: list[int], claimed_in: str, claims: int
) -> list[int]:
    items = toml.item_lines(text, "actions")
    actions = [items[n] if n < len(items) else toml.line_of(text, "actions") for n in at]
    keys = ["antes" if post.kind is f.Forced.ANTE else "blinds_or_straddles" for post in posts]
    keys += [claimed_in] * claims
    line = {key: toml.line_of(text, key) for key in set(keys)}
    fielded = [line[key] for key in keys]
    lines = [0, *fielded[: len(posts)], *actions, *fielded[len(posts) :]]
    return [*lines, lines[-1]]
