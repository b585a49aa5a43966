"""The state of a poker hand, made of parts. The modules beside this one change it by the rules."""

from decimal import Decimal

from cardspeak.domain.cards import UNKNOWN, Cards
from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule
from cardspeak.domain.hand import Hand
from cardspeak.domain.money import Chips, to_amount
from cardspeak.domain.phrases import Value
from cardspeak.domain.poker import parts
from cardspeak.domain.poker.chips import Betting, Ledger
from cardspeak.domain.poker.facts import PokerStarted
from cardspeak.domain.poker.moves import WAGERS, Move
from cardspeak.domain.poker.variants import Street, variant_of


class PokerState(Hand):
    opening: PokerStarted

    def _begin(self) -> None:
        """Reset to the opening. This is not `__init__`, since `_rewind` calls it again."""
        super()._begin()
        opening = self.opening
        self.rules = rules = opening.rules
        self.limit = opening.limit
        self.stakes = stakes = opening.stakes
        self.stacks = stacks = opening.stacks
        self.variant = variant_of(opening.game, rules)
        self.size = size = len(opening.players)

        self.ledger = Ledger(stacks, stakes.cap)
        self.betting = Betting(size, stakes.min_bet)
        self.blinds = parts.Blinds(size)
        self.seats = parts.Seats(size)
        self.turns = parts.Turns()
        self.bring_in = parts.BringInDue()
        hole_cards = opening.hole_cards
        self.cards = parts.Holdings(size, hole_cards)
        self.deal = parts.StreetDeal(size, hole_cards if self.variant.is_stud else 0)
        self.board = parts.Boards(2 if opening.two_boards else 1)
        self.deck = parts.Deck(self.variant.foreign)
        self.first_actions = parts.FirstActions()
        self.incidents = parts.Incidents()
        self.conduct = parts.Conduct()
        self.gone: list[Seat] = []  # Those who have left the table. Owned by `leaving`.
        self.claims = parts.Claims()
        self.unknown = parts.UnknownStacks()  # Possible all-ins from stacks that are not known.

        self.moves: list[Move] = []
        self.over = False
        self.voided: Finding | None = None  # The finding that voided the hand, or None.
        self._findings: list[Finding] = []

    @property
    def event(self) -> int:
        """The index of the fact that is being played."""
        return len(self.facts) - 1

    @property
    def street(self) -> Street:
        return self.variant.streets[self.betting.street]

    @property
    def on_last_street(self) -> bool:
        return self.betting.street == self.variant.last_street

    @property
    def last_street_of_betting(self) -> int:
        return max([move.street for move in self.moves if move.action in WAGERS], default=0)

    @property
    def next_street(self) -> Street | None:
        return None if self.on_last_street else self.variant.streets[self.betting.street + 1]

    @property
    def fully_dealt(self) -> bool:
        """Whether no card is still to come, to any board or player."""
        board = self.board
        is_last_run = len(board.runs) == board.agreed_runs * board.count
        return self.on_last_street and is_last_run and not self.deal.is_waiting

    def whole_deck(self) -> Cards:
        return tuple(range(4 * self.variant.ranking.lowest_rank, UNKNOWN))

    def money(self, chips: Chips) -> Decimal:
        return to_amount(chips, self.opening.scale)

    def name(self, seat: Seat) -> str:
        return self.opening.players[seat]

    def all_in_total(self, seat: Seat) -> Chips:
        """What the player's bet on this street would be if they went all-in."""
        return self.betting.bets[seat] + self.ledger.behind[seat]

    def stack_left(self, seat: Seat) -> Chips:
        """The chips left in a known stack, including any that a cap keeps out of play."""
        return (self.stacks[seat] or 0) - self.ledger.put_in(seat)

    def has_wrong_count(self, seat: Seat) -> bool:
        """Whether a hand has, or has had, too many or too few cards. One never dealt has not."""
        cards, deal = self.cards, self.deal
        if cards.was_wrong and seat in cards.was_wrong:
            return True
        held = len(cards.holes[seat])
        if deal.is_waiting and seat not in deal.served:
            held += max(0, deal.owed[seat])
        return held != cards.due[seat] and (held > 0 or seat in cards.discards)

    def lacks_cards(self, seat: Seat) -> bool:
        """Whether the dealer still owes the player a card of this street."""
        return self.deal.owed[seat] > 0 and len(self.cards.holes[seat]) < self.cards.due[seat]

    def findings(self) -> list[Finding]:
        return self._findings

    def find(self, rule: Rule, seat: Seat | None, kind: str = "", /, **values: Value) -> Finding:
        """Make a finding of this rule about the fact being played, then `add` and return it."""
        return self.add(rule.found(self.event, seat, kind, **values))

    def add(self, finding: Finding, *, even_if_void: bool = False) -> Finding:
        """Keep and return a finding. A void hand drops it, being played on only for refunds."""
        if self.voided is None or even_if_void:
            self._findings.append(finding)
        return finding

    def withdraw(self, finding: Finding) -> None:
        self._findings = [other for other in self._findings if other is not finding]

    def add_move(
        self,
        seat: Seat | None,
        action: str,
        amount: Chips = 0,
        to_call: Chips = 0,
        cards: Cards = (),
    ) -> None:
        """Add a move to the timeline. Its chips must already be in the ledger."""
        ledger, betting = self.ledger, self.betting
        total, all_in = 0, False
        if seat is not None:
            total, all_in = betting.bets[seat], not ledger.behind[seat]
        event, pot = len(self.facts) - 1, ledger.total - amount
        self.moves.append(
            Move(event, betting.street, seat, action, pot, amount, total, to_call, all_in, cards)
        )

    def end(self) -> None:
        self.over = True

    def void(self, ruling: Finding) -> None:
        self.voided = ruling
