"""Which player a name means, at sites where several can have one name."""

from collections import defaultdict

from cardspeak.domain.facts import Opening
from cardspeak.domain.phrases import say
from cardspeak.formats.input.records import CardspeakError, quote
from cardspeak.projections.across.identity import id_of, lasting_name
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter

_CHOICES_SHOWN = 20


def player_meant(history: HandHistory, name: str, site: str) -> str:
    """The lasting name of the one player at a site who goes by `name`. It never guesses."""
    found = check_one_player(history, name, site).get(site, {name})
    if not found:
        raise CardspeakError(say("namesakes.passing", name=quote(name), site=site))
    return found.pop()


def check_one_player(history: HandHistory, name: str, site: str | None) -> dict[str, set[str]]:
    """Refuses a name that several players of one site have. Returns its lasting names by site."""
    found = _lasting_names(history, name, site)
    for at, names in found.items():
        if len(names) > 1:
            choices = [f'"{each}"' for each in sorted(names)[:_CHOICES_SHOWN]]
            values = {"name": quote(name), "site": at, "count": str(len(names))}
            raise CardspeakError(say("namesakes.several", choices=[*choices], **values))
    return found


def _lasting_names(history: HandHistory, name: str, site: str | None) -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for written in (name, *history.catalogue.names_with_ids(name)):
        for page in history.catalogue.pages(Filter(player=written, site=site)):
            # Where the name itself lasts, one hand is enough to show it.
            ids = [each.id for _, each in page if name not in found.get(each.site, ())]
            for opening, *_ in history.facts_of_each(ids).values():
                assert isinstance(opening, Opening)
                details = opening.details
                for seat, each in enumerate(opening.players):
                    if each == written and each in (name, f"{name} @ {id_of(details, seat)}"):
                        found[details.site].update(filter(None, [lasting_name(opening, seat)]))
    return {at: {name} if name in names else names for at, names in found.items()}
