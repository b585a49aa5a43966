"""Reads the small TOML files that options name: house rules and schedules."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from cardspeak.domain.phrases import say
from cardspeak.formats.input import limits, toml
from cardspeak.formats.input.encoding import encodings_of
from cardspeak.formats.input.records import BadInput, bad, hand_too_large

Settings = TypeVar("Settings")


def text_of_file(path: str) -> str:
    """The file's text, with every line end as a line feed."""
    with Path(path).open("rb") as file:
        data = file.read(limits.HAND_CHARS + 1)
    if len(data) > limits.HAND_CHARS:
        raise hand_too_large()
    return re.sub("\r\n?", "\n", data.decode(encodings_of(data)[0]))


def load_file(path: str, read: Callable[[str], Settings]) -> Settings:
    """What `read` makes of the file's text. An error is given the file's name and its line."""
    text = ""
    try:
        text = text_of_file(path)
        return read(text)
    except FileNotFoundError:
        raise bad("in-file", file=path, cause=say("error.no-such-file")) from None
    except OSError as error:
        cause = say("error.cannot-read", cause=error.strerror or "")
        raise bad("in-file", file=path, cause=cause) from None
    except BadInput as error:
        line = error.line or (error.near and toml.line_of(text, error.near) + 1)
        raise bad("in-file", file=f"{path}:{line}" if line else path, cause=error.says) from None
