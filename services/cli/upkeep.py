"""`cardspeak rebuild`, `pack`, `backup` and `copy`: the commands that maintain a store."""

from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from cardspeak.domain.phrases import say
from cardspeak.formats.input.sources import printable
from cardspeak.services.cli.options import add_json, add_store, location
from cardspeak.services.cli.stores import open_store, open_to_change
from cardspeak.services.cli.terminal import ERROR, OK, hands_bar, show_outcome, warn
from cardspeak.services.store.errors import plain_errors


def rebuild_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_json(parser, "the counts as JSON")


def run_rebuild(options: Namespace) -> None:
    with open_store(options) as store, hands_bar() as bar:
        rebuilt = store.rebuild(bar)
    counts = {"hands": rebuilt.hands, "events": rebuilt.events}
    show_outcome(options, counts, say("evidence.rebuilt", **counts))


def pack_options(parser: ArgumentParser) -> None:
    add_store(parser)
    add_json(parser, "the counts as JSON")


def run_pack(options: Namespace) -> int:
    try:
        with open_to_change(options) as store, hands_bar() as bar:
            packed = store.pack(bar)
    except KeyboardInterrupt:
        warn(say("pack.interrupted"), options.lang)
        raise
    key = "pack.done" if packed.hands or packed.left else "pack.nothing"
    phrases = [say(key, hands=packed.hands, events=packed.events)]
    if packed.in_use and packed.hands:
        phrases.append(say("pack.in-use"))
    show_outcome(options, asdict(packed), *phrases)
    if packed.left:
        warn(say("pack.left", count=packed.left), options.lang)
    return ERROR if packed.left else OK


def backup_options(parser: ArgumentParser) -> None:
    add_store(parser)
    purpose = "the copy, a new SQLite file"
    parser.add_argument("--out", required=True, type=location, metavar="FILE", help=purpose)
    add_json(parser, "the paths of the copy and the key as JSON")


def run_backup(options: Namespace) -> None:
    with open_store(options) as store, hands_bar() as bar:
        store.back_up(options.out, bar)
    paths = {"path": printable(options.out), "key": printable(str(store.signer.key_path))}
    show_outcome(options, paths, say("evidence.backed-up", **paths))


def copy_options(parser: ArgumentParser) -> None:
    add_store(parser)
    purpose = "an empty PostgreSQL database, or a new SQLite file"
    parser.add_argument("--to", required=True, type=location, metavar="STORE", help=purpose)
    add_json(parser, "the counts as JSON")


def run_copy(options: Namespace) -> int:
    with open_store(options) as store, hands_bar() as bar, store.copy_to(options.to, bar) as copy:
        verified = copy.verify()
        with plain_errors(store.path):
            behind = store.history.head() - verified.events
    counts, key = {"hands": verified.hands, "events": verified.events}, str(copy.signer.key_path)
    says = say("evidence.copied", path=copy.path, key=key, **counts)
    show_outcome(options, {**counts, "behind": behind, "key": key}, says)
    if behind > 0:
        warn(say("evidence.copy-behind", path=store.path, count=behind), options.lang)
    return ERROR if behind > 0 else OK
