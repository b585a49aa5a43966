"""Checks open-face rulings against a second scorer, on random hands under random house rules.

python benchmarks/open_face_oracle.py [HANDS [SEED]]
"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from open_face.deals import compare_with_oracle

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 20_000
    seen = compare_with_oracle(int(sys.argv[2]) if sys.argv[2:] else 1, count)
    print(f"{count:,} hands agree. Among their rows, pairs and Fantasylands:")
    for name, times in sorted(seen.items()):
        print(f"{times:>9,}  {name}")
