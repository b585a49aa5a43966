"""Boards that are dealt more than once. Sites interleave them, and repeat shared cards."""

from cardspeak.formats.sites.entries import WAGERS, Entry, Verb


def in_runs(entries: list[Entry]) -> list[Entry] | None:
    """One run after another, each with only its own cards. None if there is betting on two boards.

    A board entry of run 0 stands for the agreement, and holds the number of runs.
    """
    later = [entry for entry in entries if entry[1] is Verb.BOARD and entry[3][0] > 1]
    if not later:
        return entries
    rest = [entry for entry in entries if entry[1] is not Verb.BOARD or entry[3][0] == 1]
    first = {entry[3][1]: at for at, entry in enumerate(rest) if entry[1] is Verb.BOARD}
    last_wager = max((at for at, entry in enumerate(rest) if entry[1] in WAGERS), default=-1)
    shared = {rest[at][3][1:] for at in first.values() if at < last_wager}
    later = sorted((entry for entry in later if entry[3][1:] not in shared), key=lambda e: e[3][0])
    start = first.get(min((entry[3][1] for entry in later), default=0))
    if start is None:
        return entries
    if start < last_wager:
        return None
    end = max(first.values()) + 1
    agreed = (rest[start][0], Verb.BOARD, "", (0, later[-1][3][0], ()))
    return [*rest[:start], agreed, *rest[start:end], *later, *rest[end:]]
