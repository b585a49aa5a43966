"""`Sheet` collects what one hand's record says, in the record's own names and amounts.

A site's table of line patterns points to its methods, which take the matched text. `translate.py`
then turns the full sheet into facts.
"""

from collections.abc import Callable, Mapping
from decimal import Decimal
from itertools import takewhile
from math import gcd
from typing import Final, NamedTuple

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.facts import Fact
from cardspeak.domain.poker.facts import MAX_PLAYERS, Forced, SideMoney
from cardspeak.domain.poker.variants import VARIANTS, Game, Limit, Variant
from cardspeak.formats.input import limits
from cardspeak.formats.input.records import BadInput
from cardspeak.formats.sites.amounts import ONE, BaseUnits, base_units, currency_in, has_money_sign
from cardspeak.formats.sites.decks import ENGLISH, cards_in
from cardspeak.formats.sites.entries import STREETS, BoardDeal, SheetEntry, SheetPost, Verb
from cardspeak.formats.sites.headings import evenly_spaced, game_named, timestamp_in
from cardspeak.formats.sites.unparsed import UnknownLine, classify_line

Amount = str | BaseUnits  # The matched text, or a figure that is already read.

_NEW_TUPLE: Final[Callable[..., SheetEntry]] = tuple.__new__
_BOARD_STREETS: Final = {"flop": 1, "turn": 2, "river": 3}
_RUNS: Final = {"first": 1, "second": 2, "third": 3, "fourth": 4, "1": 1, "2": 2, "3": 3, "4": 4}


class Habits(NamedTuple):
    """How a site keeps its records. Its rules of play are in its preset."""

    site: str
    preset: str
    # Whether the amount that a player collects includes their uncalled bet. None if it varies.
    with_uncalled: bool | None = None
    # Whether a hand that is mucked at the showdown may have no line.
    silent_mucks: bool = True
    # Whether a hand ends in a line of its own, so that a cut-off hand can be detected.
    has_end_line: bool = True
    # Whether a player who is away is always said to be.
    marks_absence: bool = False
    # Whether a fixed-limit heading gives the small and big bet, rather than the blinds.
    heading_gives_bets: bool = True
    # Whether a dead small blind is added to the big blind's own post, without saying so.
    dead_in_big_blind: bool = False
    # Whether a heading derives its stakes from the big blind, so that they may be a cent off.
    rounds_stakes: bool = False
    # Whether a hand's closing lines always agree with its play, in the site's own files.
    exact_summary: bool = False
    # Whether hands are numbered from 1 in each game.
    numbers_restart: bool = False
    # Whether a record may name no button, so that only the order of play places it.
    has_dead_button: bool = False
    second_small_blind: Forced = Forced.DEAD_BLIND


class NotUnderstood(Exception):
    """A line has a known shape, but makes no sense where it stands."""


def number_of(word: str, numbers: Mapping[str, int]) -> int:
    """Look up a word in any case. A pattern that ignores case also takes "ſ" for "s"."""
    number = numbers.get(word.lower())
    if number is None:
        raise NotUnderstood
    return number


