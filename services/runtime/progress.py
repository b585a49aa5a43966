"""How a long job tells its caller how far it has got."""

from collections.abc import Callable

JobProgress = Callable[[int, int], object]  # Called with (done, total). It may raise to stop.
