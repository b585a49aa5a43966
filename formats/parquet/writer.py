"""Writes hands as Parquet tables, with the same figures as the audit's report."""

import datetime
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from types import NoneType, UnionType
from typing import Any, TypeVar, get_args, get_origin

import msgspec
from arro3.core import DataType, Field, Schema
from arro3.io import read_json, write_parquet
from msgspec import Struct
from msgspec.structs import asdict, fields

from cardspeak.domain import games
from cardspeak.domain.facts import Details
from cardspeak.domain.hand import Hand
from cardspeak.domain.money import MAX_SCALE
from cardspeak.formats.parquet import open_face, poker, thirteen
from cardspeak.formats.parquet import tables as t
from cardspeak.formats.report.types import Report, to_json
from cardspeak.formats.writing import HandLabel, rules_field
from cardspeak.projections.ruling import Ruling, Unchecked

Moment = TypeVar("Moment")
GameRows = Callable[[Any, Ruling, t.HandRow, list[t.PlayerRow]], Iterable[t.TableRow]]

# Each fills in its game's columns of the hand and its players, and yields its game's other rows.
_GAME_ROWS: dict[games.Family, GameRows] = {
    games.POKER: poker.rows,
    games.THIRTEEN: thirteen.rows,
    games.OPEN_FACE: open_face.rows,
    games.NOT_COVERED: lambda *_: (),
}
_TYPES: dict[type, DataType] = {
    str: DataType.string(),
    int: DataType.int64(),
    bool: DataType.bool(),
    Decimal: DataType.decimal128(38, MAX_SCALE),
    datetime.date: DataType.date32(),
}
_ENCODER = msgspec.json.Encoder(enc_hook=str)  # The hook is for subclasses of `Decimal`.


class ParquetWriter:
    def __init__(self) -> None:
        self._rows: defaultdict[type[t.TableRow], list[t.TableRow]] = defaultdict(list)

    def add(self, label: HandLabel, hand: Hand, ruling: Ruling, report: Report) -> None:
        opening = hand.opening
        row, players = _hand_row(label, ruling, report), _player_rows(label, ruling, report)
        of_game = _GAME_ROWS[games.family_of(opening)](hand, ruling, row, players)
        findings = [t.FindingRow(label.id, **asdict(found)) for found in report.findings]
        for each in (row, *players, *of_game, *findings):
            self._rows[type(each)].append(each)

    def files(self) -> Iterator[bytes]:
        return (to_parquet(kind, self._rows[kind]) for kind in t.TABLES.values())


def _hand_row(label: HandLabel, ruling: Ruling, report: Report) -> t.HandRow:
    opening, taken = ruling.opening, None if report.rake is None else ruling.taken
    details, year = opening.details, label.date[:4]
    rules = games.pinned_rules(opening)
    named = None if rules is None else rules_field(rules, details.site)
    time = _parsed(datetime.time.fromisoformat, details.time)
    return t.HandRow(
        label.id,
        hand=label.hand,
        source=label.source,
        line=report.line,
        site=details.site or None,
        table_name=details.table or None,
        tournament=details.tournament or None,
        currency=details.currency or None,
        year=int(year) if year.isdecimal() else None,
        date=_parsed(datetime.date.fromisoformat, label.date),
        time=time.replace(tzinfo=None).isoformat() if time else None,
        time_zone=details.zone or (time.tzname() if time else None),
        game=opening.game_name,
        house_rules=to_json(named) if isinstance(named, dict) else named,
        player_count=len(opening.players),
        boards=[],
        verdict=report.verdict.value,
        status=None if report.status is None else report.status.value,
        rake=report.rake,
        redeal_of=details.redeal_of or None,
        records=label.records,
        conflict=label.contradicts is not None,
        contradicts=label.contradicts,
        unchecked=[each.value for each in report.unchecked],
        play_money=_is_play_money(label, details),
        taken=None if taken is None else ruling.money(taken),
    )


def _is_play_money(label: HandLabel, details: Details) -> bool | None:
    """A site writes cash stakes as bare numbers only for play money. Other records may not say."""
    if details.currency:
        return False
    is_site_text = details.unique_number and label.source != "live"
    return True if is_site_text and not (details.tournament or details.unknown_currency) else None


def _parsed(parse: Callable[[str], Moment], text: str) -> Moment | None:
    try:
        return parse(text) if text else None
    except ValueError:
        return None


def _player_rows(label: HandLabel, ruling: Ruling, report: Report) -> list[t.PlayerRow]:
    opening, money = ruling.opening, ruling.score and ruling.score.money
    seats = opening.details.seats
    paid = None if Unchecked.PAYOUTS in report.unchecked else report.net
    return [
        t.PlayerRow(
            label.id,
            seat=seat,
            table_seat=seats[seat] if len(seats) == len(opening.players) else None,
            player=name,
            net=None if report.net is None else report.net[name],
            owed=report.owed.get(name, Decimal(0)),
            paid_net=None if paid is None else paid[name] - report.owed.get(name, 0),
            rake_share=money.value.amount(money.rake[seat]) if money else None,
        )
        for seat, name in enumerate(opening.players)
    ]


def to_parquet(kind: type[Struct], rows: Sequence[Struct]) -> bytes:
    """Encodes the rows as a Parquet file, typing each column by its field's annotation."""
    columns = [
        Field(column.name, _type_of(column.type), nullable=NoneType in get_args(column.type))
        for column in fields(kind)
    ]
    # JSON lines are the quickest way into Arrow. An amount is a string there, so it stays exact.
    lines, file = io.BytesIO(_ENCODER.encode_lines(rows)), io.BytesIO()
    write_parquet(read_json(lines, Schema(columns)), file, compression="zstd(1)")
    return file.getvalue()


def _type_of(annotation: Any) -> DataType:
    if get_origin(annotation) is UnionType:
        return _type_of(get_args(annotation)[0])
    if get_origin(annotation) is list:
        return DataType.list(Field("element", _type_of(get_args(annotation)[0])))
    return _TYPES[annotation]
