"""What a writer must not get past a verifier, even under its own signature."""

from cardspeak.services.store.mapper import FACE_DOWN_TOPIC
from cardspeak.v1 import events_pb2 as pb

_OPENINGS = {"PokerStarted", "ThirteenStarted", "UnsupportedHand"}
_AFTER_THE_RECEIPT = {"DisputeOpened", "DisputeClosed"}
_ENDED = {"Receipt", *_AFTER_THE_RECEIPT}
# The sealed facts, each with its hidden field.
_HIDDEN = {
    "hole_cards": "cards",
    "dealt": "cards",
    "arranged": "rows",
    "exposed": "new",
    "unread": "text",
}
_PREFIX = f"{pb.DESCRIPTOR.package}."


def may_follow(before: str | None, topic: str) -> bool:
    """A hand is its opening, its other facts, their close, one receipt, and then only disputes."""
    kind = topic.removeprefix(_PREFIX)
    if before is None or kind in _OPENINGS:
        return before is None and kind in _OPENINGS
    last = before.removeprefix(_PREFIX)
    return (kind == "Receipt") == (last == "HandClosed") and (
        (kind in _AFTER_THE_RECEIPT) == (last in _ENDED)
    )


def tells_one_story(topic: str, event: pb.Event, sealed: pb.Sealed | None) -> bool:
    """A sealed part may only turn cards up, or two readers could be given two rulings."""
    body = getattr(event, event.WhichOneof("body") or "", None)
    if body is None:
        return False
    has_fact = sealed is not None and sealed.HasField("fact")
    if not isinstance(body, pb.Fact):
        return topic == body.DESCRIPTOR.full_name and not has_fact
    if (kind := body.WhichOneof("kind")) is None:
        return topic == FACE_DOWN_TOPIC and (sealed is None or sealed.fact.HasField("declared"))
    public = getattr(body, kind)
    if topic != public.DESCRIPTOR.full_name:
        return False
    if kind not in _HIDDEN:
        return not has_fact and (not event.seal or topic.removeprefix(_PREFIX) in _OPENINGS)
    if sealed is None:
        return True
    whole = type(public)()
    whole.CopyFrom(getattr(sealed.fact, kind))
    field = _HIDDEN[kind]
    if field == "rows":
        whole.rows[:] = ["?" * len(row) for row in whole.rows]
        whole.jokers_as = ""
    elif field != "new" or whole.HasField(field):
        setattr(whole, field, "" if field == "text" else "?" * len(getattr(whole, field)))
    return sealed.fact.HasField(kind) and bool(whole == public)
