"""Writes the entries of an invented PokerNow game among Ann (the button), Bo and Cy."""

import re

ANN, BO, CY = PLAYERS = '"Ann @ aaaaaaaaaa"', '"Bo @ bbbbbbbbbb"', '"Cy @ cccccccccc"'


def entries(*groups):
    """The entries between semicolons, with each name written as the log writes it."""
    written = {player[1:].partition(" ")[0]: player for player in PLAYERS}
    rows = [row for group in groups for row in group.split("; ")]
    return [re.sub(r"\b(Ann|Bo|Cy)\b(?! @)", lambda name: written[name[0]], row) for row in rows]


def hand(*play, number=1, stacks=(100, 100, 100), dealer="Ann", ends=True):
    button = f"dealer: {dealer}" if dealer else "dead button"
    seats = (f"#{at + 1} {PLAYERS[at]} ({stack})" for at, stack in enumerate(stacks))
    return entries(
        f"-- starting hand #{number}  (No Limit Texas Hold'em) ({button}) --",
        "Player stacks: " + " | ".join(seats),
        *play,
        *[f"-- ending hand #{number} --"] * ends,
    )


def walk(number, stacks=(100, 100, 100)):
    """A hand in which the big blind wins the small blind's chip."""
    return hand(
        "Bo posts a small blind of 1; Cy posts a big blind of 2; Ann folds; Bo folds",
        "Uncalled bet of 1 returned to Cy; Cy collected 2 from pot",
        number=number,
        stacks=stacks,
    )
