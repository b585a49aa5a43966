"""A typed client for `cardspeak serve`. docs/guide-platform.md shows how to use it.

Facts and responses are the messages of `cardspeak.v1`. A call that finds the server away is sent
again under the same request id, so it takes effect once.
"""

import ipaddress
import random
import time
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Self, TypeVar
from urllib.parse import urlsplit

import grpc
from google.protobuf.message import Message
from google.rpc.error_details_pb2 import ErrorInfo
from google.rpc.status_pb2 import Status

from cardspeak.v1 import (
    events_pb2,
    hand_pb2,
    open_face_pb2,
    poker_pb2,
    report_pb2,
    state_pb2,
    thirteen_pb2,
    tournament_pb2,
)
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1.service_pb2_grpc import HandServiceStub

if TYPE_CHECKING:
    from cardspeak.deck import Deck

__all__ = ["Client", "LiveHand", "Refused", "ServiceError", "fact"]

Response = TypeVar("Response")
Wrapper = TypeVar("Wrapper", bound=Message)
HouseRules = pb.Rules | str | None  # A string is a preset's name.

_KINDS: dict[type[Message], dict[object, str]] = {
    wrapper: {field.message_type: field.name for field in wrapper.DESCRIPTOR.fields}
    for wrapper in (events_pb2.Fact, tournament_pb2.TournamentFact)
}
_AWAY = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class ServiceError(Exception):
    """`reason` is a fixed word such as "STALE_VERSION", or empty if the server gave no answer."""

    def __init__(self, code: grpc.StatusCode, reason: str, message: str) -> None:
        super().__init__(message)
        self.code, self.reason = code, reason
        self.request_id = ""  # Resend a command with this id to learn what became of it.


class Refused(ServiceError):
    """A hand in enforce mode refused a fact, and nothing was stored."""

    def __init__(self, message: str, refusal: pb.Refusal) -> None:
        super().__init__(grpc.StatusCode.FAILED_PRECONDITION, "REFUSED", message)
        self.rule: str = refusal.rule
        self.findings: Sequence[report_pb2.Finding] = refusal.findings
        self.legal_actions: Sequence[state_pb2.LegalAction] = refusal.legal_actions


def fact(message: Message) -> events_pb2.Fact:
    """Wraps a message such as `Fold(seat=2)` in a `Fact`."""
    return _wrapped(message, events_pb2.Fact)


