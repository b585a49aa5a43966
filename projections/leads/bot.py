"""`bot`: a player whose bets are nearly all a few fractions of the pot, to the chip.

Only first bets on a street after the flop count. A person who uses nothing but the bet buttons
looks the same, so the habit is a lead only at a site where it is rare.
"""

from collections import Counter
from math import ceil, log
from typing import NamedTuple

import numpy as np

from cardspeak.domain.phrases import Value, say
from cardspeak.projections.across.checks import Conclusion, PlayerId, Series
from cardspeak.projections.across.datasets import Dataset, Group, Output, Run
from cardspeak.projections.leads import exchange
from cardspeak.projections.leads.blocks import Samples
from cardspeak.projections.leads.columns import Column, groups, rows_of
from cardspeak.projections.leads.exchange import Piece
from cardspeak.projections.leads.p_values import binomial_p_value
from cardspeak.projections.leads.sample import Sample
from cardspeak.projections.leads.significance import (
    Candidate,
    add_leads,
    bar_plot,
    could_be_lead,
    figure,
    level_of,
    strongest,
    telling,
)

RULE = "bot"
FRACTIONS = 8
HONEST_OFF = 0.03  # At least this share of a person's bets are off their commonest fractions.
LEAST_POT = 200  # In the smallest chips. In less, rounding alone leaves few fractions.
ENOUGH = 250  # No fewer bets could make a lead.
ENOUGH_TO_COMPARE = 30

_BETS = Dataset[PlayerId, Piece]("first-bets", most=1_000_000)


class Bets(NamedTuple):
    player: Column
    hand: Column  # By `HandRef.index`.
    bet: Column  # In the smallest chips, as is the pot.
    pot: Column


class BotScreen(NamedTuple):
    found: list[Candidate]
    compared: Counter[str]  # By site: the players with enough bets to show a habit.
    rigid: Counter[str]  # Those of them who keep to their fractions.


def gather(sample: Sample, out: Output) -> None:
    moves, seats = sample.moves, sample.seats
    rows = np.flatnonzero((moves.raised_to > 0) & (moves.street > 0) & (moves.raises == 0))
    named = sample.people[moves.seat[rows]]
    out.counts["bot.nameless"] += sample.hands_among(moves.seat[rows[~named]])
    rows = rows[named]
    blind = sample.hands.blind[seats.hand[moves.seat[rows]]]
    bet, pot = np.rint(moves.raised_to[rows] * blind), np.rint(moves.pot[rows] * blind)
    # A room's smallest chip may be worth more than the record's last digit.
    for _, same in groups(blind):
        chip = max(1, np.gcd.reduce(np.minimum(bet[same], 2**53).astype(np.int64)))
        bet[same], pot[same] = bet[same] / chip, pot[same] / chip
    seat, large = moves.seat[rows], pot >= LEAST_POT
    out.counts["bot.small"] += int((~large).sum())
    bets = Bets(seats.player[seat], sample.indexes_of(seat), bet, pot)
    exchange.send(out, _BETS, sample.players, [column[large] for column in bets])


def _commonest(bet: Column, pot: Column) -> list[Column]:
    """The rows at each of the commonest fractions, however a bet was rounded to a chip."""
    low, high = (bet - 0.99) / pot, (bet + 0.99) / pot
    rest, found = np.arange(len(bet)), list[Column]()
    while len(rest) and len(found) < FRACTIONS:
        lows = np.sort(low[rest])
        covered = np.arange(len(rest)) - np.sort(high[rest]).searchsorted(lows)
        fraction = lows[covered.argmax()]
        fits = (low[rest] <= fraction) & (fraction <= high[rest])
        found.append(rest[fits])
        rest = rest[~fits]
    return found


def _test_players(players: list[Group[PlayerId, Piece]], out: Output) -> BotScreen:
    bets, screened = Bets(*exchange.receive(players)), BotScreen([], Counter(), Counter())
    for number, rows in groups(bets.player):
        player, count = players[number].key, len(rows)
        out.counts["bot.players" if count >= ENOUGH else "bot.few"] += 1
        out.counts["bot.bets"] += count * (count >= ENOUGH)
        if count < ENOUGH_TO_COMPARE:
            continue
        own = rows_of(bets, rows)
        sizes = _commonest(own.bet, own.pot)
        on = sum(map(len, sizes))
        screened.compared[player.site] += 1
        screened.rigid[player.site] += count - on <= HONEST_OFF * count
        # The first bet at each fraction only sets it.
        p_value = binomial_p_value(on - len(sizes), count - len(sizes), 1 - HONEST_OFF)
        if count >= ENOUGH and could_be_lead(p_value, 1, 1):
            screened.found.append(_candidate(player, own, sizes, p_value))
    return screened


def conclude(run: Run, _: Samples) -> Conclusion:
    conclusion, counts = Conclusion(RULE), run.counts
    found, compared, rigid = BotScreen([], Counter(), Counter())
    for some in run.map(_BETS, _test_players):
        found = strongest([found, some.found])
        compared.update(some.compared)
        rigid.update(some.rigid)
    common = sorted(site for site in rigid if _is_common(rigid[site], compared[site]))
    rare = [e for e in found if isinstance(e.who, PlayerId) and e.who.site not in common]
    add_leads(run, conclusion, rare, counts["bot.players"])
    if not (players := counts["bot.players"]):
        conclusion.could_not("leads.bot-none", least=ENOUGH)
    elif len(common) < len(compared):
        conclusion.did("leads.bot-checked", bets=counts["bot.bets"], players=players)
        needed = FRACTIONS + ceil(log(level_of(players, 1)) / log(1 - HONEST_OFF))
        conclusion.detects.append(say("leads.bot-shows", bets=needed, fractions=FRACTIONS))
        conclusion.could_not("leads.bot-timing")
        conclusion.left_out("leads.bot-few", count=counts["bot.few"], least=ENOUGH)
    alike, among = (sum(each[site] for site in common) for each in (rigid, compared))
    conclusion.left_out("leads.bot-common", count=alike, players=among)
    conclusion.left_out("leads.bot-small", count=counts["bot.small"], least=LEAST_POT)
    conclusion.left_out("leads.nameless", count=counts["bot.nameless"])
    return conclusion


def _is_common(rigid: int, players: int) -> bool:
    """Whether so many of a site's players keep to a few fractions that it singles out nobody."""
    return rigid - 1 > (players - 1) / 3 or rigid > max(5, players / 20)


def _candidate(player: PlayerId, bets: Bets, sizes: list[Column], p_value: float) -> Candidate:
    count, on = len(bets.bet), sum(map(len, sizes))
    by_size = sorted((float(np.median((bets.bet / bets.pot)[rows])), len(rows)) for rows in sizes)
    shares: list[Value] = [figure(100 * fraction, 0) for fraction, _ in by_size]
    labels = [say("leads.of-the-pot", percent=share) for share in shares]
    what = say("leads.bot", player=player.name, on=on, count=count, sizes=[*labels])
    plot = bar_plot(
        say("leads.bot-plot", player=player.name),
        (say("leads.share-of-pot"), say("leads.bets")),
        [*labels, say("leads.other-sizes")],
        Series(say("leads.observed"), [*(times for _, times in by_size), count - on]),
    )
    exact = np.concatenate(sizes)
    hands = telling(bets.hand[exact[np.argsort(-bets.pot[exact], kind="stable")]])
    return Candidate(what, player, p_value, 100 * on / count, "bot", count, hands, plot)
