"""An investigation for a person at a terminal: conclusion, findings, checks and a total."""

from collections.abc import Iterator
from heapq import nsmallest
from itertools import islice

from cardspeak.domain.phrases import Phrase, Value, say
from cardspeak.formats.report.layout import Page, signed
from cardspeak.projections.across.checks import Conclusion, FairnessTest, HandRef
from cardspeak.projections.across.rings import RingMoney
from cardspeak.projections.across.totals import Unjudged
from cardspeak.services.investigate.conclusion import sentences_on
from cardspeak.services.investigate.frauds import Fraud
from cardspeak.services.investigate.ledgers import add_ledgers
from cardspeak.services.investigate.money import add_excess, add_rates
from cardspeak.services.investigate.plots import figure
from cardspeak.services.investigate.result import Investigation, ring_in_words
from cardspeak.services.store.catalogue import SHORT_ID

VIOLATIONS_SHOWN, GAPS_SHOWN, HANDS_SHOWN, ROUNDINGS_SHOWN = 50, 5, 10, 20
TOURNAMENTS_SHOWN, UNITS_SHOWN = 5, 3
GAPS_AT_ONCE = 2_000


def summary_lines(found: Investigation, language: str, *, all_gaps: bool) -> Iterator[str]:
    page = Page(language)
    if not found.is_empty:
        for says in sentences_on(found):
            page.add(page.word(says))
        _add_violations(page, found)
        _add_leads(page, found)
        _add_rings(page, found)
        if found.gaps:
            _heading(page, "gaps")
        yield from page.lines
        yield from _gap_lines(found, language, all_gaps)
        page = Page(language)
        page.add()
        _add_checks(page, found)
        _add_tests(page, found)
        _add_unjudged(page, "not-checked", found.unchecked)
        _add_unjudged(page, "causes", found.causes)
        add_rates(page, found)
        add_excess(page, found)
        _add_tournaments(page, found)
        _add_rounding(page, found)
        add_ledgers(page, found.ledgers)
        page.add()
    else:
        page.say("inquiry.no-hands")
    for says in found.left_out:
        page.add(page.word(says))
    if found.scope.in_play:
        page.say("inquiry.in-play", count=found.scope.in_play)
    if found.faulty:
        page.add(page.word(faulty_hint(found)))
    if found.unreadable:
        page.say("inquiry.unreadable", count=found.unreadable)
    totals = {name: f"{len(getattr(found, name)):,}" for name in ("violations", "leads", "gaps")}
    if not found.is_empty:  # With no hands, a total of 0 would read as an all-clear.
        page.say("inquiry.total", 0, hands=f"{found.scope.hands:,}", **totals)
    yield from page.lines


def faulty_hint(found: Investigation) -> Phrase:
    return say(
        "inquiry.faulty-in-files" if found.has_files else "inquiry.faulty", count=found.faulty
    )


def _heading(page: Page, key: str) -> None:
    if page.lines:
        page.add()
    page.say(f"inquiry.{key}")


def _add_violations(page: Page, found: Investigation) -> None:
    if found.violations:
        _heading(page, "violations")
    for conclusion in found.conclusions:
        violations = conclusion.violations
        for each in islice(violations, VIOLATIONS_SHOWN):
            hand = each.hand
            where = {"hand": hand.number, "id": hand.id[:SHORT_ID], "place": place_of(hand)}
            key = "inquiry.at" if hand.id else "tournament.at"
            page.say(key, 2, rule=each.rule, tournament=each.tournament, **where)
            page.add(page.word(each.says), 4)
        if len(violations) > VIOLATIONS_SHOWN:
            page.say("inquiry.more", 2, count=len(violations) - VIOLATIONS_SHOWN)


def _add_leads(page: Page, found: Investigation) -> None:
    if found.leads:
        _heading(page, "leads")
        page.say("inquiry.about.leads", 2)
    for lead in found.leads:
        page.add("  ".join(filter(None, (lead.rule, lead.site, lead.player, lead.other))), 2)
        page.add(page.word(lead.says), 4)
        hands: list[Value] = [f"{h.number} ({h.id[:SHORT_ID]})" for h in lead.hands[:HANDS_SHOWN]]
        if hands:
            page.say("inquiry.look", 4, hands=hands)


def _add_rings(page: Page, found: Investigation) -> None:
    for ring in found.rings:
        page.add()
        page.say("ring.title", number=ring.number)
        page.add(page.word(ring_in_words(ring)), 2)
        for money in ring.money[:UNITS_SHOWN]:
            page.add(page.word(ring_total(money)), 2)
            others = page.text("ring.outsiders")
            flows = [
                (f.giver or others, "→", f.taker or others, f"{f.amount:,f}") for f in money.flows
            ]
            page.table(flows[:HANDS_SHOWN], "lllr", 4)
            heads = ("column.player", "inquiry.hands", "ring.lost", "ring.margin")
            losses = [
                [each.player, f"{each.hands:,}", f"{each.amount:,f}", f"±{each.margin:,f}"]
                for each in money.losses[:HANDS_SHOWN]
            ]
            page.table([[*map(page.text, heads)], *losses] if losses else [], "lrrr", 4)
    if found.rings:
        page.say("ring.method", 2)


