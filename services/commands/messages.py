"""Builds response messages. Hands are read only through views, so no hidden card can get out."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Any

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.findings import UNDETERMINED
from cardspeak.domain.house import as_text
from cardspeak.formats.presets import NAMES
from cardspeak.formats.presets.options import to_table
from cardspeak.formats.report.open_face import OpenFaceReport
from cardspeak.formats.report.thirteen import ThirteenReport
from cardspeak.formats.report.types import Balance, FindingReport, Report
from cardspeak.projections.receipt import Receipt
from cardspeak.services.access.views import View
from cardspeak.services.access.visibility import WITHHELD
from cardspeak.services.commands.families import describe
from cardspeak.services.store import disputes
from cardspeak.services.store.aggregate import Superseded
from cardspeak.services.store.catalogue import Listing
from cardspeak.services.store.codec import Codec
from cardspeak.services.store.disputes import Dispute, DisputeOpened
from cardspeak.services.store.tournament_aggregate import TournamentEvent, body_of
from cardspeak.v1 import events_pb2, report_pb2, service_pb2, state_pb2


def fill_event(message: service_pb2.HandEvent, view: View, index: int, codec: Codec) -> None:
    body, message.redacted = view.event(index)
    message.hand_id, message.index, message.sent_by = view.id, index, view.sender(index)
    seconds, microseconds = divmod(view.recorded_at(index), 1_000_000)
    message.recorded_at.seconds, message.recorded_at.nanos = seconds, 1000 * microseconds
    if isinstance(body, Fact):
        if body is not WITHHELD:
            message.fact.CopyFrom(codec.encode(body))
    elif isinstance(body, Receipt):
        message.receipt.CopyFrom(disputes.receipt_out(body))
    elif isinstance(body, Superseded):
        message.superseded.by = body.by
    elif isinstance(body, DisputeOpened):
        message.dispute_opened.CopyFrom(disputes.opened_out(body))
    else:
        message.dispute_closed.CopyFrom(disputes.closed_out(body))


def fill_state(message: state_pb2.HandState, view: View, at: int | None = None) -> None:
    describe(view.hand if at is None else games.play(view.facts[: at + 1]), message)
    message.hand_id, message.version = view.id, view.last_shown if at is None else at
    enforced = view.live is not None and view.live.enforce
    message.mode = events_pb2.MODE_ENFORCE if enforced else events_pb2.MODE_OBSERVE
    if view.live is not None:
        message.redeal_of = view.live.redeal_of


def findings_since(first: int, report: Report) -> list[report_pb2.Finding]:
    """Returns the findings from event `first` on, except that the hand is undetermined."""
    return [
        finding_out(found)
        for found in report.findings
        if found.rule != UNDETERMINED.id and (found.event is None or found.event >= first)
    ]


def finding_out(found: FindingReport) -> report_pb2.Finding:
    return report_pb2.Finding(
        rule=found.rule,
        severity=found.severity,
        player=found.player,
        event=found.event,
        message=found.message,
        cites=found.cites,
        line=found.line,
    )


def report_out(report: Report, view: View, at: int | None = None) -> report_pb2.Report:
    return report_pb2.Report(
        source=report.source,
        hand=report.hand,
        verdict=report.verdict,
        status=report.status,
        pots=[
            report_pb2.PotReport(
                amount=f"{pot.amount:f}", eligible=pot.eligible, won=_amounts(pot.won)
            )
            for pot in report.pots
        ],
        showdown_order=report.showdown_order,
        rake=None if report.rake is None else f"{report.rake:f}",
        net=_amounts(report.net),
        owed=_decimals(report.owed),
        findings=map(finding_out, report.findings),
        refunds=_amounts(report.refunds),
        thirteen=_thirteen_report(report.thirteen) if report.thirteen else None,
        provisional=not view.ended or (at is not None and at < len(view.facts) - 1),
        redacted=view.redacted,
        unchecked=report.unchecked,
        rounding=_decimals(report.rounding or {}),
    )


def dispute_out(number: int, dispute: Dispute) -> service_pb2.Dispute:
    return service_pb2.Dispute(
        dispute=number,
        hand_id=dispute.record,
        opened=disputes.opened_out(dispute.opened) if dispute.opened else None,
        closed=disputes.closed_out(dispute.closed) if dispute.closed else None,
    )


def balance_out(balance: Balance) -> service_pb2.Balance:
    return service_pb2.Balance(
        player=balance.player,
        owed=f"{balance.owed:f}",
        refunded=f"{balance.refunded:f}",
        outstanding=f"{balance.outstanding:f}",
    )


def summary_out(listing: Listing, *, abandoned: bool) -> service_pb2.HandSummary:
    return service_pb2.HandSummary(
        hand_id=listing.id,
        hand=listing.hand,
        site=listing.site,
        table=listing.table,
        date=listing.date,
        time=listing.time,
        game=listing.game,
        players=listing.players,
        verdict=listing.verdict,
        status=listing.status,
        rules=listing.rules,
        live=listing.live,
        abandoned=abandoned,
        open_disputes=listing.open_disputes,
        superseded_by=listing.superseded_by or "",
    )


def rules_out(rules: games.HouseRules) -> service_pb2.Rules:
    return service_pb2.Rules(
        preset=NAMES[type(rules)][0], options=dict(_flat_options(to_table(rules)))
    )


def _flat_options(table: Mapping[str, Any]) -> Iterable[tuple[str, str]]:
    for option, value in table.items():
        if isinstance(value, dict):
            yield from ((f"{option}.{entry}", text) for entry, text in _flat_options(value))
        elif isinstance(value, list):
            yield option, ",".join(value)
        else:
            yield option, as_text(value)


def _thirteen_report(report: ThirteenReport) -> report_pb2.ThirteenReport:
    diagnosis = report.diagnosis
    message = report_pb2.ThirteenReport(
        points=report.points,
        jackpot={name: "" if won is None else f"{won:f}" for name, won in report.jackpot.items()},
        rows={
            name: report_pb2.RowsReport(
                front=rows.front,
                middle=rows.middle,
                back=rows.back,
                fouled=rows.fouled,
                natural=rows.natural,
                surrendered=rows.surrendered,
            )
            for name, rows in report.rows.items()
        },
        pairs=[
            report_pb2.PairReport(
                players=pair.players, results=pair.results, total=pair.total, layers=pair.layers
            )
            for pair in report.pairs
        ],
        diagnosis=report_pb2.Diagnosis(layer=diagnosis.layer, explained_by=diagnosis.explained_by)
        if diagnosis
        else None,
    )
    if isinstance(report, OpenFaceReport):
        message.fantasy.update(report.fantasy or {})
        for name, points in report.royalties.items():
            message.rows[name].royalties = points
        for pair, paid in zip(message.pairs, report.paid, strict=True):
            pair.paid = f"{paid:f}"
    return message


def _amounts(amounts: Mapping[str, Decimal] | None) -> report_pb2.Amounts | None:
    return None if amounts is None else report_pb2.Amounts(by_player=_decimals(amounts))


def _decimals(amounts: Mapping[str, Decimal]) -> dict[str, str]:
    return {name: f"{amount:f}" for name, amount in amounts.items()}


def tournament_event_out(event: TournamentEvent, position: int) -> service_pb2.HandEvent:
    """All that a tournament's event holds is public, but for a summary's file."""
    message = service_pb2.HandEvent(position=position, **body_of(event))
    message.hand_id, message.index = event.originator_id.hex, event.originator_version
    message.recorded_at.FromDatetime(event.timestamp)
    return message
