"""From hands with a room's own results to the rules that explain the most of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cardspeak.domain import games
from cardspeak.domain.facts import Fact
from cardspeak.domain.games import HouseRules
from cardspeak.projections.inference import open_face, thirteen
from cardspeak.projections.inference.fit import FamilyInference
from cardspeak.projections.inference.misfits import HANDS_PER_MISFIT, Reason, Undecided, undecided
from cardspeak.projections.inference.options import changed, value_of
from cardspeak.projections.inference.search import Search
from cardspeak.projections.inference.unsettled import Unsettled, unconfirmed, unsettled

GAMES = {games.THIRTEEN: thirteen.INFERENCE, games.OPEN_FACE: open_face.INFERENCE}


@dataclass(frozen=True, slots=True)
class Inference:
    rules: HouseRules
    start: HouseRules  # The rules that every unsettled option was left at.
    # Hands, by index.
    wrong: list[int]  # Those that are void, or break rules that the other hands bear out.
    undecided: dict[int, Undecided]  # The others that do not fit.
    unconfirmed: dict[int, list[str]]  # Those that fit only by options that no other hand needs.
    unsettled: list[Unsettled]


def infer(records: Sequence[Sequence[Fact]], starts: Sequence[HouseRules]) -> Inference:
    """`records` are hands of the game that `starts` are rules for. Their own rules are ignored."""
    game = GAMES[games.family_ruled_by(starts[0])]
    deck = game.from_cards([games.play(facts) for facts in records])
    starts = [*dict.fromkeys(changed(rules, deck) for rules in starts)]
    hands: list[Any] = [games.play(games.under(starts[0], facts)) for facts in records]
    void = {n: records[n] for n, hand in enumerate(hands) if game.is_void(hand)}
    sound = [n for n in range(len(hands)) if n not in void]
    search = Search(game, [hands[n] for n in sound], starts)
    search.run()
    rules, fits = search.rules, search.fits
    unsure = {sound[n]: why for n, why in undecided(fits, rules)}
    unsure.update(_void_by_the_deck(game, void, rules, len(hands)))
    misfits = [*void, *(n for n, fit in zip(sound, fits, strict=True) if fit.cost)]
    alone = unconfirmed(game, fits, rules, search.start)
    return Inference(
        rules,
        search.start,
        sorted(n for n in misfits if n not in unsure),
        dict(sorted(unsure.items())),
        {sound[n]: options for n, options in alone.items()},
        [*unsettled(game, fits, rules, dict(deck))],
    )


def _void_by_the_deck(
    game: FamilyInference, void: dict[int, Sequence[Fact]], rules: HouseRules, hands: int
) -> Iterator[tuple[int, Undecided]]:
    """The void hands that a larger deck would allow, where the room's may well be larger.

    That a deck has no jokers or second copies soon shows, but how many it has may not.
    """
    plain = type(rules)()
    larger = tuple(
        setting
        for change in game.larger_decks
        if hands < HANDS_PER_MISFIT
        or any(value_of(rules, option) != value_of(plain, option) for option, _ in change)
        for setting in change
    )
    for n, facts in void.items():
        if not game.is_void(games.play(games.under(changed(rules, larger), facts))):
            yield n, Undecided(Reason.RARE_RULE, [option for option, _ in larger])
