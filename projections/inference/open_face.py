"""Open-face's part in an inference."""

from collections.abc import Sequence

from cardspeak.domain.cards import JOKER
from cardspeak.domain.open_face import fantasyland, royalties
from cardspeak.domain.open_face.hand import OpenFaceHand
from cardspeak.domain.open_face.house import ROYALTIES, OpenFaceRules
from cardspeak.domain.open_face.players import cards_in
from cardspeak.projections.inference.fit import FamilyInference
from cardspeak.projections.inference.options import Change
from cardspeak.projections.inference.thirteen import MONEY_OPTIONS, MOST_JOKERS, usual_most
from cardspeak.projections.open_face.score import score, standings_of
from cardspeak.projections.thirteen.score import Score


def _from_cards(hands: Sequence[OpenFaceHand]) -> Change:
    """The jokers, and the deal if any turns are recorded. Only Pineapple sets two cards at once."""
    held = [[cards_in(each.rows) + each.discarded for each in hand.players] for hand in hands]
    jokers = usual_most([sum(cards.count(JOKER) for cards in each) for each in held])
    change: Change = (("jokers", min(jokers, 4)),)
    sizes = [len(cards_in(turn.placed or ())) for hand in hands for turn in hand.turns]
    if ones_or_twos := sizes.count(1) - sizes.count(2):
        change += (("deal", "classic" if ones_or_twos > 0 else "pineapple"),)
    return change


def _options_in_play(hand: OpenFaceHand, rules: OpenFaceRules, ours: Score) -> set[str]:
    found = {"middle", "cap"} if hand.turns else {"middle", "cap", "deal"}
    if hand.claimed.net:
        found |= MONEY_OPTIONS - (set() if hand.opening.stack_by_seat else {"wallet"})
    if hand.opening.unit is not None:
        found.discard("unit")
    if hand.grant or hand.opening.fantasy_by_seat:
        found |= {"fantasy", "fantasy_from", "stay_middle"}
    if any(pair.scooper is not None for pair in ours.pairs):
        found.add("scoop_add")
    for player, each in zip(hand.players, standings_of(ours), strict=False):
        if JOKER in cards_in(player.rows):
            found |= {"joker_choice", "five_of_a_kind", "equal_rows"}
        if each.setting.rows[1] == each.setting.rows[2]:
            found.add("equal_rows")
        entries = set() if each.fouled else {*royalties.entries(each.setting)}
        entries |= {entry.replace("five-of-a-kind", "quads") for entry in entries}
        found |= {f"royalties.{entry}" for entry in entries.intersection(ROYALTIES)}
    return found


def _fantasy_faults(hand: OpenFaceHand, rules: OpenFaceRules, ours: Score) -> int:
    """Counts the wrong grants, and those in Fantasyland with a number that is never granted."""
    granted = hand.grant[1].fantasy_by_seat if hand.grant else ()
    wrong = sum(cards != standings_of(ours)[seat].fantasy for seat, cards in granted)
    return wrong + sum(1 for _ in fantasyland.check_cards(hand.players, rules))


def _is_moot(option: str, rules: OpenFaceRules) -> bool:
    is_low = option.endswith(("-low", "75432"))
    return (
        (option.startswith("royalties.middle.") and is_low != (rules.middle == "2-7"))
        or (option.endswith(("joker_choice", "of_a_kind", "of-a-kind")) and not rules.jokers)
        or (option in ("fantasy_from", "stay_middle") and rules.fantasy == "none")
        or (option in ("rake_step", "rake_cap") and not rules.rake_percent)
    )


INFERENCE = FamilyInference(
    from_cards=_from_cards,
    is_void=lambda hand: bool(hand.cancellation or hand.card_fault()),
    larger_decks=(MOST_JOKERS,),
    rescore=lambda hand, rules, _was, _changed: score(hand, rules),
    options_in_play=_options_in_play,
    other_faults=_fantasy_faults,
    is_moot=_is_moot,
)
