"""The command line. Each subcommand's module is imported only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cardspeak.domain import games
from cardspeak.formats.records import CardspeakError
from cardspeak.formats.wording import ENGLISH, locale_language, word
from cardspeak.release import VERSION
from cardspeak.services.auditing import chosen_language
from cardspeak.services.cli.options import add_language
from cardspeak.services.cli.terminal import ERROR, warn

INTERRUPTED, BROKEN_PIPE = 130, 141

# Each has a module of its name, with `add_options` and `run`.
COMMANDS = {
    "audit": "check every hand by the rules",
    "view": "open hands in the browser, with no store",
    "rules": "list presets and rules, or print a preset",
    "import": "store hands as events",
    "hands": "list the stored hands",
    "replay": "tell a stored hand step by step",
    "investigate": "audit across the stored hands",
    "export": "write the stored hands for other tools",
    "checkpoint": "write the log's signed head",
    "evidence": "write one hand with its proofs",
    "verify": "check a store or an evidence file",
    "key": "print the public key that signs a store",
    "rebuild": "make the derived tables again",
    "backup": "copy a store to a file, even one in use",
    "copy": "move a store to PostgreSQL, with its proofs",
    "serve": "run the gRPC service and the page",
    "token": "issue, list or revoke the service's tokens",
    "relay": "publish the log to Kafka",
    "consume": "take commands and hands from Kafka",
}


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # The same bytes in every locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    arguments = sys.argv[1:] if arguments is None else arguments
    options = _parser(next(iter(arguments), None)).parse_args(arguments)
    # What is loaded by now lives until the end, and hands hold no cycles to hurry after.
    gc.freeze()
    gc.set_threshold(50_000)
    language = ENGLISH
    try:
        language = chosen_language(options.lang) if options.lang else locale_language(os.environ)
        options.lang = language
        status: int = options.run(options)
        sys.stdout.flush()
    except CardspeakError as error:
        warn(word(error.says, language))
        return ERROR
    except KeyboardInterrupt:
        return INTERRUPTED
    except OSError as error:
        # Python would otherwise try to flush the same output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return BROKEN_PIPE
        warn(str(error))
        return ERROR
    return status


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cardspeak",
        description="Audit, store and replay poker and 十三支 hands, with every ruling cited.",
        epilog="Exit status: 0 if all is well, 1 for a faulty hand or failed proof, 2 for errors.",
    )
    build = "plain Python" if games.__file__.endswith(".py") else "compiled"
    parser.add_argument("--version", action="version", version=f"cardspeak {VERSION} ({build})")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        description = f"{summary[0].upper()}{summary[1:]}."
        command = commands.add_parser(name, help=summary, description=description)
        if name == chosen:
            module = import_module(f"{__package__}.{'import_hands' if name == 'import' else name}")
            module.add_options(command)
            add_language(command)
            command.set_defaults(run=module.run)
    return parser
