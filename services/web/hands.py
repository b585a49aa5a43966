"""The API's answers about one hand, stored or uploaded: the hand, a what-if, its evidence."""

from datetime import UTC, datetime

from cardspeak.domain import games
from cardspeak.domain.phrases import Value, say
from cardspeak.formats.report.layout import escape_controls
from cardspeak.formats.report.rules import describe_rules
from cardspeak.formats.wording import word
from cardspeak.projections.ruling import Ruling
from cardspeak.release import EDITION, VERSION
from cardspeak.services.access.disputes import HandDisputes
from cardspeak.services.access.views import View
from cardspeak.services.commands import proofs, queries
from cardspeak.services.commands.decide import COMMANDS
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.web import rulings, viewpoint
from cardspeak.services.web.context import Json, PageRequest
from cardspeak.services.web.deck import deck_json
from cardspeak.services.web.disputes import disputes_json
from cardspeak.services.web.families import page_of
from cardspeak.services.web.viewpoint import Viewpoint
from cardspeak.v1 import service_pb2 as pb


def stored(request: PageRequest) -> Json:
    seen = viewpoint.of_stored(request)
    # Disputes are handled only from the default viewpoint, since a narrower one hides claims.
    may_act = seen.view.ended and not request.context.temporary and seen.name == seen.choices[0]
    role = request.reader.role
    return _hand(seen, request.language) | {
        "id": seen.view.id,
        **disputes_json(HandDisputes(request.context.history, seen.view)),
        "may_dispute": may_act and role in COMMANDS[pb.OpenDisputeRequest].roles,
        "may_decide": may_act and role in COMMANDS[pb.CloseDisputeRequest].roles,
    }


def uploaded(request: PageRequest) -> Json:
    unstored: Json = {"id": None, "disputes": [], "balances": {}}
    return _hand(viewpoint.of_uploaded(request), request.language) | unstored


def stored_what_if(request: PageRequest) -> Json:
    return rulings.what_if(viewpoint.of_stored(request).view, request)


def uploaded_what_if(request: PageRequest) -> Json:
    return rulings.what_if(viewpoint.of_uploaded(request).view, request)


def evidence(request: PageRequest) -> Json:
    """Returns the evidence as a string, so that the browser saves the bytes that gRPC gives."""
    history, seen = request.context.history, viewpoint.of_stored(request)
    own = queries.view_of(history, seen.view.id, seen.reader)
    record = HandDisputes(history, own).own_record()
    query = pb.GetEvidenceRequest(hand_id=record.id, public=seen.name == viewpoint.THE_TABLE)
    # `record.reader` is `seen.reader`, in the seat that the player has in that record.
    call = ServiceCall(query, record.reader, request.language)
    return {"file": proofs.get_evidence(request.context.signer, history, call).json}


def _hand(seen: Viewpoint, language: str) -> Json:
    view, details = seen.view, seen.view.opening.details
    rules = games.pinned_rules(view.opening)
    where = ("site", "table", "tournament", "time", "zone", "currency")
    return {
        "name": view.name,
        **{name: getattr(details, name) for name in where},
        "date": _date(view),
        "players": [*map(escape_controls, view.opening.players)],
        "version": view.last_shown,
        "ended": view.ended,
        "viewpoint": seen.name,
        "viewpoints": seen.choices,
        "redacted": view.redacted,
        "ruling": rulings.ruling_json(view, seen.ruling, language),
        "rests_on_hidden_cards": _result(seen.ruling) != _result(view.ruling),
        "superseded_by": view.superseded_by,
        "cautions": seen.cautions or _receipt_caution(view, language),
        "engine": {"release": VERSION, "edition": EDITION},
        "rules": rules and word(_rules_applied(view, rules), language),
        "what_if": rules and rulings.what_if_choices(view.opening, rules, language),
        "record": _record(view),
        "deck": deck_json(view, language),
        "kind": games.family_of(view.opening).name,
        **page_of(view.opening).describe(seen, language),
    }


def _rules_applied(view: View, rules: games.HouseRules) -> Value:
    pinned = describe_rules(rules, view.opening.details.site, view.opening.idle_options())
    if view.schedule is None or not (rows := view.schedule.rows_for(view.opening)):
        return pinned
    return say("schedule.over-rules", rules=pinned, lines=[row.line for row in rows])


def _date(view: View) -> str:
    """Returns the hand's date. An undated live hand gets the day that it began, as in a list."""
    if view.opening.details.date or view.live is None:
        return view.opening.details.date
    return datetime.fromtimestamp(view.recorded_at(0) // 1_000_000, UTC).date().isoformat()


def _result(ruling: Ruling) -> tuple[object, ...]:
    return ruling.verdict, ruling.net, ruling.owed


def _receipt_caution(view: View, language: str) -> list[str]:
    """A short warning that an earlier edition of the rules gave another result."""
    receipt = view.receipt
    if receipt is None or receipt.edition == EDITION or not view.differs_from_receipt:
        return []
    verdict = say(f"verdict.{receipt.verdict}")
    return [word(say("page.other-edition", edition=receipt.edition, verdict=verdict), language)]


def _record(view: View) -> Json | None:
    """The text that the hand was imported from, and each event's line in it."""
    origin, text = view.origin, view.source_text
    if origin is None or not text:
        return None
    lines = text.rstrip("\n").split("\n")
    return {"source": origin.source, "first": origin.line, "lines": lines, "events": origin.lines}
