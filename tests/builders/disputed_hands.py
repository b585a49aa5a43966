"""Two players' exports of one hand, in which Bo was not paid the small blind that Ann folded."""

import random

from support import phh

PLAYERS = ["Ann", "Bo", "Cy"]
ANN, BO, CY = range(3)
SITE = "Twice"


def exports():
    """The hand's number, then Ann's text and Cy's. Bo is owed 1,400."""
    number = random.SystemRandom().randrange(10**9, 10**10)
    details = {"venue": SITE, "hand": number, "year": 2020, "month": 2, "day": 2}
    texts = [
        phh(
            "p3 f",
            "p1 f",
            stacks=(9000, 9000, 9000),
            blinds=(1400, 2800),
            holes=holes,
            players=PLAYERS,
            finishing_stacks=[9000, 9000, 9000],
            **details,
        )
        for holes in (["AsAh", "????", "????"], ["????", "????", "QsQh"])
    ]
    return str(number), *texts
