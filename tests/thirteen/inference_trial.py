"""One trial of an inference: a room's hands with five wrong payments, and then further hands."""

import random
import time
from dataclasses import dataclass

from cardspeak.domain import games
from cardspeak.formats import presets
from cardspeak.projections.inference.infer import Inference, infer
from cardspeak.projections.inference.options import changed, names_of, value_of
from thirteen import rooms

CLAIMS = [("points", "net"), ("points",), ("points", "net"), ("net",)]


@dataclass
class Trial:
    room: str
    found: Inference
    seconds: float
    planted: set[int]
    missed: int  # The further hands that are not reproduced.
    unwarned: int  # Those of them that stay wrong when every unsettled option is put right.
    differing: list[str]

    def __str__(self) -> str:
        found, planted = self.found, self.planted
        lists = {"wrong": found.wrong, "undecided": found.undecided, "alone": found.unconfirmed}
        counts = [
            f"{name} {len(planted & {*hands})}+{len({*hands} - planted)}"
            for name, hands in lists.items()
        ]
        return (
            f"{self.room:21} {self.seconds:4.1f} s  planted+sound: {', '.join(counts)};"
            f" further hands missed {self.missed}, with no warning {self.unwarned}"
            f"  {' '.join(self.differing)}"
        )


def _written_like(found, rules):
    """The same rules in the `royalty_mode` that was found: 4 in place of the 1 is 3 added."""
    if getattr(rules, "royalty_when", "") != "won" or found.royalty_mode == rules.royalty_mode:
        return rules
    more = 1 if found.royalty_mode == "replace" else -1
    entries = [(f"royalties.{entry}", points + more) for entry, points in rules.royalties]
    return changed(rules, (("royalty_mode", found.royalty_mode), *entries))


def trial(room: str, known: int = 500, further: int = 1_000) -> Trial:
    """`room` is a preset, a number for a random room, or a word for a random open-face one."""
    rng = random.Random(room)
    if room in presets.GAME_OF:
        rules = presets.preset(room)
    else:
        rules = rooms.random_room(rng) if room.isdigit() else rooms.random_open_face_room(rng)
    kind = type(rules)
    hands = rooms.room_hands(rules, known + further, CLAIMS[int(room) % 4 if room.isdigit() else 0])
    planted = set(rng.sample(range(known), 5))
    given = [rooms.paid_wrongly(rng, hands[n]) if n in planted else hands[n] for n in range(known)]
    given = [games.under(kind(), facts) for facts in given]
    started = time.process_time()
    found = infer(given, [*map(presets.preset, presets.NAMES[kind])])
    seconds = time.process_time() - started

    missed = [facts for facts in hands[known:] if not rooms.fits(facts, found.rules)]
    rules = _written_like(found.rules, rules)
    warned = [each.option for each in found.unsettled]
    mended = changed(found.rules, tuple((option, value_of(rules, option)) for option in warned))
    unwarned = sum(not rooms.fits(facts, mended) for facts in missed)
    differing = [
        f"{option}={value_of(mended, option)}({value_of(rules, option)})"
        for option in names_of(kind)
        if (unwarned or {*found.wrong, *found.undecided} != planted)
        and value_of(mended, option) != value_of(rules, option)
    ]
    return Trial(room, found, seconds, planted, len(missed), unwarned, differing)
