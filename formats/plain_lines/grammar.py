"""What one typed line says. A player's cards stay text here, so that no line is an error yet."""

import re
import unicodedata
from dataclasses import dataclass, field
from functools import cache

from cardspeak.domain.evaluators import Category
from cardspeak.domain.thirteen.house import Natural
from cardspeak.formats.input.limits import LINE_CHARS
from cardspeak.formats.plain_lines.cards import START, count_cards
from cardspeak.formats.wording import LANGUAGES, catalogue

# By the TOML key that each stands for. `_note` is for the writer alone.
_SETTINGS = {
    "_rules": "規則|规则|場規|玩法|(?:house )?rules",
    "unit": "[每一1][分水點点道墩]|unit|per point",
    "banker": "[莊庄]家?|banker",
    "horse": "馬牌|马牌|horse",
    "venue": "平[台臺]|venue|platform",
    "_note": "備註|备注|日期|note|date",
}
_SETTING = re.compile(
    "(?:{})(?: ?[:=是] ?| |(?=\\d))(?P<value>.+)".format(
        "|".join(f"(?P<{key}>{words})" for key, words in _SETTINGS.items())
    ),
    re.IGNORECASE,
)
_HEADING = re.compile(
    r"[-=_*—─~]{3,}|[-=\[【 ]*+(?:第 ?(\w{1,20}?) ?[局手把盤盘]牌?"
    r"|(?:hand|round|局[號号]) ?[:#]? ?(\d[\w-]{0,40}))[-=:\]】 ]*+",
    re.IGNORECASE,
)

# The front, middle and back: the words that go before 墩 or 道, and the English.
_ROW_NAMES = (
    ("[頭头前上首]", "第?一", "front|top|head"),
    ("中", "第?二", "middle|mid"),
    ("[尾後后下底]", "第?三", "back|bottom|tail"),
)
_LABEL = re.compile(
    "[\\[【(]?(?:{})[\\]】)]?[\\s:=]*+".format(
        "|".join(
            rf"((?:{place}|{number})[墩道敦蹲排]|(?<!\w)(?:{place}|(?:{english})(?: row)?\b))"
            for place, number, english in _ROW_NAMES
        )
    ),
    re.IGNORECASE,
)
_BETWEEN_ROWS = re.compile(r"[/|;\\]|[)\]】]\s*+[(\[【]")
# Any of these may part cards too, so each parts rows only where it makes exactly three.
_PERHAPS_BETWEEN_ROWS = tuple(map(re.compile, ("\t", ",", "、", r"\s-\s", "-", r"\s{2,}", r"\s")))

_SIGNS = {"+": "", "贏": "", "赢": "", "-": "-", "−": "-", "輸": "-", "输": "-"}
_FIGURE = (
    r"(?:(?P<sign>[-+−贏赢輸输]) ?|(?=0))(?P<money>(?:NT)?[$¥])?(?P<figure>\d[\d,]*+(?:\.\d++)?)"
    r" ?(?:(?P<currency>[元塊块])|[分水點点]|pts?|points?)?"
)
_LAST_FIGURE = re.compile(rf"(?:^|[\s,;=:(→]|(?=[+贏赢輸输])){_FIGURE}\)?$", re.IGNORECASE)
_NAMED_FIGURE = re.compile(rf"[\s,;、/]*+(?P<name>[^,;、/:]+?)[\s:]*+(?<!\d){_FIGURE}(?!\w)", re.I)
_RESULT = re.compile(
    r"(?:平[台臺]的?)?(?:結果|结果|輸贏|输赢|總分|总分|results?|totals?|points) ?:?", re.I
)
_BANKER = re.compile(r"\((?:[莊庄]家?|banker)\)|^(?:[莊庄]家|banker) (?=\S)", re.IGNORECASE)
_SURRENDERS = re.compile("投降|surrender(?:s|ed)?", re.IGNORECASE)
_BULLET = re.compile(r"^(?:[-*•·>] |\d{1,2}[.)、](?!\d) ?)")
_CELL_QUOTE = re.compile(r'(?<![^,;\t])"|"(?![^,;\t])')
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\ufe0e\ufe0f"))


@dataclass(frozen=True, slots=True)
class Total:
    name: str
    key: str  # Its place in the claimed result: "points" or "net".
    figure: str


@dataclass(slots=True)
class Line:
    text: str  # Tidied, and empty for a blank line or a comment.
    heading: str | None = None  # The number of the hand that it starts, which may be empty.
    setting: tuple[str, str] | None = None
    totals: list[Total] = field(default_factory=list)  # A total with no name is this player's.
    name: str = ""
    # Each row's place, from 0 for the front, if the line names it, and its cards.
    rows: list[tuple[int | None, str]] = field(default_factory=list)
    is_banker: bool = False
    surrenders: bool = False
    declares: Natural | None = None


def parse(typed: str) -> Line:
    text = unicodedata.normalize("NFKC", typed).translate(_INVISIBLE).strip().rstrip("。.")
    if len(text) > LINE_CHARS:
        return Line(text)
    text = _CELL_QUOTE.sub("", text).rstrip(",;")  # As a spreadsheet saves a row.
    if not text or text.startswith(("#", "//", "```")):
        return Line("")
    if heading := _HEADING.fullmatch(text):
        return Line(text, heading=heading[1] or heading[2] or "")
    if _names_the_columns(text):
        return Line(text, setting=("_note", text))
    line = Line(text)
    text = _BULLET.sub("", text)
    if START.search(text) or not (_add_totals(line, text) or _add_setting(line, text)):
        _add_player(line, text)
    return line


