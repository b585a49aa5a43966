"""Reads the lines of a PHH hand's `actions`, including cardspeak's own incident lines."""

from collections.abc import Callable
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate
from typing import Final

from cardspeak.domain.cards import JOKER, UNKNOWN, Cards
from cardspeak.domain.facts import Fact, Seat
from cardspeak.domain.money import MAX_CHIPS, Chips, places, to_chips
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.boards import MAX_RUNS
from cardspeak.domain.poker.facts import Board, HoleCards
from cardspeak.domain.poker.variants import Game
from cardspeak.formats.input.records import BadInput, bad, nearest, quote
from cardspeak.formats.input.toml_fields import as_word
from cardspeak.formats.notation import plain_cards, read_cards, read_number
from cardspeak.formats.poker import BOARD_DEALS

_MAX_WORDS = 32
_MAX_CACHED: Final = 1 << 13
# Compiled code looks a Final name up more quickly than an imported one.
_BOARD: Final = Board
_HOLE_CARDS: Final = HoleCards
# The facts that prove that betting was still open. Spoken words and early actions do not.
_TURNS = (f.Fold, f.Call, f.Bet, f.Pushed, f.TimedOut, f.Disconnected)


class _Words:
    """An action line's remaining words, which each method consumes from the left."""

    def __init__(self, words: list[str], scale: int, players: int) -> None:
        self.words, self.scale, self.players = words, scale, players

    def word(self) -> str:
        if not self.words:
            raise bad("action.short")
        return self.words.pop(0)

    def verb(self, readers: dict[str, Callable[..., Fact]]) -> Callable[..., Fact]:
        verb = self.word().lower()
        if verb not in readers:
            raise bad("action.verb", verb=quote(verb), nearest=nearest(verb, readers))
        return readers[verb]

    def seat(self) -> Seat:
        name = self.word()
        seat = _SEATS.get(name.lower(), self.players)
        if seat >= self.players:
            raise bad("no-such-player", player=quote(name))
        return seat

    def chips(self) -> Chips:
        word = self.word()
        whole = word.isascii() and word.isdigit() and len(word) < 30
        chips = to_chips(int(word) if whole else read_number(word, "actions"), self.scale)
        if chips > MAX_CHIPS:
            raise bad("too-large", field="actions")
        return chips

    def cards(self) -> Cards:
        """Read all the remaining words as cards."""
        cards = read_cards(" ".join(self.words))
        self.words = []
        if JOKER in cards or not cards:
            raise bad("action.joker" if cards else "action.short")
        return cards

    def known_cards(self, *counts: int) -> Cards:
        cards = self.cards()
        if UNKNOWN in cards or (counts and len(cards) not in counts):
            raise bad("action.cards")
        return cards

    def cause(self) -> f.MisdealCause:
        return f.MisdealCause(as_word(self.word(), "cause", tuple(f.MisdealCause)))


class ActionReader:
    """Caches the fact for each line, since lines repeat from hand to hand."""

    def __init__(self, scale: int, players: int) -> None:
        self.scale, self.players = scale, players
        self._cache: dict[str, Fact] = {}

    def read(self, text: str) -> Fact:
        fact = self._usual_deal(text) if ord(text[0]) == ord("d") else None
        if fact is None and (fact := self._cache.get(text)) is None:
            if len(self._cache) >= _MAX_CACHED:
                self._cache.clear()
            fact = self._cache[text] = _read_action(self.scale, self.players, text)
        return fact

    def _usual_deal(self, text: str) -> Fact | None:
        """Quickly read `d dh p1 AhKd` or `d db 2c`, which vary too much to cache. Else None."""
        if text.startswith("d dh p") and len(text) > 8 and ord(text[7]) == ord(" "):
            seat, cards = ord(text[6]) - ord("1"), plain_cards(text, 8)
            if 0 <= seat < min(self.players, 9) and _can_be_dealt(cards):
                return _HOLE_CARDS(seat, cards)
        elif text.startswith("d db ") and _can_be_dealt(cards := plain_cards(text, 5)):
            return _BOARD(cards)
        return None


def _can_be_dealt(cards: Cards) -> bool:
    return len(cards) > 0 and all(card != JOKER for card in cards)


action_reader: Final = lru_cache(maxsize=16)(ActionReader)


def _read_action(scale: int, players: int, text: str) -> Fact:
    words = text.split()
    if len(words) > _MAX_WORDS:
        raise bad("action.long", words=quote(" ".join(words[_MAX_WORDS:])))
    line = _Words(words, scale, players)
    if words[0] in ("d", "D"):
        line.word()
        fact = line.verb(_DEALER)(line)
    else:
        seat = line.seat()
        fact = line.verb(_PLAYER)(seat, line)
    if line.words:
        raise bad("action.long", words=quote(" ".join(line.words)))
    return fact


def places_in(text: str) -> int:
    """The most decimal places of a line's amounts. A bad amount is reported later, by `read`."""
    finest = 0
    for word in text.split()[2:] if "." in text or "," in text or "-" in text else ():
        if "." in word or "," in word or "-" in word:
            try:
                finest = max(finest, places(Decimal(read_number(word, "actions"))))
            except BadInput:
                continue
    return finest


