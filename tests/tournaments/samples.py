"""An invented knockout hand, and each site's summary of its tournament."""

STARS = """PokerStars Tournament #9, No Limit Hold'em
Buy-In: $14.00/$1.00 USD
3 players
Total Prize Pool: $30.00 USD
  1: Ann (x) (Korea (South)), $15.00 (50%)
  2: Bo, Jr [2] (Malta), ${0} (30%)
  3: Cy (Peru), ${1} (20%)
"""
OWNERS = {
    "GGPoker": "Tournament #9, Daily $15, Hold'em No Limit\nBuy-in: $10+$1+$4\n3 Players\n"
    "Total Prize Pool: $42\n2nd : Hero, ${0}\nYou finished the tournament in 2nd place.\n"
    "You made 1 re-entries and received a total of ${0}.\n",
    "Winamax": "Winamax Poker - Tournament summary : Brunch(9)\nPlayer : Hero\n"
    "Buy-In : 10€ + 4€ + 1€\nRegistered players : 3\nYou finished in 2nd place\n"
    "You won {0}€ + Bounty 4€\n",
    "888poker": "***** 888.com Tournament Summary *****\nTournament ID: 9\n"
    "Buy-In: 14,00 € + 1,00 €\nHero finished 2/3 and won {0} €\n",
}


def all_in(*closing, stacks=(900, 500, 300), holes=("As Ah", "Ks Kh", "Qs Qh"), won=None, **more):
    """Ann, Bo and Cy are all-in. The first has the most chips, and by default the best hand."""
    ann, bo, cy = stacks
    names, head = ("Ann", "Bo", "Cy"), more.get("head", "")
    number, game = more.get("number", 1), more.get("game", "Hold'em No Limit")
    seats = enumerate(zip(names, stacks, strict=True), 1)
    won = won or {"Ann": 2 * bo + cy}
    lines = [
        f"PokerStars Hand #{number}: Tournament #9, $10+$4+$1 USD "
        f"{game} - Level I (10/20) - 2024/03/01 20:00:00 ET",
        f"Table '9 {number}' 3-max Seat #1 is the button",
        *(f"Seat {seat}: {name} ({chips} in chips{head})" for seat, (name, chips) in seats),
        "Bo: posts small blind 10\nCy: posts big blind 20\n*** HOLE CARDS ***",
        f"Ann: raises {ann - 20} to {ann} and is all-in",
        f"Bo: calls {bo - 10} and is all-in\nCy: calls {cy - 20} and is all-in",
        *[f"Uncalled bet ({ann - bo}) returned to Ann"] * (ann > bo),
        "*** FLOP *** [2c 7d 8h]\n*** TURN *** [2c 7d 8h] [Jd]\n*** RIVER *** [2c 7d 8h Jd] [3d]",
        *(f"{name}: shows [{cards}]" for name, cards in zip(names, holes, strict=True)),
        *(f"{name} collected {chips} from pot" for name, chips in won.items()),
        *closing,
        f"*** SUMMARY ***\nTotal pot {2 * bo + cy} | Rake 0\n\n",
    ]
    return "\n".join(lines)


def out(name, place, prize=None):
    paid = f" and received ${prize}." if prize else ""
    return f"{name} finished the tournament in {place} place{paid}"
