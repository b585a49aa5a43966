"""`cardspeak investigate`: the checks across the hands of files and stores."""

import os
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.detect import Decoding
from cardspeak.formats.input.records import Unreadable
from cardspeak.formats.input.settings_files import text_of_file
from cardspeak.formats.input.sources import printable
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.report.audit import hand_lines
from cardspeak.formats.report.build import report_unreadable
from cardspeak.formats.report.types import to_json
from cardspeak.formats.schedule import chosen_schedule
from cardspeak.services.cli.options import (
    add_cluster,
    add_filters,
    add_jobs,
    add_json,
    add_paths,
    add_rules,
    add_schedule,
    default_store,
    filters,
    location,
    store_help,
)
from cardspeak.services.cli.saving import check_savable, save, saving
from cardspeak.services.cli.terminal import ERROR, FAULTY, OK, hands_bar, show, warn
from cardspeak.services.investigate.cover import Cover, Hashed, hashed, hashed_input
from cardspeak.services.investigate.inputs import Inputs, opened
from cardspeak.services.investigate.money import REFUNDS_HEADING, write_refunds
from cardspeak.services.investigate.run import investigate
from cardspeak.services.investigate.summary import faulty_hint, summary_lines
from cardspeak.services.runtime.executors import executor_for
from cardspeak.services.runtime.private_files import writing_to
from cardspeak.services.store.address import shown
from cardspeak.services.store.filters import checked_filter

if TYPE_CHECKING:
    from cardspeak.services.investigate.result import Investigation


def investigate_options(parser: ArgumentParser) -> None:
    option = parser.add_argument
    add_paths(parser, required=False)
    purpose = f"{store_help()}. It may be given several times, and has no default beside a PATH"
    option("--store", type=location, action="append", help=purpose)
    add_rules(parser, "to judge by")
    add_schedule(parser)
    add_filters(parser)
    add_json(parser, "one line of JSON a finding")
    option("--gaps", action="store_true", help="list every gap in the record too")
    purpose = "with --json: list rings, what was not checked, and rounding by player too"
    option("--notes", action="store_true", help=purpose)
    purpose = "also write a report to hand to a client; - is standard output"
    option("--html", dest="out", metavar="FILE", help=purpose)
    option("--client", default="", metavar="NAME", help="whom the report is for")
    option("--lab", default="", metavar="NAME", help="who made the report, and signs it")
    purpose = "also write an evidence bundle for each violation and lead, which verify checks"
    option("--evidence", type=location, metavar="DIR", help=purpose)
    purpose = "also write what each player is owed, as CSV"
    option("--refunds", type=location, metavar="FILE", help=purpose)
    purpose = "also write the rates that were learned, as a schedule"
    option("--write-schedule", type=location, metavar="FILE", help=purpose)
    add_jobs(parser)
    add_cluster(parser)
    purpose = "the folder for temporary data (default: CARDSPEAK_SPILL, TMPDIR or /var/tmp)"
    option("--spill", type=location, metavar="DIR", help=purpose)


def run_investigate(options: Namespace) -> int:
    # The workers already use every core, and a sum must not depend on how many threads made it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    wanted, inputs = checked_filter(**filters(options)), _inputs(options)
    _prepare_outputs(options)
    with closing(executor_for(options.jobs, options.cluster)) as executor, hands_bar() as progress:
        result = investigate(
            inputs, wanted, progress, executor=executor, spill=options.spill, may_name_sites=True
        )
    if options.out != "-" and options.json:
        _show_json(result, options)
    elif options.out != "-":
        show(summary_lines(result, options.lang, all_gaps=options.gaps))
    bundles = {} if options.evidence is None else _save_bundles(result, inputs, options)
    if options.out is not None:
        _save_report(result, inputs, _cover(inputs, bundles, options), options)
    _save_money(result, options)
    if result.unreadable:
        return ERROR
    return FAULTY if result.faulty or result.violations or result.leads else OK