def _names_the_columns(text: str) -> bool:
    """Whether a line with no cards names all three rows in order, as a spreadsheet's first does."""
    rows = [label.lastindex for label in _LABEL.finditer(text)]
    return rows in ([1, 2, 3], [3, 2, 1]) and not START.search(text)


def _add_setting(line: Line, text: str) -> bool:
    if found := _SETTING.fullmatch(" ".join(text.split())):
        line.setting = next(key for key in _SETTINGS if found[key]), found["value"]
    return line.setting is not None


def _add_totals(line: Line, text: str) -> bool:
    """Reads `結果：小美 +6，阿強 -6`. One name and figure may also head that player's rows."""
    at = result.end() if (result := _RESULT.match(text)) else 0
    totals = []
    while found := _NAMED_FIGURE.match(text, at):
        totals.append(_total(_BANKER.sub("", found["name"]).strip(), found))
        at = found.end()
    if text[at:].strip(" ,;") or not (result or totals) or _SURRENDERS.search(text):
        return False
    line.totals = totals
    if len(totals) == 1 and not result:
        line.name, line.is_banker = totals[0].name, bool(_BANKER.search(text))
    elif not totals:
        line.setting = "_note", text
    return True


def _total(name: str, found: re.Match[str]) -> Total:
    key = "net" if found["money"] or found["currency"] else "points"
    return Total(name, key, _SIGNS.get(found["sign"], "") + found["figure"].rstrip(","))


def _add_player(line: Line, text: str) -> None:
    text, tags = _BANKER.subn("", text)
    name, rest = _part_name(text)
    line.name, line.is_banker = name, tags > 0 or name in ("莊家", "庄家")
    if figure := _LAST_FIGURE.search(rest):
        line.totals, rest = [_total("", figure)], rest[: figure.start()]
    rest, surrenders = _SURRENDERS.subn("", rest)
    line.surrenders = surrenders > 0
    named = [_naturals().get(remark.lower()) for remark in _remarks().findall(rest)]
    line.declares = next(filter(None, named), None)
    rest = re.sub(r"\( *+\)", "", _remarks().sub(" ", rest))
    before, *labelled = _LABEL.split(rest)
    line.rows = [(None, row) for row in _part_rows(before)]
    step = len(_ROW_NAMES) + 1  # `split` gives a group for each row's name, then the text after it.
    for at in range(0, len(labelled), step):
        *labels, row = labelled[at : at + step]
        line.rows.append((next(n for n, label in enumerate(labels) if label), _trimmed(row)))


def _part_name(text: str) -> tuple[str, str]:
    """The name that a line starts with, which may be empty, and the rest."""
    colon = text.find(":")
    has_colon = colon >= 0 and count_cards(text[:colon]) < 3
    marks = (START.search(text), _SURRENDERS.search(text), _remarks().search(text, 1))
    ends = [colon] if has_colon else [mark.start() for mark in marks if mark]
    ends += [label.start() for label in _LABEL.finditer(text) if _heads_a_row(label)]
    end = min(ends, default=len(text))
    name = text[:end].strip(' \t,;=|-(【[】]"')
    is_joker = name in ("大王", "小王") and START.match(text, end) and count_cards(text) <= 13
    return ("", text) if is_joker else (name, text[end:].removeprefix(":"))


def _heads_a_row(label: re.Match[str]) -> bool:
    """Whether a row's name is one here, and not a part of a player's name such as 上官."""
    rest = label.string[label.end() :]
    return len(label[0]) > 1 or not rest or START.match(rest) is not None


def _part_rows(text: str) -> list[str]:
    count, rows = count_cards(text), [text]
    if count > 5:
        rows = _parted(text, _BETWEEN_ROWS)
    if count > 10 and len(rows) != 3:
        partings = (_parted(text, mark) for mark in _PERHAPS_BETWEEN_ROWS)
        rows = next((each for each in partings if len(each) == 3), rows)
    return [row for row in map(_trimmed, rows) if row]


def _parted(text: str, mark: re.Pattern[str]) -> list[str]:
    return [part for part in mark.split(text) if _trimmed(part)]


def _trimmed(row: str) -> str:
    return row.strip(' \t,;、/|\\:=-()[]【】"')


@cache
def _naturals() -> dict[str, Natural]:
    names = {str(natural): natural for natural in Natural}
    names |= {"青龍": Natural.PURE_DRAGON, "青龙": Natural.PURE_DRAGON}
    return names | {
        catalogue(language)[f"natural.{natural}"].removeprefix("a "): natural
        for language in LANGUAGES
        for natural in Natural
    }


@cache
def _remarks() -> re.Pattern[str]:
    """What people write beside cards: a natural, a row's category, or that they foul."""
    keys = [f"row.{name}" for name in (*Category, "front-trips")]
    words = {catalogue(language)[key] for language in LANGUAGES for key in keys}
    words |= {*_naturals(), "對子", "散牌", "倒水", "相公", "報到", "报到", "fouled", "foul"}
    longest_first = sorted(words, key=len, reverse=True)
    return re.compile(f"(?<![a-z])(?:{'|'.join(map(re.escape, longest_first))})", re.IGNORECASE)