class Sheet:
    def __init__(self, habits: Habits, line: int) -> None:
        self.habits, self.preset = habits, habits.preset
        self.first_line = self.line = line
        self.number = self.table = self.tournament = self.currency = self.game_name = ""
        self.timestamp = ("", "", "")
        self.spelling = ENGLISH
        self.with_uncalled = habits.with_uncalled

        self.game: Game | None = None
        self.limit: Limit | None = None
        self.hole_cards: int | None = None
        self.pot_limit_preflop = self.bomb_pot = self.unwritten_blinds = False
        # The heading's stakes: the blinds or, in fixed limit, maybe the bets.
        self.level: tuple[BaseUnits, BaseUnits] | None = None
        self.two_boards = False  # Betting between them shows it too.
        self.dead_small_blind = False  # The record says that nobody owes it.
        self.may_be_hi_lo = False  # The record says Omaha, but may mean Omaha hi-lo.
        self.may_be_razz = False  # The record says stud, which its writer also says of razz.
        self.level_is_bets = False  # The record says that `level` is the bets.
        self.ante: BaseUnits = 0
        self.button_blind: BaseUnits = 0
        self.cap: BaseUnits = 0
        self.capped: str | None = None  # The first player to reach a cap not in the heading.
        self.amounts_gcd: BaseUnits = ONE  # The GCD of all amounts: the smallest chip in use.

        self.button: int | None = None
        self.seats: dict[str, int | None] = {}
        self.stacks: dict[str, BaseUnits | None] = {}
        self.names: tuple[str, ...] = ()  # The longest first, since one may begin with another.
        self.shown_names: dict[str, str] = {}  # Where lines write more than the player's name.
        self.ids: dict[str, str] = {}  # The room's id of each player who has one.
        self.tracks_chips = False  # `notes` has every change to a stack between hands.
        self.has_money_sign = False  # The stakes have a currency's sign or code, known or not.
        self.has_nameless_seat = False
        self.away: set[str] = set()
        self.active: set[str] = set()  # Players whom some line shows to be in the hand.
        self.folded: set[str] = set()
        self.unresponsive: dict[str, SheetEntry] = {}
        self.holes: dict[str, tuple[int, Cards]] = {}
        self.dealt_to: set[str] = set()  # Whose hole cards come from the deal, and not from a muck.
        # In stud and draw: the cards that each later street gives each player, like `holes`.
        self.later_deals: list[dict[str, tuple[int, Cards]]] = []
        self.last_held: dict[str, tuple[int, Cards]] = {}  # In those games, a mucked hand's cards.
        self.forfeited: dict[str, BaseUnits] = {}  # Winnings that a cash-out gave to the house.

        self.posts: list[SheetPost] = []
        self.house_money: list[tuple[int, BaseUnits]] = []
        self.entries: list[SheetEntry] = []
        # What the hand says of its tournament or its table, outside the play. Each has its line.
        self.notes: list[tuple[int, Fact]] = []
        self.bounties: dict[str, tuple[int, Decimal]] = {}  # On each player's head.
        self.run = "first"  # The current run of the board, at sites that announce each.
        self.error: BadInput | None = None  # Set if the record cannot be made into a hand.
        self.deal_line: int | None = None
        self.in_summary = self.paid = self.paid_in_play = self.cancelled = self.complete = False
        self.main_pot_only = False  # The total that is given leaves side pots out.

    def units(self, amount: Amount) -> BaseUnits:
        value = base_units(amount) if isinstance(amount, str) else amount
        if value % self.amounts_gcd:
            self.amounts_gcd = gcd(self.amounts_gcd, value)
        return value

    def cards(self, text: str) -> Cards:
        cards = cards_in(text, self.spelling)
        if cards is None or len(cards) > limits.CARDS_AT_ONCE:
            raise NotUnderstood
        return cards

    def add_entry(self, verb: Verb, name: str = "", value: object = None) -> None:
        # This is `SheetEntry(...)`, without the slow Python function that wraps it.
        self.entries.append(_NEW_TUPLE(SheetEntry, (self.line, verb, name, value)))

    def note(self, fact: Fact) -> None:
        self.notes.append((self.line, fact))

    def ignore(self, *_: object) -> None:
        """Do nothing: the handler for a line that is understood and changes nothing."""

    def entries_of(self, *verbs: Verb) -> list[SheetEntry]:
        return [entry for entry in self.entries if entry.verb in verbs]

    def first_round(self) -> list[SheetEntry]:
        return list(takewhile(lambda entry: entry.verb not in STREETS, self.entries))

    def total_of(self, verb: Verb, name: str | None = None) -> BaseUnits:
        """The sum of the entries with this verb, for one player or for all."""
        return sum(entry.value for entry in self.entries_of(verb) if name in (None, entry.name))

    def posts_of(self, *kinds: Forced) -> list[SheetPost]:
        return [post for post in self.posts if post.kind in kinds]

    def posted_by(self, name: str, *kinds: Forced) -> BaseUnits:
        """The sum of a player's posts of these kinds, or of every kind if none is given."""
        posts = self.posts_of(*kinds) if kinds else self.posts
        return sum(post.amount for post in posts if post.name == name)

    @property
    def variant(self) -> Variant:
        """The game's variant, or hold'em if the game is unknown or not covered."""
        return VARIANTS[self.game or Game.HOLDEM]

    def unread(self, text: str, *, partial: bool = False) -> None:
        """Add a line that is not understood. A `partial` one is cut short, so may mean anything."""
        self.add_entry(Verb.UNREAD, "", classify_line(text, self.names, partial=partial))

    @property
    def converted(self) -> bool:
        return self.preset == "converted"

    def mark_converted(self) -> None:
        """Note that a converter wrote the record, so no one site's rules or habits apply."""
        self.preset = "converted"
        self.habits = self.habits._replace(
            silent_mucks=True, marks_absence=False, exact_summary=False
        )

    # The heading

    def play(self, game: str) -> None:
        self.game_name = evenly_spaced(game)[: limits.NAME_CHARS]
        self.game, self.limit, self.hole_cards, self.two_boards = game_named(self.game_name)

    def blinds(self, small: Amount, big: Amount, ante: Amount | None = None) -> None:
        self.level = self.units(small), self.units(big)
        self.ante = self.units(ante) if ante else self.ante

    def priced_in(self, text: str) -> None:
        self.currency = self.currency or currency_in(text)
        if not self.currency and has_money_sign(text):
            self.has_money_sign = True

    def played_at(self, text: str) -> None:
        self.timestamp = timestamp_in(text)

    def at_table(self, table: str, button: str | None = None) -> None:
        if self.seats:
            raise NotUnderstood
        self.table = table.strip()
        if button:
            self.button_at(button)

    def button_at(self, seat: str) -> None:
        if self.button is not None:
            raise NotUnderstood
        self.button = int(seat)

    # The players

    def seat(self, seat: str, name: str, stack: Amount, away: str | None = None) -> None:
        if self.deal_line is not None or self.posts or int(seat) in self.seats.values():
            raise NotUnderstood
        self.add_player(name, int(seat), self.units(stack))
        if away:
            self.away.add(name)

    def add_player(
        self, name: str, seat: int | None = None, stack: BaseUnits | None = None
    ) -> None:
        if name in self.seats or len(self.seats) > 2 * MAX_PLAYERS or len(name) > limits.NAME_CHARS:
            raise NotUnderstood
        self.seats[name], self.stacks[name] = seat, stack
        self.names = tuple(sorted(self.seats, key=len, reverse=True))

    def sits_out(self, name: str) -> None:
        self.away.add(name)

    def stops_responding(self, name: str, text: str) -> None:
        """Note a possible fold or protected all-in. `act` drops the note if the player acts."""
        self.away.add(name)
        in_hand = self.deal_line and name in self.active and name not in self.folded
        if in_hand and name not in self.unresponsive:
            self.add_entry(Verb.UNREAD, "", UnknownLine(text[: limits.NAME_CHARS], False, (name,)))
            self.unresponsive[name] = self.entries[-1]

    def was_dealt_in(self, name: str) -> None:
        if name not in self.away:
            self.active.add(name)

    def buys_chips(self, name: str) -> None:
        """Make the stack unknown if chips were bought before the deal: it may not count them."""
        if self.deal_line is None:
            self.stacks[name] = None

    # Forced bets

    def post(self, kind: Forced | None, name: str, amount: Amount) -> None:
        if self.paid:
            raise NotUnderstood
        if chips := self.units(amount):
            self.active.add(name)
            self.posts.append(SheetPost(self.line, name, kind, chips))

    def post_ante(self, name: str, amount: Amount) -> None:
        self.post(Forced.ANTE, name, amount)

    def post_small(self, name: str, amount: Amount) -> None:
        self.post(Forced.SMALL_BLIND, name, amount)

    def post_big(self, name: str, amount: Amount) -> None:
        self.post(Forced.BIG_BLIND, name, amount)

    def post_button(self, name: str, amount: Amount) -> None:
        self.post(Forced.BUTTON_BLIND, name, amount)

    def post_live(self, name: str, amount: Amount) -> None:
        self.post(Forced.NEW_PLAYER, name, amount)

    def post_dead(self, name: str, amount: Amount) -> None:
        self.post(Forced.DEAD_BLIND, name, amount)

    def post_both(self, name: str, amount: Amount) -> None:
        self.post(None, name, amount)

    def straddle(self, name: str, amount: Amount) -> None:
        """Add a straddle, whose amount is the player's total."""
        self.post(Forced.STRADDLE, name, amount)

    def post_bomb(self, name: str, amount: str) -> None:
        self.bomb_pot = True
        self.post_ante(name, amount)

    def house_adds(self, amount: Amount) -> None:
        self.house_money.append((self.line, self.units(amount)))

    # Cards

    def deal(self) -> None:
        if self.deal_line is None:
            self.deal_line = self.line

    def dealt(self, name: str, cards: str | None = None) -> None:
        held = self.cards(cards) if cards else ()
        if held and name in self.holes:
            raise NotUnderstood
        self.deal()
        self.active.add(name)
        if held:
            self.holes[name] = self.line, held
            self.dealt_to.add(name)

    def reach_street(self, index: int) -> None:
        """Go on to a street of stud or draw, as an index into the variant's streets."""
        if self.paid or not len(self.later_deals) <= index <= self.variant.last_street:
            raise NotUnderstood
        self.deal()
        while len(self.later_deals) < index:
            self.later_deals.append({})
            self.add_entry(Verb.STREET, "", self.later_deals[-1])

    def community_card(self, street: str, cards: str) -> None:
        """Add the card that stud's players share when the deck runs short."""
        shared = self.cards(cards)
        if not self.variant.is_stud or street.lower() != "river":
            raise NotUnderstood
        self.reach_street(self.variant.last_street)
        if shared:
            self.add_entry(Verb.BOARD, "", BoardDeal(1, self.variant.last_street, shared))

    def board(self, street: str, cards: str, run: str | None = None) -> None:
        """Add a street's new `cards` to a run of the board, by default the run last begun."""
        if self.paid and not run:
            raise NotUnderstood
        variant = self.variant
        if not variant.has_board:
            self.community_card(street, cards)
            return
        index = number_of(street, _BOARD_STREETS)
        size = variant.streets[index].board
        dealt = self.cards(cards) or (UNKNOWN,) * size
        if size == 1 and len(dealt) > 2:  # A cut line, with only the earlier cards.
            raise NotUnderstood
        self.add_entry(Verb.BOARD, "", BoardDeal(number_of(run or self.run, _RUNS), index, dealt))

    def street(self, street: str, earlier: str | None, cards: str, run: str | None = None) -> None:
        """Add a street whose line also repeats the `earlier` cards of the board."""
        repeated = self.cards(earlier) if earlier else ()
        self.board(street, cards, run)
        if repeated:
            self.add_entry(Verb.EARLIER_CARDS, "", repeated)

    def begin_run(self, run: str) -> None:
        self.run = run

    def restate_board(self, cards: str) -> None:
        if board := self.cards(cards):
            self.add_entry(Verb.STATED_BOARD, "", board)

    def show(self, name: str, cards: str) -> None:
        if shown := self.cards(cards):
            self.active.add(name)
            self.add_entry(Verb.SHOW, name, shown)

    def holds(self, name: str, cards: str | None) -> None:
        """Note hole cards that the site reveals although the player never tabled them."""
        held = self.cards(cards) if cards else ()
        if held and not self.variant.has_board:
            self.last_held[name] = self.line, held
        elif held and name not in self.holes:
            self.holes[name] = self.line, held
        elif held and not set(held) <= set(self.holes[name][1]):
            self.add_entry(Verb.SHOW, name, held)

    def muck(self, name: str, cards: str | None = None) -> None:
        self.holds(name, cards)
        self.add_entry(Verb.MUCK, name)

    # Actions

    def act(self, verb: Verb, name: str, amount: Amount = 0) -> None:
        if self.paid or self.cancelled:
            raise NotUnderstood
        self.deal()
        if name in self.unresponsive:
            self.entries.remove(self.unresponsive.pop(name))
        self.active.add(name)
        self.add_entry(verb, name, amount and self.units(amount))

    def fold(self, name: str, cards: str | None = None) -> None:
        shown = self.cards(cards) if cards else ()
        self.act(Verb.FOLD, name)
        self.folded.add(name)
        if shown:
            self.add_entry(Verb.SHOW, name, shown)

    def fold_or_decline(self, name: str, *_: str) -> None:
        """Add a fold or, before the deal, a sit-out: some sites write a declined blind so."""
        (self.sits_out if self.deal_line is None else self.fold)(name)

    def check(self, name: str) -> None:
        self.act(Verb.CHECK, name)

    def call(self, name: str, amount: Amount) -> None:
        self.act(Verb.CALL, name, amount)

    def add(self, name: str, amount: Amount) -> None:
        self.act(Verb.ADD, name, amount)

    def raise_to(self, name: str, amount: Amount) -> None:
        self.act(Verb.RAISE_TO, name, amount)

    def all_in(self, name: str, amount: Amount) -> None:
        self.act(Verb.ALL_IN, name, amount)

    def protected(self, name: str) -> None:
        self.act(Verb.PROTECTED, name)

    def reach_cap(self, name: str, amount: str) -> None:
        self.act(Verb.ALL_IN, name, amount)
        self.capped = self.capped or name

    # What the site says became of the money

    def collect(self, name: str, amount: Amount) -> None:
        if chips := self.units(amount):
            self.paid = True
            self.active.add(name)
            self.add_entry(Verb.COLLECT, name, chips)

    def restate_winnings(self, name: str, amount: Amount) -> None:
        self.add_entry(Verb.STATED_WINNINGS, name, self.units(amount))

    def give_back(self, amount: Amount, name: str) -> None:
        self.active.add(name)
        self.with_uncalled = False
        self.add_entry(Verb.RETURN, name, self.units(amount))

    def cash_out(self, name: str, amount: Amount, fee: Amount | None = None) -> None:
        self.active.add(name)
        self.add_entry(Verb.CASH_OUT, name, (self.units(amount), self.units(fee or 0)))

    def forfeit(self, name: str, amount: Amount) -> None:
        self.forfeited[name] = self.forfeited.get(name, 0) + self.units(amount)

    def aside(self, kind: SideMoney, name: str, amount: Amount) -> None:
        self.active.add(name)
        self.add_entry(Verb.SIDE, name, (kind, self.units(amount)))

    def pay_premium(self, name: str, amount: Amount) -> None:
        self.aside(SideMoney.PREMIUM, name, amount)

    def claim_insurance(self, name: str, amount: Amount) -> None:
        self.aside(SideMoney.INSURANCE, name, amount)

    def win_prize(self, name: str, amount: Amount) -> None:
        self.aside(SideMoney.PRIZE, name, amount)

    def win_bounty(
        self,
        name: str,
        cash: Decimal,
        loser: str = "",
        raised_by: Decimal | None = None,
        raised_to: Decimal | None = None,
    ) -> None:
        """Add a bounty, which is in money, unlike the hand's other amounts."""
        self.add_entry(Verb.BOUNTY, name, (loser, cash, raised_by, raised_to))

    def rake(self, *amounts: Amount | None) -> None:
        for amount in amounts:
            if amount is not None:
                self.add_entry(Verb.RAKE, "", self.units(amount))

    def pot(self, amount: Amount, *, after_rake: bool, margin: BaseUnits = 0) -> None:
        self.add_entry(Verb.POT, "", (self.units(amount), after_rake, margin))

    def cancel(self) -> None:
        self.cancelled = True
        self.add_entry(Verb.CANCEL)

    def summary(self) -> None:
        self.in_summary, self.paid_in_play = True, self.paid

    def close(self, *_: object) -> None:
        """Mark the record as complete: every line that moves money has been read."""
        self.complete = True
