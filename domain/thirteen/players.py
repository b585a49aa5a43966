"""One player's part in a hand, and where it leaves them before anyone is compared."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import chain

from msgspec import Struct, field

from cardspeak.domain.cards import JOKER, RANKS, UNKNOWN, Cards
from cardspeak.domain.evaluators import Category
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import UNDETERMINED, Finding, Gap, Rule, Severity
from cardspeak.domain.phrases import Faces, Phrase, Value, say
from cardspeak.domain.thirteen import jokers
from cardspeak.domain.thirteen.house import ROW_NAMES, Natural, ThirteenRules
from cardspeak.domain.thirteen.naturals import THREE_SETS, held_naturals, points_for, set_as
from cardspeak.domain.thirteen.rows import Row, front_fouls, middle_fouls, plain_front

FOUL = Rule("foul", Severity.RULING, cites="十三支: rows")
FOUL_ACCEPTED = Rule("foul-accepted", Severity.VIOLATION, cites="十三支: rows")
FALSE_DECLARATION = Rule("false-declaration", Severity.RULING, cites="十三支: naturals")
TIMEOUT = Rule("timeout", Severity.RULING, cites="house rule: timeout")
TIME_LIMIT = Rule("time-limit", Severity.VIOLATION, cites="house rule: time_limit")
SURRENDER = Rule("surrender", Severity.RULING, cites="house rule: surrender")
SURRENDER_ACCEPTED = Rule("surrender-accepted", Severity.VIOLATION, cites="house rule: surrender")


class Player(Struct):
    seat: Seat
    name: str
    dealt: Cards | None = None
    rows: tuple[Cards, ...] | None = None
    jokers_as: Cards = ()
    declares: Natural | None = None
    surrenders: bool = False
    timed_out: bool = False
    seconds: Decimal | None = None
    events: dict[str, int] = field(default_factory=dict)  # The index of each fact above.

    @property
    def arranged(self) -> Cards:
        return tuple(chain(*self.rows or ()))

    @property
    def cards(self) -> Cards:
        return self.arranged if self.dealt is None else self.dealt

    def must_set_rows(self, rules: ThirteenRules) -> bool:
        """Whether the table is waiting for their rows, going only by what everyone has seen."""
        forfeited = self.timed_out and rules.timeout == "foul"
        return self.rows is None and not (self.surrenders or forfeited)

    def found(self, rule: Rule, about: str, kind: str = "", /, **values: Value) -> Finding:
        return rule.found(self.events.get(about), self.seat, kind, player=self.name, **values)


class Standing(Struct):
    natural: Natural | None = None
    rows: Sequence[Row] | None = None  # None where the rows are not read.
    fouled: bool = False
    findings: list[Finding] = field(default_factory=list)
    lacks: Finding | None = None  # Why the player cannot be scored.
    waiting: bool = False  # The record stops before their cards or rows.
    surrendered: bool = False


def standing(player: Player, rules: ThirteenRules) -> Standing:
    """Whether a player with well-formed cards has a natural, fouls, or has rows to compare."""
    result = Standing(findings=_check_clock(player, rules))
    if player.surrenders:
        result.surrendered, result.fouled = bool(rules.surrender), not rules.surrender
        rule = SURRENDER if rules.surrender else SURRENDER_ACCEPTED
        result.findings.append(player.found(rule, "surrenders"))
        return result
    cards, arranged = player.cards, player.arranged
    if not cards:
        result.lacks, result.waiting = player.found(UNDETERMINED, "", Gap.NO_CARDS), True
        return result
    if UNKNOWN in cards or UNKNOWN in arranged:
        about = "dealt" if UNKNOWN in (player.dealt or ()) else "rows"
        result.lacks = player.found(UNDETERMINED, about, Gap.UNKNOWN_CARD)

    held = [] if UNKNOWN in cards else held_naturals(cards, rules)
    if rules.natural_rows:
        held = [each for each in held if each not in THREE_SETS or _may_be_set(player, each, rules)]
    if rules.natural_claim == "automatic":
        if held:
            result.natural = max(held, key=lambda each: points_for(each, cards, rules))
    elif player.declares in held:
        result.natural = player.declares
    elif UNKNOWN in cards and player.declares in dict(rules.naturals):
        return result  # The declaration may be true, and a natural needs no rows.
    elif player.declares is not None:
        how = "not-held" if player.declares in dict(rules.naturals) else "not-played"
        natural = say(f"natural.{player.declares}")
        result.findings.append(player.found(FALSE_DECLARATION, "declares", how, natural=natural))
        result.fouled = rules.false_declaration == "foul"
    if rules.natural_rows and result.natural in THREE_SETS and player.rows is None:
        result.natural = None  # Only the rows can show whether it counts.
    if result.natural is not None:
        return result

    result.fouled |= player.timed_out and rules.timeout == "foul"
    if result.fouled:
        return result

    if player.rows is None:
        result.lacks = result.lacks or player.found(UNDETERMINED, "dealt", Gap.NO_ROWS)
        result.waiting = True
    elif UNKNOWN not in arranged:
        _read_rows(player, player.rows, rules, result)
    return result


def _may_be_set(player: Player, natural: Natural, rules: ThirteenRules) -> bool:
    """Whether the player's rows are that natural's sets and do not foul, or are not known."""
    if player.rows is None:
        return player.must_set_rows(rules)
    if UNKNOWN in player.arranged:
        return True
    if not set_as(natural, player.rows, rules):
        return False
    as_rows = Standing()
    _read_rows(player, player.rows, rules, as_rows)
    return as_rows.rows is not None and not as_rows.fouled


def name_category(row: Row) -> Phrase:
    """The name of a row's category. Trips in the front have a name of their own: 衝三."""
    in_front = row.category is Category.TRIPS and len(row.ranks) == 1
    return say("row.front-trips" if in_front else f"row.{row.category}")


