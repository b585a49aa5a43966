"""Invented hands of stud and draw, as PokerStars writes them."""

from builders.site_hands import stars

ANTES = "Ann: posts the ante $1; Bo: posts the ante $1; Cy: posts the ante $1"
BLINDS = "Bo: posts small blind $1; Cy: posts big blind $2"
THIRD = "*** 3rd STREET ***; Dealt to Ann [As Ah Kd]; Dealt to Bo [2c]; Dealt to Cy [9h]"
CHECKS = "Ann: checks; Bo: checks"
TO_THE_RIVER = (
    f"{ANTES}; {THIRD}; Bo: brings in for $2; Cy: folds; Ann: raises $2 to $4; Bo: calls $2",
    "*** 4th STREET ***; Dealt to Ann [As Ah Kd] [7s]; Dealt to Bo [2c] [5d]",
    f"{CHECKS}; *** 5th STREET ***; Dealt to Ann [As Ah Kd 7s] [8c]; Dealt to Bo [2c 5d] [Jh]",
    f"{CHECKS}; *** 6th STREET ***; Dealt to Ann [As Ah Kd 7s 8c] [3d]",
    f"Dealt to Bo [2c 5d Jh] [6s]; {CHECKS}",
    "*** RIVER ***; Dealt to Ann [As Ah Kd 7s 8c 3d] [4h]; Ann: bets $8; Bo: calls $8",
    "*** SHOW DOWN ***; Ann: shows [As Ah Kd 7s 8c 3d 4h]",
)


def stud(*lines, game="7 Card Stud", **table):
    text = stars(*lines, game=f"{game} Limit ($4/$8 USD)", **table)
    return text.replace(" Seat #1 is the button", "")


def stud_showdown():
    """Ann's aces beat Bo, whose mucked down cards are Qc, Td and 9s."""
    ending = "Bo: mucks hand; Ann collected $27 from pot; Total pot $27 | Rake $0"
    return stud(*TO_THE_RIVER, ending) + "Seat 2: Bo mucked [Qc Td 2c 5d Jh 6s 9s]\n"


def single_draw(game="Single Draw 2-7 Lowball"):
    """Cy throws Kd and Qh, draws 4s and 7c, and beats Bo's pat nine."""
    return stars(
        f"{BLINDS}; *** DEALING HANDS ***; Dealt to Cy [2c 3d 5h Kd Qh]",
        "Ann: folds; Bo: calls $1; Cy: checks; Bo: stands pat; Cy: discards 2 cards [Kd Qh]",
        "Dealt to Cy [2c 3d 5h] [4s 7c]; Bo: checks; Cy: checks; *** SHOW DOWN ***",
        "Bo: shows [9s 8d 6c 3h 2d]; Cy: shows [2c 3d 5h 4s 7c]; Cy collected $4 from pot",
        "Total pot $4 | Rake $0",
        game=f"{game} No Limit ($1/$2 USD)",
    )


def bring_in_stolen(number, stacks, minute):
    """Ann wins 4 from Bo and Cy, on a table of its own."""
    text = stud(
        f"{ANTES}; {THIRD}; Bo: brings in for $2; Cy: folds; Ann: raises $2 to $4; Bo: folds",
        "Uncalled bet ($2) returned to Ann; Ann collected $7 from pot; Total pot $7 | Rake $0",
        stacks=stacks,
    )
    return text.replace("#7002", f"#{number}").replace("14:15:30", f"14:{minute}:00")
