"""Reads iPoker's XML: sessions of games, each with its players and its rounds."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from html import escape
from typing import Final

from cardspeak.domain.poker.facts import Forced
from cardspeak.domain.poker.variants import Game
from cardspeak.formats.input import limits, records
from cardspeak.formats.input.records import (
    STRING_OVERHEAD,
    RawHands,
    Record,
    SummaryRecord,
    Unreadable,
    bad,
)
from cardspeak.formats.input.sources import stem
from cardspeak.formats.sites import mixed_lines
from cardspeak.formats.sites.amounts import base_units
from cardspeak.formats.sites.entries import WAGERS
from cardspeak.formats.sites.grammar import Handler, compiled
from cardspeak.formats.sites.markup import Piece, Tag, pieces, tag_of
from cardspeak.formats.sites.sheet import Habits, NotUnderstood, Sheet
from cardspeak.formats.sites.translate import record_of
from cardspeak.formats.summaries.layouts import ipoker_summary

HABITS = Habits("iPoker", "ipoker", dead_in_big_blind=True)

_SEATS = 100  # More than any seat's number: the modulus for counting seats clockwise.
_SIGNATURE = re.compile(r"<session\s+sessioncode|<game\s+gamecode")
_MAY_END_GAME: Final = re.compile("(?i)/?(?:game|session)").match
_AMOUNT = compiled(r"\s*{amount}\s*")
_STAKES = compiled(r"{amount} ?/ ?{amount}(?:,? Ante {money})?$")
_NO_GAME = re.compile(r"(?i)\W*(?:[NPF]?L|LP|SL|БЛ|ПЛ)\W*")
_SESSION_TAGS: Final = {
    "gametype",
    "tablename",
    "tablecurrency",
    "currency",
    "client_version",
    "tournamentcode",
    "tournamentname",
    "uncalled_bet_enabled",
    "smallblind",
    "bigblind",
}
_RESULT_TAGS = {"nickname", "place", "buyin", "win"}  # The owner's result in a tournament.


def _all_in(sheet: Sheet, name: str, amount: str) -> None:
    """Add an all-in or, before the deal, whichever forced bet is due."""
    if sheet.deal_line is not None:
        sheet.all_in(name, amount)
        return
    posted = {post.kind for post in sheet.posts}
    has_posted = any(post.name == name for post in sheet.posts)
    if sheet.variant.is_stud or (Forced.ANTE in posted and not has_posted):
        sheet.post_ante(name, amount)
    else:
        (sheet.post_big if Forced.SMALL_BLIND in posted else sheet.post_small)(name, amount)


_ACTIONS: dict[str, Handler] = {  # By the `type` of an `<action>`.
    "0": Sheet.fold_or_decline,
    "1": Sheet.post_small,
    "2": Sheet.post_big,
    "3": Sheet.call,
    "4": lambda sheet, name, _: sheet.check(name),
    "5": Sheet.add,
    "6": Sheet.add,
    "7": _all_in,
    "15": Sheet.post_ante,
    "16": mixed_lines.bring_in,
    "23": Sheet.raise_to,
}


def recognises(start: str) -> bool:
    return start.lstrip().startswith("<") and _SIGNATURE.search(start) is not None


def split(source: str, lines: Iterable[str]) -> Iterator[RawHands]:
    session: dict[str, str] = {}
    result: dict[str, str] = {}
    game: list[Piece] = []
    size = games = 0
    for piece in pieces(lines):
        tag = None if game and not _MAY_END_GAME(piece[1]) else tag_of(*piece)
        name = tag.name if tag else ""
        if game and name in ("game", "session", "/session"):
            yield _raw_game(source, session, game, size)
            game = []
        if name == "game" and result:
            yield from _summary(source, piece[0], session | result)
            result = {}
        if game or name == "game":
            size = size + 1 + len(piece[1]) if game else 0
            games += not game
            if size <= limits.HAND_CHARS:
                game.append(piece)
            if name == "/game":
                yield _raw_game(source, session, game, size)
                game = []
        elif name == "session":
            session, result = {}, {}
        elif tag and name in _RESULT_TAGS:
            result[name] = tag.text[: limits.NAME_CHARS]
        elif tag and name in _SESSION_TAGS:  # A new dict, since earlier games keep the old.
            session = session | {name: tag.text[: limits.NAME_CHARS]}
        elif name == "players":  # Outside a game, so the `<game>` tag is damaged.
            games += 1
            yield RawHands.of(Unreadable(source, stem(source), piece[0], bad("site.no-game").says))
    if game:
        yield _raw_game(source, session, game, size)
    if not games:
        raise bad("site.no-hands")


def _summary(source: str, line: int, session: dict[str, str]) -> Iterator[RawHands]:
    number = session.get("tournamentcode") or session.get("tournamentname")
    if number and (summary := ipoker_summary(session)).places:
        text = _session_heading(tuple(session.items()))
        yield RawHands.of(SummaryRecord(source, line, text, HABITS.site, number, summary))


def _raw_game(source: str, session: dict[str, str], game: list[Piece], size: int) -> RawHands:
    return RawHands(size + STRING_OVERHEAD * len(game), _read, (source, session, game, size))


@lru_cache(maxsize=16)
def _session_heading(session: tuple[tuple[str, str], ...]) -> str:
    """The session's tags that a game needs, on one line so that line numbers do not shift."""
    tags = "".join(f"<{name}>{escape(text)}</{name}>" for name, text in session)
    return f'<session sessioncode="0"><general>{tags}</general>'.replace("\n", "&#10;")


