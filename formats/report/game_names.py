"""Puts the code that a hand is listed under, such as "no-limit holdem", into words."""

from cardspeak.domain.games import FAMILIES
from cardspeak.domain.phrases import Value, say
from cardspeak.formats.wording import ENGLISH, catalogue


def game_name(listed: str) -> Value:
    """Words an opening's `game_name`. An unsupported game keeps its record's name for it."""
    limit, _, game = listed.rpartition(" ")
    known = catalogue(ENGLISH)
    if f"limit.{limit}" in known and f"game.{game}" in known:
        return say("replay.game", limit=say(f"limit.{limit}"), game=say(f"game.{game}"))
    is_covered = any(listed == family.name for family in FAMILIES if family.rules)
    return say(f"game.{listed}") if is_covered else listed
