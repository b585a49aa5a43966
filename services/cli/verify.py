"""`cardspeak verify`, of a store or of evidence files."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.records import CardspeakError, Unreadable
from cardspeak.formats.input.sources import printable, walk
from cardspeak.formats.report.audit import hand_lines
from cardspeak.formats.report.layout import Page, escape_controls, signed
from cardspeak.formats.report.replay import describe_receipt
from cardspeak.formats.report.types import to_json
from cardspeak.formats.wording import word
from cardspeak.projections.committed.timeline import describe_decks
from cardspeak.projections.ruling import Verdict
from cardspeak.release import EDITION
from cardspeak.services.cli.options import add_json, default_store, location, store_help
from cardspeak.services.cli.stores import open_store
from cardspeak.services.cli.terminal import ERROR, FAULTY, OK, hands_bar, show, warn
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.checkpoints import Checkpoint, fingerprint, trusted_fingerprint
from cardspeak.services.evidence.errors import Unproven, evidence_error
from cardspeak.services.store.errors import DamagedStore


def verify_options(parser: ArgumentParser) -> None:
    option = parser.add_argument
    purpose = "an evidence file or a bundle, or a folder of them; needs no store"
    option("paths", nargs="*", metavar="PATH", help=purpose)
    option("--store", type=location, help=store_help())
    option("--key", metavar="PUBLIC_KEY", help="the signer: a PEM file, hex, or a fingerprint")
    purpose = "a checkpoint that the store's log must extend, or an evidence file, which holds one"
    option("--against", metavar="FILE", help=purpose)
    option("--rulings", action="store_true", help="also replay each hand against its receipt")
    add_json(parser)


def run_verify(options: Namespace) -> int:
    if not options.paths:
        options.store = options.store or default_store()
        return _verify(partial(_verify_store, options), options)
    if options.store or options.against or options.rulings:
        raise evidence_error("file-or-store")
    trusted = None if options.key is None else trusted_fingerprint(options.key)
    if len(options.paths) == 1 and list(walk(options.paths)) == options.paths:
        return _verify(partial(_verify_file, options.paths[0], trusted), options)
    statuses = [_verify_listed(path, trusted, options) for path in walk(options.paths)]
    if not options.json:
        counts = {"files": len(statuses), "verified": statuses.count(OK)}
        show([word(say("evidence.files", **counts), options.lang)])
    return max(statuses)


def _verify_listed(path: str | Unreadable, trusted: str | None, options: Namespace) -> int:
    """Checks one file of several, under its name. One that is no use does not stop the rest."""
    if isinstance(path, Unreadable):
        warn(say("error.in-file", file=path.source, cause=path.says), options.lang)
        return ERROR
    try:
        return _verify(partial(_verify_file, path, trusted), options, printable(path))
    except CardspeakError as error:
        warn(say("error.in-file", file=printable(path), cause=error.says), options.lang)
        return ERROR


def _verify(check: Callable[[Page], dict[str, Any]], options: Namespace, name: str = "") -> int:
    page = Page(options.lang)
    try:
        result = check(page)
    except (Unproven, DamagedStore) as error:
        page.say("evidence.failed", cause=error.says)
        result = {"verified": False, "cause": word(error.says, options.lang)}
        result |= {key: getattr(error, key, None) for key in ("position", "hand")}
    if options.json:
        show([to_json({"file": name, **result} if name else result)])
    elif name:
        show([escape_controls(name), *(f"  {line}".rstrip() for line in page.lines), ""])
    else:
        show(page.lines)
    if result.get("derived") is False:  # A bundle whose finding is neither proved nor disproved.
        return ERROR
    # A changed ruling is a fault only if its receipt is from today's edition of the rules.
    editions = {each["receipt"].edition for each in result.get("changed_rulings", ())}
    return OK if result["verified"] and EDITION not in editions else FAULTY


def _verify_store(options: Namespace, page: Page) -> dict[str, Any]:
    with open_store(options) as store, hands_bar() as bar:
        verified = store.verify(against=options.against, key=options.key, progress=bar)
        changed = list(store.changed_rulings()) if options.rulings else []
    page.say("evidence.log-sound", events=f"{verified.events:,}", hands=f"{verified.hands:,}")
    result: dict[str, Any] = {"verified": True, "events": verified.events, "hands": verified.hands}
    receipts = {str(edition): count for edition, count in verified.editions.items()}
    result |= {"edition": EDITION, "receipts": receipts}
    for edition, count in sorted(verified.editions.items()):
        if edition != EDITION:
            page.say("evidence.other-receipts", edition=edition, count=f"{count:,}", today=EDITION)
    if options.against:
        page.say("evidence.extends", path=options.against)
    cautions = verified.cautions if options.against else [*verified.cautions, say("evidence.alone")]
    result |= _report_signer(page, verified.checkpoint, verified.signer_confirmed, cautions)
    if options.rulings:
        page.say("evidence.rulings", count=len(changed))
        for listing, then, today in changed:
            before, now = describe_receipt(then), describe_receipt(today)
            page.say("evidence.changed", hand=listing.hand, id=listing.id, then=before, today=now)
        result["changed_rulings"] = [
            {"id": listing.id, "hand": listing.hand, "receipt": then, "replay": today}
            for listing, then, today in changed
        ]
    return result


def _verify_file(path: str, trusted: str | None, page: Page) -> dict[str, Any]:
    from cardspeak.services.evidence.deck import summary_of
    from cardspeak.services.evidence.exhibit import verify_evidence

    data = documents.read_file(path)
    if isinstance(document := documents.parse(data), dict) and "finding" in document:
        from cardspeak.services.cli.verify_bundle import report_bundle

        return report_bundle(document, trusted, page)
    del document  # It is parsed again, and may be large.
    proven = verify_evidence(data, trusted)
    reading, cautions = proven.reading, []
    if reading.hidden:
        cautions.append(say("evidence.hidden", count=reading.hidden))
    if reading.hides_scored_rows:
        cautions.append(say("evidence.withheld"))
    if reading.receipt is not None and reading.differs_from_receipt:
        cautions.append(say("evidence.other-receipt", then=describe_receipt(reading.receipt)))
    if reading.superseded_by:
        cautions.append(say("reread.superseded-by", other=reading.superseded_by))
    differences = proven.differences
    if keys := [each.key for each in differences if not each.in_receipt]:
        cautions.append(say("evidence.ruling-unproved", keys=[*keys], edition=proven.edition))
    headline = "evidence.events-sound" if differences else "evidence.hand-sound"
    page.say(headline, id=proven.hand, events=proven.events)
    if proven.edition != EDITION:
        compared = "evidence.edition-differs" if differences else "evidence.edition-agrees"
        page.say(compared, edition=proven.edition, today=EDITION)
    for each in differences:
        written, today = map(documents.canonical_json, (each.written, each.today))
        key = "evidence.difference-signed" if each.in_receipt else "evidence.difference-unproved"
        page.say(key, 2, name=each.key, written=written, today=today)
    result: dict[str, Any] = {
        "verified": True,
        "hand": proven.hand,
        "events": proven.events,
        "edition": proven.edition,
        "ruling_edition": EDITION,
        "written_ruling_proved": all(each.in_receipt for each in differences),
        "differences": differences,
        "superseded_by": reading.superseded_by,
    }
    result |= _report_signer(page, proven.checkpoint, proven.signer_confirmed, cautions)
    if decks := reading.hand.decks:
        page.add()
        for says in describe_decks(reading.hand):
            page.add(page.word(says))
        result["decks"] = [summary_of(deck, reading.hand.opening.players) for deck in decks]
    report = reading.report(page.language)
    page.add()
    page.say("evidence.ruling", hand=report.hand, verdict=say(f"verdict.{report.verdict}"))
    page.lines += hand_lines(report, page.language)[1:]  # Its heading would name a source file.
    if report.net is not None and report.verdict is not Verdict.CLEAN:  # A clean hand's is above.
        page.say("evidence.net", net=[f"{name} {signed(net)}" for name, net in report.net.items()])
    return result | {"ruling": reading.result}


def _report_signer(
    page: Page, checkpoint: Checkpoint | None, confirmed: bool, cautions: Sequence[Phrase]
) -> dict[str, Any]:
    signer = checkpoint and fingerprint(checkpoint.key)
    if checkpoint is not None:
        size = f"{checkpoint.size:,}"
        page.say("evidence.checkpoint", number=checkpoint.number, size=size, time=checkpoint.time)
        page.say(f"evidence.{'confirmed' if confirmed else 'unconfirmed'}", signer=signer or "")
    for caution in cautions:
        page.say(caution.key, 0, **caution.values)
    return {
        "checkpoint": checkpoint,
        "signer": signer,
        "signer_confirmed": confirmed,
        "cautions": [page.text(caution.key, **caution.values) for caution in cautions],
    }