def join_boards(game: Game, count: int, actions: list[Fact], indexes: list[int]) -> None:
    """Join a flop that is written a card at a time, or mark where a board is run more than once.

    `count` is the number of boards. PHH writes further runs only as more `d db` lines. `indexes` is
    kept in step with `actions`.
    """
    boards = [fact for fact in actions if type(fact) is _BOARD]
    sizes, deals = [len(board.cards) for board in boards], BOARD_DEALS[game]
    if count > 1:
        deals = [size for size in deals for _ in range(count)]
    if sizes == deals[: len(sizes)] or not deals:
        return
    at = [n for n, fact in enumerate(actions) if type(fact) is _BOARD]
    size = max(deals)
    flop = slice(deals.index(size), deals.index(size) + size)
    if count == 1 and sizes[flop] == [1] * size and at[flop][-1] - at[flop][0] == size - 1:
        start = at[flop][0]
        actions[start : start + size] = [Board(tuple([board.cards[0] for board in boards[flop]]))]
        del indexes[start + 1 : start + size]
        return
    last_turn = max((n for n, fact in enumerate(actions) if isinstance(fact, _TURNS)), default=-1)
    shared = sum(n < last_turn for n in at)
    for runs in range(2, MAX_RUNS + 1) if shared < len(deals) else ():
        if sizes[:shared] == deals[:shared] and _are_runs(sizes[shared:], deals[shared:], runs):
            actions.insert(at[shared], f.RunAgreed(runs))
            indexes.insert(at[shared], indexes[at[shared]])


def _are_runs(sizes: list[int], streets: list[int], runs: int) -> bool:
    """Whether these deals give the streets so many times. One line may deal several of a run's."""
    reached, whole = set(accumulate(sizes)), sum(streets)
    run_ends = set(range(whole, whole * runs + 1, whole))
    return run_ends <= reached <= set(accumulate(streets * runs))


def _show(seat: Seat, line: _Words) -> Fact:
    if not line.words:
        return f.Muck(seat)
    if line.words == ["-"]:
        line.word()
        return f.Show(seat, ())
    return f.Show(seat, line.cards())


def _say(seat: Seat, line: _Words) -> Fact:
    word = f.Word(as_word(line.word(), "say", tuple(f.Word)))
    return f.Said(seat, word, line.chips() if line.words else None)


def _push(seat: Seat, line: _Words) -> Fact:
    to = line.chips()
    return f.Pushed(seat, to, tuple([line.chips() for _ in range(len(line.words))]))


def _early(seat: Seat, line: _Words) -> Fact:
    word = _EARLY[as_word(line.word(), "early", _EARLY)]
    return f.ActedEarly(seat, word, line.chips() if word is f.Word.RAISE else None)


def _exposed(line: _Words) -> Fact:
    seat = line.seat()
    card, *new = line.cards()
    if card == UNKNOWN or len(new) > 1:
        raise bad("action.cards")
    return f.Exposed(seat, card, new[0] if new else None)


def _kill(line: _Words) -> Fact:
    return f.Killed(line.seat(), f.KillCause(as_word(line.word(), "cause", tuple(f.KillCause))))


_SEATS = {f"p{seat + 1}": seat for seat in range(f.MAX_PLAYERS)}
_EARLY = {"f": f.Word.FOLD, "cc": f.Word.CALL, "cbr": f.Word.RAISE}

_DEALER: dict[str, Callable[[_Words], Fact]] = {
    "dh": lambda line: HoleCards(line.seat(), line.cards()),
    "db": lambda line: Board(line.cards()),
    "misdeal": lambda line: f.MisdealCalled(line.cause()),
    "boxed": lambda line: f.Boxed(*line.known_cards(1)),
    "exposed": _exposed,
    "kill": _kill,
    "fouled": lambda _: f.FouledDeckCalled(),
    "burn": lambda line: f.Burned(*line.known_cards(1)),
    "noburn": lambda line: f.NoBurn(*line.known_cards(2)) if line.words else f.NoBurn(),
    "premature": lambda line: f.Premature(line.cards()),
}
_PLAYER: dict[str, Callable[[Seat, _Words], Fact]] = {
    "f": lambda seat, _: f.Fold(seat),
    "cc": lambda seat, _: f.Call(seat, 0, implied=True),
    "cbr": lambda seat, line: f.Bet(seat, line.chips()),
    "pb": lambda seat, _: f.BringIn(seat, 0, implied=True),
    "sd": lambda seat, line: f.Discard(seat, line.cards() if line.words else ()),
    "sm": _show,
    "report": lambda seat, line: f.Reported(seat, line.cause()),
    "say": _say,
    "push": _push,
    "early": _early,
    "timeout": lambda seat, _: f.TimedOut(seat),
    "disconnect": lambda seat, _: f.Disconnected(seat),
    "leave": lambda seat, _: f.LeftTable(seat),
}