def _inputs(options: Namespace) -> Inputs:
    def on_unreadable(unreadable: Unreadable) -> None:
        show(hand_lines(report_unreadable(unreadable, options.lang), options.lang), sys.stderr)

    stores = options.store or ([] if options.paths else [default_store()])
    return Inputs(
        options.paths,
        list(dict.fromkeys(stores)),
        chosen_rules(options.rules),
        chosen_schedule(options.schedule),
        Decoding(options.encoding, lambda says: warn(says, options.lang)),
        on_unreadable,
    )


def _prepare_outputs(options: Namespace) -> None:
    if options.evidence is not None:
        with writing_to(options.evidence):
            Path(options.evidence).mkdir(0o700, parents=True, exist_ok=True)
    if options.out is not None:
        from cardspeak.services.investigate.report import HEADING

        check_savable(options.out, HEADING)
    elif options.client or options.lab:
        options.parser.error("--client and --lab go with --html")
    check_savable(options.refunds, REFUNDS_HEADING)
    check_savable(options.write_schedule, "")


def _show_json(result: "Investigation", options: Namespace) -> None:
    """Prints the findings as JSON lines, with hints on standard error about what they leave out."""
    language, notes = options.lang, result.notes(options.lang)
    show(map(to_json, result.findings(language, gaps=options.gaps)))
    show(map(to_json, notes if options.notes else ()))
    hints = [say("inquiry.no-hands")] if result.is_empty else []
    hints += result.left_out
    if result.faulty:
        hints.append(faulty_hint(result))
    if result.gaps and not options.gaps:
        hints.append(say("inquiry.gaps-hint", count=len(result.gaps)))
    if len(result.ledgers) and not options.notes:
        hints.append(say("ledger.hint"))
    if next(notes, None):
        hints.append(say("inquiry.notes-hint"))
    for says in hints:
        warn(says, language)


def _save_money(result: "Investigation", options: Namespace) -> None:
    from cardspeak.services.investigate.learned_schedule import learned_schedule

    if options.refunds is not None:
        with saving(options.refunds, REFUNDS_HEADING) as file:
            write_refunds(result.owed, file)
    if options.write_schedule is not None:
        save(learned_schedule(result.rates, options.lang), options.write_schedule)
        if all(rate.percent is None and rate.fee is None for rate in result.rates):
            warn(say("rates.file.empty", file=options.write_schedule), options.lang)


def _schedule_text(options: Namespace) -> str:
    """Empty for a schedule from a pipe, which cannot be read twice."""
    is_file = options.schedule is not None and Path(options.schedule).is_file()
    return text_of_file(options.schedule) if is_file else ""


def _save_bundles(result: "Investigation", inputs: Inputs, options: Namespace) -> dict[int, Hashed]:
    from cardspeak.services.evidence import documents
    from cardspeak.services.investigate.bundles import bundles_of

    on_warning = partial(warn, language=options.lang)
    folder, saved = Path(options.evidence), {}
    with opened(inputs.stores) as histories:
        for made in bundles_of(
            result, histories, _schedule_text(options), options.lang, on_warning
        ):
            save(documents.write(made.bundle), str(folder / made.file_name))
            saved[made.number] = Hashed(made.file_name, sha256=made.bundle.sha256)
    on_warning(say("bundle.written", count=len(saved), folder=options.evidence))
    return saved


def _cover(inputs: Inputs, bundles: dict[int, Hashed], options: Namespace) -> Cover:
    return Cover(
        printable(options.client),
        printable(options.lab),
        [*map(hashed_input, inputs.paths)],
        [printable(shown(store)) for store in inputs.stores],
        None if options.rules is None else hashed(options.rules),
        None if options.schedule is None else hashed(options.schedule),
        _schedule_text(options),
        bundles,
    )


def _save_report(result: "Investigation", inputs: Inputs, cover: Cover, options: Namespace) -> None:
    from cardspeak.services.evidence.signer import Signer
    from cardspeak.services.investigate.report import HEADING, html_report, seal

    def on_warning(says: Phrase) -> None:
        warn(says, options.lang)

    with opened(inputs.stores) as histories:
        checkpoints = [seal(Signer(history, on_warning)) for history in histories]
    for unsigned in (each for each in checkpoints if isinstance(each, Phrase)):
        on_warning(unsigned)
    with saving(options.out, HEADING) as file:
        file.writelines(html_report(result, checkpoints, options.lang, cover))
