"""How well `rules --infer` does on 1,000 hands of a room, from 500 with five wrong payments.

    python benchmarks/infer.py [ROOM...]

The default is every preset, 20 random closed rooms and 5 random open-face ones.
Each line counts the planted and the sound hands that are called wrong, left undecided, or listed
as alone showing a rule.
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from cardspeak.domain import games
from cardspeak.formats.presets import NAMES
from thirteen.inference_trial import trial

CLOSED = [*NAMES[games.THIRTEEN.rules], *map(str, range(20))]
OPEN_FACE = [*NAMES[games.OPEN_FACE.rules], *(f"open-{n}" for n in range(5))]

if __name__ == "__main__":
    for room in sys.argv[1:] or [*CLOSED, *OPEN_FACE]:
        print(trial(room), flush=True)
