"""What the writers of PHH, OHH and Parquet share, and the check that a hand reads back the same."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache

from msgspec import Struct

from cardspeak.domain import games
from cardspeak.domain.facts import Fact, Part
from cardspeak.domain.findings import Severity
from cardspeak.domain.money import MAX_SCALE, Chips
from cardspeak.domain.phrases import Value, say
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.hand import PokerHand, play_poker
from cardspeak.domain.poker.moves import KILL, WAGERS
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.input.records import CardspeakError, Unreadable
from cardspeak.formats.input.toml import Fields
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.presets import nearest_preset
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.replay import rule_on
from cardspeak.projections.ruling import Ruling

# The facts that neither standard PHH nor OHH has words for.
INCIDENTS = frozenset(kind for kind in f.KINDS if kind.part in (Part.INCIDENT, Part.CONDUCT))
_FORCED = frozenset(f.Forced)


class HandLabel(Struct, frozen=True):
    """What a store knows of a hand besides its facts."""

    id: str
    hand: str
    source: str
    date: str
    records: list[str]  # The ids of all the stored records of this hand that agree.
    contradicts: str | None  # The id of the hand's first record, if this one conflicts with it.


class Inexpressible(CardspeakError):
    """The format cannot hold this hand, so an export leaves the hand out and counts it."""

    def __init__(self, reason: str, /, **values: Value) -> None:
        super().__init__(say(f"left-out.{reason}", **values))
        self.reason = reason


def would_change(part: str) -> Inexpressible:
    return Inexpressible("changed", part=say(f"left-out.part.{part}"))


def winnings(ruling: Ruling) -> list[Chips] | None:
    """What the rules give each seat from the pots, or None if that cannot be known."""
    if ruling.net is None or any(pot.won is None for pot in ruling.pots):
        return None
    return [ruling.won_by(seat) for seat in range(len(ruling.net))]


def payouts(hand: PokerHand, ruling: Ruling) -> list[Chips] | None:
    """What the record says each seat was paid from the pots, or else what the rules give."""
    if (won := winnings(ruling)) is not None and ruling.pots:
        owed, for_cash_out = ruling.owed, ruling.underpriced or {}
        return [
            chips - owed.get(seat, 0) + for_cash_out.get(seat, 0) for seat, chips in enumerate(won)
        ]
    readings = PotLedger(hand).readings
    return [chips or 0 for chips in readings[0]] if readings else None


def stated_rake(hand: PokerHand) -> Chips | None:
    """The stated rake and fees, less any that only the house rules (also exported) state."""
    ledger = PotLedger(hand)
    return None if ledger.stated_rake is None else ledger.stated_rake - ledger.fee


def stated_fees(hand: PokerHand) -> Chips:
    return hand.claims.stated_fees * PotLedger(hand).rescale


@lru_cache(maxsize=256)
def rules_field(rules: games.HouseRules, site: str) -> str | Fields:
    """The value of a record's `_rules` field: a preset's name, or a table that extends one."""
    name, changed = nearest_preset(rules, site)
    return {"extends": name, **changed} if changed else name


def hand_number(label: HandLabel, hand: PokerHand) -> str:
    """The hand's name for export. An unnumbered hand is named by its place in its file, which
    beside a site's name would pass for the site's number, so the hand's id is used instead."""
    details = hand.opening.details
    misleads = details.site and not details.number and label.hand.isdecimal()
    return label.id if misleads else label.hand


def check_facts(hand: PokerHand, lacking: Mapping[type[Fact], str]) -> None:
    """Raise Inexpressible for an unread money line, or a fact that `lacking` maps to a reason."""
    for fact in hand.facts:
        if type(fact) in lacking:
            raise Inexpressible(lacking[type(fact)])
        if isinstance(fact, f.Unread) and fact.could_move_money:
            raise Inexpressible("unread-line")


def round_trip_checked(hand: PokerHand, ruling: Ruling, text: str) -> str:
    """Returns `text` if reading it gives the same play and ruling, and raises if it does not."""
    record, *others = read_text(text, "export")
    family = games.family_of(hand.opening)
    if others or isinstance(record, Unreadable) or games.family_of(record.opening) is not family:
        raise Inexpressible("unreadable")
    reread = play_poker(record.facts)
    before, after = _essentials(hand, ruling), _essentials(reread, rule_on(reread))
    for part in before:
        if before[part] != after[part]:
            raise would_change(part)
    return text


def _essentials(hand: PokerHand, ruling: Ruling) -> dict[str, object]:
    """What a round trip must keep, at one scale. Notes and the names of forced bets may change."""
    opening = hand.opening
    unit: int = 10 ** (MAX_SCALE - opening.scale)
    ruled_unit: int = 10 ** (MAX_SCALE - ruling.scale)
    posts: Counter[tuple[int | None, bool]] = Counter()
    wagers = []
    for move in hand.moves:
        if move.action in _FORCED:
            posts[move.seat, move.action in DEAD_MONEY] += move.amount * unit
        elif move.action in WAGERS or move.action == KILL:
            wagers.append((move.street, move.seat, move.action, move.amount * unit))

    def by_seat(amounts: Mapping[int, Chips]) -> dict[int, Chips]:
        return {seat: chips * ruled_unit for seat, chips in amounts.items() if chips}

    found = [each for each in ruling.findings if each.rule.severity is not Severity.NOTE]
    return {
        "game": (opening.game, opening.limit, opening.hole_cards, opening.rules, hand.board.count),
        "players": (opening.players, [stack and stack * unit for stack in opening.stacks]),
        "posts": +posts,  # Unary plus drops a Counter's zeros.
        "play": (wagers, hand.board.runs, hand.cards.up, hand.cards.discards),
        "pots": [(pot.amount * ruled_unit, pot.eligible) for pot in ruling.pots],
        "findings": Counter((each.rule.id, each.rule.severity, each.seat) for each in found),
        "verdict": (ruling.verdict, ruling.status),
        "result": (
            [pot.won and by_seat(pot.won) for pot in ruling.pots],
            ruling.net and [chips * ruled_unit for chips in ruling.net],
            ruling.rake and ruling.rake * ruled_unit,
            by_seat(ruling.owed),
            ruling.showdown_order,
        ),
    }
