"""Points between two players. The layers are in the order of scoring."""

from collections.abc import Sequence
from itertools import combinations
from typing import TypeVar

from msgspec import Struct, field

from cardspeak.domain.cards import ACE, JOKER, SUITS, Card
from cardspeak.domain.evaluators import Category
from cardspeak.domain.facts import Seat
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ROW_NAMES, Natural, ThirteenRules
from cardspeak.domain.thirteen.naturals import points_for, table_of, tie_ranks
from cardspeak.domain.thirteen.players import Player, Standing
from cardspeak.domain.thirteen.rows import Ranks, Row

LAYERS = (
    "surrender",
    "natural",
    "foul",
    "rows",
    "royalties",
    "majority",
    "scoop",
    "scoop_cap",
    "home_run",
    "cap",
    "horse",
    "aces",
)

ENTRIES = [{category: f"{row}.{category}" for category in Category} for row in ROW_NAMES]
_Compared = TypeVar("_Compared", int, Ranks, Row)
_NO_POINTS = dict.fromkeys(LAYERS, 0)


class Pair(Struct):
    """Everything as the first player sees it. What one gains the other loses."""

    first: Seat
    second: Seat
    results: tuple[int, ...] = (0, 0, 0)
    layers: dict[str, int] = field(default_factory=_NO_POINTS.copy)
    royalties: list[tuple[Seat, int, int]] = field(default_factory=list)  # Holder, row, points.
    compared: bool = False
    forfeit: bool = False  # A fouled player lost all three rows.
    scooper: Seat | None = None
    home_run: bool = False

    @property
    def total(self) -> int:
        return sum(self.layers.values())