def _read(
    source: str, session: dict[str, str], raw: list[Piece], size: int
) -> list[Record | Unreadable]:
    game = [tag_of(line, piece) for line, piece in raw]
    sheet = Sheet(HABITS, game[0].line)
    sheet.number = game[0].attributes.get("gamecode", "")[: limits.NAME_CHARS]
    if size > limits.HAND_CHARS:
        says = records.hand_too_large().says
        return [Unreadable(source, sheet.number or stem(source), sheet.line, says)]
    own_tags = {tag.name: tag.text for tag in game if tag.name in _SESSION_TAGS}
    _read_session(sheet, session | own_tags)
    seated = []
    for tag in _in_order(game):
        sheet.line = tag.line
        try:
            _read_tag(sheet, tag)
            if tag.name == "player" and tag.attributes.get("name"):
                seated.append(tag)
        except NotUnderstood:
            sheet.unread(" ".join(tag.raw.split()))
    if _NO_GAME.fullmatch(sheet.game_name) and sheet.holes:  # Five-card Omaha has no name.
        cards = max(len(held) for _, held in sheet.holes.values())
        sheet.game = Game.OMAHA if cards > 2 else Game.HOLDEM
    elif _NO_GAME.fullmatch(sheet.game_name) and sheet.deal_line is None:
        sheet.game, sheet.hole_cards = Game.OMAHA, 5
    has_result = any("win" in tag.attributes for tag in seated)
    for tag in seated:
        sheet.line = tag.line
        sheet.collect(tag.attributes["name"], _number(tag, "win"))
        if has_result and "win" not in tag.attributes:
            sheet.unread(" ".join(tag.raw.split()))
    sheet.line = game[-1].line
    if not sheet.complete:  # Actions are not in order, so any of the last round's may be missing.
        sheet.unread(" ".join(game[-1].raw.split()), partial=True)
    # The client also saves a game while it is being played, with no result yet.
    sheet.complete &= has_result
    if not sheet.holes and not sheet.entries_of(*WAGERS):
        _deal_in_the_seated(sheet)
    text = "".join(tag.raw for tag in game)
    return [record_of(sheet, source, text, _session_heading(tuple(session.items())))]


def _deal_in_the_seated(sheet: Sheet) -> None:
    """Mark who was dealt in, for a game that stops after the blinds and so has no actions.

    Antes already show who was in. Otherwise take everyone not away whom no blind passed over.
    """
    posters = {post.kind: sheet.seats[post.name] for post in reversed(sheet.posts)}
    if len(sheet.posts_of(Forced.ANTE)) > 1 or not posters:
        return
    start = posters.get(Forced.SMALL_BLIND, sheet.button) or 0
    end = posters.get(Forced.BIG_BLIND)
    for name, seat in sheet.seats.items():
        place = ((seat or 0) - start) % _SEATS
        passed_over = end is not None and 0 < place < (end - start) % _SEATS
        if sheet.stacks[name] and not passed_over and (end is not None or not sheet.complete):
            sheet.was_dealt_in(name)


