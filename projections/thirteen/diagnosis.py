"""Where a platform's result first parts from ours, and which one rule change would explain it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from cardspeak.domain.house import choices
from cardspeak.domain.money import to_amount
from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.domain.thirteen.facts import ResultClaimed
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.projections.thirteen.score import Score, Tariff, score

_CHANGES: dict[str, Any] = {
    **choices(ThirteenRules),
    **dict.fromkeys(("majority", "foul_points", "scoop_add", "home_run_add"), range(14)),
    **dict.fromkeys(("scoop_times", "home_run_times"), range(1, 5)),
    **dict.fromkeys(("royalties", "naturals"), ((),)),
}


def differences(
    hand: ThirteenHand, ours: Score, claim: ResultClaimed
) -> Iterator[tuple[str, Phrase]]:
    """Each claim that does not hold, with its layer, from the first layer on."""
    assert ours.points is not None
    names = hand.opening.players
    for seat, standing in enumerate(ours.standings) if claim.fouled is not None else ():
        if standing.fouled != (seat in (claim.fouled or ())):
            key = "claim.foul-missed" if standing.fouled else "claim.foul-called"
            yield "legality", say(key, player=names[seat])

    results = {(pair.first, pair.second): pair.results for pair in ours.pairs}
    results |= {(b, a): tuple(-row for row in rows) for (a, b), rows in results.items()}
    for pair in claim.pairs:
        players: dict[str, Value] = {"first": names[pair.first], "second": names[pair.second]}
        due = results.get((pair.first, pair.second))
        if due is None:
            yield "rows", say("claim.no-pair", **players)
        elif pair.results and pair.results != due:
            yield (
                "rows",
                say("claim.rows", **players, claimed=_spell(pair.results), due=_spell(due)),
            )

    claimed = {frozenset((pair.first, pair.second)) for pair in claim.pairs if pair.results}
    layer = "bonuses" if len(claimed) >= len(ours.pairs) else "total"
    for seat, points in claim.points:
        if points != ours.points[seat]:
            due_points = f"{ours.points[seat]:+}"
            yield (
                layer,
                say("claim.points", player=names[seat], claimed=f"{points:+}", due=due_points),
            )

    tariff = Tariff.of(hand.unit, hand.rules)
    for seat, net in claim.net:
        if net != (money := to_amount(tariff.net(ours.points[seat]), tariff.scale)):
            yield "money", say("claim.net", player=names[seat], claimed=net, due=money)


def explanations(hand: ThirteenHand, claim: ResultClaimed) -> list[str]:
    """Leads, not findings: each is one option under which the hand scores as claimed."""
    found = []
    for option, values in _CHANGES.items():
        for value in values:
            if value != getattr(hand.rules, option):
                theirs = score(hand, replace(hand.rules, **{option: value}))
                if theirs.points is not None and not any(differences(hand, theirs, claim)):
                    found.append(f"{option}={'off' if value == () else str(value).lower()}")
    return sorted(found)


def _spell(results: tuple[int, ...]) -> str:
    return " ".join(f"{result:+}" if result else "0" for result in results)
