"""The command line. Each subcommand's module is imported only when it runs."""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from importlib import import_module

from cardspeak.domain import games
from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.records import CardspeakError
from cardspeak.formats.report.layout import escape_controls
from cardspeak.formats.wording import locale_language
from cardspeak.release import VERSION
from cardspeak.services.api.auditing import chosen_language
from cardspeak.services.cli.options import add_command, add_language
from cardspeak.services.cli.terminal import ERROR, OK, warn
from cardspeak.services.runtime import sigint

BROKEN_PIPE = 141

# Each command's module and summary. The module defines `NAME_options` and `run_NAME`,
# which returns the exit status, or None for success.
COMMANDS = {
    "audit": ("audit", "check every hand by the rules"),
    "view": ("server", "open hands in the browser, with no store"),
    "replay": ("hands", "tell a hand step by step, from a store or a file"),
    "investigate": ("investigate", "audit across the hands of files and stores"),
    "rules": ("rules", "list presets and rules, print a preset, or infer a room's rules"),
    "import": ("importing", "store hands as events"),
    "hands": ("hands", "list the stored hands"),
    "export": ("export", "write the stored hands for other tools"),
    "evidence": ("proofs", "write one hand with its proofs"),
    "checkpoint": ("proofs", "write the log's signed head"),
    "key": ("proofs", "print the public key that signs a store"),
    "verify": ("verify", "check a store, evidence files or bundles"),
    "serve": ("server", "run the gRPC service and the page"),
    "token": ("token", "issue, list or revoke the service's tokens"),
    "relay": ("kafka", "publish the log to Kafka"),
    "consume": ("kafka", "take commands and hands from Kafka"),
    "backup": ("upkeep", "copy a store to a file, even one in use"),
    "copy": ("upkeep", "move a store to PostgreSQL or a new file, packed, with its proofs"),
    "pack": ("upkeep", "pack a store's closed hands into far less space"),
    "reread": ("importing", "read stored hands again with today's readers and rules"),
    "rebuild": ("upkeep", "make the derived tables again"),
}


def program() -> int:
    # A spawned worker would otherwise import modules from the working directory as it starts.
    os.environ["PYTHONSAFEPATH"] = "1"
    return sigint.handle_sigint(main)


def main(arguments: Sequence[str] | None = None) -> int:
    _prepare_output()
    language = locale_language(os.environ)
    try:
        options = parse_arguments(sys.argv[1:] if arguments is None else arguments)
        # Collect garbage rarely: what is loaded by now lives to the end, and hands form no cycles.
        gc.freeze()
        gc.set_threshold(50_000)
        options.lang = language = chosen_language(getattr(options, "lang", "") or language)
        status: int = options.run(options) or OK
        sys.stdout.flush()
    except KeyboardInterrupt:
        status = sigint.INTERRUPTED
    except BrokenPipeError:
        status = BROKEN_PIPE
    except Exception as error:  # Python's own status would be 1, which says that a hand is faulty.
        if sigint.received:
            status = sigint.INTERRUPTED
        else:
            status = ERROR
            with suppress(OSError):
                warn(_explain(error), language)
    _finish_output()
    return status


def _explain(error: Exception) -> Phrase:
    if isinstance(error, CardspeakError):
        return error.says
    if isinstance(error, MemoryError):
        return say("error.memory")
    if isinstance(error, OSError):
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        return say("error.system", cause=cause or str(error))
    sys.excepthook(type(error), error, error.__traceback__)
    return say("error.internal")


def _prepare_output() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # The stream was closed before Python started.
            setattr(sys, name, open(os.devnull, "w"))  # noqa: PTH123, SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # Write the same bytes in every locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _finish_output() -> None:
    """Flushes both streams, and drops what cannot be written, or Python would retry as it exits."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def parse_arguments(arguments: Sequence[str]) -> argparse.Namespace:
    chosen = next((each for each in arguments if each in COMMANDS), None)
    parser = parser_for(chosen, alone=[chosen] == [*arguments[:1]])
    if not arguments:
        parser.exit(ERROR, parser.format_help())
    if (name := arguments[0]) not in COMMANDS and not name.startswith("-"):
        advice = _nearest(name, COMMANDS) or "`cardspeak --help` lists them."
        parser.error(escape_controls(f'there is no command "{name}". {advice}'))
    options, unknown = parser.parse_known_args(arguments)
    if unknown:  # Fail with the subcommand's own usage, which lists its flags.
        advice = _advice_on(unknown[0], re.findall(r"--[\w-]+", options.parser.format_usage()))
        options.parser.error(
            escape_controls(f"unrecognized arguments: {' '.join(unknown)}{advice and '. '}{advice}")
        )
    return options


def _advice_on(argument: str, flags: list[str]) -> str:
    if argument.startswith("-"):
        return _nearest(argument.partition("=")[0], flags)
    if "--store" in flags and os.path.lexists(argument):
        return "Give a store with --store. `cardspeak import` puts files of hands into one."
    return ""


def _nearest(name: str, valid: Iterable[str]) -> str:
    from difflib import get_close_matches  # Needed only to word an error.

    close = get_close_matches(name, valid, n=1, cutoff=0.7)
    return f"The nearest is {close[0]}." if close else ""


def parser_for(chosen: str | None, *, alone: bool = False) -> argparse.ArgumentParser:
    """A parser in which only the chosen command has its options. It starts sooner `alone`."""
    parser = argparse.ArgumentParser(
        prog="cardspeak",
        description="Audit, store and replay poker and 十三支 hands, with every ruling cited.",
        epilog="`cardspeak COMMAND --help` gives a command's options. Exit status: 0 if all is"
        " well, 1 for a faulty hand, a finding across hands or a failed proof, 2 for errors.",
    )
    build = "plain Python" if games.__file__.endswith(".py") else "compiled"
    parser.add_argument("--version", action="version", version=f"cardspeak {VERSION} ({build})")
    add_language(parser)
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND")
    for name, (module_name, summary) in COMMANDS.items():
        if name == chosen:
            command = add_command(commands, name, summary)
            module = import_module(f"{__package__}.{module_name}")
            getattr(module, f"{name}_options")(command)
            command.set_defaults(run=getattr(module, f"run_{name}"))
        elif not alone:
            add_command(commands, name, summary)
    return parser