def _read_session(sheet: Sheet, session: dict[str, str]) -> None:
    kind = session.get("gametype", "")[: limits.NAME_CHARS]
    stakes = _STAKES.search(kind)
    sheet.play(kind[: stakes.start()] if stakes else kind)
    blinds = [_AMOUNT.fullmatch(session.get(name, "")) for name in ("smallblind", "bigblind")]
    if stakes:
        sheet.blinds(stakes[1], stakes[2])
    elif blinds[0] and blinds[1]:
        sheet.blinds(blinds[0][1], blinds[1][1])
    sheet.table = session.get("tablename", "")
    sheet.tournament = session.get("tournamentcode") or session.get("tournamentname", "")
    sheet.priced_in(f"{session.get('tablecurrency', '')} {kind} {session.get('currency', '')}")
    # Clients that give their version mostly leave the uncalled bet out of `win`.
    if session.get("uncalled_bet_enabled") == "true":
        sheet.with_uncalled = False
    elif "client_version" not in session:
        sheet.with_uncalled = True


def _in_order(game: list[Tag]) -> list[Tag]:
    """The tags in the order of play. The file lists a round's actions by player, not by number."""
    places, rounds = [], 0
    for tag in game:
        rounds += tag.name in ("round", "/game")
        number = tag.attributes.get("no", "") if tag.name == "action" else ""
        places.append((rounds, int(number) if _is_whole(number, 9) else -1))
    return [game[at] for at in sorted(range(len(game)), key=places.__getitem__)]


def _is_whole(text: str, most_digits: int) -> bool:
    return len(text) <= most_digits and text.isascii() and text.isdigit()


def _number(tag: Tag, attribute: str) -> str:
    return _number_in(tag.attributes.get(attribute, "0")[:60] or "0")


@lru_cache(maxsize=1 << 12)
def _number_in(amount: str) -> str:
    found = _AMOUNT.fullmatch(amount)
    if found is None:
        raise NotUnderstood
    return found[1]


def _read_tag(sheet: Sheet, tag: Tag) -> None:
    given = tag.attributes
    name = given.get("player", "")
    match tag.name:
        case "startdate":
            sheet.played_at(tag.text[: limits.NAME_CHARS])
        case "player":
            _read_player(sheet, tag)
        case "round" if given.get("no") != "0":
            sheet.deal()
        case "action" if given.get("type") in ("8", "9"):
            sheet.stops_responding(name, " ".join(tag.raw.split()))
        case "action" if name in sheet.seats and given.get("sum") == "DP":
            sheet.protected(name)
        case "action" if name in sheet.seats and given.get("type") in _ACTIONS and "sum" in given:
            _ACTIONS[given["type"]](sheet, name, _number(tag, "sum"))
        case "cards" if name in sheet.seats and sheet.variant.is_stud:
            _stud_cards(sheet, name, given.get("type", ""), tag.text[: limits.NAME_CHARS])
        case "cards" if name in sheet.seats and given.get("type", "").title() == "Pocket":
            sheet.dealt(name, tag.text[: limits.NAME_CHARS])
        case "cards" if (street := given.get("type", "").title()) in ("Flop", "Turn", "River"):
            run = given.get("board") if given.get("board") in ("1", "2", "3") else None
            sheet.board(street, tag.text[: limits.NAME_CHARS], run)
        case "/game":
            sheet.close()
        case "" if tag.raw.startswith("<!--"):
            pass
        case "" | "action" | "cards":
            raise NotUnderstood
        case other if sheet.posts and not other.startswith("/") and other != "round":
            raise NotUnderstood


def _stud_cards(sheet: Sheet, name: str, street: str, cards: str) -> None:
    mixed_lines.stud_street(sheet, street.partition(" ")[0])
    mixed_lines.dealt(sheet, name, cards)


def _read_player(sheet: Sheet, tag: Tag) -> None:
    given = tag.attributes
    seat, name = given.get("seat", ""), given.get("name", "")
    if not _is_whole(seat, 2):
        raise NotUnderstood
    _number(tag, "win")
    if given.get("dealer") == "1" and sheet.button is None:
        sheet.button_at(seat)
    if name:
        sheet.seat(seat, name, _number(tag, "chips"))
    if any("cashout" in key and base_units(_number(tag, key)) for key in given):
        raise NotUnderstood
