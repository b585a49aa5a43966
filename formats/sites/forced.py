"""Works out the stakes and the kind of each post. Sites call any blind "small" or "big"."""

from itertools import product
from typing import Final, NamedTuple

from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.variants import Limit
from cardspeak.formats.poker import DEAD_MONEY
from cardspeak.formats.sites.amounts import CENT, ONE, BaseUnits, BetTotals
from cardspeak.formats.sites.entries import STREETS, WAGERS, SheetPost, Verb
from cardspeak.formats.sites.sheet import Sheet

ANTE: Final = Forced.ANTE
SMALL: Final = Forced.SMALL_BLIND
BIG: Final = Forced.BIG_BLIND
BUTTON: Final = Forced.BUTTON_BLIND
STRADDLE: Final = Forced.STRADDLE
NEW_PLAYER: Final = Forced.NEW_PLAYER
DEAD: Final = Forced.DEAD_BLIND
_ORDER: Final = {ANTE: 0, SMALL: 1, BIG: 2, BUTTON: 3, DEAD: 4, NEW_PLAYER: 4, None: 4, STRADDLE: 5}


class BlindLevel(NamedTuple):
    limit: Limit
    min_bet: BaseUnits
    big_bet: BaseUnits
    small_blind: BaseUnits
    big_blind: BaseUnits
    button_blind: BaseUnits
    ante: BaseUnits
    everyone_antes: bool


def forced_bets(sheet: Sheet, players: list[str]) -> tuple[BlindLevel, list[SheetPost]]:
    """The stakes, and the posts in the order of play, each with the chips that it adds."""
    posts = sorted(_classified(sheet, players), key=lambda post: _ORDER[post.kind])
    level = _level(sheet, players, posts)
    if sheet.unwritten_blinds and not any(post.kind in (SMALL, BIG) for post in posts):
        level = level._replace(everyone_antes=bool(level.ante))
        posts += _unwritten(sheet, players, level, posts)
    spelled = []
    bets = BetTotals(sheet.seats)
    for line, name, kind, amount in posts:
        is_both = amount == level.small_blind + level.big_blind > level.big_blind
        if is_both and kind is BIG and sheet.habits.dead_in_big_blind:
            spelled.append(SheetPost(line, name, DEAD, level.small_blind))
            amount = level.big_blind
        elif kind is None and amount < level.big_blind and amount != sheet.stacks[name]:
            kind = DEAD
        elif kind is None and sheet.converted and amount == level.big_blind and bets.street[name]:
            # A player in the blinds who also owes a missed big blind only tops their post up.
            kind, amount = NEW_PLAYER, bets.to_reach(name, amount)
            if amount <= 0:
                continue
        elif kind is None:
            if (dead := amount - level.big_blind) > 0:
                spelled.append(SheetPost(line, name, DEAD, dead))
            kind, amount = NEW_PLAYER, min(amount, level.big_blind) or amount
        elif kind is STRADDLE:
            amount = max(0, bets.to_reach(name, amount))
        bets.add(name, amount, dead=kind in DEAD_MONEY)
        spelled.append(SheetPost(line, name, kind, amount))
    return level, spelled


def _classified(sheet: Sheet, players: list[str]) -> list[SheetPost]:
    """The posts with their true kinds. Only those nearest the button are the regular blinds."""
    bigs = sheet.posts_of(BIG)
    small, big = _table_blinds(players, sheet.posts_of(SMALL), bigs)
    if small and big and _is_missing_big_blind(sheet, players, small, big):
        big = None
    return [p if p is small or p is big else _as_extra_post(sheet, p, bigs) for p in sheet.posts]


def _is_missing_big_blind(
    sheet: Sheet, players: list[str], small: SheetPost, big: SheetPost
) -> bool:
    """Whether play starts as if the player due had posted, making `big` a new player's post."""
    after = players.index(small.name) + 1
    due, first = players[after % len(players)], players[(after + 1) % len(players)]
    return len(players) > 2 and big.name != due and _first_to_act(sheet) == first


def _first_to_act(sheet: Sheet) -> str | None:
    return next((entry.name for entry in sheet.entries if entry.verb in WAGERS), None)


def _table_blinds(
    players: list[str], smalls: list[SheetPost], bigs: list[SheetPost]
) -> tuple[SheetPost | None, SheetPost | None]:
    if len(smalls) == len(bigs) == 1 and smalls[0].line < bigs[0].line:  # As in most hands.
        return smalls[0], bigs[0]
    place = {name: at for at, name in enumerate(players[::-1] if len(players) == 2 else players)}
    smalls, bigs = [sorted(each, key=lambda post: place[post.name]) for each in (smalls, bigs)]
    if not (smalls and bigs):
        return next(iter(smalls), None), next(iter(bigs), None)
    if len(players) > 2 and not place[bigs[0].name] and bigs[0].line < smalls[0].line:
        return None, bigs[0]  # The table's small blind is dead.
    for small, big in product(smalls, bigs):
        if place[big.name] == (place[small.name] + 1) % len(players):
            return small, big
    return smalls[0], next((big for big in bigs if big.name != smalls[0].name), bigs[0])


