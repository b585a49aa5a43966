"""`cardspeak rules`: lists the presets and rules, prints one preset, or infers a room's."""

import sys
from argparse import ArgumentParser, Namespace

from cardspeak.formats.input.detect import Decoding, read_paths
from cardspeak.formats.presets import NAMES, chosen_rules, load_rules
from cardspeak.formats.presets.options import RuleChanges, to_table
from cardspeak.formats.report.rulebook import rulebook_json, rulebook_lines
from cardspeak.formats.report.rules import preset_file
from cardspeak.formats.report.types import to_json
from cardspeak.services.cli.options import add_encoding, add_json, add_out
from cardspeak.services.cli.terminal import ERROR, FAULTY, OK, show, warn


def rules_options(parser: ArgumentParser) -> None:
    parser.add_argument("preset", nargs="?", metavar="PRESET", help="print it as a file to edit")
    purpose = "work out a 十三支 room's rules from its hands and results, starting from any PRESET"
    parser.add_argument("--infer", nargs="+", metavar="PATH", help=purpose)
    add_encoding(parser)
    add_out(parser, "with --infer: the rules file to write")
    add_json(parser)


def run_rules(options: Namespace) -> int:
    if options.infer:
        return _infer(options)
    if options.out != "-" or options.encoding:
        options.parser.error("--out and --encoding go with --infer")
    _print(options)
    return OK


def _infer(options: Namespace) -> int:
    from cardspeak.services.api.inferring import infer_rules  # It loads NumPy.
    from cardspeak.services.cli.saving import save

    language = options.lang
    decoding = Decoding(options.encoding, lambda says: warn(says, language))
    records = read_paths(options.infer, decoding=decoding)
    report = infer_rules(records, chosen_rules(options.preset), language)
    if options.out != "-" or not options.json:
        save("".join(f"{line}\n" for line in report.rules_file(language)), options.out)
    if options.json:
        show([report.to_json()])
    else:  # Standard output may be the rules file.
        show(report.lines(language), sys.stderr if options.out == "-" else sys.stdout)
    return ERROR if report.unreadable else FAULTY if report.misfits else OK


def _print(options: Namespace) -> None:
    if options.preset is None:
        language = options.lang
        show([to_json(rulebook_json(language))] if options.json else rulebook_lines(language))
        return
    chosen = load_rules(options.preset)
    rules = chosen.over(None) if isinstance(chosen, RuleChanges) else chosen
    if options.json:
        show([to_json({"extends": NAMES[type(rules)][0], **to_table(rules)})])
    else:
        show(preset_file(rules, options.lang))
