"""Which player a name means, at sites where several can have one name."""

from collections import defaultdict
from typing import NamedTuple

from cardspeak.domain.facts import Opening
from cardspeak.domain.phrases import say
from cardspeak.formats.input.records import CardspeakError, quote
from cardspeak.projections.across.identity import id_of, lasting_name
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter

_CHOICES_SHOWN = 20


class _Player(NamedTuple):
    lasting_name: str | None
    id: str


def player_meant(history: HandHistory, name: str, site: str) -> str:
    """The lasting name of the one player at a site who goes by `name`. It never guesses."""
    found = check_one_player(history, name, site).get(site, {name})
    if not found:
        raise CardspeakError(say("namesakes.passing", name=quote(name), site=site))
    return found.pop()


def check_one_player(history: HandHistory, name: str, site: str | None) -> dict[str, set[str]]:
    """Refuses a name that several players of one site have. Returns its lasting names by site."""
    found = {}
    for at, players in _players_called(history, name, site).items():
        names = {each.lasting_name for each in players if each.lasting_name}
        if len(players) > 1 and any(name.endswith(f" @ {each.id}") for each in players):
            raise CardspeakError(say("namesakes.imitated", name=quote(name), site=at))
        found[at] = {name} if name in names else names
        if len(found[at]) > 1:
            choices = [f'"{each}"' for each in sorted(names)[:_CHOICES_SHOWN]]
            values = {"name": quote(name), "site": at, "count": str(len(names))}
            raise CardspeakError(say("namesakes.several", choices=[*choices], **values))
    return found


def _players_called(history: HandHistory, name: str, site: str | None) -> dict[str, set[_Player]]:
    found: defaultdict[str, set[_Player]] = defaultdict(set)
    # Where a site has a player with just this name, one hand shows it, unless it reads as an id.
    enough = None if " @ " in name else _Player(name, "")
    for written in (name, *history.catalogue.names_with_ids(name)):
        for page in history.catalogue.pages(Filter(player=written, site=site)):
            ids = [each.id for _, each in page if enough not in found.get(each.site, ())]
            for opening, *_ in history.facts_of_each(ids).values():
                assert isinstance(opening, Opening)
                for seat, each in enumerate(opening.players):
                    player = _Player(lasting_name(opening, seat), id_of(opening.details, seat))
                    if each in (name, f"{name} @ {player.id}") or player.lasting_name == name:
                        found[opening.details.site].add(player)
    return found
