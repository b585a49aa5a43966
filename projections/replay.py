"""From facts to a ruling. Every command comes through here."""

from collections.abc import Callable, Sequence
from typing import Any, Final

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.findings import UNSUPPORTED
from cardspeak.domain.hand import Hand
from cardspeak.domain.open_face.facts import NOT_READ, UNDER_CLOSED_RULES
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.schedule import Schedule
from cardspeak.projections.committed.check import with_decks_checked
from cardspeak.projections.open_face.settlement import settle_open_face
from cardspeak.projections.poker.settlement import settle_poker
from cardspeak.projections.ruling import Ruling, Status
from cardspeak.projections.thirteen.settlement import settle_thirteen

# The unsupported games whose note says what to do about them.
_KINDS_OF_NOTE: Final = {UNDER_CLOSED_RULES: "closed-rules", NOT_READ: "not-read"}


def _not_covered(hand: Hand) -> Ruling:
    game = hand.opening.game_name
    note = UNSUPPORTED.found(0, None, _KINDS_OF_NOTE.get(game, ""), game=game)
    return Ruling(hand.opening, Status.OPEN, [note])


_SETTLE: Final[dict[games.Family, Callable[[Any], Ruling]]] = {
    games.POKER: settle_poker,
    games.THIRTEEN: settle_thirteen,
    games.OPEN_FACE: settle_open_face,
    games.NOT_COVERED: _not_covered,
}


def replay(facts: Sequence[Fact], schedule: Schedule | None = None) -> Ruling:
    return rule_on(games.play(facts), schedule)


def rule_on(hand: Hand, schedule: Schedule | None = None) -> Ruling:
    if schedule is not None and isinstance(hand, PokerState):  # Its rows are all for poker.
        ruling = settle_poker(hand, schedule.terms_for(hand.opening))
    else:
        ruling = _SETTLE[games.family_of(hand.opening)](hand)
    return with_decks_checked(hand, ruling) if hand.decks else ruling
