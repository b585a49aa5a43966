"""`Site`, which describes a text layout by a table of line patterns, and the matching of lines.

A pattern is a regular expression for a line as the site usually writes it, with these fields:

    {player}  a name from the hand's seat list, at most once
    {name}    a name that is not known yet, without the spaces around it
    {amount}  an amount, in any locale and with any currency sign
    {money}   the same, but not passed on
    {cards}   what stands between square brackets, and the brackets
    {more}    at the end: another line, run together with this one

Letter case, spacing and punctuation do not matter: each run of spaces and marks in a pattern
matches any such run, or none. There are two exceptions. The mark next to free text, such as `.*` or
`{name}`, must be there, since it shows where that text ends. So must a mark in a class, as `[:]`.

The first pattern that fits a line wins. Its handler is called with the sheet, and then with the
fields and the pattern's own groups in order.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import groupby
from typing import Final

from cardspeak.formats.sites.amounts import AMOUNT, ANY_AMOUNT
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet

Handler = Callable[..., object]
Lines = Mapping[str, Handler]

_FIELDS = {
    "{name}": r"(\S(?:.{0,198}\S)?)",
    "{amount}": AMOUNT,
    "{money}": ANY_AMOUNT,
    "{cards}": r"\[([^\[\]]{0,80})\]",
    "{more}": "(.*)",
}
# Matches spaces and !"#'()*,-.:;[]|. The bound stops adjacent gaps from making a failed match slow.
_GAP = r"[\s!-#'-*,-.:;[\]|]{0,16}"

_TOKEN = re.compile(
    r"""
    \{[a-z]+\}                                  # a field
    | \( (?: \? (?: [:=!] | <[=!] | -i: ) )?    # the start of a group
    | (?: \[ (?: \\. | [^\]\\] )+ \] | \\. | . )  # a class or one character,
      (?: (?: [?*+] | \{[\d,]+\} ) [?+]? )?     # and how often it comes
    """,
    re.VERBOSE,
)
_MARK = re.compile(r"""[- :;,!#'"]|\\[.*|()\[\]]""")
_FREE_TEXT = (".", "[^", "{name}", "{player}")
_NUMBERS = ("{amount}", "{money}", r"\d")
_LOWER_CASE_BIT: Final = 0x20
_CACHED_LINES: Final = 1 << 12


def compiled(pattern: str) -> re.Pattern[str]:
    """Compile a pattern with its fields. Spaces and marks are exact unless it was `loosened`."""
    for name, expression in _FIELDS.items():
        pattern = pattern.replace(name, expression)
    return re.compile(pattern, re.IGNORECASE)


class _Match:
    def __init__(self, handler: Handler, values: tuple[str | None, ...], more: str) -> None:
        self.handler, self.values, self.more = handler, values, more

    def apply_to_player(self, sheet: Sheet, before: tuple[str | None, ...], name: str) -> None:
        # Compiled code makes the usual calls much faster when they have no `*`.
        handler, values = self.handler, self.values
        if before or len(values) > 1:
            handler(sheet, *before, name, *values)
        elif values:
            handler(sheet, name, values[0])
        else:
            handler(sheet, name)


class _Pattern:
    """A row of a table. Compiling is slow, so it waits for a line that has the pattern's word."""

    def __init__(self, written: str, expression: str, handler: Handler) -> None:
        self.word = _longest_word(written)
        self._expression, self._handler = expression, handler
        self._has_more = written.endswith("{more}")
        self._fullmatch: Callable[[str], re.Match[str] | None] | None = None

    def match(self, text: str) -> _Match | None:
        if self._fullmatch is None:
            self._fullmatch = compiled(f"(?:{self._expression}){_GAP}").fullmatch
        found = self._fullmatch(text)
        if found is None:
            return None
        values = found.groups()
        if self._has_more:
            return _Match(self._handler, values[:-1], values[-1].strip())
        return _Match(self._handler, values, "")


class _Alternatives:
    """Patterns that are tried in order. Matches are cached, since most lines recur."""

    def __init__(self) -> None:
        self.patterns: list[_Pattern] = []
        self._cache: dict[str, _Match | None] = {}

    def match(self, text: str) -> _Match | None:
        found = self._cache.get(text, _UNTRIED)
        if found is _UNTRIED:
            if len(self._cache) >= _CACHED_LINES:
                self._cache.clear()
            found = self._cache[text] = self._first_match(text)
        return found

    def _first_match(self, text: str) -> _Match | None:
        lowered = text.lower()
        for pattern in self.patterns:
            if pattern.word in lowered and (found := pattern.match(text)):
                return found
        return None


_UNTRIED: Final = _Match(Sheet.ignore, (), "")


class _Named:
    """The patterns that have the same `lead` before the player's name."""

    def __init__(self, lead: str) -> None:
        self.tails = _Alternatives()
        self._lead = compiled(lead).match if lead else None
        # A line that begins with another letter need not be tried.
        self._initial = ord(lead[0].lower()) if lead[:2].isalpha() and lead[0].isascii() else 0

    def apply(self, sheet: Sheet, line: str) -> _Match | None:
        before: tuple[str | None, ...] = ()
        if self._lead is not None:
            if self._initial and ord(line[0]) | _LOWER_CASE_BIT != self._initial:
                return None
            lead = self._lead(line)
            if lead is None:
                return None
            before, line = lead.groups(), line[lead.end() :]
        for name in sheet.names:
            if line.startswith(name) and (found := self.tails.match(line[len(name) :])):
                found.apply_to_player(sheet, before, name)
                return found
        return None


class Grammar:
    """A table of patterns, ready for use. A player's name is looked up in the seat list."""

    def __init__(self, lines: Lines) -> None:
        by_lead: dict[str, _Named] = {}
        self._plain = _Alternatives()
        for pattern, handler in lines.items():
            lead, player, tail = loosened(pattern).partition("{player}")
            if not player:
                self._plain.patterns.append(_Pattern(pattern, lead, handler))
                continue
            if lead not in by_lead:
                by_lead[lead] = _Named(lead)
            written = pattern.partition("{player}")[2]
            by_lead[lead].tails.patterns.append(_Pattern(written, tail, handler))
        self._named = list(by_lead.values())

    def apply(self, sheet: Sheet, line: str) -> str:
        """Call the line's handler. Returns what `{more}` matched: another line, or nothing."""
        for named in self._named:
            if found := named.apply(sheet, line):
                return found.more
        found = self._plain.match(line)
        if found is None:
            raise NotUnderstood
        found.handler(sheet, *found.values)
        return found.more


Hook = Callable[[Sheet, Sequence[str]], object]


class Site:
    """One layout of text files."""

    def __init__(
        self,
        habits: Habits,
        start: str,  # What a hand's first line begins with. Its group is the hand's number.
        heading: Callable[[Sheet, str], object],  # Reads the rest of that line.
        play: Lines,
        summary: Lines,  # The lines after `Sheet.summary`.
        *,
        rare: Lines | None = None,  # Lines that few files have. They are tried last.
        chat: str = r"(?!)",  # A line that is chat, even if a hand's first line is inside it.
        before: Hook = Sheet.ignore,  # Runs before the lines are matched.
        after: Hook = Sheet.ignore,
    ) -> None:
        self.habits, self.heading, self.chat = habits, heading, chat
        self.before, self.after = before, after
        self.starts = compiled(loosened(start))
        self.play, self.summary, self.rare = Grammar(play), Grammar(summary), Grammar(rare or {})


def _longest_word(pattern: str) -> str:
    """The longest run of letters, in lower case, that every line which fits the pattern has."""
    depth, letters = 0, ""
    for token in _TOKEN.findall(pattern):
        if token == "|" and not depth:
            return ""
        depth += token.startswith("(") - token.startswith(")")
        letters += token if not depth and token.isalpha() and token.isascii() else " "
    return max(letters.lower().split(), key=len, default="")


def loosened(pattern: str) -> str:
    """Rewrite each run of spaces and marks in the pattern to match any such run. Fields stay."""
    runs = [
        (is_gap, list(tokens))
        for is_gap, tokens in groupby(_TOKEN.findall(pattern), lambda t: bool(_MARK.match(t)))
    ]
    parts = []
    edged = [[""], *(tokens for _, tokens in runs), [""]]
    for (is_gap, tokens), before, after in zip(runs, edged, edged[2:], strict=False):
        if not is_gap:
            parts += [r"\s*/\s*" if token == "/" else token for token in tokens]
        elif before[-1].isalpha() and after[0].isalpha():
            parts.append(r"\W*+")  # Enough between two words, and quicker to compile.
        else:
            parts.append(_gap(tokens, _nearest(before[::-1]), _nearest(after)))
    return "".join(parts)


def _nearest(tokens: list[str]) -> str:
    """The first token that does not open or close a group."""
    return next((token for token in tokens if not token.startswith(("(", ")"))), "")


def _gap(tokens: list[str], before: str, after: str) -> str:
    """The expression for a run of spaces and marks that stands between two other tokens."""
    marks = [token for token in tokens if token[0] != " "]
    # A seated player's name is looked up, so no mark is needed to show where it ends.
    ends_text = before.startswith(_FREE_TEXT) and before != "{player}"
    starts_text = after.startswith(_FREE_TEXT)
    if ends_text and starts_text:
        return "".join(rf"\s*+{mark}" for mark in marks) + r"\s*+" if marks else r"\s++"
    if starts_text:
        return rf"{_GAP}?{marks[-1]}\s*+" if marks else r":?\s++"
    gap = (rf"\s*+{marks[0]}" if marks else r"[\s:,)\]]") + _GAP if ends_text else _GAP
    if after.startswith(_NUMBERS):  # No gap splits a number, or takes its sign or decimal point.
        gap += r"(?<![\d.,])" if "-" in marks else r"(?<![\d.,-])"
    return gap
