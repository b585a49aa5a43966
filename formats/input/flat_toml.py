"""Parses a hand that has one `key = value` on each line, which is how programs write PHH.

Most such values are also JSON, which parses several times as quickly as TOML, and many lines repeat
those of the hand before. The result is always the one that `toml.parse` would give.
"""

from decimal import Decimal
from typing import Final

import msgspec

from cardspeak.formats.input import limits, toml
from cardspeak.formats.input.toml import Fields

_FROM_JSON: Final = msgspec.json.Decoder(float_hook=Decimal).decode
# Within these lengths, and with one bracket a line, a text is within the limits of `toml.parse`.
_SHORT_TEXT: Final = limits.HAND_DOTS
_SHORT_VALUE: Final = toml.LONGEST_NUMBER


class _Line:
    def __init__(self, text: str, key: str, value: object) -> None:
        self.text, self.key, self.value = text, key, value


class FlatParser:
    """Hands that it parses share the values of equal lines, so no reader may change a value."""

    def __init__(self, keys: dict[str, str]) -> None:
        """`keys` maps each key to itself, so that all hands share one string for it."""
        self._keys = keys
        self._before: list[_Line] = []

    def parse(self, text: str, start: int = 0) -> Fields | None:
        """The fields, or None unless each line is blank or gives another of the keys a value."""
        if len(text) > _SHORT_TEXT:
            return None
        fields: Fields = {}
        count = 0
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            if end > start:
                if (line := self._line(text[start:end], count)) is None:
                    return None
                fields[line.key] = line.value
                count += 1
            start = end + 1
        return fields if len(fields) == count else None

    def _line(self, text: str, number: int) -> _Line | None:
        before = self._before
        if number < len(before) and before[number].text == text:
            return before[number]
        line = self._parse_line(text)
        if line is not None and number < len(before):
            before[number] = line
        elif line is not None:
            before.append(line)
        return line

    def _parse_line(self, text: str) -> _Line | None:
        name, _, value = text.partition(" = ")
        key = self._keys.get(name)
        if key is None or len(value) > _SHORT_VALUE or value.find("[", 1) >= 0 or "{" in value:
            return None
        if _reads_as_json(value):
            try:
                return _Line(text, key, _FROM_JSON(value.replace("'", '"')))
            except (msgspec.DecodeError, ValueError, ArithmeticError):
                pass  # Such as a time of day, `inf`, or a value with a comment.
        return None if value == "[" else _from_toml(text, key)


def _reads_as_json(value: str) -> bool:
    """Whether the value means the same in both languages, if it is JSON once it has `"` for `'`."""
    if "\\" in value or "\x7f" in value or ('"' in value and "'" in value):
        return False
    return "u" not in value or "null" not in value  # One letter is far quicker to look for.


def _from_toml(text: str, key: str) -> _Line | None:
    try:
        return _Line(text, key, toml.parse_as_written(text)[key])
    except (ValueError, ArithmeticError):
        return None