class Client:
    """A connection to the service, which is safe to share between threads.

    `tls` is on unless the address is loopback. It may be the PEM of the authorities to trust.
    `timeout` is how many seconds a call may take, retries included.
    """

    def __init__(
        self,
        address: str,
        token: str,
        *,
        tls: bool | bytes | None = None,
        language: str = "",
        timeout: float = 30,
    ) -> None:
        local = _is_loopback(address)
        options = [
            ("grpc.enable_http_proxy", int(not local)),
            ("grpc.max_receive_message_length", 32 << 20),
            ("grpc.initial_reconnect_backoff_ms", 100),
            ("grpc.max_reconnect_backoff_ms", 1_000),
            # Without pings, a subscription would wait for ever on a server that has vanished.
            ("grpc.keepalive_time_ms", 30_000),
            ("grpc.http2.ping_timeout_ms", 20_000),
            ("grpc.http2.max_pings_without_data", 0),
        ]
        if tls or (tls is None and not local):
            credentials = grpc.ssl_channel_credentials(tls if isinstance(tls, bytes) else None)
            self._channel = grpc.secure_channel(address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self.stub = HandServiceStub(self._channel)
        self.metadata: tuple[tuple[str, str], ...] = (("authorization", f"Bearer {token.strip()}"),)
        if language:
            self.metadata += (("accept-language", language),)
        self._timeout, self._closed = timeout, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._closed = True
        self._channel.close()

    # Commands

    def start_hand(
        self,
        opening: poker_pb2.PokerStarted
        | thirteen_pb2.ThirteenStarted
        | open_face_pb2.OpenFaceStarted,
        *facts: Message,
        rules: HouseRules = None,
        observe: bool = False,
        request_id: str = "",
    ) -> "LiveHand":
        request = pb.StartHandRequest(
            request_id=request_id or _new_id(),
            mode=events_pb2.MODE_OBSERVE if observe else events_pb2.MODE_ENFORCE,
            rules=_rules(rules),
            facts=map(fact, facts),
        )
        for field in request.DESCRIPTOR.oneofs_by_name["opening"].fields:
            if field.message_type is opening.DESCRIPTOR:
                getattr(request, field.name).CopyFrom(opening)
        return LiveHand(self, self._call(self.stub.StartHand, request).state)

    def next_hand(
        self,
        table: poker_pb2.PokerStarted,
        seats: Iterable[pb.TableSeat],
        *,
        number: str = "",
        button: int | None = None,
        free_entry: bool = False,
        rules: HouseRules = None,
        observe: bool = False,
        request_id: str = "",
    ) -> "LiveHand":
        """Starts a table's next hand, up to its cards. `number` is your own id for the hand."""
        request = pb.StartNextHandRequest(
            request_id=request_id or _new_id(),
            poker=table,
            seats=seats,
            mode=events_pb2.MODE_OBSERVE if observe else events_pb2.MODE_ENFORCE,
            rules=_rules(rules),
            button=button,
            free_entry=free_entry,
        )
        if number:
            request.poker.details.number, request.poker.details.unique_number = number, True
        return LiveHand(self, self._call(self.stub.StartNextHand, request).state)

    def record(
        self,
        hand_id: str,
        *facts: Message,
        expected_version: int | None = None,
        request_id: str = "",
    ) -> pb.RecordResponse:
        request = pb.RecordRequest(
            request_id=request_id or _new_id(),
            hand_id=hand_id,
            facts=map(fact, facts),
            expected_version=expected_version,
        )
        return self._call(self.stub.Record, request)

    def redeal(
        self,
        hand_id: str,
        hole_cards: Sequence[str] = (),
        *,
        number: str = "",
        request_id: str = "",
    ) -> "LiveHand":
        request = pb.RedealRequest(
            request_id=request_id or _new_id(),
            hand_id=hand_id,
            hole_cards=hole_cards,
            number=number,
        )
        return LiveHand(self, self._call(self.stub.Redeal, request).state)

    def close_abandoned(self, hand_id: str, *, request_id: str = "") -> report_pb2.Report:
        request = pb.CloseAbandonedRequest(request_id=request_id or _new_id(), hand_id=hand_id)
        return self._call(self.stub.CloseAbandoned, request).report

    def player_token(
        self, player: str, *, player_id: str = "", seconds: int = 0
    ) -> pb.IssuePlayerTokenResponse:
        """For an issuer: a short-lived token for a player at its site."""
        request = pb.IssuePlayerTokenRequest(player=player, player_id=player_id, seconds=seconds)
        return self._call(self.stub.IssuePlayerToken, request)

    def import_hands(
        self, hands: Iterable[pb.RecordedHand | str], *, source: str = "", batch: int = 200
    ) -> Iterator[pb.ImportedHand]:
        """Stores recorded hands, or files' texts. Yields each hand's result once it is on disk."""
        for request in _batches(hands, source, batch):
            yield from self._call(self._import, request).hands

    def open_dispute(
        self, hand_id: str, claim: str, *, seat: int | None = None, request_id: str = ""
    ) -> pb.OpenDisputeResponse:
        request = pb.OpenDisputeRequest(
            request_id=request_id or _new_id(), hand_id=hand_id, seat=seat, claim=claim
        )
        return self._call(self.stub.OpenDispute, request)

    def close_dispute(
        self,
        hand_id: str,
        dispute: int,
        outcome: events_pb2.Outcome.ValueType,
        decision: str,
        *,
        refunds: Mapping[int, Decimal | int | str] | None = None,
        goodwill: bool = False,
        request_id: str = "",
    ) -> pb.Dispute:
        """Decides a dispute. `goodwill` allows refunds past what the hand still owes."""
        request = pb.CloseDisputeRequest(
            request_id=request_id or _new_id(),
            hand_id=hand_id,
            dispute=dispute,
            outcome=outcome,
            decision=decision,
            goodwill=goodwill,
            refunds={seat: f"{Decimal(amount):f}" for seat, amount in (refunds or {}).items()},
        )
        return self._call(self.stub.CloseDispute, request).dispute

    def record_tournament(
        self, number: str, *facts: Message, site: str = "", request_id: str = ""
    ) -> pb.RecordTournamentResponse:
        """Adds messages such as `TournamentTerms` or `PlaceTaken` to a tournament's stream."""
        request = pb.RecordTournamentRequest(
            request_id=request_id or _new_id(),
            site=site,
            number=number,
            facts=[_wrapped(each, tournament_pb2.TournamentFact) for each in facts],
        )
        return self._call(self.stub.RecordTournament, request)

    # Queries

    def tournament(self, number: str, *, site: str = "") -> Sequence[pb.Tournament]:
        """The tournament with its checks: one, unless several buy-ins share the number."""
        request = pb.GetTournamentRequest(site=site, number=number)
        return self._call(self.stub.GetTournament, request).tournaments

    def tournaments(self, *, page_size: int = 0) -> Iterator[pb.GetTournamentRequest]:
        """Yields the `site` and `number` of every tournament, fetching a page at a time."""
        request = pb.ListTournamentsRequest(page_size=page_size)
        for page in self._pages(self.stub.ListTournaments, request):
            yield from page.tournaments

    def hand(self, hand_id: str, *, at: int | None = None) -> pb.GetHandResponse:
        return self._call(self.stub.GetHand, pb.GetHandRequest(hand_id=hand_id, at=at))

    def events(self, hand_id: str, *, first: int = 0) -> Sequence[pb.HandEvent]:
        request = pb.ListEventsRequest(hand_id=hand_id, first=first)
        return self._call(self.stub.ListEvents, request).events

    def report(
        self, hand_id: str, *, at: int | None = None, rules: HouseRules = None
    ) -> report_pb2.Report:
        request = pb.GetReportRequest(hand_id=hand_id, at=at, rules=_rules(rules))
        return self._call(self.stub.GetReport, request).report

    def payouts(self, hand_id: str) -> pb.GetPayoutsResponse:
        return self._call(self.stub.GetPayouts, pb.GetPayoutsRequest(hand_id=hand_id))

    def balances(self, hand_id: str) -> Sequence[pb.Balance]:
        """Returns what each player was owed, what was refunded and what is outstanding."""
        return self._call(self.stub.GetReport, pb.GetReportRequest(hand_id=hand_id)).balances

    def hands(
        self,
        *,
        site: str = "",
        player: str = "",
        table: str = "",
        number: str = "",
        date: str = "",
        since: str = "",
        until: str = "",
        verdict: str = "",
        rule: str = "",
        live: bool | None = None,
        disputed: bool = False,
        abandoned: bool = False,
        page_size: int = 0,
    ) -> Iterator[pb.HandSummary]:
        """Yields every hand that matches, fetching a page at a time."""
        request = pb.ListHandsRequest(
            page_size=page_size,
            site=site,
            player=player,
            table=table,
            number=number,
            date=date,
            since=since,
            until=until,
            verdict=verdict,
            rule=rule,
            live=live,
            disputed=disputed,
            abandoned=abandoned,
        )
        for page in self._pages(self.stub.ListHands, request):
            yield from page.hands

    def subscribe(
        self, *, after: int | None = 0, hand_id: str = "", tournaments: bool = False
    ) -> Iterator[pb.HandEvent]:
        """Yields each event past position `after`, or from now if None, until the client is closed.

        If the server goes away, the stream resumes where it was, with no gap and no repeat.
        """
        request = pb.SubscribeRequest(after=after, hand_id=hand_id, tournaments=tournaments)
        backoff = None
        while not self._closed:
            stream = self.stub.Subscribe(request, metadata=self.metadata)
            try:
                for page in stream:
                    request.after, request.after_hash = page.position, page.position_hash
                    backoff = None
                    yield from page.events
            except grpc.RpcError as error:
                backoff = backoff or _Backoff(self._timeout)
                if not self._closed and not backoff.wait_to_retry(error):
                    raise _error(error) from None
            finally:
                stream.cancel()

    def investigate(
        self,
        *,
        site: str = "",
        player: str = "",
        table: str = "",
        date: str = "",
        since: str = "",
        until: str = "",
        html: bool = False,
        progress: Callable[[int, int], object] | None = None,
        timeout: float = 3_600,
    ) -> pb.InvestigateResponse:
        """Runs an investigation. `progress` is given the number of records read, and the total."""
        request = pb.InvestigateRequest(
            site=site, player=player, table=table, date=date, since=since, until=until, html=html
        )

        def joined(request: pb.InvestigateRequest, **options: Any) -> pb.InvestigateResponse:
            whole, json, pages = pb.InvestigateResponse(), [], []
            stream = self.stub.Investigate(request, metadata=options["metadata"], timeout=timeout)
            try:
                for part in stream:
                    if progress is not None and part.read != whole.read:
                        progress(part.read, part.total)
                    whole.MergeFrom(part)
                    json.append(part.json)
                    pages.append(part.html)
            finally:
                stream.cancel()
            whole.json, whole.html = "".join(json), "".join(pages)
            return whole

        return self._call(joined, request)

    # Proofs

    def checkpoint(self) -> pb.GetCheckpointResponse:
        return self._call(self.stub.GetCheckpoint, pb.GetCheckpointRequest())

    def inclusion_proof(self, position: int, size: int) -> pb.GetInclusionProofResponse:
        request = pb.GetInclusionProofRequest(position=position, size=size)
        return self._call(self.stub.GetInclusionProof, request)

    def consistency_proof(self, old_size: int, size: int) -> Sequence[bytes]:
        request = pb.GetConsistencyProofRequest(old_size=old_size, size=size)
        return self._call(self.stub.GetConsistencyProof, request).path

    def evidence(self, hand_id: str, *, player: str = "", public: bool = False) -> str:
        request = pb.GetEvidenceRequest(hand_id=hand_id, player=player, public=public)
        return self._call(self.stub.GetEvidence, request).json

    def _import(self, request: pb.ImportHandsRequest, **options: Any) -> pb.ImportHandsResponse:
        (response,) = self.stub.ImportHands(iter([request]), **options)
        return response

    def _pages(self, method: Callable[..., Any], request: Any) -> Iterator[Any]:
        while True:
            yield (page := self._call(method, request))
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def _call(self, method: Callable[..., Response], request: Message) -> Response:
        backoff = _Backoff(self._timeout)
        while True:
            try:
                return method(request, metadata=self.metadata, timeout=backoff.left())
            except grpc.RpcError as error:
                if self._closed or not backoff.wait_to_retry(error):
                    failure = _error(error)
                    failure.request_id = getattr(request, "request_id", "")
                    raise failure from None


class LiveHand:
    """A hand that this caller runs. A command is ABORTED if another has written meanwhile."""

    def __init__(self, client: Client, state: state_pb2.HandState) -> None:
        self._client, self.state = client, state
        self.deck: Deck | None = None

    @property
    def id(self) -> str:
        return self.state.hand_id

    def record(self, *facts: Message, request_id: str = "") -> pb.RecordResponse:
        response = self._client.record(
            self.id, *facts, expected_version=self.state.version, request_id=request_id
        )
        self.state = response.state
        if self.deck is not None:
            self.deck.note(response.events[0].index, [*map(fact, facts)])
        return response

    def commit_deck(self, *, burns: bool = False, in_packets: bool = False) -> "Deck":
        """Shuffles the game's deck from the system's secure source, and commits to it."""
        from cardspeak.deck import Deck

        self.deck = self.deck or Deck(self._client, self)
        self.deck.commit(burns=burns, in_packets=in_packets)
        return self.deck

    def seat_of(self, player: str) -> int | None:
        """The seat that facts know a player by, or None if they were not dealt in."""
        return next((each.seat for each in self.state.players if each.name == player), None)

    def act(
        self, action: state_pb2.LegalAction, to: int = 0, *, request_id: str = ""
    ) -> pb.RecordResponse:
        """Records one of poker's `state.legal_actions`. A bet with no `to` is the least allowed."""
        return self.record(_fact_for(action, to or action.min_to), request_id=request_id)

    def payouts(self) -> pb.GetPayoutsResponse:
        """What is due once play is over. Pay it, and give its `facts` to `close`."""
        return self._client.payouts(self.id)

    def refresh(self) -> state_pb2.HandState:
        self.state = self._client.hand(self.id).state
        return self.state

    def due(self, *, request_id: str = "") -> report_pb2.Report:
        """十三支: ends the play, turns the rows up and gives what is due. Pay, then `close`."""
        return self.record(thirteen_pb2.ShowdownCalled(), request_id=request_id).report

    def cancel(self, *, misdeal: bool = False, request_id: str = "") -> None:
        """十三支: calls the deal off. Then `close` the hand, or `redeal` it."""
        self.record(thirteen_pb2.DealCancelled(misdeal=misdeal), request_id=request_id)

    def close(self, *claims: Message, request_id: str = "") -> report_pb2.Report:
        """Records any payouts or claimed result, opens any deck, and ends the hand."""
        openings = self.deck.openings() if self.deck else []
        return self.record(*claims, *openings, hand_pb2.HandClosed(), request_id=request_id).report


class _Backoff:
    """Exponential backoff with jitter, up to a deadline."""

    def __init__(self, seconds: float) -> None:
        self._until, self._pause = time.monotonic() + seconds, 0.02

    def left(self) -> float:
        return self._until - time.monotonic()

    def wait_to_retry(self, error: grpc.RpcError) -> bool:
        if error.code() not in _AWAY or self.left() < 2 * self._pause:
            return False
        time.sleep(self._pause * random.uniform(0.5, 1))
        self._pause = min(2 * self._pause, 0.5)
        return True


def _error(error: Any) -> ServiceError:
    # Parse the status here, since rpc_status.from_call raises if a proxy has trimmed the message.
    wire = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin", b"")
    info, refusal = ErrorInfo(), pb.Refusal()
    for detail in Status.FromString(wire).details:
        if detail.Unpack(refusal):
            return Refused(error.details(), refusal)
        detail.Unpack(info)
    return ServiceError(error.code(), info.reason, error.details() or error.code().name)


def _batches(
    hands: Iterable[pb.RecordedHand | str], source: str, size: int
) -> Iterator[pb.ImportHandsRequest]:
    request = pb.ImportHandsRequest(source=source)
    for hand in hands:
        if isinstance(hand, str):
            request.text = hand
        else:
            request.hands.append(hand)
        if request.text or len(request.hands) >= size:
            yield request
            request = pb.ImportHandsRequest(source=source)
    if request.hands:
        yield request


def _fact_for(action: state_pb2.LegalAction, to: int) -> Message:
    seat = action.seat
    match action.move:
        case state_pb2.MOVE_FOLD:
            return poker_pb2.Fold(seat=seat)
        case state_pb2.MOVE_CHECK:
            return poker_pb2.Check(seat=seat)
        case state_pb2.MOVE_CALL:
            return poker_pb2.Call(seat=seat, amount=action.amount)
        case state_pb2.MOVE_BRING_IN:
            return poker_pb2.BringIn(seat=seat, amount=action.amount)
        case state_pb2.MOVE_BET | state_pb2.MOVE_RAISE | state_pb2.MOVE_COMPLETE:
            return poker_pb2.Bet(seat=seat, to=to)
        case state_pb2.MOVE_STAND_PAT:
            return poker_pb2.Discard(seat=seat)
        case state_pb2.MOVE_SHOW:
            return poker_pb2.Show(seat=seat)
        case state_pb2.MOVE_MUCK:
            return poker_pb2.Muck(seat=seat)
    raise ValueError(f"{state_pb2.Move.Name(action.move)} needs cards, so record its fact")


def _wrapped(message: Message, wrapper: type[Wrapper]) -> Wrapper:
    """Puts a message in the field of the wrapper's `kind` that takes its type."""
    if isinstance(message, wrapper):
        return message
    if (kind := _KINDS[wrapper].get(message.DESCRIPTOR)) is None:
        raise TypeError(f"{message.DESCRIPTOR.full_name} is not a kind of {wrapper.__name__}")
    fields: dict[str, Any] = {kind: message}
    return wrapper(**fields)


def _rules(rules: HouseRules) -> pb.Rules | None:
    return pb.Rules(preset=rules) if isinstance(rules, str) else rules


def _new_id() -> str:
    return uuid.uuid4().hex


def _is_loopback(address: str) -> bool:
    host = urlsplit(f"//{address}").hostname or ""
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
