"""Where a platform's open-face result differs from ours, and which one rule would explain it."""

from dataclasses import replace
from typing import Any

from cardspeak.domain.house import as_text, choices
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.phrases import say
from cardspeak.projections.open_face.score import score, standings_of
from cardspeak.projections.thirteen import claims
from cardspeak.projections.thirteen.score import Score

_TRIED: dict[str, Any] = {
    **{option: words for option, words in choices(OpenFaceRules).items() if option != "deal"},
    "scoop_add": range(14),
    "royalties": ((),),
}


def differences(hand: OpenFaceHand, ours: Score) -> claims.Differences:
    """The wrong claims, in the closed game's layers and then that of Fantasyland."""
    names = hand.opening.players
    if hand.claim is not None:
        yield from claims.differences(names, ours, hand.claim[1])
    for seat, granted in hand.grant[1].fantasy_by_seat if hand.grant else ():
        if granted != (due := standings_of(ours)[seat].fantasy):
            yield "fantasy", say("claim.fantasy", player=names[seat], claimed=granted, due=due)


def explanations(hand: OpenFaceHand) -> list[str]:
    """Each single change of a house option under which the hand would score as claimed."""
    return sorted(
        f"{option}={as_text(value)}"
        for option, values in _TRIED.items()
        for value in values
        if value != getattr(hand.rules, option)
        if not any(differences(hand, score(hand, replace(hand.rules, **{option: value}))))
    )
