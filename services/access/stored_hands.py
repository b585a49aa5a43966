"""Getting hands out of a store: many in order, one by its id or number, or one for a replay."""

import re
from datetime import datetime

from cardspeak.domain import games
from cardspeak.domain.facts import CannotApply, Details
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import Value, say
from cardspeak.formats.input.records import CardspeakError, quote
from cardspeak.formats.input.sources import printable
from cardspeak.formats.presets.options import ChosenRules, rules_for
from cardspeak.formats.report.replay import RedealCheck, Replay
from cardspeak.formats.report.types import Balance
from cardspeak.projections.replay import rule_on
from cardspeak.services.access import records
from cardspeak.services.access.disputes import HandDisputes
from cardspeak.services.access.identity import AUDITOR
from cardspeak.services.access.visibility import BY_FAMILY, visible_facts
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import SHORT_ID, Listing
from cardspeak.services.store.errors import plain_errors, store_error, undamaged

_CANDIDATES_SHOWN = 10
_ID = re.compile(r"[0-9a-f]{8,32}")


def find_hand(history: HandHistory, text: str) -> Listing:
    """Finds a hand by its id, by a number that only one hand has, or by the start of its id."""
    catalogue, path, limit = history.catalogue, history.address.shown, _CANDIDATES_SHOWN + 1
    text = printable(text)
    digits = text.lower().replace("-", "")
    with plain_errors(path):
        by_id = catalogue.by_id(digits, limit) if _ID.fullmatch(digits) else []
        by_number = [] if by_id and len(digits) == 32 else catalogue.by_number(text, limit)
    found = records.collapse_agreeing(by_number) or by_id
    if not found:
        raise store_error("no-such-hand", hand=quote(text), path=path)
    if len(found) > 1:
        named: list[Value] = [f"{each.id[:SHORT_ID]} ({each.source})" for each in found]
        if len(found) >= limit:
            named[-1] = say("store.more")
        raise store_error("ambiguous", hand=quote(text), candidates=named)
    return found[0]


def replay_of(
    history: HandHistory, listing: Listing, at: int | None, other: ChosenRules | None
) -> Replay:
    """Gathers what a replay draws on: the events, other records, refunds and any void deal."""
    stored = history.load(listing.id)
    with undamaged(listing.id):  # Some damage shows only when the hand is settled.
        rule_on(stored.hand)
    facts, cards_from = records.pooled_facts(history, listing, stored.hand.facts)
    # Whoever can open the store gets an auditor's view, which hides the cards of a live hand.
    facts, origin = visible_facts(facts, AUDITOR), stored.origin
    if at is not None and not 0 <= at < len(facts):
        raise store_error("no-such-event", event=at, last=len(facts) - 1)
    whole = at in (None, len(facts) - 1)
    facts = facts if at is None else facts[: at + 1]
    try:
        what_if = None if other is None else games.under(rules_for(facts[0], other), facts)
    except CannotApply as error:
        raise CardspeakError(error.says) from None
    receipts = [stored.receipt, *stored.later_receipts] if stored.receipt else []
    return Replay(
        listing.id,
        listing.source,
        listing.hand,
        (origin.line or None) if origin else None,
        origin.lines if origin else (),
        facts,
        what_if,
        whole=whole,
        receipts=receipts if whole and not cards_from else (),
        redeal=_redeal(history, listing, stored.hand),
        version_of=listing.version_of,
        conflict=listing.conflict,
        cards_from=cards_from,
        superseded_by=stored.superseded_by,
        supersedes=origin.supersedes if origin else (),
        refunded=_refunded(history, listing) if whole else (),
    )


def _refunded(history: HandHistory, listing: Listing) -> list[Balance]:
    hand = HandDisputes(history, records.view_of(history, listing.id))
    return [each for each in hand.balances().values() if each.refunded] if hand.numbered else []


def _redeal(history: HandHistory, listing: Listing, hand: Hand) -> RedealCheck | None:
    number, family = hand.opening.details.redeal_of, games.family_of(hand.opening)
    if not number or (check_redeal := BY_FAMILY[family].check_redeal) is None:
        return None
    originals = history.catalogue.originals(listing, number)
    original = history.load(originals[0].id).hand if len(originals) == 1 else None
    if original is None or games.family_of(original.opening) is not family:
        return RedealCheck(number, None, [])
    return RedealCheck(number, originals[0].id, check_redeal(original, hand))


def moment_of(details: Details) -> int | None:
    """When a hand was dealt, in seconds on the record's own clock."""
    if not details.time:
        return None
    day = details.date if len(details.date) == len("2000-01-01") else "2000-01-01"
    try:
        moment = datetime.fromisoformat(f"{day}T{details.time}")
    except ValueError:  # PHH's `time` may be any text.
        return None
    return int((moment.replace(tzinfo=None) - datetime.min).total_seconds())
