"""Poker's part of a report, and its replay for the terminal."""

from collections.abc import Sequence

from cardspeak.domain.cards import known, spell
from cardspeak.domain.findings import UNDETERMINED
from cardspeak.domain.money import Chips
from cardspeak.domain.phrases import Faces, Value, say
from cardspeak.domain.poker.hand import PokerHand
from cardspeak.formats.report.audit import add_finding
from cardspeak.formats.report.layout import Page, columns, signed
from cardspeak.formats.report.types import FindingReport, Report
from cardspeak.projections.poker.asides import UNSTATED_FEE
from cardspeak.projections.poker.payouts import PAYOUT
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.rake import FEE, RAKE, UNSTATED_RAKE
from cardspeak.projections.poker.settlement import ODD_CHIP
from cardspeak.projections.poker.showdown import best_hands
from cardspeak.projections.poker.timeline import steps
from cardspeak.projections.ruling import Pot, Ruling, Status

# These rules judge the result as a whole, so a replay gives their findings with the verdict.
_ON_THE_RESULT = {
    rule.id for rule in (PAYOUT, RAKE, FEE, UNSTATED_RAKE, UNSTATED_FEE, ODD_CHIP, UNDETERMINED)
}


def add_to_report(report: Report, ruling: Ruling) -> None:
    if ruling.status is Status.VOID:
        names = ruling.opening.players
        report.refunds = {names[seat]: ruling.money(back) for seat, back in ruling.returned.items()}


def add_replay(page: Page, hand: PokerHand, ruling: Ruling, report: Report) -> None:
    """Add the seats, the play with its findings, the showdown, the pots, then the stacks."""
    opening = hand.opening
    game, button = say(f"game.{opening.game}"), None if hand.variant.is_stud else hand.size - 1
    game = say("replay.two-boards", game=game) if opening.two_boards else game
    page.say("replay.game", limit=say(f"limit.{opening.limit}"), game=game)
    page.heading("seats-in-order" if button is None else "seats")
    rows = [
        (name, _stack(hand, stack), page.text("replay.button") if seat == button else "")
        for seat, (name, stack) in enumerate(zip(opening.players, opening.stacks, strict=True))
    ]
    page.table(rows, "lr")
    _add_play(page, hand, report)
    if ruling.showdown_order:
        _add_showdown(page, hand, ruling)
    if ruling.pots:
        page.heading("pots")
    for number, pot in enumerate(ruling.pots):
        _add_pot(page, hand, number, pot, ruling.money(pot.amount), 2)
        for seat, chips in (pot.won or {}).items():
            page.say("replay.wins", 4, player=hand.name(seat), amount=ruling.money(chips))
        if pot.won and (rake := pot.amount - sum(pot.won.values())) > 0:
            page.say("replay.rake", 4, amount=ruling.money(rake))
    _add_stacks(page, hand, ruling)


def is_shown_in_play(finding: FindingReport) -> bool:
    return bool(finding.event) and finding.rule not in _ON_THE_RESULT


def _add_play(page: Page, hand: PokerHand, report: Report) -> None:
    timeline = list(steps(hand.facts))
    if not timeline:
        return
    page.add()
    rows = [[page.text(f"column.{name}") for name in ("event", "play", "stack", "pot")]]
    for step in timeline:
        # An action can set off early ones, which move other stacks too.
        stacks = ", ".join(
            f"{hand.name(seat)} " * (len(step.stacks) > 1) + _stack(hand, stack)
            for seat, stack in step.stacks.items()
        )
        in_play = f"{hand.money(step.in_play):f}" if step.stacks else ""
        rows.append([str(step.event), page.word(step.says), stacks, in_play])
    header, *lines = columns(rows, "rlrr", indent=0)
    page.lines.append(header)
    # Findings and pots go two spaces in from the start of the second column.
    indent = len(header) - len(header.split("  ", 1)[1]) + 2
    findings = [finding for finding in report.findings if is_shown_in_play(finding)]
    pots: Sequence[Pot] = ()
    for step, line in zip(timeline, lines, strict=True):
        page.lines.append(line)
        for finding in findings:
            if finding.event == step.event:
                add_finding(page, finding, indent, line=False)
        if step.pots and step.pots != pots:
            pots = step.pots
            for number, pot in enumerate(pots):
                _add_pot(page, hand, number, pot, hand.money(pot.amount), indent)


def _add_showdown(page: Page, hand: PokerHand, ruling: Ruling) -> None:
    for board in hand.board.runs:
        page.heading("showdown" if board else "showdown-no-board", board=Faces(board))
        rows = []
        for place, seat in enumerate(ruling.showdown_order, 1):
            made = best_hands(hand, seat, board) if seat in hand.seats.live else []
            if made:
                outcome = page.text("made.all", hands=[each.says for each in made])
            elif seat in hand.seats.live:
                outcome = "" if known(hand.cards.holes[seat]) else page.text("replay.unknown")
            else:
                outcome = page.text("replay.dead" if seat in hand.seats.killed else "replay.mucked")
            rows.append((str(place), hand.name(seat), spell(hand.cards.holes[seat]), outcome))
        page.table(rows, "r")


def _add_pot(
    page: Page, hand: PokerHand, number: int, pot: Pot, amount: Value, indent: int
) -> None:
    name = say("replay.side-pot", number=number) if number else say("replay.main-pot")
    players: list[Value] = [hand.name(seat) for seat in pot.eligible]
    page.say("replay.pot", indent, pot=name, amount=amount, players=players)


def _add_stacks(page: Page, hand: PokerHand, ruling: Ruling) -> None:
    """Add a table of each stack: what went in, what came back, and what was won."""
    void = ruling.status is Status.VOID
    page.heading("refunds" if void else "stacks")
    ledger = PotLedger(hand)

    def money(chips: Chips | None) -> str:
        return "?" if chips is None else f"{ruling.money(chips):f}"

    names = ["player", "start", "put-in"]
    if ruling.status is Status.OPEN:
        names.append("stack")
    else:
        names += ["refunded" if void else "returned", "won", "net", "finish"]
    rows = [[page.text(f"column.{name}") for name in names]]
    for seat, stack in enumerate(hand.opening.stacks):
        start = None if stack is None else stack * ledger.rescale
        put_in = hand.ledger.put_in(seat) * ledger.rescale
        row = [hand.name(seat), money(start), money(put_in)]
        if ruling.status is Status.OPEN:
            rows.append([*row, money(None if start is None else start - put_in)])
            continue
        net = None if ruling.net is None else ruling.net[seat]
        won = 0 if void else None if net is None else net + ledger.cost[seat]
        finish = None if start is None or net is None else start + net
        change = "?" if net is None else signed(ruling.money(net))
        rows.append([*row, money(ruling.returned.get(seat, 0)), money(won), change, money(finish)])
    page.table(rows, "lrrrrrr")


def _stack(hand: PokerHand, stack: Chips | None) -> str:
    return "?" if stack is None else f"{hand.money(stack):f}"
