"""Parses and replays hands with PokerKit, for other scripts to time, and prints their count.

python benchmarks/peer.py FOLDER_OF_PHHS_FILES
"""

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
