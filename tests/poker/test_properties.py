"""What must hold for any hand, tried on random ones. Hypothesis shrinks a hand that fails."""

from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from builders.random_hands import Dealer, incident, with_incidents
from cardspeak.domain import games
from cardspeak.domain.facts import HandClosed
from cardspeak.domain.findings import Severity
from cardspeak.domain.hand import Refused
from cardspeak.domain.poker import facts as f
from cardspeak.domain.poker import limits
from cardspeak.projections.poker.splits import award
from cardspeak.projections.poker.winners import possible_outcomes
from cardspeak.projections.replay import replay
from support import audit_one, facts_of, violations_in

any_deal = given(st.randoms(use_true_random=False))


def assert_conserved(report):
    assert sum(report.net.values()) == -report.rake
    assert sum(p.amount - sum(p.won.values()) for p in report.pots) == report.rake
    assert all(set(pot.won) <= set(pot.eligible) for pot in report.pots)


@any_deal
def test_a_legal_hand_is_clean_and_pays_what_an_independent_dealer_pays(rng):
    dealer = Dealer(rng)
    report = audit_one(text := dealer.text())
    assert (report.verdict, report.status) == ("clean", "settled"), (text, report.findings)
    stacks = [stack + net for stack, net in zip(dealer.stacks, report.net.values(), strict=True)]
    assert stacks == dealer.finishing_stacks(), text
    assert_conserved(report)


@any_deal
def test_chips_moved_to_a_player_who_won_nothing_are_caught(rng):
    dealer = Dealer(rng)
    stacks = dealer.finishing_stacks()
    losers = [s for s in range(dealer.count) if s not in dealer.live]
    winner = max(dealer.live, key=lambda seat: stacks[seat] - dealer.stacks[seat])
    if losers:
        loser = rng.choice(losers)
        stacks[winner] -= 1
        stacks[loser] += 1
        report = audit_one(text := dealer.text(finishing_stacks=stacks))
        assert report.owed == {f"p{winner + 1}": 1, f"p{loser + 1}": -1}, text


@any_deal
def test_any_division_of_a_lawful_rake_over_the_pots_is_accepted(rng):
    dealer = Dealer(rng)
    facts = facts_of(dealer.text())
    pots = replay(facts).pots
    (outcome,) = possible_outcomes(games.play(facts), pots)
    winnings = [0] * dealer.count
    for pot, winners in zip(pots, outcome, strict=True):
        for seat, chips in award(pot.amount - rng.randint(0, pot.amount // 10), winners, 1).items():
            winnings[seat] += chips
    report = audit_one(text := dealer.text(winnings=winnings))
    assert report.verdict == "clean", (text, report.findings)
    assert_conserved(report)


@any_deal
def test_hiding_cards_or_stacks_never_makes_a_legal_hand_faulty(rng):
    dealer = Dealer(rng)
    stacks = dealer.finishing_stacks()
    hidden = set(rng.sample(range(dealer.count), rng.randint(1, min(3, dealer.count))))
    holes = [["??"] * len(h) if s in hidden else h for s, h in enumerate(dealer.holes)]
    actions = [line for line in dealer.actions if " sm" not in line]
    report = audit_one(text := dealer.text(actions, holes, finishing_stacks=stacks))
    assert not violations_in(report), (text, report.findings)

    winnings = [0] * dealer.count
    for pot in audit_one(dealer.text()).pots:
        for name, amount in pot.won.items():
            winnings[int(name[1:]) - 1] += int(amount)
    hidden -= {2} if len(dealer.blinds) > 2 else set()  # A straddle is taken at its word.
    dealer.stacks = [
        float("inf") if s in hidden else stack for s, stack in enumerate(dealer.stacks)
    ]
    report = audit_one(text := dealer.text(winnings=winnings))
    assert not violations_in(report), (text, report.findings)


@any_deal
def test_incidents_conserve_chips_and_a_dead_hand_never_wins_a_showdown(rng):
    dealer = Dealer(rng)
    report = audit_one(text := with_incidents(rng, dealer))
    if report.status == "void":
        assert (set(report.net.values()), report.pots) == ({0}, []), text
        assert all(0 < report.refunds[p] <= dealer.stacks[int(p[1:]) - 1] for p in report.refunds)
    elif report.net is not None:
        assert_conserved(report)
        dead = {finding.player for finding in report.findings if finding.rule == "dead-hand"}
        assert not any(dead & set(pot.won) for pot in report.pots if len(pot.eligible) > 1), text
        assert not dead & set(report.pots[0].won if report.pots else ()), text


@any_deal
def test_what_enforce_accepts_observe_finds_free_of_violations(rng):
    dealer = Dealer(rng)
    opening, *proposed = facts_of(with_incidents(rng, dealer))
    hand, accepted = games.start(opening), [opening]
    for fact in proposed:
        with suppress(Refused):
            hand.enforce(fact)
            accepted.append(fact)
    assert hand.facts == accepted
    assert not [x for x in replay(accepted).findings if x.rule.severity is Severity.VIOLATION]


@any_deal
def test_a_live_hand_with_incidents_can_always_be_played_out_by_its_legal_actions(rng):
    dealer = Dealer(rng)
    opening, *facts = facts_of(dealer.text([], _rules={"disconnect": "all-in"}))
    hand = games.play([opening, *facts[:-1]])
    streets = ["".join(dealer.board[:3]), *dealer.board[3:]]
    boards = facts_of(dealer.text([f"d db {cards}" for cards in streets]))[-4:-1]
    while not (hand.over or hand.voided or (hand.fully_dealt and hand.turns.current is None)):
        seat = hand.turns.current
        if rng.random() > 0.75:
            line = incident(rng, dealer)
            if not line.startswith(("d misdeal", "d fouled")) and "report" not in line:
                with suppress(Refused):
                    hand.enforce(facts_of(dealer.text([line]))[-2])
        elif seat is None:
            try:
                hand.enforce(boards[hand.betting.street])
            except Refused as refusal:  # An incident drew one of these cards.
                assert refusal.breaches[0].rule.id == "fouled-deck"
                break
        else:
            may = limits.options(hand, seat)
            moves = [f.Fold(seat), f.Call(seat, may.call - hand.betting.bets[seat])]
            moves += [f.Bet(seat, to) for to in (may.least, may.most) if to is not None]
            hand.enforce(rng.choice(moves))
    else:
        hand.enforce(HandClosed())
        ruling = replay(hand.facts)
        assert ruling.verdict != "faulty"
        assert ruling.status != "open"
        assert ruling.net is None or sum(ruling.net) == 0
