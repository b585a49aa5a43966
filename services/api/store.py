"""`Store`, the facade over a store of hands, which the command line and the Python API share."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Self

from cardspeak.domain.phrases import Phrase, say
from cardspeak.formats.input.detect import Decoding, split_paths
from cardspeak.formats.input.sources import Progress
from cardspeak.formats.input.toml_fields import as_word
from cardspeak.formats.presets import chosen_rules
from cardspeak.formats.report.build import report_unreadable
from cardspeak.formats.report.replay import Replay, replay_lines
from cardspeak.formats.report.types import Report
from cardspeak.formats.schedule import chosen_schedule
from cardspeak.formats.wording import ENGLISH
from cardspeak.projections.receipt import Receipt, receipt_for
from cardspeak.projections.replay import rule_on
from cardspeak.services.access import namesakes, records
from cardspeak.services.access.identity import Tokens
from cardspeak.services.access.stored_hands import find_hand, replay_of
from cardspeak.services.api.auditing import ChosenSchedule, Path, Rules, chosen_language
from cardspeak.services.evidence import documents
from cardspeak.services.evidence.errors import KeyElsewhere
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store import copying, packer
from cardspeak.services.store.abandoned import abandoned_among
from cardspeak.services.store.address import shown
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter, Listing
from cardspeak.services.store.errors import plain_errors, store_error
from cardspeak.services.store.filters import checked_filter
from cardspeak.services.store.importer import Imported, Importer
from cardspeak.services.store.reread import Change, Reread, Rereader

if TYPE_CHECKING:
    from cardspeak.services.evidence.signer import Signer
    from cardspeak.services.evidence.verify_store import Verified
    from cardspeak.services.export.exporter import Exported

Warn = Callable[[Phrase], object]


class Store:
    """A store in a SQLite file or in PostgreSQL. Opening for writing creates a missing store."""

    def __init__(
        self,
        path: Path,
        *,
        write: bool = False,
        warn: Warn = lambda _: None,
        warn_of_encoding: Warn | None = None,
    ) -> None:
        self._location = os.fspath(path)
        self.path, self._write, self._warn = shown(self._location), write, warn
        self._warn_of_encoding = warn_of_encoding or warn
        with plain_errors(self.path):
            self.history = HandHistory(self._location, write=write)
        self.tokens = Tokens(self.history)

    @cached_property
    def signer(self) -> "Signer":
        """The signer. Signing and export code is imported late, so that commands start sooner."""
        from cardspeak.services.evidence.signer import Signer

        return Signer(self.history, self._warn)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.history.close()

    def import_hands(
        self,
        *paths: Path,
        rules: Rules = None,
        lang: str = ENGLISH,
        encoding: str | None = None,
        on_unreadable: Callable[[Report], object] = lambda _: None,
        progress: Progress | None = None,
        jobs: int | None = 1,
    ) -> Imported:
        """Stores the files' hands. `rules` are pinned in each new hand of their game.

        `jobs` processes share the work. None means one for each core, if there is enough of it.
        """
        self._check_writable()
        language = chosen_language(lang)
        decoding = Decoding(encoding, self._warn_of_encoding)
        hands = split_paths([os.fspath(path) for path in paths], progress, decoding)
        with plain_errors(self.path):
            importer = Importer(self.history, chosen_rules(rules), on_commit=self.signer.follow)
            counts = importer.run(
                hands, lambda bad: on_unreadable(report_unreadable(bad, language)), jobs
            )
            self._sign()
        return counts

    def reread(
        self,
        *,
        dry_run: bool = False,
        lang: str = ENGLISH,
        on_change: Callable[[Change], object] = lambda _: None,
        progress: JobProgress | None = None,
    ) -> Reread:
        """Reads each hand's kept text with today's readers, and rules on it by today's edition.

        A dry run only reports what would change, so the store may be open read-only.
        """
        if not dry_run:
            self._check_writable()
        with plain_errors(self.path):
            rereader = Rereader(self.history, chosen_language(lang), dry_run=dry_run)
            counts = rereader.run(on_change, progress)
            if not dry_run:
                self._sign()
        return counts

    def _check_writable(self) -> None:
        if not self._write:
            raise store_error("read-only", path=self.path)

    def _sign(self) -> None:
        try:
            self.signer.checkpoint()
        except KeyElsewhere as unsigned:  # The machine that has the key will sign these events.
            self._warn(unsigned.says)

    def hands(
        self,
        *,
        site: str | None = None,
        player: str | None = None,
        table: str | None = None,
        date: str | None = None,
        since: str | None = None,
        until: str | None = None,
        verdict: str | None = None,
        rule: str | None = None,
        abandoned_after: timedelta | None = None,
    ) -> Iterator[Listing]:
        """With `abandoned_after`, only the live hands that have had no event for that long."""
        wanted = checked_filter(player, table, date, since, until, verdict, rule, site)
        self._check_player(wanted)
        with plain_errors(self.path):
            if abandoned_after is None:
                yield from self.history.catalogue.search(wanted)
                return
            live = list(self.history.catalogue.search(replace(wanted, live=True)))
            abandoned = abandoned_among(self.history, live, abandoned_after)
        yield from (each for each in live if each.id in abandoned)

    def _check_player(self, wanted: Filter) -> None:
        if wanted.player:
            with plain_errors(self.path):
                namesakes.check_one_player(self.history, wanted.player, wanted.site)

    def find(self, hand: str) -> Listing:
        """Finds a hand by its id, by a number that only one hand has, or by the start of its id."""
        return find_hand(self.history, hand)

    def replay(
        self,
        hand: str,
        *,
        at: int | None = None,
        rules: Rules = None,
        schedule: ChosenSchedule = None,
        lang: str = ENGLISH,
    ) -> Report:
        """Returns the hand's report, derived again from its stored events up to event `at`."""
        replay = self.load_replay(hand, at=at, rules=rules, schedule=schedule)
        return replay.report(chosen_language(lang))

    def explain(
        self,
        hand: str,
        *,
        at: int | None = None,
        rules: Rules = None,
        schedule: ChosenSchedule = None,
        lang: str = ENGLISH,
    ) -> str:
        """Returns the hand step by step, as `cardspeak replay` prints it."""
        replay = self.load_replay(hand, at=at, rules=rules, schedule=schedule)
        return "\n".join(replay_lines(replay, chosen_language(lang)))

    def load_replay(
        self,
        hand: str,
        *,
        at: int | None = None,
        rules: Rules = None,
        schedule: ChosenSchedule = None,
    ) -> Replay:
        with plain_errors(self.path):
            replay = replay_of(self.history, self.find(hand), at, chosen_rules(rules))
        return replace(replay, schedule=chosen_schedule(schedule))

    def checkpoint(self) -> str:
        """Returns the log's signed head, as JSON for someone else to keep."""
        with plain_errors(self.path):
            return documents.write(self.signer.checkpoint())

    def evidence(self, hand: str, *, reader: str = "public", player: str | None = None) -> str:
        """Returns an ended hand with its proofs, as JSON. Naming a player makes them the reader."""
        from cardspeak.services.evidence.exhibit import reader_of, write_evidence

        is_auditor = as_word(reader, "reader", ("public", "auditor")) == "auditor"
        listing = self.find(hand)
        with plain_errors(self.path):
            whole = records.view_of(self.history, listing.id)
            sees_all = is_auditor and player is None
            view = whole if sees_all else whole.as_seen_by(reader_of(whole.opening, player))
            document = write_evidence(self.signer, view)
            if others := records.pooled_facts(self.history, listing, whole.facts)[1]:
                self._warn(say("evidence.other-records", others=[*others]))
            return document

    def verify(
        self,
        *,
        against: Path | None = None,
        key: Path | None = None,
        progress: JobProgress | None = None,
    ) -> "Verified":
        """Checks the log's hashes and checkpoints. Raises `Unproven` at the first bad place."""
        from cardspeak.services.evidence import checkpoints, verify_store

        kept = None if against is None else checkpoints.kept_in(os.fspath(against))
        trusted = None if key is None else checkpoints.trusted_fingerprint(os.fspath(key))
        with plain_errors(self.path):
            return verify_store.verify_store(self.history, kept, trusted, progress)

    def changed_rulings(self) -> Iterator[tuple[Listing, Receipt, Receipt]]:
        """Yields each hand whose result has changed, with its stored receipt and today's."""
        for listing in self.hands():
            with plain_errors(self.path):
                stored = self.history.load(listing.id)
            then = stored.latest_receipt
            if then and (today := receipt_for(rule_on(stored.hand))) != then:
                yield listing, then, today

    def export(
        self,
        out: Path,
        format: str = "parquet",
        *,
        site: str | None = None,
        player: str | None = None,
        table: str | None = None,
        date: str | None = None,
        since: str | None = None,
        until: str | None = None,
        anonymize: bool = False,
        key_file: Path | None = None,
        extended: bool = False,
        lang: str = ENGLISH,
        progress: JobProgress | None = None,
        cluster: str | None = None,
    ) -> "Exported":
        """Adds to a folder the hands that it lacks. `progress` gets the count and the total."""
        from cardspeak.services.export.exporter import export

        wanted = checked_filter(player, table, date, since, until, site=site)
        self._check_player(wanted)
        return export(
            self.history,
            self._location,
            out,
            format,
            wanted,
            anonymize=anonymize,
            key_file=key_file,
            extended=extended,
            lang=chosen_language(lang),
            progress=progress,
            cluster=cluster,
        )

    def rebuild(self, progress: JobProgress | None = None) -> "Verified":
        """Drops every derived table, and makes it again from the log."""
        from cardspeak.services.evidence import verify_store

        with plain_errors(self.path):
            return verify_store.rebuild(self.history, progress)

    def pack(self, progress: JobProgress | None = None) -> packer.Packed:
        """Brings the store to format 2, and packs its closed hands. Others may go on using it."""
        self._check_writable()
        with plain_errors(self.path):
            return packer.pack_store(self.history.database, progress)

    def back_up(self, target: Path, progress: JobProgress | None = None) -> None:
        """Copies the store to a new SQLite file."""
        with plain_errors(shown(os.fspath(target))):
            copying.back_up(self.history, os.fspath(target), progress)

    def copy_to(self, target: Path, progress: JobProgress | None = None) -> "Store":
        """Copies the store and its key to an empty database or a new file, and opens the copy."""
        from cardspeak.services.evidence.checkpoints import SigningKey

        with plain_errors(shown(os.fspath(target))):
            copying.copy_store(self.history, os.fspath(target), progress)
        copy = Store(target, write=True, warn=self._warn)
        if self.signer.key_path.exists() and not copy.signer.key_path.exists():
            SigningKey.load(self.signer.key_path).replace(copy.signer.key_path)
        return copy
