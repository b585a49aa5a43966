"""Damages the project's own samples at random, and says what is wrong with how each is read.

The tests and `benchmarks/fuzz.py` share this.
"""

import json
import re
import tomllib
from contextlib import suppress
from copy import deepcopy
from functools import cache

from msgspec.structs import replace

import cardspeak
from builders import site_hands
from builders.home_games import hand as home_game_hand
from builders.home_games import walk
from builders.mixed_site_hands import single_draw, stud_showdown
from builders.site_hands import pokernow_log, written
from cardspeak.domain import games
from cardspeak.domain.committed.facts import DeckCommitted, DeckOpened, SeedAdded
from cardspeak.domain.committed.hashes import DeckTree
from cardspeak.domain.facts import CannotApply
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.report.build import reports_on
from cardspeak.formats.schedule import load_schedule
from cardspeak.formats.wording import LANGUAGES
from open_face.hands import screenshot, with_fantasyland
from support import CASES, ROOT, call, toml
from tournaments.samples import OWNERS, STARS, all_in, out

NUMBERS = ["0", "1", "2", "7", "-1", "00", "1000", "0.05", "0.001", "1.2.3", "1,000", "1e9", "."]
NUMBERS += ["9" * 10, "9" * 15, "999" + ",999" * 8, "9" * 19, "9" * 40, "9" * 5000, "٣", "７", "²"]
VALUES = [0, -1, 1.5, 10**30, True, "", "off", "??", "AsAs", "-1", "x" * 300, [], [[]], [1, "a"]]
VALUES += [{}, {"a": {"b": 1}}, ["", "", ""], "AsKsQsJsTs9s8s7s6s5s4s3s2s" * 4]
JUNK = "09 .,:;-=#@|/[](){}<>\"'$€*\\&\0\t\f\x85\u2028\u202e\u0301é٣：♠🃏"
LOOKALIKES = str.maketrans("iIsSkK", "ıİſſKK")  # A match that ignores case accepts these.
_WORD = re.compile(r"\w+")
_CARD = re.compile(r"(?:10|[2-9TJQKA])[cdhs♣♦♥♠]")
_ASSIGNED = re.compile(r"""(?<=[=:] )(?:"[^"]*"|\[[^\[\]]*\]|[\w.]+)""")


def cases(folder):
    paths = sorted((CASES / folder).glob("*.toml"))
    return [path.read_text("utf-8").partition("[_expect")[0] for path in paths]


def hand_samples():
    """For each reader, files that it reads whole."""
    typed = (ROOT / "docs" / "examples" / "thirteen-lines.txt").read_text("utf-8")
    sheet = (
        "name,front,middle,back,points\nMei,Kh 9c 4d,8s 8d Ac 6h 2s,Jc Jd Js 3h 3d,+1\n"
        "Bo,2c 5d 7h,Qs Qd Tc 9d 3s,Ah Qh Th 8h 4h,-1\n"
    )
    notices = [
        "The game's big blind was changed from 4 to 2.",
        'The player "Bo @ bbbbbbbbbb" joined the game with a stack of 100.',
        'The admin updated the player "Bo @ bbbbbbbbbb" stack from 100 to 100.',
        'The player "Di @ d" changed the ID from e to d because of a login.',
    ]
    bomb_pot = home_game_hand(
        "Bo posts a bet of 4 (bomb pot bet); Cy calls 4 (bomb pot bet); Ann calls 4 (bomb pot bet)",
        "Flop:  [2♣, 7♦, 10♥]; Flop (second board):  [K♣, 8♦, 4♥]; Bo bets 4; Cy folds; Ann folds",
        "Uncalled bet of 4 returned to Bo; Bo collected 12 from pot",
        number=2,
    )
    knockout = all_in(
        "Ann and Bo split the $4 bounty for eliminating Cy",
        out("Cy", "3rd", 6),
        "Cy re-buys and receives 1500 chips for $10.00",
        holes=("As Ah", "Ad Ac", "Qs Qh"),
        won={"Ann": 650, "Bo": 650},
    )
    samples = {layout.__name__: [written(layout)] for layout in site_hands.LAYOUTS}
    samples["pokernow"].append(pokernow_log([*notices, *walk(1), *bomb_pot]))
    samples["pokernow"].append(f"# owner=aaaaaaaaaa blinds=1/2 binding\n{pokernow_log(walk(1))}")
    return samples | {
        "stud and draw text": [stud_showdown(), single_draw()],
        "stud and draw PHH": cases("mixed"),
        "knockout": [knockout],
        "summaries": [STARS.format(9, 6), *(text.format(9) for text in OWNERS.values())],
        "plain lines": [typed, f"第1局\n{typed}結果：小美 +10元，阿強 -10元\n", sheet],
        "PHH": cases("flop"),
        "thirteen": cases("thirteen-more"),
        "open-face": [with_fantasyland(), screenshot(), *cases("open-face")],
    }


