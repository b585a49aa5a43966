"""An investigation's conclusion in a few plain sentences, for whoever reads nothing else."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import TYPE_CHECKING

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.projections.ruling import Verdict
from cardspeak.services.investigate.frauds import Fraud, Outcome

if TYPE_CHECKING:
    from cardspeak.services.investigate.result import Investigation

MOST_NAMED = 8


def headline_of(found: "Investigation") -> str:
    """The kind of conclusion, which is also the key of its first sentence."""
    if found.is_empty:
        return "empty"
    if found.faulty or found.violations:
        return "faults-and-leads" if found.leads else "faults"
    if found.leads:
        return "leads"
    return "nothing" if _with(found, Outcome.NOT_FOUND) else "empty"


def sentences_on(found: "Investigation") -> Iterator[Phrase]:
    scope = found.scope
    yield say(f"conclusion.{headline_of(found)}")
    if found.is_empty:
        return
    counts: dict[str, Value] = {"hands": f"{scope.hands:,}", "players": f"{scope.players:,}"}
    key = "conclusion.examined-dated" if scope.first_date else "conclusion.examined"
    yield say(key, period=period_of(found), **counts)
    yield from _money(found)
    if kinds := _with(found, Outcome.FOUND):
        counts = {"hands": f"{found.faulty:,}", "violations": f"{len(found.violations):,}"}
        yield say("conclusion.found", kinds=_names(kinds), **counts)
    if leads := found.leads:
        rules = {lead.rule for lead in leads}
        kinds = [each for each in found.frauds if each.rule in rules]
        yield say("conclusion.suspected", count=f"{len(leads):,}", kinds=_names(kinds))
        names = dict.fromkeys(n for lead in leads for n in (lead.player, lead.other) if n)
        if names:
            yield say("conclusion.named", players=some_of(list(names)))
    for ring in found.rings[:MOST_NAMED]:
        yield say("conclusion.ring", players=some_of(ring.players))
    untested = _with(found, Outcome.NOT_TESTABLE)
    counts = {"known": len(found.frauds), "tested": len(found.frauds) - len(untested)}
    yield say("conclusion.tested", **counts)
    if untested:
        yield say("conclusion.untested", kinds=_names(untested))
    if weak := [each for each in found.frauds if each.is_weak]:
        yield say("conclusion.weak", kinds=_names(weak))
    not_found = _with(found, Outcome.NOT_FOUND)
    if partly := [each for each in not_found if each.unchecked and not each.is_weak]:
        yield say("conclusion.partly", kinds=_names(partly))
    unjudged = (Verdict.UNDETERMINED, Verdict.UNSUPPORTED)
    if count := sum(scope.verdicts.get(verdict, 0) for verdict in unjudged):
        yield say("conclusion.unjudged", count=f"{count:,}")
    if found.unreadable:
        yield say("conclusion.unreadable", count=f"{found.unreadable:,}")


def period_of(found: "Investigation") -> Value:
    first, last = found.scope.first_date, found.scope.last_date
    if first == last:
        return first or say("inquiry.not-given")
    return say("conclusion.period", first=first, last=last)


def some_of(names: Sequence[str]) -> list[Value]:
    rest = len(names) - MOST_NAMED
    return [*names[:MOST_NAMED], *([say("conclusion.others", count=rest)] if rest > 0 else [])]


def _money(found: "Investigation") -> Iterator[Phrase]:
    """What is owed in each currency. Tournaments' chips are not money, and are not added up."""
    totals: defaultdict[tuple[str, str], Decimal] = defaultdict(Decimal)
    players: defaultdict[tuple[str, str], int] = defaultdict(int)
    in_chips = 0
    for row in (row for row in found.owed if row.amount > 0):
        if row.tournament:
            in_chips += 1
        else:
            totals[row.site, row.currency] += row.amount
            players[row.site, row.currency] += 1
    # Beside a site's total, one with no site must not read as the sum of them all.
    unnamed = "conclusion.owed-unnamed" if any(site for site, _ in totals) else "conclusion.owed"
    for (site, currency), total in list(totals.items())[:MOST_NAMED]:
        amount, count = f"{total:,f} {currency}".strip(), f"{players[site, currency]:,}"
        key = "conclusion.owed-at" if site else unnamed
        yield say(key, site=site, amount=amount, players=count)
    if len(totals) > MOST_NAMED:
        yield say("conclusion.owed-more", count=len(totals) - MOST_NAMED)
    if in_chips:
        yield say("conclusion.owed-chips", count=f"{in_chips:,}")


def _with(found: "Investigation", outcome: Outcome) -> list[Fraud]:
    return [each for each in found.frauds if each.outcome is outcome]


def _names(kinds: Sequence[Fraud]) -> list[Value]:
    return [each.name for each in kinds]
