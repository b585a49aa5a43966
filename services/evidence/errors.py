"""The errors of proofs: a proof that fails, and a check that could not be made."""

from collections.abc import Iterator
from contextlib import contextmanager

from cardspeak.domain.facts import CannotApply
from cardspeak.domain.phrases import Value, say
from cardspeak.formats.input.records import CardspeakError


class Unproven(CardspeakError):
    """What was checked is not what was signed. `position` is the first bad place in a log."""

    position: int | None = None
    hand: str | None = None

    def at(self, position: int, hand: str | None = None) -> "Unproven":
        self.position, self.hand = position, hand
        return self


def unproven(key: str, /, **values: Value) -> Unproven:
    return Unproven(say(f"unproven.{key}", **values))


@contextmanager
def untrusted_hands() -> Iterator[None]:
    """Turns any failure to decode or rule on a stranger's hands into `Unproven`."""
    try:
        yield
    except Unproven:
        raise
    except (CardspeakError, CannotApply) as error:
        raise unproven("damaged", cause=error.says) from None
    except Exception as error:  # Facts that no reader would make can break the rules anywhere.
        raise unproven("not-a-hand") from error


def evidence_error(key: str, /, **values: Value) -> CardspeakError:
    return CardspeakError(say(f"evidence.{key}", **values))


class NoEvidence(CardspeakError):
    """The hand is live, or its result cannot be shown without cards that the reader may not see."""


class SigningKeyError(CardspeakError):
    """The signing key cannot be used. The message names its file, so only operators see it."""


class KeyElsewhere(SigningKeyError):
    """A store that several machines share is signed by a key that this machine lacks."""
