"""Runs an investigation: reads the records, matches those of one hand, and makes the two passes."""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from heapq import nlargest

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.sources import total_bytes
from cardspeak.formats.presets import nearest_preset
from cardspeak.formats.report.causes import why_no_ruling
from cardspeak.formats.report.rules import describe_rules
from cardspeak.formats.schedule import unused_rows
from cardspeak.projections.across import (
    hand_checks,
    home_games,
    renames,
    rings,
    schedule_rows,
    totals,
)
from cardspeak.projections.across.checks import Conclusion, Lead
from cardspeak.projections.across.datasets import Run
from cardspeak.projections.across.identity import Names, name_before_id
from cardspeak.projections.across.rulebook import CHECKS
from cardspeak.projections.across.tournaments import check as tournaments
from cardspeak.services.access.tournaments import statements_of
from cardspeak.services.investigate.frauds import frauds_in
from cardspeak.services.investigate.held import Held, HeldRecords
from cardspeak.services.investigate.inputs import (
    Inputs,
    Selection,
    file_tasks,
    given_tasks,
    opened,
    store_tasks,
)
from cardspeak.services.investigate.matching import IDENTITIES, MATCHES, IsChosen, match
from cardspeak.services.investigate.passes import SpillingRun
from cardspeak.services.investigate.progress import Meter
from cardspeak.services.investigate.replaying import Replay, Take, chunks_of, replay
from cardspeak.services.investigate.result import HouseRulesUsed, Investigation, Records
from cardspeak.services.runtime.executors import Executor
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.runtime.spill import spill_folder
from cardspeak.services.store.catalogue import Catalogue, Filter, Listing
from cardspeak.services.store.filters import is_within, undated, why_no_match

MOST_HOUSE_RULES = 30


def investigate(
    inputs: Inputs,
    wanted: Filter,
    progress: JobProgress | None = None,
    *,
    executor: Executor | None = None,
    spill: str | None = None,
    may_name_sites: bool = False,
    statistics: bool = True,
) -> Investigation:
    """Runs every check on the chosen hands. For auditors only, since it uses hidden cards.

    With no `executor` all is done in this process. `may_name_sites` is false for a reader who is
    held to one site, and must not be told of others. `statistics` turns those checks off.
    """
    from cardspeak.projections import leads  # Loads NumPy.
    from cardspeak.projections.leads import rake_hands, rake_leads

    checks = [*CHECKS, leads] if statistics else [*CHECKS]
    folder, meter = spill_folder(spill), Meter(progress)
    held = HeldRecords(folder)
    run = SpillingRun(executor or Executor(), folder, held.record, meter.tick, inputs.schedule)
    with opened(inputs.stores) as histories:
        catalogues = [history.catalogue for history in histories]
        in_play = sum(1 for each in catalogues for _ in each.search(replace(wanted, live=True)))
        for history in histories:
            for name in history.tournaments.names(wanted.site):
                for statement in statements_of(history, name):
                    tournaments.take_statement(*name, statement, run)
    for stated in inputs.statements:
        tournaments.take_statement(*stated, run)
    selection = _read(inputs, wanted, run, held, meter)
    records = Records(held, selection.has, renames.names_in(run), run.new_list())
    records.statements.extend(run.rows(tournaments.STATEMENTS))
    takes: list[Take] = [hand_checks.take, partial(totals.take, why_no_ruling)]
    takes += [check.take for check in checks]
    takes += [rake_hands.take, schedule_rows.take, tournaments.take, home_games.take]
    job = Replay(takes, partial(_is_in, selection.has), run.schedule, records.names, wanted.player)
    _pass_one(job, records, run, meter)
    sums = totals.conclude(run, in_play)
    is_filtered = replace(wanted, site=None) != Filter()
    of_tournaments, coverage = tournaments.conclude(run, wanted.player, needs_hands=is_filtered)
    of_home_games, ledgers = home_games.conclude(run)
    of_checks = [each for check in checks for each in check.conclude(run)]
    conclusions = _merged([*of_checks, *of_tournaments, *of_home_games])
    on_rake, rates = rake_leads.conclude(run)
    conclusions += on_rake
    if wanted.player is not None:
        conclusions = [_without_context(run, each) for each in conclusions]
    left_out = _left_out(inputs, wanted, run, held, may_name_sites, is_empty=not sums.scope.hands)
    left_out += unused_rows(inputs.schedule, schedule_rows.used(run))
    all_leads = [lead for each in conclusions for lead in each.leads]
    found_rings = _rings(all_leads, job, records, run)
    meter.finish()
    filters = {name: value for name, value in asdict(wanted).items() if isinstance(value, str)}
    return Investigation(
        filters=filters,
        conclusions=conclusions,
        frauds=frauds_in(hand_checks.conclude(run), conclusions),
        rings=found_rings,
        house_rules=_house_rules(run),
        schedule=inputs.schedule,
        records=records,
        left_out=left_out,
        rates=rates,
        tournaments=coverage,
        ledgers=ledgers,
        unreadable=run.counts["unreadable"],
        has_files=bool(inputs.paths),
        **sums._asdict(),
    )