class Scorer:
    def __init__(
        self, hand: ThirteenHand, rules: ThirteenRules, standings: Sequence[Standing]
    ) -> None:
        self.rules, self.players, self.standings = rules, hand.players, standings
        self.banker, self.horse = hand.opening.banker, hand.horse_under(rules)
        self._naturals = sum([standing.natural is not None for standing in standings])
        entries = dict(rules.royalties)
        self._entries = [  # For each seat, its rows that have a royalty.
            [
                (n, points)
                for n, row in enumerate(standing.rows or ())
                if (points := entries.get(ENTRIES[n][row.category]))
            ]
            for standing in standings
        ]

    def pairs(self) -> list[Pair]:
        pairs = [
            Pair(first, second)
            for first, second in combinations(range(len(self.players)), 2)
            if self.rules.mode == "all-pairs" or self.banker in (first, second)
        ]
        for pair in pairs:
            if not (self._surrender(pair) or self._natural(pair) or self._foul(pair)):
                self._rows(pair)
                self._royalties(pair)
                self._majority(pair)
                self._scoop(pair)
                self._scoop_cap(pair)
        scoopers = [pair.scooper for pair in pairs]
        for pair in pairs:
            self._home_run(pair, scoopers)
            self._cap(pair)
            self._horse(pair)
            self._aces(pair)
        return pairs

    def _surrender(self, pair: Pair) -> bool:
        """True if a surrender settles the pair."""
        mine, theirs = self.standings[pair.first], self.standings[pair.second]
        if not (mine.surrendered or theirs.surrendered):
            return False
        if not (mine.fouled or theirs.fouled):
            side = theirs.surrendered - mine.surrendered
            pair.layers["surrender"] = side * self.rules.surrender
        return True

    def _natural(self, pair: Pair) -> bool:
        """True if a natural settles the pair."""
        mine, theirs = self.standings[pair.first].natural, self.standings[pair.second].natural
        if mine is None and theirs is None:
            return False
        rules, clash = self.rules, self.rules.natural_clash
        ours = points_for(mine, self.players[pair.first].cards, rules) if mine else 0
        others = points_for(theirs, self.players[pair.second].cards, rules) if theirs else 0
        lead = ours - others
        if mine is None or theirs is None:
            pair.layers["natural"] = lead
        elif mine is theirs and not lead and rules.natural_tie == "cards":
            pair.layers["natural"] = self._better_cards(pair, mine) * ours
        elif clash == "difference":
            pair.layers["natural"] = lead
        elif clash != "push":
            if not lead and clash == "ranked":
                lead = table_of(rules).index(theirs) - table_of(rules).index(mine)
            pair.layers["natural"] = winner(lead, 0) * max(ours, others)
        return True

    def _better_cards(self, pair: Pair, natural: Natural) -> int:
        mine, theirs = self.players[pair.first].cards, self.players[pair.second].cards
        if JOKER in mine + theirs:
            return 0
        return winner(tie_ranks(natural, mine, self.rules), tie_ranks(natural, theirs, self.rules))

    def _foul(self, pair: Pair) -> bool:
        """True if a foul settles the pair."""
        mine, theirs = self.standings[pair.first], self.standings[pair.second]
        if mine.fouled and theirs.fouled:
            return not (self.rules.both_foul == "compare" and mine.rows and theirs.rows)
        if mine.fouled or theirs.fouled:
            if self.rules.foul == "fixed":
                pair.layers["foul"] = self.rules.foul_points * (-1 if mine.fouled else 1)
                return True
            pair.forfeit = True
        return False

    def _rows(self, pair: Pair) -> None:
        pair.compared = True
        mine, theirs = self.standings[pair.first], self.standings[pair.second]
        if pair.forfeit:
            pair.results = (-1, -1, -1) if mine.fouled else (1, 1, 1)
        else:
            assert mine.rows and theirs.rows
            ours, others = mine.rows, theirs.rows
            pair.results = (
                winner(ours[0], others[0]) or self._tie(pair, 0),
                winner(ours[1], others[1]) or self._tie(pair, 1),
                winner(ours[2], others[2]) or self._tie(pair, 2),
            )
        pair.layers["rows"] = sum(pair.results)

    def _tie(self, pair: Pair, row: int) -> int:
        if self.rules.ties == "banker":
            return (self.banker == pair.first) - (self.banker == pair.second)
        if self.rules.ties == "suit":
            mine, theirs = self.best_suit(pair.first, row), self.best_suit(pair.second, row)
            return winner(self._suit_place(theirs), self._suit_place(mine))
        return 0

    def best_suit(self, seat: Seat, row: int) -> Card | None:
        """The real card of the row's leading rank that has the best suit."""
        cards, rows = self.players[seat].rows, self.standings[seat].rows
        assert cards and rows
        leading = [c for c in cards[row] if c != JOKER and c >> 2 == rows[row].ranks[0]]
        return min(leading, key=self._suit_place, default=None)

    def _suit_place(self, card: Card | None) -> int:
        return len(SUITS) if card is None else self.rules.suit_order.index(SUITS[card & 3])

    def _royalties(self, pair: Pair) -> None:
        for seat, side in ((pair.first, 1), (pair.second, -1)):
            for row, points in self._entries[seat]:
                won = pair.results[row] == side
                if won or (self.rules.royalty_when == "always" and not pair.forfeit):
                    points -= won and self.rules.royalty_mode == "replace"
                    pair.royalties.append((seat, row, points))
                    pair.layers["royalties"] += side * points

    def _majority(self, pair: Pair) -> None:
        if points := self.rules.majority:
            side = (pair.results.count(1) >= 2) - (pair.results.count(-1) >= 2)
            pair.layers["majority"] = side * points

    def _scoop(self, pair: Pair) -> None:
        rows = pair.layers["rows"]
        if abs(rows) == 3 or (abs(rows) == 2 and self.rules.scoop_ties):
            pair.scooper = pair.first if rows > 0 else pair.second
            _multiply(pair, "scoop", self.rules.scoop_times, self.rules.scoop_add)

    def _scoop_cap(self, pair: Pair) -> None:
        if self.rules.scoop_cap and pair.scooper is not None:
            _cut(pair, "scoop_cap", self.rules.scoop_cap)

    def _home_run(self, pair: Pair, scoopers: list[Seat | None]) -> None:
        if pair.scooper is None or len(self.players) < self.rules.home_run_players:
            return
        ignored = self._naturals if self.rules.natural_home_run == "ignored" else 0
        rivals = len(self.players) - 1 - ignored
        if scoopers.count(pair.scooper) == rivals:
            pair.home_run = True
            _multiply(pair, "home_run", self.rules.home_run_times, self.rules.home_run_add)

    def _cap(self, pair: Pair) -> None:
        if self.rules.cap:
            _cut(pair, "cap", self.rules.cap)

    def _horse(self, pair: Pair) -> None:
        if self.horse is not None:
            held = self.players[pair.first].cards + self.players[pair.second].cards
            times = self.rules.horse_times ** held.count(self.horse)
            pair.layers["horse"] = pair.total * (times - 1)

    def _aces(self, pair: Pair) -> None:
        if points := self.rules.ace_points:
            lead = aces_of(self.players[pair.first]) - aces_of(self.players[pair.second])
            pair.layers["aces"] = lead * points


def winner(first: _Compared, second: _Compared) -> int:
    """1 if the first is higher, -1 if the second is, and 0 if they are level."""
    return 1 if first > second else -1 if first < second else 0


def aces_of(player: Player) -> int:
    return sum([card >> 2 == ACE for card in player.cards])


def capped(total: int, cap: int) -> int:
    return max(-cap, min(cap, total)) if cap else total


def _cut(pair: Pair, layer: str, cap: int) -> None:
    total = pair.total
    pair.layers[layer] = capped(total, cap) - total


def _multiply(pair: Pair, layer: str, times: int, add: int) -> None:
    side = 1 if pair.scooper == pair.first else -1
    pair.layers[layer] = pair.total * (times - 1) + side * add
