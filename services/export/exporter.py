"""Writes the parts of an export that its folder lacks, or that are out of date."""

import hmac
import os
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path

from cardspeak.formats.input.toml_fields import as_word
from cardspeak.formats.report.types import to_json
from cardspeak.formats.wording import ENGLISH
from cardspeak.services.export import FORMATS
from cardspeak.services.export.folder import Folder, FolderSettings, export_error, open_folder
from cardspeak.services.export.part import LeftOut, PartFiles, PartWriter
from cardspeak.services.export.plan import PartContents, Plan, PlannedPart
from cardspeak.services.export.pseudonyms import Pseudonyms, read_key
from cardspeak.services.runtime.executors import executor_for
from cardspeak.services.runtime.progress import JobProgress
from cardspeak.services.store.application import HandHistory
from cardspeak.services.store.catalogue import Filter
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.store.sqlite import scratch_database
from cardspeak.services.store.store_name import StoreName


@dataclass(slots=True)
class Exported:
    exported: int = 0  #: Hands that this export added.
    already: int = 0  #: Hands that the folder had before.
    live: int = 0  #: Hands that are still being played, and wait for a later export.
    merged: int = 0  #: Further records that agree with one of the folder's hands.
    conflicts: int = 0  #: Further records that contradict one.
    left_out: int = 0  #: Hands that this export or an earlier one left out.
    rewritten: int = 0  #: Parts that were out of date.
    #: The hands that this export left out, each with `id`, `hand`, `source`, `line`, `reason` and
    #: `message`.
    left_out_now: list[LeftOut] = field(default_factory=list)


def export(
    history: HandHistory,
    store: str,
    out: str | os.PathLike[str],
    form: str,
    wanted: Filter,
    *,
    anonymize: bool = False,
    key_file: str | os.PathLike[str] | None = None,
    extended: bool = False,
    lang: str = ENGLISH,
    progress: JobProgress | None = None,
    cluster: str | None = None,
) -> Exported:
    """`store` is the path or URL of `history`, by which a cluster's workers open it too."""
    form = as_word(form, "format", FORMATS)
    if extended and form == "parquet":
        raise export_error("extended")
    key = None if key_file is None else read_key(Path(key_file))
    if not os.fspath(out):
        raise export_error("no-folder")
    with plain_errors(history.address.shown):
        secret = history.secret()
    names = Pseudonyms(key or secret) if anonymize or key else None

    def digest(*values: object) -> str:
        return hmac.digest(secret, to_json(["export", *values]).encode(), "sha256")[:16].hex()

    asked = {name: value for name, value in asdict(wanted).items() if value is not None}
    key_digest = digest(names.name("key", "key")) if names else ""
    settings = FolderSettings(digest(), digest(asked), key_digest)
    wording = lang if form == "parquet" else "extended" if extended else "standard"
    with open_folder(Path(out), settings, form, wording) as folder, scratch_database() as scratch:
        with plain_errors(history.address.shown):
            plan = Plan(history, wanted, folder.written.parts, scratch)
        due, writer = _due(folder, plan), PartWriter(wanted, form, extended, lang, names)
        contents = map(plan.contents, due.values())
        with closing(_write(history, store, writer, contents, cluster)) as written:
            counts = _put_parts(folder, plan, due, written, progress or (lambda *_: None))
        if form == "parquet":
            from cardspeak.services.export.tournaments import tournament_parts  # Slow to load.

            with plain_errors(history.address.shown):
                folder.put_tournaments(tournament_parts(history, wanted, names, lang, digest))
        return counts


def _due(folder: Folder, plan: Plan) -> dict[int, PlannedPart]:
    """The parts to write: new ones, and old ones that lost a file or whose records changed."""
    due = dict(enumerate(plan.parts))
    for index, written in enumerate(folder.written.parts):
        part = due[index].as_written()
        if part.hands != written.hands:
            raise export_error("other-history", path=folder.shown)
        if part.records == written.records and folder.is_whole(written):
            del due[index]
    return due


def _write(
    history: HandHistory,
    store: str,
    writer: PartWriter,
    contents: Iterable[PartContents],
    cluster: str | None,
) -> Generator[PartFiles, None, None]:
    if cluster is None:
        yield from (writer.write(history, each) for each in contents)
        return
    with plain_errors(history.address.shown):
        name = StoreName.of(store, history)
    with closing(executor_for(cluster=cluster)) as executor:
        yield from executor.map(partial(writer.write_from, name, each) for each in contents)


def _put_parts(
    folder: Folder,
    plan: Plan,
    due: dict[int, PlannedPart],
    written_parts: Iterable[PartFiles],
    progress: JobProgress,
) -> Exported:
    parts, counts = folder.written.parts, Exported(live=plan.live)
    before = sum(part.written for part in parts)
    done, total = 0, sum(planned.size for planned in due.values())
    counts.rewritten = sum(index < len(parts) for index in due)
    for (index, planned), new in zip(due.items(), written_parts, strict=True):
        part = planned.as_written()
        part.written, part.conflicts, part.left_out = new.written, new.conflicts, len(new.left_out)
        folder.put_part(index, part, new.files, new.left_out)
        counts.left_out_now += new.left_out
        done += planned.size
        progress(done, total)
    written = sum(part.written for part in parts)
    counts.exported, counts.already = max(0, written - before), min(written, before)
    counts.left_out = sum(part.left_out for part in parts)
    counts.merged = sum(planned.merged for planned in plan.parts)
    counts.conflicts = sum(part.conflicts for part in parts)
    return counts
