"""A second scorer, written from the rules alone. A hand is the dict that its file holds."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from types import SimpleNamespace

from thirteen.oracle_cards import (
    DECK,
    JOKER,
    NATURALS,
    allowed,
    naturals_held,
    possible_values,
    rank_of,
    split,
    value,
)

ROWS = ("front", "middle", "back")
LAYERS = ("natural", "foul", "rows", "royalties", "majority", "scoop", "home_run", "cap")

# The default comes first.
WORDS = {
    "joker_scope": ["any", "bug"],
    "joker_choice": ["best-legal", "best", "declared"],
    "joker_naturals": [False, True],
    "five_of_a_kind": ["top", "below-straight-flush", "none"],
    "wheel": ["lowest", "second", "none"],
    "equal_rows": ["legal", "foul"],
    "front_vs_middle": ["kickers", "leading"],
    "foul": ["lose-rows", "fixed", "reject"],
    "both_foul": ["push", "compare"],
    "timeout": ["foul", "auto"],
    "mode": ["all-pairs", "banker"],
    "ties": ["push", "suit", "banker"],
    "royalty_mode": ["add", "replace"],
    "royalty_when": ["won", "always"],
    "scoop_ties": [False, True],
    "natural_claim": ["automatic", "declared"],
    "false_declaration": ["play", "foul"],
    "natural_clash": ["higher", "ranked", "difference", "push"],
    "natural_home_run": ["blocks", "ignored"],
}
NUMBERS = {
    **dict.fromkeys(["majority", "foul_points", "scoop_add", "home_run_add"], range(14)),
    **dict.fromkeys(["scoop_times", "home_run_times"], range(1, 5)),
}
BASIC = {
    **{option: words[0] for option, words in WORDS.items()},
    **dict.fromkeys(["jokers", "time_limit", "majority", "scoop_add", "home_run_add", "cap"], 0),
    **dict.fromkeys(["decks", "scoop_times", "home_run_times"], 1),
    **dict.fromkeys(["min_unit", "max_unit", "rake_percent", "rake_cap"], "0"),
    "extra_suits": "",
    "foul_points": 6,
    "suit_order": "shdc",
    "home_run_players": 4,
    "royalties": {},
    "naturals": {},
    "unit": "1",
    "rake_step": "0.01",
}
ROYALTIES = {
    "front.trips": 3,
    "middle.full-house": 2,
    "middle.quads": 8,
    "middle.straight-flush": 10,
    "back.quads": 4,
    "back.straight-flush": 5,
}
TAIWAN = {
    "royalties": ROYALTIES,
    "royalty_mode": "replace",
    "wheel": "second",
    "foul": "reject",
    "timeout": "auto",
    "scoop_times": 2,
    "home_run_times": 2,
    "naturals": dict(
        zip(NATURALS, [108, 36, 24, 22, 20, 0, 15, 12, 10, 10, 6, 5, 4, 3, 3], strict=True)
    ),
}
PRESETS = {
    "basic": {},
    "two-four": {"majority": 1},
    "banker": {
        "mode": "banker",
        "ties": "banker",
        "equal_rows": "foul",
        "natural_claim": "declared",
        "royalty_mode": "replace",
        "royalties": ROYALTIES,
        "naturals": {"dragon": 13, "six-pairs": 3, "three-straights": 3, "three-flushes": 3},
    },
    "taiwan": TAIWAN,
    "jokers": TAIWAN
    | {
        "jokers": 2,
        "royalties": ROYALTIES | {"middle.five-of-a-kind": 20, "back.five-of-a-kind": 10},
    },
}


def rules_of(table):
    preset = BASIC | PRESETS[table.get("extends", "basic")]
    royalties = {
        f"{row}.{category}": points
        for row, entries in table.get("royalties", {}).items()
        for category, points in entries.items()
    }
    merged = {
        "royalties": preset["royalties"] | royalties,
        "naturals": preset["naturals"] | table.get("naturals", {}),
    }
    return SimpleNamespace(**preset | table | merged)


def deck_of(rules):
    extra = [card for suit in rules.extra_suits for card in DECK if card[1] == suit]
    return DECK * rules.decks + extra + [JOKER] * rules.jokers


def cards_of(player):
    return split(player.get("dealt") or "".join(player.get("rows", [])))


def sign(a, b):
    return (a > b) - (a < b)


def out_of_order(upper, lower, rules):
    return upper > lower or (upper == lower and rules.equal_rows == "foul")


def fouls(front, middle, back, rules):
    if rules.front_vs_middle == "leading":
        ahead = out_of_order((front[0], front[1][0]), (middle[0], middle[1][0]), rules)
    else:
        ahead = front[:2] > (middle[0], middle[1][: len(front[1])])
    return ahead or out_of_order(middle, back, rules)


def read_rows(player, rules):
    """The three values and whether they foul, or None if the jokers are not named."""
    rows = [split(row) for row in player["rows"]]
    ranking = rules.wheel, rules.five_of_a_kind
    jokers = sum(row.count(JOKER) for row in rows)
    if jokers and rules.joker_choice == "declared":
        names = split(player.get("jokers_as", ""))
        if len(names) != jokers or not set(names) <= set(DECK):
            return None
        values, forbidden = [], False
        for row in rows:
            real = [card for card in row if card != JOKER]
            named = [names.pop(0) for _ in range(row.count(JOKER))]
            values.append(value(real + named, *ranking))
            forbidden |= not allowed(real, named, values[-1][2], rules.joker_scope)
        return values, forbidden or fouls(*values, rules)
    choices = [possible_values(tuple(sorted(row)), *ranking, rules.joker_scope) for row in rows]
    if rules.joker_choice == "best-legal":
        for back, middle, front in product(*reversed(choices)):
            if not fouls(front, middle, back, rules):
                return [front, middle, back], False
    best = [values[0] for values in choices]
    return best, fouls(*best, rules)


def card_faults(hand, rules):
    for player in hand["players"]:
        name, dealt = player["name"], split(player.get("dealt", ""))
        if dealt and len(dealt) != 13:
            yield "dealt-cards", "violation", name
        if "rows" in player:
            placed = split("".join(player["rows"]))
            differ = dealt and "??" not in dealt + placed and sorted(dealt) != sorted(placed)
            if [len(split(row)) for row in player["rows"]] != [3, 5, 5] or differ:
                yield "arrangement-cards", "violation", name
    held = [card for player in hand["players"] for card in cards_of(player)]
    deck = deck_of(rules)
    if len(held) > len(deck) or Counter(c for c in held if c != "??") - Counter(deck):
        yield "fouled-deck", "violation", None


def settle_player(player, rules):
    """`lacks` is the status that the hand gets if this player leaves it undetermined."""
    seat = SimpleNamespace(
        name=player["name"], natural=None, values=None, fouled=False, lacks=None, findings=[]
    )
    cards, late = cards_of(player), player.get("timed_out", False)
    if not cards:
        seat.lacks = "open"
        return seat
    if late:
        seat.findings.append(("timeout", "ruling"))
    seconds, limit = player.get("seconds"), rules.time_limit
    if limit and seconds is not None and (seconds < limit if late else seconds > limit):
        seat.findings.append(("time-limit", "violation"))

    played = [name for name in NATURALS if rules.naturals.get(name)]
    if "??" in cards:  # Such a hand is never scored, but a declaration may excuse its rows.
        held = [player.get("declares")] if rules.natural_claim == "declared" else []
    else:
        held = played and naturals_held(tuple(sorted(cards)), rules.wheel, rules.joker_naturals)
    counting = [name for name in played if name in held]
    false = False
    if rules.natural_claim == "automatic":
        seat.natural = max(counting, key=rules.naturals.get, default=None)
    elif player.get("declares") in counting:
        seat.natural = player["declares"]
    elif "declares" in player:
        false = True
        seat.findings.append(("false-declaration", "ruling"))

    if seat.natural:
        pass
    elif (false and rules.false_declaration == "foul") or (late and rules.timeout == "foul"):
        seat.fouled = True
    elif "rows" not in player:
        seat.lacks = "open"
    elif "??" in "".join(player["rows"]) or not (read := read_rows(player, rules)):
        seat.lacks = "settled"
    else:
        seat.values, seat.fouled = read
        seat.rows = [split(row) for row in player["rows"]]
        if seat.fouled:
            accepted = late or rules.foul == "reject"
            seat.findings.append(("foul-accepted", "violation") if accepted else ("foul", "ruling"))
    if "??" in "".join([*cards, *player.get("rows", [])]):
        seat.lacks = seat.lacks or "settled"
    return seat


def natural_payment(a, b, rules):
    mine, theirs = (rules.naturals.get(seat.natural, 0) for seat in (a, b))
    if not mine or not theirs or rules.natural_clash == "difference":
        return mine - theirs
    if rules.natural_clash == "push":
        return 0
    if mine == theirs and rules.natural_clash == "ranked":
        return mine * sign(NATURALS.index(b.natural), NATURALS.index(a.natural))
    return max(mine, theirs) * sign(mine, theirs)


def row_result(a, b, row, rules, banker):
    def best_suit(seat):
        real = [card for card in seat.rows[row] if card != JOKER]
        leading = [card for card in real if rank_of(card) == seat.values[row][1][0]]
        return max((4 - rules.suit_order.index(card[1]) for card in leading), default=0)

    if a.values[row] != b.values[row] or rules.ties == "push":
        return sign(a.values[row], b.values[row])
    if rules.ties == "banker":
        return (a.name == banker) - (b.name == banker)
    return sign(best_suit(a), best_suit(b))


def total_of(pair):
    return sum(pair[layer] for layer in LAYERS)


def play_pair(a, b, rules, banker):
    """Up to the scoop. Also gives who scooped: 1, -1 or 0."""
    pair = {"players": [a.name, b.name], "results": [0, 0, 0], **dict.fromkeys(LAYERS, 0)}
    if a.natural or b.natural:
        return pair | {"natural": natural_payment(a, b, rules)}, 0
    if a.fouled and b.fouled and not (rules.both_foul == "compare" and a.values and b.values):
        return pair, 0
    only_foul = b.fouled - a.fouled
    if only_foul and rules.foul == "fixed":
        return pair | {"foul": only_foul * rules.foul_points}, 0
    results = [only_foul or row_result(a, b, row, rules, banker) for row in range(3)]
    pair |= {"results": results, "rows": sum(results)}
    for side, seat in ((1, a), (-1, b)):
        if only_foul == -side:
            continue
        for row, result in enumerate(results):
            entry = rules.royalties.get(f"{ROWS[row]}.{seat.values[row][2]}", 0)
            if entry and result == side:
                pair["royalties"] += side * (entry - (rules.royalty_mode == "replace"))
            elif rules.royalty_when == "always":
                pair["royalties"] += side * entry
    scooped = 0
    for side in (1, -1):
        won = results.count(side)
        if won >= 2:
            pair["majority"] = side * rules.majority
        if won == 3 or (won == 2 and 0 in results and rules.scoop_ties):
            scooped = side
            pair["scoop"] = total_of(pair) * (rules.scoop_times - 1) + side * rules.scoop_add
    return pair, scooped


def play_pairs(seats, rules, banker):
    played = [
        play_pair(a, b, rules, banker)
        for a, b in combinations(seats, 2)
        if rules.mode == "all-pairs" or banker in (a.name, b.name)
    ]
    scoops = {tuple(pair["players"][::side]) for pair, side in played if side}
    rivals = [s.name for s in seats if not (s.natural and rules.natural_home_run == "ignored")]
    for pair, side in played:
        if side and len(seats) >= rules.home_run_players:
            winner = pair["players"][::side][0]
            if all((winner, rival) in scoops for rival in rivals if rival != winner):
                more = total_of(pair) * (rules.home_run_times - 1)
                pair["home_run"] = more + side * rules.home_run_add
        if rules.cap:
            pair["cap"] = max(-rules.cap, min(rules.cap, total_of(pair))) - total_of(pair)
        pair["total"] = total_of(pair)
    return [pair for pair, _ in played]


def rake_on(money, rules):
    step, cap = Fraction(rules.rake_step), Fraction(rules.rake_cap)
    rake = max(money, 0) * Fraction(rules.rake_percent) / 100 // step * step
    return min(rake, cap) if cap else rake


def score(hand, rules):
    """The audit's keys, less what depends on the claim."""
    names = [player["name"] for player in hand["players"]]
    unscored = {"rows": {}, "pairs": [], "diagnosis": None}
    if faults := list(card_faults(hand, rules)):
        zeros = dict.fromkeys(names, 0)
        void = {"status": "void", "findings": faults, "points": zeros, "net": zeros, "rake": 0}
        return unscored | void
    seats = [settle_player(player, rules) for player in hand["players"]]
    lacks = {seat.lacks for seat in seats} - {None}
    if lacks or ("banker" in (rules.mode, rules.ties) and "banker" not in hand):
        status = "open" if "open" in lacks else "settled"
        return unscored | {
            "status": status,
            "findings": [],
            "points": None,
            "net": None,
            "rake": None,
        }

    pairs = play_pairs(seats, rules, hand.get("banker"))
    points = dict.fromkeys(names, 0)
    for pair in pairs:
        points[pair["players"][0]] += pair["total"]
        points[pair["players"][1]] -= pair["total"]
    unit = Fraction(hand.get("unit", rules.unit))
    net = {name: points[name] * unit - rake_on(points[name] * unit, rules) for name in names}
    findings = [(*finding, seat.name) for seat in seats for finding in seat.findings]
    if unit < Fraction(rules.min_unit) or 0 < Fraction(rules.max_unit) < unit:
        findings.append(("unit", "violation", None))
    rows = {
        seat.name: {
            **{row: seat.values and seat.values[n][2] for n, row in enumerate(ROWS)},
            "fouled": seat.fouled,
            "natural": seat.natural,
        }
        for seat in seats
    }
    return {
        "status": "settled",
        "findings": findings,
        "points": points,
        "net": net,
        "rake": -sum(net.values()),
        "rows": rows,
        "pairs": pairs,
        "diagnosis": None,
    }


