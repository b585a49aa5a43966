"""Sorts home games' hands into games, and keeps each game's ledger.

A PokerNow log does not name its game, so a game is a run of rising numbers among the same players.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.poker.facts import TableNotice
from cardspeak.projections.across.checks import Conclusion, EndedHand, GrowingList, Violation
from cardspeak.projections.across.datasets import Dataset, Output, Run, whole_groups
from cardspeak.projections.across.families import summary_of
from cardspeak.projections.across.identity import is_home_game
from cardspeak.projections.across.ledger import (
    Balance,
    GameHand,
    Ledger,
    LedgerBuilder,
    MadeBy,
    StackChange,
)
from cardspeak.projections.across.stacks import STACK_CONTINUITY

LEDGER = Rule("ledger", Severity.NOTE, cites="manual: investigate")

LONGEST_BREAK = 24 * 3600  # In seconds, between two files of one game that do not meet.

# By site, in order of time. A file's name marks when no game that stops in it can go on any more.
_HANDS = Dataset[str, GameHand | str]("home-games")
_TIMES = Dataset[tuple[str, str], int]("home-game-files")  # Of the hands, by site and file.
_LEDGERS = Dataset[str, Ledger]("home-game-ledgers", most=500)  # By site, in order of starting.


def take(hands: Sequence[EndedHand], out: Output) -> None:
    for ended in hands:
        details = ended.hand.opening.details
        if is_home_game(details) and details.number.isdecimal():
            notices = tuple(fact for fact in ended.hand.facts if isinstance(fact, TableNotice))
            hand = GameHand(int(details.number), summary_of(ended), notices)
            out.add(_HANDS, details.site, hand, _order(hand))
            out.add(_TIMES, (details.site, ended.ref.source), ended.moment or 0)


def _order(hand: GameHand) -> tuple[int, int]:
    return hand.summary.moment or 0, hand.summary.ref.index


def conclude(run: Run) -> tuple[list[Conclusion], GrowingList[Ledger]]:
    """There is no conclusion unless there is a home game."""
    found, ledgers = run.conclusion(LEDGER.id), run.new_list()
    balanced = unknown = untracked = 0
    for ledger in _ledgers(run):
        ledgers.append(ledger)
        found.violations.extend(_violations(ledger.changes))
        balanced += ledger.balance is Balance.BALANCED
        unknown += ledger.balance is Balance.UNKNOWN
        untracked += sum(change.made_by is MadeBy.UNKNOWN for change in ledger.changes)
    found.did("ledger.checked", games=len(ledgers), balanced=balanced)
    found.left_out("ledger.blind-spots", games=unknown)
    found.left_out("ledger.untracked", changes=untracked)
    return [found] if len(ledgers) else [], ledgers


def _ledgers(run: Run) -> Iterator[Ledger]:
    for (site, file), times in whole_groups(run, _TIMES):
        run.add(_HANDS, site, file, (max(times) + LONGEST_BREAK + 1, -1))
    for site, rows in whole_groups(run, _HANDS):
        for game in _games(rows):
            run.add(_LEDGERS, site, game.ledger(), _order(game.first))
    return run.rows(_LEDGERS)


def _games(rows: Iterable[GameHand | str]) -> Iterator[LedgerBuilder]:
    """Yields each game when it is over, so that only those in play are held."""
    # The last game of each file, and of each player.
    latest: dict[tuple[str, str], LedgerBuilder] = {}
    keys_of: defaultdict[LedgerBuilder, set[tuple[str, str]]] = defaultdict(set)
    games_in: defaultdict[str, set[LedgerBuilder]] = defaultdict(set)  # By file.
    for row in rows:
        if isinstance(row, str):
            for over in (each for each in games_in.pop(row) if each.last.summary.ref.source == row):
                for key in keys_of.pop(over):
                    if latest.get(key) is over:
                        del latest[key]
                yield over
            continue
        file, ids = row.summary.ref.source, row.summary.details.player_ids
        keys = [("file", file), *(("id", each) for each in ids)]
        candidates = dict.fromkeys(latest[key] for key in keys if key in latest)
        continued = (each for each in candidates if _continues(each, row))
        game = next(continued, None) or LedgerBuilder(row)
        game.add(row)
        latest |= dict.fromkeys(keys, game)
        keys_of[game].update(keys)
        games_in[file].add(game)


def _continues(game: LedgerBuilder, hand: GameHand) -> bool:
    last, summary = game.last, hand.summary
    if summary.ref.source == last.summary.ref.source:
        return hand.number >= last.number  # A hand may be dealt again under its number.
    ids, pause = summary.details.player_ids, (summary.moment or 0) - (last.summary.moment or 0)
    same_players = 2 * sum(map(game.knows, ids)) > len(ids)
    return same_players and hand.number > last.number and pause <= LONGEST_BREAK


def _violations(changes: list[StackChange]) -> Iterator[Violation]:
    for change in changes:
        if change.made_by is MadeBy.NOBODY:
            others = () if change.after == change.hand else (change.after,)
            yield Violation(STACK_CONTINUITY.id, change.says, change.hand, change.player, others)