def setting_samples():
    """The files that `--schedule` and `--rules` take."""
    terms = (
        '[[tournament]]\nid = "9"\nentries = 3\nstack = 500\nguarantee = 30\nprogressive = 50\n'
        "buy_in = { prize = 10, bounty = 4, fee = 1 }\npayouts = [50, 30, 20]\n"
        "rebuy = { chips = 1500, prize = 10, fee = 0, count = 1 }\n"
    )
    schedule = (ROOT / "docs" / "examples" / "schedule.toml").read_text("utf-8")
    every_option = [call("rules", name).stdout for name in ("ggpoker", "taiwan", "pineapple")]
    rules = [re.sub(r"(?m)^(#.*)?\n", "", text) for text in every_option]
    return {
        "schedule": [schedule, "[[rake]]\npercent = 5\ncap = 1\nstep = 0.05\n", terms],
        "rules": [*rules, *(re.sub(r"(?m)^extends.*\n", "", text) for text in rules)],
    }


def damaged(text, rng, most=3):
    """Damage to lines mostly breaks TOML's or JSON's syntax, so their values are damaged more."""
    if rng.random() < 0.7 and (document := _parsed(text)):
        for _ in range(rng.randint(1, most)):
            _damage_a_value(document, text, rng)
        return json.dumps(document, indent=1) if text.startswith("{") else _as_toml(document)
    lines = text.split("\n")
    for _ in range(rng.randint(1, most)):
        at, other = rng.randrange(len(lines)), rng.randrange(len(lines))
        match rng.randrange(14):
            case 0:
                lines[at] = ""
            case 1:
                lines[other:other] = [lines[at]] * rng.choice([1, 1, 1, 2, 60])
            case 2:
                lines[at], lines[other] = lines[other], lines[at]
            case 3:
                lines[other:other] = lines[at : at + rng.randint(2, 8)]
            case 4:
                lines[at] = _start(lines[at], rng) + lines[other][len(_start(lines[other], rng)) :]
            case _:
                lines[at] = _damaged_line(lines[at], text, rng)
    return "\n".join(lines)


@cache
def _as_json(text):
    if text.startswith("{"):
        return text
    try:
        return json.dumps(tomllib.loads(text), default=str)
    except tomllib.TOMLDecodeError:
        return "null"


def _parsed(text):
    """A fresh copy of a sample's data, or None if it is neither JSON nor TOML."""
    return json.loads(_as_json(text))


def _as_toml(document):
    return "".join(f"{key} = {toml(value)}\n" for key, value in document.items())


def _places(data):
    """Each list or table in the data, once for each of its indexes or keys."""
    if isinstance(data, dict | list):
        for key in data if isinstance(data, dict) else range(len(data)):
            yield data, key
            yield from _places(data[key])


def _damage_a_value(document, text, rng):
    places = list(_places(document)) or [({"": 0}, "")]
    (parent, key), (other, other_key) = rng.choices(places, k=2)
    value = parent[key]
    match rng.randrange(8):
        case 0:
            del parent[key]
        case 1 | 2 if isinstance(parent, list):
            moved = deepcopy(value) if rng.random() < 0.5 else parent.pop(key)
            parent.insert(rng.randint(0, len(parent)), moved)
        case 3:
            parent[key] = deepcopy(other[other_key])
        case 4 | 5 | 6 if isinstance(value, str):
            parent[key] = _damaged_line(value, text, rng)
        case 4 | 5 | 6 if isinstance(value, int | float):
            parent[key] = rng.choice([0, 1, 2, 3, value + 1, value * 2, 0.001, 10**6, 10**17])
        case _:
            parent[key] = deepcopy(rng.choice(VALUES))


def _start(line, rng):
    return line[: rng.randint(0, len(line))]