def _as_extra_post(sheet: Sheet, post: SheetPost, bigs: list[SheetPost]) -> SheetPost:
    if post.kind is SMALL:
        with_big = any(other.name == post.name for other in bigs)
        if sheet.converted and not with_big and _is_played_as_live(sheet, post):
            return post._replace(kind=NEW_PLAYER)
        return post._replace(kind=DEAD if with_big else sheet.habits.second_small_blind)
    return post._replace(kind=None) if post.kind is BIG else post


def _is_played_as_live(sheet: Sheet, small: SheetPost) -> bool:
    """Whether a second small blind counts towards a call, going by its poster's call or the pot."""
    bets = BetTotals(sheet.seats)
    for _, name, kind, amount in sheet.posts:
        added = bets.to_reach(name, amount) if kind is STRADDLE else amount
        bets.add(name, added, dead=kind in DEAD_MONEY)
    total = sum(post.amount for post in sheet.posts)
    first_turn = True
    for _, verb, name, value in sheet.entries:
        if verb in (Verb.CALL, Verb.ADD, Verb.RAISE_TO, Verb.ALL_IN):
            added = bets.to_reach(name, value) if verb is Verb.RAISE_TO else value
            if name == small.name and first_turn and verb is Verb.CALL:
                return added == bets.to_reach(name, bets.highest())
            first_turn = first_turn and name != small.name
            bets.add(name, added)
            total += added
        elif verb in STREETS:
            bets.next_street()
        elif verb is Verb.POT:
            return not first_turn and value[0] in (total, total - sheet.total_of(Verb.RETURN))
    return False


def _level(sheet: Sheet, players: list[str], posts: list[SheetPost]) -> BlindLevel:
    # A full post gives the size of its kind. An all-in post gives only a lower bound.
    full: dict[Forced | None, BaseUnits] = {}
    short: dict[Forced | None, BaseUnits] = {}
    antes: list[BaseUnits] = []
    spent: dict[str, BaseUnits] = {}
    for _, name, kind, amount in posts:
        spent[name] = spent.get(name, 0) + amount
        if spent[name] == sheet.stacks[name]:
            short[kind] = max(amount, short.get(kind, 0))
        elif kind is ANTE:
            antes.append(amount)
        else:
            full.setdefault(kind, amount)
    ante = max(max(antes, key=antes.count) if antes else 0, short.get(ANTE, 0))
    everyone = sum(post.kind is ANTE for post in posts) > 1
    ante = ante or (sheet.ante if sheet.unwritten_blinds else 0)
    limit = sheet.limit or Limit.NO_LIMIT

    if sheet.variant.is_stud:  # `stud_stakes.py` has the last word on its bets.
        low, high = sheet.level or (0, 0)
        return BlindLevel(Limit.FIXED_LIMIT, low, high, 0, 0, 0, ante, everyone)
    if button := sheet.button_blind or full.get(BUTTON) or (BUTTON in short and ante):
        return BlindLevel(limit, button, 2 * button, 0, 0, button, ante, everyone)
    small, big, big_bet = _blinds(sheet, full, short)
    if big_bet and sheet.limit in (None, Limit.UNKNOWN):
        limit = Limit.FIXED_LIMIT
    if limit is Limit.FIXED_LIMIT and sheet.habits.rounds_stakes and not big_bet:
        big_bet = _big_bet_over(big)
    min_bet = big or ante or sheet.amounts_gcd
    if {*full, *short} <= {ANTE} and everyone and (sheet.bomb_pot or not _bet_before_flop(sheet)):
        small = big = 0  # A bomb pot, or a forced all-in.
    elif SMALL not in full and SMALL not in short and sheet.converted:
        small = 0  # Some rooms may skip the small blind in any hand.
    elif SMALL not in full and SMALL not in short and sheet.dead_small_blind:
        # The rules know a dead small blind only by a big blind that is next to the button.
        is_next = len(players) > 2 and any(p.kind is BIG and p.name == players[0] for p in posts)
        small = small if is_next else 0
    elif SMALL not in full and SMALL not in short and len(players) == 2 < len(sheet.seats):
        small = small if sheet.unwritten_blinds else 0  # The small blind was not dealt in.
    return BlindLevel(limit, min_bet, big_bet or 2 * min_bet, small, big, 0, ante, everyone)


def _big_bet_over(big_blind: BaseUnits) -> BaseUnits:
    """The big bet: twice the blind, plus a cent if the blind was rounded down (0.12 for 0.25)."""
    odd = 2 * big_blind + CENT
    return odd if odd % (25 * CENT) == 0 else 2 * big_blind


