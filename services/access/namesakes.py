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
    identities = _identities_called(history, name, site).get(site, {Identity(name)})
    if not identities:
        raise CardspeakError(say("namesakes.passing", name=quote(name), site=site))
    _refuse_namesakes(name, site, identities)
    if len(identities) > 1:
        raise CardspeakError(say("namesakes.with-and-without-id", name=quote(name), site=site))
    return identities.pop()


def check_one_player(history: HandHistory, name: str, site: str | None) -> None:
    """Refuses to search by a name that several players of one site have.

    A player with no id can be asked for in no other way, so their name is never refused.
    """
    enough = None if name_before_id(name) else Identity(name)
    for at, identities in _identities_called(history, name, site, enough).items():
        _refuse_namesakes(name, at, identities)


def _refuse_namesakes(name: str, site: str, identities: set[Identity]) -> None:
    if len(identities) < 2:
        return
    if any(each.id and str(each) == name for each in identities):
        raise CardspeakError(say("namesakes.imitated", name=quote(name), site=site))
    if Identity(name) not in identities:
        choices = [f'"{each}"' for each in sorted(map(str, identities))[:_CHOICES_SHOWN]]
        values = {"name": quote(name), "site": site, "count": str(len(identities))}
        raise CardspeakError(say("namesakes.several", choices=[*choices], **values))


def _identities_called(
    history: HandHistory, name: str, site: str | None, enough: Identity | None = None
) -> dict[str, set[Identity]]:
    """By site. It reads no more of a site's hands once it has found `enough` there.

    A site where only seats with no identity have the name gets an empty set.
    """
    found: defaultdict[str, set[Identity]] = defaultdict(set)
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
