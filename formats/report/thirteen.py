"""十三支's part of a report, and its replay for the terminal."""

from collections.abc import Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from msgspec import Struct, field
from msgspec.structs import asdict

from cardspeak.domain.cards import spell
from cardspeak.domain.facts import Opening
from cardspeak.domain.open_face.facts import OpenFaceStarted
from cardspeak.domain.phrases import Faces, Phrase, say
from cardspeak.domain.thirteen.facts import ResultClaimed, ThirteenStarted
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ROW_NAMES
from cardspeak.domain.thirteen.players import Player, Standing, describe
from cardspeak.formats.presets import nearest_preset
from cardspeak.formats.report.layout import Page, signed
from cardspeak.projections.ruling import Ruling
from cardspeak.projections.thirteen.pairs import Pair
from cardspeak.projections.thirteen.score import Diagnosis, Score
from cardspeak.projections.thirteen.timeline import Explained, describe_event, explain

if TYPE_CHECKING:  # A report holds a ThirteenReport.
    from cardspeak.formats.report.types import Report


class RowsReport(Struct):
    front: str | None
    middle: str | None
    back: str | None
    fouled: bool
    natural: str | None
    surrendered: bool = False


class PairReport(Struct):
    players: list[str]
    results: list[int]
    total: int
    layers: dict[str, int]


class ThirteenReport(Struct):
    points: dict[str, int] | None  #: Each player's points, or null if the hand is undetermined.
    #: Each player's `front`, `middle` and `back` categories, `fouled`, `natural` and
    #: `surrendered`.
    rows: dict[str, RowsReport]
    #: Each pair's `players`, the rows' `results`, each layer of the scoring and the `total`, as
    #: the first player sees them.
    pairs: list[PairReport]
    #: Null, or the `layer` at which the platform's result first differs and the rule changes that
    #: it is `explained_by`.
    diagnosis: Diagnosis | None
    #: Each winner's prize, which is null if the record gives no pool.
    jackpot: dict[str, Decimal | None] = field(default_factory=dict)
    terms: Phrase | None = None  # For a hand typed as plain lines, the rules that it was scored by.

    def json_fields(self) -> dict[str, Any]:
        pairs = [
            {"players": pair.players, "results": pair.results, "total": pair.total, **pair.layers}
            for pair in self.pairs
        ]
        fields = asdict(self) | {"pairs": pairs}
        del fields["terms"]
        return fields


def score_report(ruling: Ruling) -> ThirteenReport:
    score, names, rows = ruling.score, ruling.opening.players, {}
    assert score is not None
    for name, each in zip(names, score.standings, strict=False):
        front, middle, back = [row.category for row in each.rows] if each.rows else [None] * 3
        rows[name] = RowsReport(front, middle, back, each.fouled, each.natural, each.surrendered)
    pairs = [
        PairReport([names[p.first], names[p.second]], [*p.results], p.total, p.layers)
        for p in score.pairs
    ]
    points = None if score.points is None else dict(zip(names, score.points, strict=True))
    jackpot = {names[seat]: prize for seat, prize in score.jackpot.items()}
    return ThirteenReport(points, rows, pairs, score.diagnosis, jackpot)


def add_to_report(report: "Report", ruling: Ruling) -> None:
    report.thirteen = score_report(ruling)
    report.thirteen.terms = typed_terms(ruling.opening)


def typed_terms(opening: Opening) -> Phrase | None:
    """The rules and unit to state beside the result, if the hand was typed as plain lines."""
    assert isinstance(opening, ThirteenStarted | OpenFaceStarted)
    if not opening.typed:
        return None
    name, changed = nearest_preset(opening.rules)
    return say(
        "audit.terms-changed" if changed else "audit.terms",
        preset=name,
        summary=say(f"preset.{name}"),
        options=[*changed],
        unit=opening.rules.unit if opening.unit is None else opening.unit,
    )


def is_typed(report: "Report") -> bool:
    """Whether the hand came as plain lines. Whoever typed it wants its result, even if clean."""
    return report.thirteen is not None and report.thirteen.terms is not None


def add_terms(page: Page, report: "Report") -> None:
    if report.thirteen and report.thirteen.terms:
        page.add(page.word(report.thirteen.terms), 2)


def add_diagnosis(page: Page, report: "Report") -> None:
    if diagnosis := report.thirteen and report.thirteen.diagnosis:
        key = "audit.explained" if diagnosis.explained_by else "audit.unexplained"
        page.say(key, 2, changes=[*diagnosis.explained_by])


def pair_totals(page: Page, reports: Sequence["Report"]) -> list[list[str]]:
    """A row for each pair, with its total in each report. Other games have no pairs."""
    totals = [
        {tuple(pair.players): pair.total for pair in report.thirteen.pairs}
        for report in reports
        if report.thirteen
    ]
    return [
        [
            page.text("heading.pair", first=pair[0], second=pair[1]),
            *(signed(each[pair]) if pair in each else "-" for each in totals),
        ]
        for pair in dict.fromkeys(pair for each in totals for pair in each)
    ]


