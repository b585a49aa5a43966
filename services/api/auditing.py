"""Auditing: records in, reports out, with no store and no server."""

import os
import warnings
from collections.abc import Iterable, Iterator
from functools import partial

from cardspeak.domain.phrases import Phrase
from cardspeak.domain.schedule import Row, Schedule
from cardspeak.formats.input.detect import Decoding, read_paths, read_text
from cardspeak.formats.input.records import (
    Record,
    Unreadable,
    bad,
    quote,
)
from cardspeak.formats.input.sources import Progress
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.presets.options import ChosenRules
from cardspeak.formats.report.build import reports_on
from cardspeak.formats.report.types import Report
from cardspeak.formats.schedule import chosen_schedule, unused_rows
from cardspeak.formats.wording import ENGLISH, LANGUAGES, language_of, word

Path = str | os.PathLike[str]
Rules = ChosenRules | Path | None  # A string may also be a preset's name.
ChosenSchedule = Schedule | Path | None


def audit(
    *paths: Path,
    rules: Rules = None,
    schedule: ChosenSchedule = None,
    lang: str = ENGLISH,
    encoding: str | None = None,
    progress: Progress | None = None,
) -> Iterator[Report]:
    """Yields a report for every hand in these files, folders and zip archives, in order.

    `rules` apply to each hand of their game. Bad input is an `unreadable` report. With no
    `encoding`, a file whose bytes fit several gets a `UnicodeWarning` that says which was taken.
    Once all are read, a row of the `schedule` that applied to no hand gets a `UserWarning`.
    """
    language = chosen_language(lang)
    decoding = Decoding(encoding, partial(warn_of_encoding, language=language))
    records = read_paths([os.fspath(path) for path in paths], progress, decoding)
    return _with_warnings(records, chosen_rules(rules), chosen_schedule(schedule), language)


def audit_text(
    text: str, *, rules: Rules = None, schedule: ChosenSchedule = None, lang: str = ENGLISH
) -> list[Report]:
    """Like `audit`, for the text of one file."""
    records, language = read_text(text, "text"), chosen_language(lang)
    return list(reports_on(records, chosen_rules(rules), language, chosen_schedule(schedule)))


def _with_warnings(
    records: Iterable[Record | Unreadable],
    rules: ChosenRules | None,
    schedule: Schedule | None,
    language: str,
) -> Iterator[Report]:
    used: set[Row] = set()
    yield from reports_on(records, rules, language, schedule, used)
    for says in unused_rows(schedule, used):
        warnings.warn(word(says, language), UserWarning, stacklevel=2)


def warn_of_encoding(says: Phrase, language: str = ENGLISH) -> None:
    """Tells a Python caller that a file's encoding had to be guessed."""
    warnings.warn(word(says, language), UnicodeWarning, stacklevel=1)


def chosen_language(tag: str) -> str:
    language = language_of(tag)
    if language is None:
        raise bad("language", value=quote(tag), languages=[*LANGUAGES])
    return language
