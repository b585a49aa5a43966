"""A tournament hand's closing lines: who gets the bounty on a player who is out, and the places."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations

from cardspeak.domain.facts import Seat
from cardspeak.domain.findings import Finding, Rule, Severity
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker.state import PokerState
from cardspeak.domain.tournament.terms import CENT, NOTHING, cents_down
from cardspeak.projections.poker.pots import PotLedger
from cardspeak.projections.poker.winners import possible_outcomes
from cardspeak.projections.ruling import Ruling, Verdict

BOUNTY = Rule("bounty", Severity.NOTE, cites="manual: tournaments")
WRONG_BOUNTY = Rule("bounty", Severity.VIOLATION, cites="manual: tournaments")
FINISH_PLACE = Rule("finish-place", Severity.VIOLATION, cites="manual: tournaments")

UNPAID = "not-paid"  # The kind of note that the checks on a whole tournament follow up.

Award = tuple[int, f.BountyWon]  # With the index of its event.


def judge_knockouts(hand: PokerState, ledger: PotLedger, ruling: Ruling) -> list[Finding]:
    """A bounty is in no `net`. Where the play is at fault or unknown, it is only noted."""
    closing = _ClosingLines(hand, ledger, ruling)
    if ruling.net is None or ruling.verdict is Verdict.FAULTY:
        return [closing.on_award(BOUNTY, "", *award) for award in closing.awards]
    return [*closing.check_bounties(), *closing.check_heads(), *closing.check_places()]


class _ClosingLines:
    def __init__(self, hand: PokerState, ledger: PotLedger, ruling: Ruling) -> None:
        self.hand, self.ledger, self.ruling = hand, ledger, ruling
        self.awards: list[Award] = []
        self.heads: dict[Seat, Decimal] = {}
        self.places: dict[Seat, tuple[int, f.PlaceStated]] = {}
        self.sold: set[Seat] = set()
        self.fixed_bounty = NOTHING
        self.is_all_read = hand.closed
        players = hand.opening.players
        for event, fact in hand.claims.asides:
            match fact:
                case f.BountyWon():
                    self.awards.append((event, fact))
                case f.BountyStated():
                    self.heads[fact.seat] = fact.amount
                case f.BuyInStated():
                    self.fixed_bounty = fact.bounty
                case f.PlaceStated() if fact.player in players:
                    self.places[players.index(fact.player)] = event, fact
                case f.CashedOut():
                    self.sold.add(fact.seat)
                case f.Unread() | f.CutOff():
                    self.is_all_read = False

    def on_award(self, rule: Rule, kind: str, event: int, fact: f.BountyWon) -> Finding:
        loser = self._loser(fact)
        player, other = self.hand.name(fact.seat), "" if loser is None else self.hand.name(loser)
        return rule.found(event, fact.seat, kind, player=player, amount=fact.amount, loser=other)

    def check_bounties(self) -> Iterator[Finding]:
        by_loser: dict[Seat, list[Award]] = {seat: [] for seat in self.places}
        for event, fact in self.awards:
            loser = self._loser(fact)
            kind = self._fault_of(fact.seat, loser)
            yield self.on_award(WRONG_BOUNTY if kind else BOUNTY, kind, event, fact)
            if loser is not None:
                by_loser.setdefault(loser, []).append((event, fact))
        # A line that is lost, or that names no loser, may be the missing share.
        if self.is_all_read and all(self._loser(fact) is not None for _, fact in self.awards):
            for loser, awards in by_loser.items():
                if self._is_out(loser) and (winners := self._knocked_out_by(loser)):
                    yield from self._check_shares(loser, winners, awards)

    def _fault_of(self, seat: Seat, loser: Seat | None) -> str:
        if not self._won(seat):
            return "no-pot"
        if loser is None or self.hand.stacks[loser] is None:
            return ""
        if not self._is_out(loser):
            return "not-out"
        winners = self._knocked_out_by(loser)
        return "other-pot" if winners and seat not in winners else ""

    def _check_shares(
        self, loser: Seat, winners: Sequence[Seat], awards: Sequence[Award]
    ) -> Iterator[Finding]:
        name, event = self.hand.name, awards[0][0] if awards else self.places[loser][0]
        got: defaultdict[Seat, Decimal] = defaultdict(Decimal)
        for _, fact in awards:
            got[fact.seat] += fact.amount + (fact.raised_by or NOTHING)
        paid, bounty = sum(got.values(), NOTHING), self.heads.get(loser, self.fixed_bounty)
        share = cents_down(max(paid, bounty) / len(winners))
        if bounty and not awards and loser not in self.heads and not self._pays_fixed_bounty():
            # A mystery bounty's buy-in looks the same, and early knockouts rightly pay nothing.
            for seat in winners:
                names = {"player": name(seat), "loser": name(loser)}
                yield BOUNTY.found(event, seat, UNPAID, share=share, **names)
            return
        # The cash and the rise are each divided to the cent, which can cost one winner a cent more.
        short = [seat for seat in winners if got[seat] < share - CENT * (len(winners) > 1)]
        if not short and paid < bounty:
            least = min(got[seat] for seat in winners)
            short = [seat for seat in winners if got[seat] == least]
        for seat in short:
            due = max(share, got[seat] + CENT)
            amounts = {"paid": cents_down(got[seat]), "due": due, "amount": due - got[seat]}
            names = {"player": name(seat), "loser": name(loser)}
            yield WRONG_BOUNTY.found(event, seat, "short", **names, **amounts)

    def _pays_fixed_bounty(self) -> bool:
        return any(fact.amount == self.fixed_bounty for _, fact in self.awards)

    def check_heads(self) -> Iterator[Finding]:
        """Checks that each winner's own bounty rose by as much as the lines say."""
        for seat, head in self.heads.items():
            own = [(at, fact) for at, fact in self.awards if fact.seat == seat and fact.raised_to]
            due = head + sum(fact.raised_by or NOTHING for _, fact in own)
            stated = max((fact.raised_to or NOTHING for _, fact in own), default=due)
            if stated < due:
                player = self.hand.name(seat)
                yield WRONG_BOUNTY.found(
                    own[-1][0], seat, "rise", player=player, stated=stated, due=due
                )

    def check_places(self) -> Iterator[Finding]:
        """Names each player who is placed, or in a tie paid, below one who began with no more."""
        hand = self.hand
        out = [s for s, (_, fact) in self.places.items() if fact.place and self._is_out(s)]
        found: dict[Seat, Finding] = {}
        for seat, other in permutations(out, 2):
            (event, own), (_, theirs) = self.places[seat], self.places[other]
            stack, their_stack = hand.stacks[seat] or 0, hand.stacks[other] or 0
            if own.place > theirs.place and stack >= their_stack:
                kind = "lower" if stack > their_stack else "no-tie"
            elif stack == their_stack and own.place == theirs.place and _is_paid_less(own, theirs):
                kind = "unshared"
            else:
                continue
            found[seat] = FINISH_PLACE.found(
                event,
                seat,
                kind,
                player=own.player,
                place=own.place,
                prize=own.prize,
                stack=hand.money(stack),
                other=theirs.player,
                other_place=theirs.place,
                other_prize=theirs.prize,
                other_stack=hand.money(their_stack),
            )
        yield from found.values()

    def _loser(self, fact: f.BountyWon) -> Seat | None:
        return fact.eliminated if fact.eliminated in range(self.hand.size) else None

    def _won(self, seat: Seat) -> bool:
        return seat not in self.sold and self.ruling.won_by(seat) > 0

    def _is_out(self, seat: Seat) -> bool:
        kept = self.hand.ledger.behind[seat] or self._won(seat) or seat in self.ruling.returned
        return self.hand.stacks[seat] is not None and not kept

    def _knocked_out_by(self, loser: Seat) -> list[Seat]:
        """The high winners of the last pot that the loser was in, or none if they are not known."""
        pots = self.ledger.pots
        own = [at for at, pot in enumerate(pots) if loser in pot.eligible]
        outcomes = possible_outcomes(self.hand, pots) if own else []
        winners = {
            frozenset(seat for shares in outcome[own[-1]] for seat in shares[0])
            for outcome in outcomes
        }
        return sorted(winners.pop()) if len(winners) == 1 else []


def _is_paid_less(own: f.PlaceStated, theirs: f.PlaceStated) -> bool:
    return not (own.ticket or theirs.ticket) and own.prize < theirs.prize - CENT
