"""A 十三支 hand. Players set their cards at the same time, so its facts may come in any order."""

from decimal import Decimal
from typing import Final

from cardspeak.domain.cards import NAMES, Card, Cards
from cardspeak.domain.committed import decks
from cardspeak.domain.committed.facts import DECK_FACTS, DeckOpened
from cardspeak.domain.facts import Fact, HandClosed, WrongState
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.hand import Hand
from cardspeak.domain.phrases import say
from cardspeak.domain.thirteen import facts as f
from cardspeak.domain.thirteen.deck import card_faults, whole_deck
from cardspeak.domain.thirteen.house import ThirteenRules
from cardspeak.domain.thirteen.players import Player, standing

UNIT: Final[Rule] = Rule("unit", Severity.VIOLATION, cites="house rule: min_unit, max_unit")
CANCELLED: Final[Rule] = Rule("cancelled", Severity.RULING, cites="十三支: cards")

_PARTS = {
    f.Dealt: "dealt",
    f.Arranged: "rows",
    f.Declared: "declares",
    f.Surrendered: "surrenders",
    f.Clocked: "clock",
}


class ThirteenHand(Hand):
    opening: f.ThirteenStarted

    def _begin(self) -> None:
        super()._begin()
        self.rules = self.opening.rules
        self.players = [Player(seat, name) for seat, name in enumerate(self.opening.players)]
        self.claim: tuple[int, f.ResultClaimed] | None = None
        self.cancellation: tuple[int, f.DealCancelled] | None = None
        self.turned_up = False

    @property
    def unit(self) -> Decimal:
        return self.unit_under(self.rules)

    @property
    def claimed(self) -> f.ResultClaimed:
        """The platform's result, which is empty if it gave none."""
        return self.claim[1] if self.claim else f.ResultClaimed()

    def unit_under(self, rules: ThirteenRules) -> Decimal:
        return rules.unit if self.opening.unit is None else self.opening.unit

    def horse_under(self, rules: ThirteenRules) -> Card | None:
        own = self.opening.horse
        if own is None:
            return NAMES.index(rules.horse) if rules.horse else None
        return own[0] if own else None

    def stakes_under(self, rules: ThirteenRules) -> f.BySeat:
        """The stakes that count: those against the banker, where everyone plays only the banker."""
        stakes = self.opening.stake_by_seat if rules.mode == "banker" else ()
        return tuple([stake for stake in stakes if stake[0] != self.opening.banker])

    def play(self, fact: Fact) -> None:
        event = len(self.facts)
        self.facts.append(fact)
        if isinstance(fact, f.Dealt | f.Arranged | f.Declared | f.Surrendered | f.Clocked):
            player = self.players[fact.seat]
            player.events[_PARTS[type(fact)]] = event
            if isinstance(fact, f.Dealt):
                player.dealt = fact.cards
            elif isinstance(fact, f.Arranged):
                player.rows, player.jokers_as = fact.rows, fact.jokers_as
            elif isinstance(fact, f.Declared):
                player.declares = fact.natural
            elif isinstance(fact, f.Surrendered):
                player.surrenders = True
            else:
                player.timed_out, player.seconds = fact.timed_out, fact.seconds
        elif isinstance(fact, f.ResultClaimed):
            self.claim = event, fact
        elif isinstance(fact, f.DealCancelled):
            self.cancellation = event, fact
        elif isinstance(fact, f.ShowdownCalled):
            self.turned_up = True
        elif isinstance(fact, HandClosed):
            self.closed = True
        else:
            decks.play(self.decks, event, fact)

    def takes(self, fact: Fact) -> bool:
        if type(fact) in _PARTS or type(fact) in DECK_FACTS:
            return True
        return isinstance(fact, f.DealCancelled | f.ShowdownCalled | f.ResultClaimed | HandClosed)

    def has_jokers(self) -> bool:
        return True

    def whole_deck(self) -> Cards:
        return whole_deck(self.rules)

    def check_next(self, fact: Fact) -> None:
        """Also refuses a fact that would overwrite another, or change a result that is known."""
        super().check_next(fact)
        if isinstance(fact, f.ResultClaimed):
            if self.claim is not None:
                raise WrongState(say("error.already-claimed"))
        elif isinstance(fact, f.DealCancelled | f.ShowdownCalled) and self.cancellation is not None:
            raise WrongState(say("error.already-cancelled"))
        elif self.turned_up and not isinstance(fact, DeckOpened | HandClosed):
            # A misdeal that only the showdown reveals may still be called.
            if not (isinstance(fact, f.DealCancelled) and card_faults(self.players, self.rules)):
                raise WrongState(say("error.rows-turned-up"))
        elif isinstance(fact, f.ShowdownCalled):
            if waiting := [each for each in self.players if each.must_set_rows(self.rules)]:
                raise WrongState(say("error.rows-not-set", player=waiting[0].name))
        elif isinstance(fact, f.Dealt | f.Arranged | f.Declared | f.Surrendered | f.Clocked):
            player = self.players[fact.seat]
            if _PARTS[type(fact)] in player.events:
                raise WrongState(say("error.already-recorded", player=player.name))

    def findings(self) -> list[Finding]:
        """The findings so far. The projection decides whether the hand can be scored."""
        if self.cancellation is not None:
            return [rule_cancelled(*self.cancellation)]
        if faults := card_faults(self.players, self.rules):
            return faults
        standings = [standing(player, self.rules) for player in self.players]
        return [*self.check_stakes(), *(found for each in standings for found in each.findings)]

    def check_stakes(self) -> list[Finding]:
        found = check_unit(self.unit, self.rules)
        for seat, stake in self.stakes_under(self.rules):
            found += check_unit(stake, self.rules, self.players[seat])
        return found


def check_unit(unit: Decimal, rules: ThirteenRules, staker: Player | None = None) -> list[Finding]:
    """Checks the table's unit, or one player's stake, against the room's limits."""
    least, most = rules.min_unit, rules.max_unit
    if least <= unit <= (most or unit):
        return []
    how = "low" if unit < least else "high"
    if staker is None:
        return [UNIT.found(0, None, how, unit=unit, least=least, most=most)]
    seat, name = staker.seat, staker.name
    return [UNIT.found(0, seat, f"stake-{how}", player=name, unit=unit, least=least, most=most)]


def rule_cancelled(event: int, fact: f.DealCancelled) -> Finding:
    return CANCELLED.found(event, None, "misdeal" if fact.misdeal else "deal")
