"""Where a player's rows leave them, before anyone is compared."""

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.open_face import fantasyland, royalties
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.open_face.players import Player
from cardspeak.domain.open_face.rows import Setting, read_rows
from cardspeak.domain.thirteen.players import Standing

FOUL = Rule("foul", Severity.RULING, cites="open-face: rows")


class OpenStanding(Standing, kw_only=True):
    setting: Setting
    royalties: tuple[int, ...]  # By row. A player who fouls has none.
    fantasy: int  # The cards earned for the next hand, or 0.


def standing(player: Player, rules: OpenFaceRules) -> OpenStanding:
    """The standing of a player whose rows are full, and have no unknown card."""
    setting, table = read_rows(player.rows, rules), dict(rules.royalties)
    cause = setting.foul
    points = [0 if cause else royalties.worth(name, table) for name in royalties.entries(setting)]
    return OpenStanding(
        rows=setting.rows,
        fouled=cause is not None,
        findings=[player.found(FOUL, player.rows_event, cause=cause)] if cause else [],
        setting=setting,
        royalties=tuple(points),
        fantasy=fantasyland.earned(setting, player.fantasy, rules),
    )