def _damaged_line(line, text, rng):
    def replaced(pattern, new):
        found = rng.choice([*re.finditer(pattern, line)] or [None])
        return line[: found.start()] + new(found[0]) + line[found.end() :] if found else line

    start = _start(line, rng)
    match rng.randrange(10):
        case 0:
            return start
        case 1 | 2:
            return replaced(r"\d[\d.]*", lambda _: rng.choice(NUMBERS))
        case 3:
            return replaced(_WORD, lambda _: rng.choice(_WORD.findall(text)))
        case 4:
            return replaced(_WORD, lambda word: rng.choice(["", f"{word} {word}"]))
        case 5:
            return replaced(_WORD, lambda word: word.translate(LOOKALIKES))
        case 6:
            return replaced(_CARD, lambda card: rng.choice(["", "??", "Xx", "As", f"{card} " * 9]))
        case 7 | 8 if _ASSIGNED.search(line):
            write = json.dumps if '": ' in line else toml
            nested = "[" * 2000 + "]" * 2000
            return replaced(_ASSIGNED, lambda _: rng.choice([*map(write, VALUES), "null", nested]))
    junk = "".join(rng.choices(JUNK, k=rng.randint(1, 4)))
    return start + junk + line[len(start) + rng.randrange(3) :]


def audited(text, rng):
    """The reports on a damaged file, which must be accounted for, with each error placed."""
    summaries = []
    records = read_text(text, "damaged", summaries.append)
    reports = list(reports_on(records, None, rng.choice(LANGUAGES)))
    assert reports or summaries, "the file was skipped in silence"
    last = text.count("\n") + 1
    for report in reports:
        assert json.loads(report.to_json())["source"] == "damaged"
        lines = [report.line, *(finding.line for finding in report.findings)]
        assert all(line is None or 1 <= line <= last for line in lines), "no such line"
        assert report.line or len(reports) == 1, "an error in a part of the file has no line"
    return reports


def try_setting(kind, text, folder, hands):
    """Load a schedule or rules file, and audit under it. Asserts that an error names its line."""
    path = folder / f"{kind}.toml"
    path.write_text(text, "utf-8")
    try:
        setting = (
            load_schedule(str(path)) if kind == "schedule" else cardspeak.load_rules(str(path))
        )
    except cardspeak.CardspeakError as error:
        line = re.match(rf"{re.escape(str(path))}(?::(\d+))?: ", str(error))[1]
        if not re.search("has no row|brackets", str(error)):  # These are about the whole file.
            assert 1 <= int(line) <= text.count("\n") + 1, "no such line"
        return []
    return [report for hand in hands for report in cardspeak.audit_text(hand, **{kind: setting})]


def with_a_wrong_deck(text, rng):
    """The report on a hand that is given a deck it was not dealt from, with facts out of place."""
    (record,) = read_text(text, "damaged")
    opening, *play, closed = record.facts
    cards, key = rng.sample(range(52), 52), rng.randbytes(32)
    cards = tuple(rng.choice([cards, cards, cards[:9], cards[:1] * 52, cards * 2]))
    size = rng.choice([len(cards), len(cards), 1, 52, 256])
    committed = DeckCommitted(DeckTree(cards, key).root, size, *rng.choices([False, True], k=2))
    seed, opened = SeedAdded(0, rng.randbytes(rng.randint(1, 64))), DeckOpened(cards, key)
    play = [committed, seed, *play, opened]
    for _ in range(rng.randrange(3)):
        moved = play.pop(rng.randrange(len(play))) if rng.random() < 0.5 else None
        play.insert(rng.randint(0, len(play)), moved or rng.choice([committed, seed, opened]))
    hand = games.start(opening)
    for fact in [*play, closed]:
        with suppress(CannotApply):  # As the service would refuse it.
            hand.check_next(fact)
            hand.play(fact)
    record = replace(record, facts=hand.facts, lines=lambda: [1] * len(hand.facts))
    (report,) = reports_on([record], None, rng.choice(LANGUAGES))
    is_checked = opened in hand.facts and "committed-deck" not in report.unchecked
    assert not (is_checked and report.verdict == "clean"), "a wrong deck passed"
    return report


def hands_for_settings():
    cash = site_hands.stars(
        "Bo: posts small blind $0.50; Cy: posts big blind $1; *** HOLE CARDS ***; Ann: folds",
        "Bo: calls $0.50; Cy: checks; *** FLOP *** [2c 7d 9h]; Bo: folds",
        "Cy collected $1.90 from pot; Total pot $2 | Rake $0.10",
        game="Hold'em No Limit ($0.50/$1 USD)",
    )
    return [cash, cases("thirteen")[0], screenshot()]
