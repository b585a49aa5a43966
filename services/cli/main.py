"""The command line. Each subcommand's module is imported only when it runs."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from cardspeak.formats.records import CardspeakError
from cardspeak.formats.wording import ENGLISH, locale_language, word
from cardspeak.release import VERSION
from cardspeak.services.auditing import chosen_language
from cardspeak.services.cli.terminal import ERROR, warn

INTERRUPTED, BROKEN_PIPE = 130, 141
SERVED_STORE = "cardspeak.db"
ROLES = ("platform", "auditor", "player", "analyst")


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # The same bytes in every locale.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    # What is loaded by now lives until the end, and hands hold no cycles to hurry after.
    gc.freeze()
    gc.set_threshold(50_000)
    options = _parser().parse_args(arguments)
    language = ENGLISH
    try:
        language = chosen_language(options.lang) if options.lang else locale_language(os.environ)
        options.lang = language
        status: int = import_module(f"{__package__}.{options.module}").run(options)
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


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="cardspeak",
        description="Audit, store and replay poker and 十三支 hands, with every ruling cited.",
        epilog="Exit status: 0 if all is well, 1 for a faulty hand or failed proof, 2 for errors.",
    )
    parser.add_argument("--version", action="version", version=f"cardspeak {VERSION}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, module: str, summary: str, json: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=f"{summary.capitalize()}.")
        sub.set_defaults(module=module)
        if json:
            sub.add_argument("--json", action="store_true", help=json)
        _add_language(sub)
        return sub

    audit = command("audit", "audit", "check every hand by the rules", "one line of JSON a hand")
    _add_paths(audit)
    _add_rules(audit, "in place of each record's own")
    audit.add_argument("--all", action="store_true", help="show every hand, not only the faulty")

    store = command("import", "import_hands", "store hands as events", "the counts as JSON")
    _add_paths(store)
    _add_store(store)
    _add_rules(store, "to pin in each new hand in place of its record's own")

    replay = command(
        "replay", "replay", "tell a stored hand step by step", "the audit's line for it"
    )
    replay.add_argument("hand", metavar="HAND", help="a stored hand's id, or its own number")
    _add_store(replay)
    _add_rules(replay, "to compare with the pinned ones")
    replay.add_argument("--at", type=int, metavar="N", help="stop after event N; the first is 0")

    hands = command("hands", "hands", "list the stored hands", "one line of JSON a hand")
    _add_store(hands)
    hands.add_argument("--player", metavar="NAME", help="only hands that this player was in")
    hands.add_argument("--table", metavar="NAME", help="only hands at this table")
    hands.add_argument("--date", help="only this day, month or year: 2009-07-01, 2009-07, 2009")
    hands.add_argument("--since", metavar="DATE", help="only from this date on")
    hands.add_argument("--until", metavar="DATE", help="only up to and including this date")
    hands.add_argument("--verdict", help="clean, faulty, undetermined or unsupported")
    hands.add_argument("--rule", help="only hands with a finding under this rule")
    hands.add_argument("--limit", type=_count, metavar="N", help="at most N hands")

    rules = command("rules", "rules", "list presets and rules, or print a preset", "as JSON")
    rules.add_argument("preset", nargs="?", metavar="PRESET", help="print it as a file to edit")

    checkpoint = command("checkpoint", "checkpoint", "write the log's signed head", "")
    _add_store(checkpoint)
    _add_out(checkpoint)
    _add_evidence(command("evidence", "evidence", "write one hand with its proofs", ""))
    _add_verify(command("verify", "verify", "check a store or an evidence file", "as JSON"))

    key = command("key", "key", "print the public key that signs a store", "as JSON")
    _add_store(key)
    key.add_argument("--rotate", action="store_true", help="first hand over to a new key")
    _add_store(command("rebuild", "rebuild", "make the derived tables again", "the counts as JSON"))
    backup = command("backup", "backup", "copy a store, even one in use", "")
    _add_store(backup)
    backup.add_argument("--out", required=True, metavar="FILE", help="the copy, a new file")

    _add_serve(commands.add_parser("serve", help="run the gRPC service"))
    _add_token(commands.add_parser("token", help="issue, list or revoke the service's tokens"))
    return parser


def _add_evidence(evidence: argparse.ArgumentParser) -> None:
    evidence.add_argument("hand", metavar="HAND", help="a stored hand's id, or its own number")
    _add_store(evidence)
    _add_out(evidence)
    option = evidence.add_mutually_exclusive_group().add_argument
    option("--player", metavar="NAME", help="for this player: their own cards too")
    option("--reader", default="public", help="public (the default), or auditor for every card")


def _add_verify(verify: argparse.ArgumentParser) -> None:
    option = verify.add_argument
    option("file", nargs="?", metavar="FILE", help="an evidence file, which needs no store")
    option("--store", metavar="FILE", help="the SQLite file (default: CARDSPEAK_STORE)")
    option("--key", metavar="PUBLIC_KEY", help="the signer: a PEM file, hex, or a fingerprint")
    option("--against", metavar="FILE", help="a checkpoint that the store's log must extend")
    option("--rulings", action="store_true", help="also replay each hand against its receipt")


def _add_out(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", default="-", metavar="FILE", help="default: standard output")


def _add_serve(serve: argparse.ArgumentParser) -> None:
    serve.description = "Run the gRPC service until SIGTERM or Ctrl-C. It logs JSON lines."
    serve.set_defaults(module="serve")
    _add_language(serve)
    _add_store(serve, SERVED_STORE)
    option = serve.add_argument
    option("--host", default="127.0.0.1", metavar="IP", help="where to listen (default: loopback)")
    option("--port", type=_port, default=50051, metavar="N", help="default: 50051; 0 is any")
    option("--http-port", type=_port, metavar="N", help="for /metrics (default: the next port)")
    option("--tls-cert", metavar="FILE", help="the certificate chain, as PEM")
    option("--tls-key", metavar="FILE", help="its private key, as PEM")
    option("--behind-tls-proxy", action="store_true", help="a proxy provides TLS for --host")


def _add_token(token: argparse.ArgumentParser) -> None:
    token.set_defaults(module="token")
    verbs = token.add_subparsers(required=True, dest="verb")
    issue = verbs.add_parser("issue", help="make a token and print it, once")
    issue.add_argument("--role", required=True, choices=ROLES)
    issue.add_argument("--player", default="", metavar="NAME", help="whose a player's token is")
    issue.add_argument("--site", default="", help="that player's site, if the hands name one")
    issue.add_argument("--label", default="", metavar="TEXT", help="what the token is for")
    revoke = verbs.add_parser("revoke", help="end a token at once, open streams included")
    revoke.add_argument("id", metavar="ID", help="the token's id, or the token")
    for verb in (issue, revoke, verbs.add_parser("list", help="list the tokens, without secrets")):
        verb.add_argument("--json", action="store_true", help="as JSON")
        _add_language(verb)
        _add_store(verb, SERVED_STORE)


def _add_language(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--lang", help="en, zh-Hant or zh-Hans (default: from the locale)")


def _add_paths(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a file, folder or zip archive; - is standard input",
    )


def _add_rules(parser: argparse.ArgumentParser, purpose: str) -> None:
    parser.add_argument("--rules", metavar="NAME_OR_FILE", help=f"house rules {purpose}")


def _add_store(parser: argparse.ArgumentParser, fallback: str = "") -> None:
    default = os.environ.get("CARDSPEAK_STORE") or fallback or None
    parser.add_argument(
        "--store",
        default=default,
        required=default is None,
        metavar="FILE",
        help=f"the SQLite file (default: CARDSPEAK_STORE{fallback and f', else {fallback}'})",
    )


def _port(text: str) -> int:
    if _count(text) > 65_535:
        raise argparse.ArgumentTypeError("must be from 0 to 65535")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or len(text) > 18:
        raise argparse.ArgumentTypeError("must be a whole number")
    return int(text)
