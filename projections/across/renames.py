"""Finds, before pass one, the players with an id who changed their name or share it."""

from collections.abc import Iterable, Sequence

from cardspeak.domain.facts import Fact, Opening
from cardspeak.domain.poker.facts import TableNotice
from cardspeak.projections.across.datasets import Dataset, Output, Run, whole_groups
from cardspeak.projections.across.identity import Names, hides_players, with_id, without_id

Player = tuple[str, str]  # A site and an id.

_NAMES = Dataset[Player, tuple[str, str]]("names-by-id")  # When a name was last used, and the name.
_LOGINS = Dataset[Player, str]("logins")  # The id that a login replaced.
_USES = Dataset[Player, tuple[str, str, str]]("names-by-person")  # Under the first id; with the id.
# By site and latest name: a person's latest id, and each name and id that they used.
_BY_NAME = Dataset[tuple[str, str], tuple[str, list[tuple[str, str]]]]("people-by-name")


def note(hands: Iterable[Sequence[Fact]], out: Output) -> None:
    last_used: dict[tuple[Player, str], str] = {}
    for opening, *facts in hands:
        assert isinstance(opening, Opening)
        details = opening.details
        if not details.player_ids or hides_players(details.site):
            continue
        for player_id, name in zip(details.player_ids, opening.players, strict=False):
            used = (details.site, player_id), without_id(name, player_id)
            last_used[used] = max(last_used.get(used, ""), details.date + details.time)
        for fact in facts:
            if isinstance(fact, TableNotice) and fact.old_id:
                out.add(_LOGINS, (details.site, fact.player_id), fact.old_id)
    for (player, name), when in last_used.items():
        if player[1]:
            out.add(_NAMES, player, (when, name))


def names_in(run: Run) -> Names:
    """A player goes by their latest name, with their id if another player has that name too."""
    firsts = _first_ids({new: (new[0], rows[0]) for new, rows, _ in run.groups(_LOGINS)})
    for player, rows, _ in run.groups(_NAMES):
        last_used = {name: when for when, name in sorted(rows)}
        for name, when in last_used.items():
            run.add(_USES, firsts.get(player, player), (when, name, player[1]))
    for (site, _), all_uses in whole_groups(run, _USES):
        uses = list(all_uses)
        _, name, latest_id = max(uses)
        run.add(_BY_NAME, (site, name), (latest_id, [use[1:] for use in uses]))
    names: dict[Player, str] = {}
    for (site, name), everyone in whole_groups(run, _BY_NAME):
        people = list(everyone)
        for latest_id, used in people:
            shown = with_id(name, latest_id) if len(people) > 1 else name
            names |= {(site, player_id): shown for other, player_id in used if other != shown}
    return names


def _first_ids(earlier: dict[Player, Player]) -> dict[Player, Player]:
    """Where each chain of logins began. Logging out and in again makes a loop."""
    firsts: dict[Player, Player] = {}
    for player in earlier:
        places: dict[Player, int] = {}  # The ids met so far, with their order.
        while player not in places and player not in firsts:
            places[player] = len(places)
            player = earlier.get(player, player)
        first = firsts[player] if player in firsts else min(list(places)[places[player] :])
        firsts |= dict.fromkeys(places, first)
    return firsts
