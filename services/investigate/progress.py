"""How far an investigation has got, as a count of its hands that rises at an even pace."""

import time

from cardspeak.services.runtime.progress import JobProgress

# The shares of the whole time that reading and pass one take, for hands with every card known.
READING, PASS_ONE = 0.25, 0.35


class Meter:
    def __init__(self, progress: JobProgress | None) -> None:
        self._progress = progress or (lambda *_: None)
        self._hands, self._share = 0, 0.0
        self._began = self._pass_two_began = 0.0

    def read(self, hands: int, share: float) -> None:
        """`hands` have been read, and they are that share of the input."""
        self._hands = round(hands / share) if share else hands
        self._report(READING * share)
        self._began = time.monotonic()

    def replayed(self, share: float) -> None:
        self._report(READING + PASS_ONE * share)
        if share == 1:
            self._pass_two_began = time.monotonic()

    def tick(self) -> None:
        """In pass two the tasks are not known ahead, so its length is judged from pass one's."""
        if self._pass_two_began:
            rest = 1 - READING - PASS_ONE
            expected = (self._pass_two_began - self._began) * rest / PASS_ONE
            spent = time.monotonic() - self._pass_two_began
            self._report(1 - rest + rest * spent / max(expected, 1.05 * spent, 1e-9))

    def finish(self) -> None:
        self._report(1)

    def _report(self, share: float) -> None:
        self._share = max(self._share, share)
        self._progress(int(self._hands * self._share), self._hands)
