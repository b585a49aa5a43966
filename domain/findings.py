"""Rules, and what they find."""

from enum import Enum, StrEnum, auto

from msgspec import Struct

from cardspeak.domain.facts import Seat
from cardspeak.domain.phrases import Phrase, Value


class Severity(StrEnum):
    VIOLATION = "violation"  # A breach by the platform or the record.
    RULING = "ruling"  # An irregularity that the rules resolve.
    NOTE = "note"
    LEAD = "lead"  # Statistical evidence, which only many hands can give.


class Topic(Enum):
    """What a rule is about, which decides what kind of missing line could explain a breach."""

    TURN = auto()
    PRICE = auto()
    CARDS = auto()
    MONEY = auto()
    OTHER = auto()


class Rule(Struct, frozen=True):
    id: str
    severity: Severity
    cites: str
    topic: Topic = Topic.OTHER

    def found(
        self, event: int | None, seat: Seat | None, kind: str = "", /, **values: Value
    ) -> "Finding":
        """A finding of this rule. `kind` picks the wording, if the rule can apply in several ways.

        A kind that other code must tell apart is a member of an enum, such as `Gap`.
        """
        key = f"finding.{self.id}.{kind}" if kind else f"finding.{self.id}"
        return Finding(self, event, seat, Phrase(key, values), kind)


class Finding(Struct, frozen=True):
    rule: Rule
    event: int | None
    seat: Seat | None
    says: Phrase
    kind: str = ""

    @property
    def is_violation(self) -> bool:
        return self.rule.severity is Severity.VIOLATION


class Gap(StrEnum):
    """The kinds of `UNDETERMINED`: what a record lacks that its result depends on."""

    OPEN = "open"
    CUT_OFF = "cut-off"
    UNKNOWN_LINE = "line"
    EXCUSED_FAULT = "suspect"
    UNKNOWN_CARDS = "cards"
    NO_DEAL = "no-deal"
    EXPOSED_ORDER = "exposed"
    MAYBE_ALL_IN = "all-in"
    SHORT_CALL = "short-call"
    SAID_ALL_IN = "said-all-in"
    HIGH_RAKE = "rake"
    PARTIAL_CASH_OUT = "partial-cash-out"
    TOO_MANY_SPLITS = "too-many-ways"
    UNPAID = "unpaid"
    UNPAID_UNKNOWN = "unpaid-unknown"
    CANCELLED_ALL_IN = "cancelled-all-in"
    LOST_RUN = "lost-run"
    LOST_BOMB_POT_BOARD = "lost-bomb-pot-board"
    STATED_BOARD = "stated-board"
    STATED_WINNINGS = "stated-winnings"
    # 十三支
    NO_CARDS = "no-cards"
    UNKNOWN_CARD = "unknown-card"
    NO_ROWS = "no-rows"
    UNDECLARED_JOKERS = "jokers-as"
    NO_BANKER = "banker"
    SHORT_ROWS = "short-rows"
    TOO_FEW_SEATS = "seats"


# The one note that withholds a verdict.
UNDETERMINED = Rule("undetermined", Severity.NOTE, "the record")
UNSUPPORTED = Rule("unsupported", Severity.NOTE, "the record")
UNREADABLE = Rule("unreadable", Severity.NOTE, "the record")
# For a refusal that must not say which of several facts contradicts a card that is face down.
HIDDEN_CARDS = Rule("hidden-cards", Severity.VIOLATION, "the record")