def _blinds(
    sheet: Sheet, full: dict[Forced | None, BaseUnits], short: dict[Forced | None, BaseUnits]
) -> tuple[BaseUnits, BaseUnits, BaseUnits]:
    """The small and big blind and, where the heading gives the bets of fixed limit, the big bet."""
    small, big = full.get(SMALL), full.get(BIG)
    least_small = short.get(SMALL, 0)
    if sheet.level is not None and sheet.level[1]:
        low, high = sheet.level
        if _heading_gives_bets(sheet, small, big):
            if small and _is_small_blind_of(small, low):
                return small, low, high
            half = _unwritten_half(low) if sheet.level_is_bets else _half(low, sheet)
            return least_small if half < least_small < low else half, low, high
        if small and big in (high, None) and _may_differ_from_heading(sheet, small):
            return small, high, 0
        if small == low or big == high or not (small or big):
            return low, high, 0
        # A tournament's level may have changed, and in a cash game it takes both blinds to tell.
        if not (small and big) and (not sheet.tournament or _first_call(sheet) == high):
            return low, high, 0
    # There is no heading to go by, or it names a level that is not the one in force.
    call = _first_call(sheet)
    if not big or (small and call == 2 * small):
        big = call or max(2 * (small or least_small), short.get(BIG, 0))
    return small or max(least_small, _half(big, sheet)), big, 0


def _may_differ_from_heading(sheet: Sheet, small: BaseUnits) -> bool:
    """Whether to trust the posted small blind, as some headings just halve the big blind."""
    assert sheet.level is not None
    low, high = sheet.level
    is_half = sheet.habits.rounds_stakes and abs(high - 2 * low) <= sheet.amounts_gcd
    # A converter may give the small blind as zero, or as an earlier hand's.
    return (is_half or sheet.converted) and _is_small_blind_of(small, high)


def _heading_gives_bets(sheet: Sheet, small: BaseUnits | None, big: BaseUnits | None) -> bool:
    """Whether the heading's stakes are bets and not blinds, going by which more posts fit."""
    assert sheet.level is not None
    low, high = sheet.level
    if sheet.level_is_bets:
        return True
    if sheet.limit in (Limit.NO_LIMIT, Limit.POT_LIMIT) or (sheet.unwritten_blinds and not big):
        return False
    near_half = bool(small and not sheet.tournament and _is_small_blind_of(small, low))
    as_bets = (big == low) + (near_half or small == _half(low, sheet))
    as_blinds = (big == high) + (small == low)
    if sheet.limit is not Limit.FIXED_LIMIT:
        return big in (low, None) and as_bets > as_blinds
    if as_bets == as_blinds:
        return sheet.habits.heading_gives_bets and (as_bets > 0 or not (small and big))
    return as_bets > as_blinds


def _is_small_blind_of(small: BaseUnits, big: BaseUnits) -> bool:
    """Whether `small` is half of `big`, or as near as chips allow: 1/3, 2/5, 10/15."""
    return big <= 3 * small and 4 * small <= 3 * big


def _half(blind: BaseUnits, sheet: Sheet) -> BaseUnits:
    return blind // 2 // sheet.amounts_gcd * sheet.amounts_gcd


def _unwritten_half(blind: BaseUnits) -> BaseUnits:
    """Half the blind, rounded up to a multiple of five if it is over 5: the half of 15 is 10."""
    five = 5 * ONE
    return -(-blind // (2 * five)) * five if blind > five else blind // 2 // ONE * ONE


def _first_call(sheet: Sheet) -> BaseUnits:
    """The big blind as shown by the first limp (a call before any raise) not all-in, or else 0."""
    for _, verb, name, amount in sheet.entries:
        if verb is Verb.CALL and amount + sheet.posted_by(name) != sheet.stacks[name]:
            return int(amount + sheet.posted_by(name, SMALL, BIG))
        if verb in (Verb.ADD, Verb.RAISE_TO) or verb in STREETS:
            break
    return 0


def _bet_before_flop(sheet: Sheet) -> bool:
    acted = any(e.verb in WAGERS and e.verb is not Verb.CHECK for e in sheet.first_round())
    return acted or (sheet.unwritten_blinds and not sheet.entries_of(*STREETS))


def _unwritten(
    sheet: Sheet, players: list[str], level: BlindLevel, posts: list[SheetPost]
) -> list[SheetPost]:
    """The posts that a record leaves out. The blinds are the two players before the first to act.

    If that puts the big blind on the left of the button, the small blind is dead.
    """
    line = sheet.deal_line or sheet.first_line
    first = _first_to_act(sheet)
    big = players.index(first) - 1 if first else int(len(players) > 2)
    owed = [(name, ANTE, level.ante) for name in players if level.ante and not posts]
    if big or len(players) == 2:
        owed.append((players[big - 1], SMALL, level.small_blind))
    owed.append((players[big], BIG, level.big_blind))
    unwritten: list[SheetPost] = []
    for name, kind, due in owed:
        spent = sum(post.amount for post in (*posts, *unwritten) if post.name == name)
        if (amount := min(due, (sheet.stacks[name] or due + spent) - spent)) > 0:
            unwritten.append(SheetPost(line, name, kind, amount))
    return unwritten