def add_replay(page: Page, hand: ThirteenHand, ruling: Ruling, report: "Report") -> None:
    """Add the events, each player's rows, each pair's points, then the money."""
    score, banker = ruling.score, hand.opening.banker
    assert score is not None
    key = "replay.thirteen" if banker is None else "replay.thirteen-banker"
    page.say(key, unit=hand.unit, banker=hand.opening.players[banker or 0])
    if (horse := hand.horse_under(hand.rules)) is not None:
        page.say("replay.horse", card=Faces((horse,)))
    add_events(page, [describe_event(hand, fact) for fact in hand.facts[1:]])
    if not score.standings:
        return
    page.heading("rows")
    players = zip(hand.players, score.standings, strict=True)
    page.table([row for player, standing in players for row in _rows(page, player, standing)])
    for pair in score.pairs:
        add_pair(page, hand.opening.players, pair, explain(hand, score, pair))
    claim = hand.claim[1] if hand.claim else ResultClaimed()
    add_money(page, hand.opening.players, score, claim, report)


def add_events(page: Page, events: list[Phrase]) -> None:
    """Add the events that follow the opening."""
    if events:
        page.add()
        rows = [(str(event), page.word(says)) for event, says in enumerate(events, 1)]
        page.table([(page.text("column.event"), page.text("column.play")), *rows], "r", indent=0)


def _rows(page: Page, player: Player, standing: Standing) -> list[list[str]]:
    if standing.natural is not None:
        natural = page.text(f"natural.{standing.natural}")
        rows = [[page.text("row.natural"), natural, spell(sorted(player.cards, reverse=True))]]
    elif standing.rows is None or player.rows is None:
        rows = [["", "", spell(player.cards)]]
    else:
        rows = [
            [page.text(f"row.{name}"), page.word(describe(row)), spell(cards)]
            for name, row, cards in zip(ROW_NAMES, standing.rows, player.rows, strict=True)
        ]
    name = player.name
    if standing.fouled or standing.surrendered:
        name = page.text("replay.fouled" if standing.fouled else "replay.surrendered", player=name)
    return [[name if n == 0 else "", *row] for n, row in enumerate(rows)]


def add_pair(page: Page, names: Sequence[str], pair: Pair, explained: Explained) -> None:
    page.heading("pair", first=names[pair.first], second=names[pair.second])
    rows = []
    for row, why in enumerate(explained.deciders):
        result, name = pair.results[row], say(f"row.{ROW_NAMES[row]}")
        winner = names[pair.first if result > 0 else pair.second]
        key = "replay.row-won" if result else "replay.row-tied"
        rows.append((signed(result), page.text(key, row=name, player=winner, why=why)))
    rows += [(signed(points), page.word(says)) for says, points in explained.bonuses]
    total = page.text("replay.pair-total", player=names[pair.first])
    rows.append((f"= {signed(pair.total)}", total))
    page.table(rows, "r")


def add_money(
    page: Page, names: Sequence[str], score: Score, claim: ResultClaimed, report: "Report"
) -> None:
    assert score.points is not None and score.money is not None and report.net is not None
    page.heading("money")
    money, value = score.money, score.money.value
    stakes = {seat: f"{value.amount(chips):f}" for seat, chips in value.stakes.items()}
    stacks = {seat: f"{value.amount(chips):f}" for seat, chips in value.stacks.items()}
    columns = {
        "player": dict(enumerate(names)),
        "points": dict(enumerate(map(signed, score.points))),
        "stake": stakes,
        "worth": {seat: signed(value.amount(chips)) for seat, chips in enumerate(money.uncut)},
        "stack": stacks,
        "within-stacks": {s: signed(value.amount(c)) for s, c in enumerate(money.gross) if stacks},
        "rake": {seat: f"{value.amount(chips):f}" for seat, chips in enumerate(money.rake)},
        "net": dict(enumerate(map(signed, report.net.values()))),
        "jackpot": {
            seat: "?" if won is None else f"{won:f}" for seat, won in score.jackpot.items()
        },
        "claimed-points": {seat: signed(points) for seat, points in claim.points},
        "claimed-net": {seat: signed(net) for seat, net in claim.net},
        "claimed-jackpot": {seat: f"{won:f}" for seat, won in claim.jackpot or ()},
    }
    shown = {name: cells for name, cells in columns.items() if cells}
    rows = [[cells.get(seat, "") for cells in shown.values()] for seat in columns["player"]]
    page.table([[page.text(f"column.{name}") for name in shown], *rows], "l" + "r" * len(shown))