def _read(
    inputs: Inputs, wanted: Filter, run: SpillingRun, held: HeldRecords, meter: Meter
) -> Selection:
    """Holds the files' records and then the stores', and returns which of them are chosen."""
    hands = done = 0
    size, tables = total_bytes(inputs.paths), set[str]()
    files_share = len(inputs.paths) and 1 / (1 + len(inputs.stores))

    def on_bytes(count: int) -> None:
        nonlocal done
        done += count

    for chunk in run.run_tasks(file_tasks(inputs, wanted, on_bytes)):
        held.add_chunk(chunk.pages)
        hands += chunk.records
        tables.update(chunk.tables if wanted.player is not None else ())
        run.counts["unreadable"] += len(chunk.unreadable)
        for unreadable in chunk.unreadable:
            inputs.on_unreadable(unreadable)
        meter.read(hands, files_share * min(1, done / size) if size else 0)

    for chunk in run.run_tasks(given_tasks(inputs, wanted, held.chunks)):
        held.add_chunk(chunk.pages)

    selection = Selection(wanted)
    if wanted.player is not None:
        with opened(inputs.stores) as histories:
            ended = replace(wanted, live=False)
            tables.update(each.table for one in histories for each in one.catalogue.search(ended))
        # No hand need have `name @ id`, which is what a report calls one of two namesakes.
        is_anywhere = "" in tables or name_before_id(wanted.player)
        selection = Selection(wanted, None if is_anywhere else frozenset(tables))
    tasks = store_tasks(inputs, selection, held.chunks)
    for number, chunk in enumerate(run.run_tasks(tasks), 1):
        held.add_chunk(chunk.pages)
        hands += chunk.records
        meter.read(hands, files_share + (1 - files_share) * number / len(tasks))
    meter.read(hands, 1)
    return selection


def _pass_one(job: Replay, records: Records, run: SpillingRun, meter: Meter) -> None:
    run.each(IDENTITIES, partial(match, records.is_chosen))
    run.forget(IDENTITIES)
    for number, _ in enumerate(_replayed(job, run, records.held), 1):
        meter.replayed(number / records.held.chunks)


def _replayed(job: Replay, run: SpillingRun, held: HeldRecords) -> Iterator[None]:
    chunks = chunks_of(held, run.groups(MATCHES))
    return run.run_tasks(partial(replay, job, chunk) for chunk in chunks)


def _is_in(is_chosen: IsChosen, held: Held) -> bool:
    return is_chosen(held.ref, held.date)


def _rings(
    leads: Sequence[Lead], job: Replay, records: Records, run: SpillingRun
) -> list[rings.Ring]:
    """Joins the leads, and replays the hands of the rings' members to follow their money."""
    if found := rings.rings_in(leads):
        members = rings.members_of(found)
        is_wanted = partial(_has_a_member, records.is_chosen, members, records.names)
        job = job._replace(takes=[partial(rings.take, members)], is_wanted=is_wanted)
        deque(_replayed(job, run, records.held), maxlen=0)
        rings.add_money(run, found)
    return found


def _has_a_member(is_chosen: IsChosen, members: rings.Members, names: Names, held: Held) -> bool:
    return _is_in(is_chosen, held) and rings.seats_a_member(members, names, held.opening)


def _house_rules(run: Run) -> list[HouseRulesUsed]:
    most_used = nlargest(MOST_HOUSE_RULES, hand_checks.rules_used(run), lambda each: each.hands)
    return [
        HouseRulesUsed(
            site,
            describe_rules(rules, site, idle),
            say(f"preset.{nearest_preset(rules, site, idle)[0]}"),
            hands,
        )
        for rules, site, hands, idle in most_used
    ]


def _merged(conclusions: Sequence[Conclusion]) -> list[Conclusion]:
    """One conclusion for each rule, though tables and tournaments both have some of them."""
    merged: dict[str, Conclusion] = {}
    for each in conclusions:
        if (first := merged.setdefault(each.rule, each)) is not each:
            first.checked += each.checked
            first.unchecked += each.unchecked
            first.leads += each.leads
            first.violations.extend(each.violations)
            first.gaps.extend(each.gaps)
    return list(merged.values())


def _without_context(run: Run, found: Conclusion) -> Conclusion:
    """Keeps only the violations and gaps that involve one of the chosen player's hands."""
    violations, gaps = found.violations, found.gaps
    found.violations, found.gaps = run.new_list(), run.new_list()
    found.violations.extend(
        each for each in violations if not all(h.is_context for h in (each.hand, *each.others))
    )
    found.gaps.extend(gap for gap in gaps if not (gap.after.is_context and gap.before.is_context))
    return found


def _left_out(
    inputs: Inputs,
    wanted: Filter,
    run: Run,
    held: HeldRecords,
    may_name_sites: bool,
    *,
    is_empty: bool,
) -> list[Phrase]:
    """Why the filters chose no hand, or passed some over."""
    with opened(inputs.stores) as histories:
        catalogues = [history.catalogue for history in histories]
        search = partial(_search, catalogues, held if inputs.paths else ())
        if is_empty and (inputs.stores or held.has_any):
            reasons = why_no_match(search, wanted, may_name_sites=may_name_sites)
            if reasons:
                return reasons
        ended = replace(wanted, live=False)
        count = run.counts["undated"] + sum(undated(each, ended) for each in catalogues)
    return [say("no-match.undated", count=count)] if count else []


def _search(
    catalogues: list[Catalogue], held: HeldRecords | Sequence[Held], wanted: Filter
) -> Iterator[Listing]:
    """Searches all the inputs. A file's listing has only the fields that filters look at."""
    for catalogue in catalogues:
        yield from catalogue.search(wanted)
    for each in (each for each in held if each.store is None):
        ref, players = each.ref, each.opening.players
        if is_within(wanted, ref.site, ref.table, each.date) and wanted.player in (None, *players):
            names = ref.id, ref.number, ref.source, ref.site, ref.table
            yield Listing(*names, each.date, "", "", "", None, players, ())
