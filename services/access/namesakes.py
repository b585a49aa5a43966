"""Which player a name means, at sites where several can have one name."""

from collections import defaultdict

from cardspeak.domain.facts import Opening
from cardspeak.domain.phrases import say
from cardspeak.formats.input.records import CardspeakError, quote
from cardspeak.projections.across.identity import Identity, identity_of, name_before_id
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter

_CHOICES_SHOWN = 20


def player_meant(history: HandHistory, name: str, site: str) -> Identity:
    """The one player at a site who goes by `name`. It never guesses."""
    found = check_one_player(history, name, site).get(site, {Identity(name)})
    if not found:
        raise CardspeakError(say("namesakes.passing", name=quote(name), site=site))
    return found.pop()


def check_one_player(history: HandHistory, name: str, site: str | None) -> dict[str, set[Identity]]:
    """Refuses a name that several players of one site have. Returns its identities by site."""
    found = {}
    for at, identities in _identities_called(history, name, site).items():
        exact = {each for each in identities if str(each) == name}
        if len(identities) > 1 and any(each.id for each in exact):
            raise CardspeakError(say("namesakes.imitated", name=quote(name), site=at))
        found[at] = exact or identities
        if len(found[at]) > 1:
            choices = [f'"{each}"' for each in sorted(map(str, identities))[:_CHOICES_SHOWN]]
            values = {"name": quote(name), "site": at, "count": str(len(identities))}
            raise CardspeakError(say("namesakes.several", choices=[*choices], **values))
    return found


def _identities_called(
    history: HandHistory, name: str, site: str | None
) -> dict[str, set[Identity]]:
    """A site where only seats with no identity have the name gets an empty set."""
    found: defaultdict[str, set[Identity]] = defaultdict(set)
    # Where a site has a player with just this name, one hand shows it, unless it reads as an id.
    enough = None if name_before_id(name) else Identity(name)
    for written in (name, *history.catalogue.names_with_ids(name)):
        for page in history.catalogue.pages(Filter(player=written, site=site)):
            ids = [each.id for _, each in page if enough not in found.get(each.site, ())]
            for opening, *_ in history.facts_of_each(ids).values():
                assert isinstance(opening, Opening)
                for seat, each in enumerate(opening.players):
                    identity = identity_of(opening, seat)
                    if name == each or (identity and name in (identity.name, str(identity))):
                        found[opening.details.site].update([identity] if identity else [])
    return found
