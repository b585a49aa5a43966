"""PHH lists forced bets by seat. This spells them out as stakes and posts."""

from functools import lru_cache

from cardspeak.domain.money import Chips
from cardspeak.domain.poker.facts import Antes, Forced, Post, Stakes


@lru_cache(maxsize=1024)
def read_stakes(
    antes: tuple[Chips, ...], blinds: tuple[Chips, ...], bets: tuple[Chips, ...], trim: bool
) -> tuple[Stakes, list[Post]]:
    # Heads-up, the lists start with the button.
    seats = [1, 0] if len(blinds) == 2 else list(range(len(blinds)))
    kinds = _blind_kinds(blinds)
    sizes = dict(zip(kinds, blinds, strict=True))
    posts = [
        Post(seat, Forced.ANTE, ante, implied=True)
        for seat, ante in zip(seats, antes, strict=True)
        if ante
    ]
    paid_by = [post.seat for post in posts]
    posts += [
        Post(seat, kind, abs(blind), implied=True)
        for seat, kind, blind in zip(seats, kinds, blinds, strict=True)
        if kind is not None
    ]
    if len(set(antes)) == 1:
        who = Antes.EVERYONE
    elif Forced.BIG_BLIND in kinds and paid_by == [seats[kinds.index(Forced.BIG_BLIND)]]:
        who = Antes.BIG_BLIND
    else:
        who = Antes.BUTTON if paid_by == [len(seats) - 1] else Antes.AS_POSTED
    stakes = Stakes(
        min_bet=bets[0],
        big_bet=bets[1] if len(bets) > 1 else 0,
        small_blind=sizes.get(Forced.SMALL_BLIND, 0),
        big_blind=sizes.get(Forced.BIG_BLIND, 0),
        button_blind=sizes.get(Forced.BUTTON_BLIND, 0),
        ante=0 if who is Antes.AS_POSTED else max(antes),
        antes=who,
        trim_antes=trim,
    )
    return stakes, posts


def _blind_kinds(blinds: tuple[Chips, ...]) -> list[Forced | None]:
    kinds: list[Forced | None] = [
        Forced.STRADDLE if blind > 0 else Forced.NEW_PLAYER if blind else None for blind in blinds
    ]
    first, second = blinds[:2]
    button = 0 if len(blinds) == 2 else len(blinds) - 1
    if first > 0 and second > 0:
        both = [Forced.SMALL_BLIND, Forced.BIG_BLIND]
        kinds[:2] = both if first <= second else both[::-1]
    elif second > 0:
        kinds[1] = Forced.BIG_BLIND
    elif first > 0 and button != 0:
        kinds[0] = Forced.BIG_BLIND
    elif blinds[button] > 0 and kinds.count(Forced.STRADDLE) == 1:
        kinds[button] = Forced.BUTTON_BLIND
    return kinds
