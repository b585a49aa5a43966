"""Points between two open-face players. The layers are in the order of scoring."""

from cardspeak.domain.facts import Seat
from cardspeak.domain.open_face.house import OpenFaceRules
from cardspeak.domain.open_face.rows import BACK, FRONT, MIDDLE
from cardspeak.domain.open_face.standing import OpenStanding
from cardspeak.projections.thirteen.pairs import Pair, capped, winner

LAYERS = ("rows", "royalties", "scoop", "cap")


def compare(first: Seat, second: Seat, standings: list[OpenStanding], rules: OpenFaceRules) -> Pair:
    mine, theirs = standings[first], standings[second]
    pair = Pair(first, second, layers=dict.fromkeys(LAYERS, 0))
    if mine.fouled and theirs.fouled:
        return pair
    pair.compared, pair.forfeit = True, mine.fouled or theirs.fouled
    pair.results = tuple([_result(mine, theirs, row) for row in (FRONT, MIDDLE, BACK)])
    rows = pair.layers["rows"] = sum(pair.results)
    pair.layers["royalties"] = sum(mine.royalties) - sum(theirs.royalties)
    if abs(rows) == len(pair.results):
        pair.scooper = first if rows > 0 else second
        pair.layers["scoop"] = rules.scoop_add if rows > 0 else -rules.scoop_add
    pair.layers["cap"] = capped(pair.total, rules.cap) - pair.total
    return pair


def _result(mine: OpenStanding, theirs: OpenStanding, row: int) -> int:
    if mine.fouled or theirs.fouled:
        return -1 if mine.fouled else 1
    higher = winner(mine.setting.rows[row], theirs.setting.rows[row])
    return -higher if row == MIDDLE and mine.setting.has_low else higher
