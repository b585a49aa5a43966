"""Parses TOML with exact decimals, and finds the line of a key or a value."""

import re
from decimal import Decimal
from functools import cache
from typing import Any, Final

import toml_rs

from cardspeak.domain.phrases import say
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import BadInput, bad

Fields = dict[str, Any]

# What a Chinese input method or a word processor puts in place of TOML's punctuation.
_TO_ASCII_PUNCTUATION = str.maketrans("，＝［］｛｝＂“”‘’\u3000\u00a0", ',=[]{}"""\'\'  ')
LONGEST_NUMBER: Final[int] = 1000  # Python refuses to print an int of a few thousand digits.
_LONG_NUMBER = re.compile(rf"(?m)(?:[=\[,]|^)[ \t]*+[+-]?(\d\w{{{LONGEST_NUMBER}}})")
# A key such as 小美, which TOML allows only in quotes.
_BARE_NAME = re.compile(
    r"(?m)((?:^|[{,.\[])[ \t]*+)([A-Za-z0-9_-]*+[^\W\x00-\x7f][\w-]*+)(?=[ \t]*+[=.\]])"
)
_FENCE = re.compile(r"(?m)^```\w*$")  # A Markdown code fence, pasted along with a hand.
# Matches a string of any kind (closed or not), a comment, or the `]` that ends an array.
_STRING_OR_END = re.compile(r"""("{3}|'{3})(?s:.*?\1)?|"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|\#.*|\]""")


def parse(text: str) -> Fields:
    """Parse TOML, mending typing slips if it fails. An error's line counts from `text`'s start."""
    brackets = text.count("[") + text.count("{")
    if brackets > limits.HAND_BRACKETS or text.count(".") > limits.HAND_DOTS:
        raise bad("nesting", brackets=limits.HAND_BRACKETS, dots=limits.HAND_DOTS)
    if len(text) > LONGEST_NUMBER and (number := _LONG_NUMBER.search(text)):
        says = say("error.too-long", field=f"{number[1][:12]}...", limit=LONGEST_NUMBER)
        raise BadInput(says, line=text.count("\n", 0, number.end()) + 1)
    try:
        return parse_as_written(text)
    except toml_rs.TOMLDecodeError as error:
        if (plain := _repaired(text)) != text:
            return parse(plain)
        line = re.search(r"at line (\d+)", error.msg)
        says = say("error.toml", cause=error.msg.splitlines()[-1][:200])
        raise BadInput(says, line=int(line[1]) if line else None) from None
    except UnicodeError as error:
        at = getattr(error, "start", 0)
        raise BadInput(say("error.not-text"), line=text.count("\n", 0, at) + 1) from None
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise bad("toml", cause=str(error).partition(";")[0][:200]) from None


def parse_as_written(text: str) -> Fields:
    """For text that is known to be within the limits. It raises the library's own errors."""
    return toml_rs.loads(text, parse_float=Decimal)


def _repaired(text: str) -> str:
    """Mend the usual typing slips. This is tried only on text that failed to parse."""
    return _BARE_NAME.sub(r'\1"\2"', _FENCE.sub("", text.translate(_TO_ASCII_PUNCTUATION)))


def line_of(text: str, near: str, start: int = 0) -> int:
    """The 0-based line where `near` is a key, or else a value. Failing both, `start`'s line."""
    at = text.find(f"\n{near} = ", start) + 1
    if near and at and text.lower().find(near.lower(), start) == at:  # Fast path: `key = `.
        return text.count("\n", 0, at)
    word = re.escape(near)
    key = rf"""(?im)^(?![ \t]*+#)(?:.*?[{{,.\[])??[ \t]*+["']?{word}["']?[ \t]*+[=.\]]"""
    value = rf"(?m)^[^#\n]*?{word}"
    match = near and (re.compile(key).search(text, start) or re.compile(value).search(text, start))
    return text.count("\n", 0, match.end() if match else start)


def open_quote(text: str) -> str:
    """The triple quote of a multi-line string that `text` leaves open, or "" if there is none."""
    if ('"' in text and '"""' in text) or ("'" in text and "'''" in text):
        for token in _STRING_OR_END.finditer(text):
            if token[0] in ('"""', "'''"):
                return token[0]
    return ""


def item_lines(text: str, key: str, count: int) -> list[int]:
    """The 0-based lines of an array's first `count` strings. Any not found gets the key's line."""
    lines: list[int] = []
    if opening := _array_opening(key).search("\n" + text):
        at = opening.start(1) - 1
        line = text.count("\n", 0, at)
        if _is_whole_array(opening[1]):
            return [line] * count
        for token in _STRING_OR_END.finditer(text, at):
            if token[0] == "]":
                break
            line, at = line + text.count("\n", at, token.start()), token.start()
            if token[0][0] != "#":
                lines.append(line)
    return lines if len(lines) >= count else lines + [line_of(text, key)] * (count - len(lines))


@cache
def _array_opening(key: str) -> re.Pattern[str]:
    """It begins with a line end, since a search finds that far more quickly than a `^`."""
    return re.compile(rf"""\n[ \t]*+["']?(?i:{key})["']?[ \t]*+=[ \t]*+\[(.*)""")


def _is_whole_array(rest: str) -> bool:
    return rest.endswith("]") and not any(mark in rest for mark in ("#", '"""', "'''"))
