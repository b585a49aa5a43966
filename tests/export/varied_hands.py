"""Random hands in PHH's standard games, recorded in the many ways that real ones are."""

from random_hands import Dealer

STANDARD = ("FT", "NT", "NS", "PO", "FO/8")


def varied(rng):
    dealer = Dealer(rng)
    while dealer.variant not in STANDARD or len(dealer.holes[0]) > 4:
        dealer = Dealer(rng)
    actions = [line for line in dealer.actions if " sm" not in line]
    shows = [line for line in dealer.actions if " sm" in line]
    holes = dealer.holes
    if rng.random() < 0.5:
        holes = [cards if rng.random() < 0.3 else ["??"] * len(cards) for cards in holes]
    rng.shuffle(shows)
    for line in shows:
        said = rng.choice([line] * 6 + [line[:-2], line.partition(" sm")[0] + " sm", ""])
        run_out = next(
            n for n in range(len(actions), -1, -1) if not n or " db" not in actions[n - 1]
        )
        early = rng.random() < 0.3 and len(said) > 6
        actions.insert(rng.randint(run_out, len(actions)) if early else len(actions), said)
    if rng.random() < 0.2:
        seat = rng.randrange(dealer.count)
        actions.append(f"p{seat + 1} sm {''.join(dealer.holes[seat])}")
    fields = {"finishing_stacks": dealer.finishing_stacks()} if rng.random() < 0.6 else {}
    rules = {"extends": rng.choice(["live", "pokerstars", "888poker", "wpn"])}
    text = dealer.text(actions, holes, _rules=rules, **fields)
    return text.replace("status = true", "status = false") if rng.random() < 0.3 else text