def ring_total(money: RingMoney) -> Phrase:
    unit = say("inquiry.chips", tournament=money.tournament) if money.tournament else money.currency
    return say(
        "ring.won" if money.won >= 0 else "ring.lost-in-all",
        hands=f"{money.hands:,}",
        opponents=f"{money.opponents:,}",
        amount=f"{abs(money.won):,f}",
        margin=f"{money.margin:,f}",
        unit=unit or say("ring.chips"),
    )


def _gap_lines(found: Investigation, language: str, all_gaps: bool) -> Iterator[str]:
    shown = islice(found.gaps, None if all_gaps else GAPS_SHOWN)
    while some := list(islice(shown, GAPS_AT_ONCE)):
        page = Page(language)
        page.table([(place_of(gap.before), page.word(gap.says)) for gap in some])
        if not all_gaps and len(found.gaps) > GAPS_SHOWN:
            page.say("inquiry.gaps-hint", 2, count=len(found.gaps))
        yield from page.lines


def _add_checks(page: Page, found: Investigation) -> None:
    """Every kind of fraud, and then the checks that only take notes."""
    page.say("inquiry.checks")
    frauds, rows = {each.rule: each for each in found.frauds}, []
    notes = [each for each in found.conclusions if each.rule not in frauds]
    checks: list[Fraud | Conclusion] = [*found.frauds, *notes]
    for each in checks:
        lines = [page.word(says) for says in each.checked]
        if fraud := frauds.get(each.rule):
            verdict = page.text("fraud.result", name=fraud.name, result=fraud.result)
            lines = [verdict, *lines, *map(page.word, fraud.detects)]
        lines += [page.text("inquiry.could-not", why=why) for why in each.unchecked]
        rows += [("" if n else each.rule, line) for n, line in enumerate(lines)]
    page.table(rows)


def _add_tests(page: Page, found: Investigation) -> None:
    if found.tests:
        page.add()
        page.say("fairness.title")
        page.say("fairness.about", 2)
        heads = ("what", "sample", "observed", "expected", "statistic", "p-value")
        rows = [[page.word(test.says), *figures_of(test)] for _, test in found.tests]
        page.table([[page.text(f"fairness.{head}") for head in heads], *rows], "lrrrrr")


def figures_of(test: FairnessTest) -> list[str]:
    counts = f"{test.sample:,}", figure(test.observed), figure(test.expected)
    return [*counts, f"{test.statistic:+.2f}", f"{test.p_value:.2g}"]


def _add_unjudged(page: Page, key: str, rows: list[Unjudged]) -> None:
    if rows:
        _heading(page, key)
        page.table([(f"{row.count:,}", page.word(row.says)) for row in rows], "rl")


def _add_tournaments(page: Page, found: Investigation) -> None:
    if len(found.tournaments):
        _heading(page, "tournaments")
    for each in islice(found.tournaments, TOURNAMENTS_SHOWN):
        page.add(page.word(each.title), 2)
        page.table([(f"  {entry.rule}", page.word(entry.says)) for entry in each.unchecked])
    if len(found.tournaments) > TOURNAMENTS_SHOWN:
        page.say("inquiry.more-notes", 2, count=len(found.tournaments) - TOURNAMENTS_SHOWN)


def _add_rounding(page: Page, found: Investigation) -> None:
    if not found.rounding:
        return
    _heading(page, "rounding")
    page.say("inquiry.about.rounding", 2)
    heads = (
        "column.player",
        "inquiry.site",
        "inquiry.difference",
        "inquiry.unit",
        "inquiry.hands",
        "inquiry.less",
    )
    rows = [[*map(page.text, heads)]]
    # The players shorted most often come first, since skimming is small but steady.
    for row in nsmallest(ROUNDINGS_SHOWN, found.rounding, lambda row: (-row.less, -row.count)):
        chips = row.tournament and page.text("inquiry.chips", tournament=row.tournament)
        counts = f"{row.count:,}", f"{row.less:,}"
        rows.append([row.player, row.site, signed(row.amount), chips or row.currency, *counts])
    page.table(rows, "llrlrr")
    if len(found.rounding) > ROUNDINGS_SHOWN:
        page.say("inquiry.more-notes", 2, count=len(found.rounding) - ROUNDINGS_SHOWN)


def place_of(hand: HandRef) -> str:
    return f"{hand.site} {hand.table}".strip() if hand.table else hand.source