def first_difference(claimed, scored):
    fouled = {name for name, row in scored["rows"].items() if row["fouled"]}
    if set(claimed.get("fouled", fouled)) != fouled:
        return "legality"
    results = {}
    for pair in scored["pairs"]:
        a, b = pair["players"]
        results[a, b], results[b, a] = pair["results"], [-result for result in pair["results"]]
    pairs = claimed.get("pairs", [])
    if any(results.get(tuple(pair["players"])) != pair["results"] for pair in pairs):
        return "rows"
    if any(scored["points"][name] != n for name, n in claimed.get("points", {}).items()):
        every = len({frozenset(pair["players"]) for pair in pairs}) == len(scored["pairs"])
        return "bonuses" if every else "total"
    if any(scored["net"][name] != Fraction(n) for name, n in claimed.get("net", {}).items()):
        return "money"
    return None


def changes(rules):
    """Each single change, by its text."""
    tried = {f"{o}={str(v).lower()}": {o: v} for o, vs in (WORDS | NUMBERS).items() for v in vs}
    tried |= {"royalties=off": {"royalties": {}}, "naturals=off": {"naturals": {}}}
    return {text: SimpleNamespace(**vars(rules) | change) for text, change in tried.items()}


def audit(hand):
    rules, claimed = rules_of(hand.get("_rules", {})), hand.get("claimed", {})
    line = score(hand, rules)
    if line["pairs"] and (layer := first_difference(claimed, line)):
        line["findings"].append(("settlement", "violation", None))
        others = {text: score(hand, other) for text, other in changes(rules).items()}
        holds = [t for t, s in others.items() if s["pairs"] and not first_difference(claimed, s)]
        line["diagnosis"] = {"layer": layer, "explained_by": sorted(holds)}
    faulty = any(severity == "violation" for _, severity, _ in line["findings"])
    verdict = "faulty" if faulty else "undetermined" if line["points"] is None else "clean"
    return line | {"verdict": verdict, "findings": Counter(line["findings"])}