def describe(row: Row) -> Phrase:
    return say("row.described", category=name_category(row), leading=RANKS[row.ranks[0]])


def _read_rows(
    player: Player, cards: tuple[Cards, ...], rules: ThirteenRules, result: Standing
) -> None:
    forbidden: Cards = ()
    if rules.joker_choice == "declared" and (wild := player.arranged.count(JOKER)):
        if len(player.jokers_as) != wild or max(player.jokers_as) >= UNKNOWN:
            result.lacks = player.found(UNDETERMINED, "rows", Gap.UNDECLARED_JOKERS, count=wild)
            return
        result.rows, forbidden = jokers.declared_rows(cards, player.jokers_as, rules)
    else:
        result.rows = jokers.best_rows(cards, rules)

    if forbidden:
        cause: Phrase | None = say("foul.forbidden-joker", cards=Faces(forbidden))
    else:
        cause = foul_cause(cards, result.rows, rules)
    if cause is None:
        return
    result.fouled = True
    if player.timed_out:
        result.findings.append(player.found(FOUL_ACCEPTED, "rows", "automatic", cause=cause))
    else:
        rule = FOUL_ACCEPTED if rules.foul == "reject" else FOUL
        result.findings.append(player.found(rule, "rows", cause=cause))


def foul_cause(
    cards: tuple[Cards, ...], rows: Sequence[Row], rules: ThirteenRules
) -> Phrase | None:
    """Which row beats the one behind it, if any does."""
    front, middle, back = rows
    if middle_fouls(middle, back, rules):
        return beats(1, 2, cards, rows, equal=middle == back)
    if not front_fouls(front, middle, rules):
        return None
    front = plain_front(front, rules)
    level = (front.place, front.ranks[0]) == (middle.place, middle.ranks[0])
    return beats(0, 1, cards, (front, middle), equal=level and rules.front_vs_middle == "leading")


def beats(
    upper: int, lower: int, cards: tuple[Cards, ...], rows: Sequence[Row], *, equal: bool
) -> Phrase:
    first, second = (
        say(
            "row.named",
            row=say(f"row.{ROW_NAMES[n]}"),
            cards=Faces(cards[n]),
            hand=describe(rows[n]),
        )
        for n in (upper, lower)
    )
    return say("foul.equals" if equal else "foul.beats", upper=first, lower=second)


def _check_clock(player: Player, rules: ThirteenRules) -> list[Finding]:
    findings = []
    if player.timed_out:
        findings.append(player.found(TIMEOUT, "clock", f"thirteen-{rules.timeout}"))
    seconds, limit = player.seconds, rules.time_limit
    if limit and seconds is not None and (seconds < limit if player.timed_out else seconds > limit):
        how = "early" if player.timed_out else "late"
        findings.append(player.found(TIME_LIMIT, "clock", how, seconds=seconds, limit=limit))
    return findings
