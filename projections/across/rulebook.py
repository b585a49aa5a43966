"""The rules that no one hand can break, and the checks that find their violations."""

from cardspeak.domain.findings import Rule, Severity
from cardspeak.domain.poker.redeal import REDEAL
from cardspeak.projections.across import (
    button,
    card_reuse,
    conflict,
    fantasyland,
    home_games,
    redeal,
    stacks,
    table_checks,
    tables,
)
from cardspeak.projections.across.datasets import Check
from cardspeak.projections.across.tournaments import findings as tournaments

# The leads' ids are repeated here so that listing the rules does not load NumPy.
_LEADS = (
    "deal-bias",
    "all-in-luck",
    "hole-card-knowledge",
    "chip-dumping",
    "soft-play",
    "shared-cards",
    "same-player",
    "bot",
    "seated-together",
)
RAKE_LEADS = ("rake-change", "rake-departure", "fee-departure")

ACROSS_HANDS = (
    stacks.STACK_CONTINUITY,
    button.BUTTON,
    REDEAL,
    conflict.CONFLICT,
    card_reuse.CARD_REUSE,
    fantasyland.FANTASY_CONTINUITY,
    tables.GAP,
    home_games.LEDGER,
    *tournaments.RULES,
    *(Rule(name, Severity.LEAD, cites="manual: leads") for name in _LEADS),
    *(Rule(name, Severity.LEAD, cites="manual: rake") for name in RAKE_LEADS),
)

# The statistical checks are one more, `projections.leads`.
CHECKS: tuple[Check, ...] = (table_checks, redeal, conflict, card_reuse, fantasyland)
