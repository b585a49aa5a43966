"""PokerKit parsing and replaying a folder of .phhs files. Prints how many hands it replayed."""

import sys
import warnings
from pathlib import Path

from pokerkit import HandHistory

warnings.simplefilter("ignore")  # Printing them would count against it.
replayed = 0
for path in sorted(Path(sys.argv[1]).glob("*.phhs")):
    with path.open("rb") as file:
        for history in HandHistory.load_all(file):
            for _ in history:
                pass
            replayed += 1
print(replayed)
