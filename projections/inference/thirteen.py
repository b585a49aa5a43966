"""Closed 十三支's part in an inference."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import permutations
from typing import Any

from cardspeak.domain.cards import JOKER, NAMES, SUITS, UNKNOWN
from cardspeak.domain.thirteen.deck import card_faults
from cardspeak.domain.thirteen.facts import PLAYERS
from cardspeak.domain.thirteen.hand import ThirteenHand
from cardspeak.domain.thirteen.house import FRONT_EXTRAS, ThirteenRules
from cardspeak.projections.inference import regression
from cardspeak.projections.inference.fit import FamilyInference, Fit
from cardspeak.projections.inference.options import Change
from cardspeak.projections.thirteen.jackpot import check_prizes
from cardspeak.projections.thirteen.options_in_play import options_in_play, rescore
from cardspeak.projections.thirteen.score import Score

MOST_JOKERS = (("jokers", 4),)
MONEY_OPTIONS = {"unit", "wallet", "rake_percent", "rake_step", "rake_cap"}
_NEEDS = {"foul_points": (("foul", "fixed"),), "suit_order": (("ties", "suit"),)}
_OF_NATURALS = ("natural_", "flushes_first", "false_declaration", "joker_naturals", "jackpot")


def usual_most(counts: Sequence[int]) -> int:
    """The largest count that is no accident. One card dealt twice is not a second deck."""
    rare = max(len(counts) > 2, len(counts) // 100)
    return sorted(counts, reverse=True)[rare]


def _deck(hands: Sequence[ThirteenHand]) -> Change:
    """The smallest deck that the hands could have been dealt from."""
    dealt = [Counter(card for player in hand.players for card in player.cards) for hand in hands]
    copies = [
        max(
            1, usual_most([max(cards[card] for card in range(suit, UNKNOWN, 4)) for cards in dealt])
        )
        for suit in range(len(SUITS))
    ]
    decks = min(2, *copies)
    extra = "".join(SUITS[suit] * min(2, copies[suit] - decks) for suit in (3, 2, 1, 0))
    jokers = min(4, usual_most([cards[JOKER] for cards in dealt]))
    return ("decks", decks), ("extra_suits", extra), ("jokers", jokers)


def _options_in_play(hand: ThirteenHand, rules: ThirteenRules, ours: Score) -> set[str]:
    found = options_in_play(hand, rules, ours) - {"royalties", "naturals", "natural_plus"}
    if not hand.claimed.net:
        found -= MONEY_OPTIONS
    if hand.claimed.jackpot is None:
        found = {option for option in found if not option.startswith("jackpot")}
    own = {"unit": hand.opening.unit, "horse": hand.opening.horse}
    return found - {option for option, value in own.items() if value is not None}


def _other_faults(hand: ThirteenHand, _: ThirteenRules, ours: Score) -> int:
    faults = [found for each in ours.standings for found in each.findings if found.is_violation]
    if hand.claim:
        faults += check_prizes(hand.opening.players, ours.jackpot, *hand.claim)
    return len(faults)


def _values(option: str, rules: ThirteenRules) -> Iterable[Any]:
    if option == "front_order":
        return _front_orders(rules)
    if option == "suit_order":
        return map("".join, permutations(SUITS))
    if option in ("horse", "jackpot_card"):
        return ("", *NAMES[:UNKNOWN])
    return PLAYERS if option == "home_run_players" else ()


def _companions(option: str, rules: ThirteenRules) -> Iterator[Change]:
    yield _NEEDS.get(option, ())
    if option.startswith("naturals."):  # One that seldom counts can look like one never played.
        other = "declared" if rules.natural_claim == "automatic" else "automatic"
        yield (("natural_claim", other),)
        yield (("natural_rows", not rules.natural_rows),)
        yield (("joker_naturals", not rules.joker_naturals),)


def _front_orders(rules: ThirteenRules) -> Iterator[tuple[str, ...]]:
    """The order with one category added, moved or left out. One below a high card never counts."""
    for extra in FRONT_EXTRAS:
        rest = tuple(each for each in rules.front_order if each != extra)
        yield from ((*rest[:at], extra, *rest[at:]) for at in range(1, len(rest) + 1))
        if f"front.{extra}" not in dict(rules.royalties):
            yield rest


def _is_moot(option: str, rules: ThirteenRules) -> bool:
    table, _, entry = option.partition(".")
    front = entry.removeprefix("front.")
    repeats = rules.jokers or rules.decks > 1 or rules.extra_suits
    pays_home_runs = rules.home_run_times != 1 or rules.home_run_add
    moot_if = {
        "suit_order": rules.ties != "suit",
        "foul_points": rules.foul != "fixed",
        "horse_times": not rules.horse,
        "false_declaration": rules.natural_claim != "declared",
        "home_run_players": not pays_home_runs,
        "natural_home_run": not pays_home_runs,
        "natural_plus": entry not in dict(rules.naturals),
        "jackpot": entry not in dict(rules.naturals) or not rules.jackpot,
        "jackpot_card": not rules.jackpot,
        "royalties": entry != front and front in FRONT_EXTRAS and front not in rules.front_order,
    }
    return bool(
        moot_if.get(table)
        or (option.endswith(("-of-a-kind", "_of_a_kind")) and not repeats)
        or (option.startswith("joker_") and not rules.jokers)
        or (option.startswith("royalty_") and not rules.royalties)
        or (option in ("rake_step", "rake_cap") and not rules.rake_percent)
        or (option.startswith(_OF_NATURALS) and not rules.naturals)
    )


def _other_mode(_: Sequence[Fit], rules: ThirteenRules) -> Change:
    """Who plays whom is tried first, since every other estimate rests on it."""
    return (("mode", "banker" if rules.mode == "all-pairs" else "all-pairs"),)


def _jackpot(fits: Sequence[Fit], _: ThirteenRules) -> Change:
    """The percent of the pool that each natural was most often paid."""
    seen: Counter[tuple[str, Decimal]] = Counter()
    for fit in fits:
        pool, prizes = fit.hand.opening.jackpot_pool, fit.claim.jackpot or ()
        for seat, prize in prizes if fit.score.standings else ():
            if prize and (natural := fit.score.standings[seat].natural):
                percent = round(prize * len(prizes) * 100 / pool, 1) if pool else Decimal(100)
                seen[f"jackpot.{natural}", min(percent, Decimal(100))] += 1
    return tuple(dict(entry for entry, _ in reversed(seen.most_common())).items())


INFERENCE = FamilyInference(
    from_cards=_deck,
    is_void=lambda hand: bool(hand.cancellation or card_faults(hand.players, hand.rules)),
    larger_decks=(MOST_JOKERS, (("decks", 2), ("extra_suits", "sshhddcc"))),
    rescore=rescore,
    options_in_play=_options_in_play,
    other_faults=_other_faults,
    values=_values,
    is_moot=_is_moot,
    is_valid=lambda rules: not rules.unranked_fronts(),
    companions=_companions,
    estimates=(_other_mode, regression.estimate, _jackpot),
)
