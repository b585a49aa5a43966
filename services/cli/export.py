"""`cardspeak export`: writes stored hands to a folder, for other tools."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.sources import printable
from cardspeak.formats.ohh import writer as ohh
from cardspeak.formats.phh import portable as phh
from cardspeak.formats.report.types import place_of
from cardspeak.services.cli.options import (
    add_cluster,
    add_filters,
    add_json,
    add_store,
    filters,
    location,
)
from cardspeak.services.cli.stores import open_store, warn_if_no_match
from cardspeak.services.cli.terminal import hands_bar, show_outcome
from cardspeak.services.export import FORMATS
from cardspeak.services.export.exporter import Exported
from cardspeak.services.store.catalogue import SHORT_ID

_ONLY_EXTENDED = {"phh": phh.ONLY_EXTENDED, "ohh": ohh.ONLY_EXTENDED}
_EXPORT_OPTIONS = ("anonymize", "key_file", "extended", "cluster")


def export_options(parser: ArgumentParser) -> None:
    option = parser.add_argument
    add_store(parser)
    option("--format", required=True, choices=FORMATS, type=str.lower, help="what to write")
    option(
        "--out",
        required=True,
        type=location,
        metavar="DIR",
        help="a second export to it adds what is new",
    )
    add_filters(parser)
    option("--anonymize", action="store_true", help="give pseudonyms, keyed by the store's secret")
    option("--key-file", metavar="FILE", help="anonymize with this key, to match across stores")
    option("--extended", action="store_true", help="PHH, OHH: also what only cardspeak reads")
    add_cluster(parser)
    add_json(parser, "the summary as JSON")


def run_export(options: Namespace) -> None:
    settings = filters(options) | {name: getattr(options, name) for name in _EXPORT_OPTIONS}
    with open_store(options) as store, hands_bar() as progress:
        warn_if_no_match(store, filters(options), options.lang)
        counts = store.export(
            options.out, options.format, lang=options.lang, progress=progress, **settings
        )
    show_outcome(options, counts, *_summary(counts, options))


def _summary(counts: Exported, options: Namespace) -> Iterator[Phrase]:
    for each in counts.left_out_now:
        place, short = place_of(each.source, each.line), each.id[:SHORT_ID]
        yield say("export.left-out", place=place, hand=each.hand, id=short, why=each.message)
    yield say("export.done", count=counts.exported, path=printable(options.out))
    for name in ("already", "left_out", "live", "merged", "conflicts", "rewritten"):
        if count := getattr(counts, name):
            yield say(f"export.count.{name}", count=count)
    reasons = {each.reason for each in counts.left_out_now}
    if not reasons.isdisjoint(_ONLY_EXTENDED.get(options.format, ())):
        yield say("export.try-extended")
