"""Exporting again, pseudonyms, and the command itself."""

import json
import os
import re
import shutil
import stat
import subprocess
import sys

import pytest

import cardspeak
from builders.site_hands import ggpoker, pokerstars, written
from cardspeak.services.export import plan
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1.hand_pb2 import Details
from export.exporting import add, everything, files_in, ids_in, query
from serving import Server, dealt, holdem, thirteen_dealt, walked
from support import EXAMPLES, ROOT, call, environment, phh

FORMATS = ("parquet", "phh", "ohh")
ANNS = written(pokerstars)
BOS = ANNS.replace("to Ann [As Ah]", "to Bo [8c 4s]")


def hands(*numbers):
    return "\n".join(phh("p3 f", "p1 f", hand=number) for number in numbers)


def contents(folder, form):
    return everything(folder) if form == "parquet" else sorted(ids_in(folder, form))


def check_equals_a_fresh_export(store, out, form="parquet", **options):
    fresh = out.with_name("fresh")
    shutil.rmtree(fresh, ignore_errors=True)
    store.export(fresh, form, **options)
    assert contents(out, form) == contents(fresh, form)


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(plan, "PART_HANDS", 2)


@pytest.mark.parametrize("form", FORMATS)
def test_a_second_export_adds_only_what_is_new(form, store, tmp_path, out, small_parts):
    assert store.export(out, form).exported == 0
    add(store, tmp_path, hands(1, 2, 3))
    assert store.export(out, form).exported == 3
    before = files_in(out)
    counts = store.export(out, form)
    assert (counts.exported, counts.already, files_in(out)) == (0, 3, before)
    add(store, tmp_path, hands(3, 4))
    counts = store.export(out, form)
    assert (counts.exported, counts.already, counts.rewritten) == (1, 3, 0)
    assert [path.name for path in before if path.read_bytes() != before[path]] == ["notes.json"]
    check_equals_a_fresh_export(store, out, form)


class Killed(BaseException):
    pass


def test_an_export_that_dies_between_files_is_completed_by_the_next(
    store, tmp_path, monkeypatch, small_parts
):
    add(store, tmp_path, hands(1, 2, 3))
    replace = os.replace
    deaths = (0, 1, 4, 7, 8, 14)  # The notes come first, then twice six tables and the notes again.
    for last in deaths:
        renames = iter(range(last))

        def dying(*paths, renames=renames):
            if next(renames, None) is None:
                raise Killed
            replace(*paths)

        with monkeypatch.context() as patch, pytest.raises(Killed):
            patch.setattr(os, "replace", dying)
            store.export(tmp_path / f"out-{last}")
    add(store, tmp_path, hands(4, 5))
    store.export(tmp_path / "whole")

    def written_to(name):
        return [content for _, content in sorted(files_in(tmp_path / name).items())]

    for last in deaths:
        store.export(tmp_path / f"out-{last}")
        assert written_to(f"out-{last}") == written_to("whole")


def test_a_lost_file_is_written_again(store, tmp_path, out, small_parts):
    add(store, tmp_path, hands(1, 2, 3))
    store.export(out)
    (out / "actions" / "part-000001.parquet").unlink()
    counts = store.export(out)
    assert (counts.exported, counts.rewritten) == (0, 1)
    check_equals_a_fresh_export(store, out)


def test_a_live_hand_waits_until_it_ends(tmp_path, out):
    with Server(tmp_path) as server, cardspeak.open_store(server.store) as store:
        client = server.client()
        first = dealt(client, holes=["2s2h", "3s3h", "4s4h"])
        thirteen_dealt(client)
        walked(client)
        last = dealt(client, holes=["2s2h", "3s3h", "4s4h"])
        for form in FORMATS:
            counts = store.export(out, form)
            assert (counts.exported, counts.live) == (1, 3)
        assert query(out, "SELECT cards FROM 'players/*.parquet'") == [
            ("As Ah",),
            ("Ks Kh",),
            ("Qs Qh",),
        ]
        assert not [path for path in out.glob("part-*") if "2s" in path.read_text()]
        for live, hand in ((2, last), (1, first)):
            hand.record(poker.Fold(seat=2), poker.Fold(seat=0))
            hand.close(poker.Payout(seat=1, amount=10))
            for form in FORMATS:
                counts = store.export(out, form)
                assert (counts.exported, counts.live, counts.rewritten) == (1, live, 0)
        (out / "hands" / "part-000001.parquet").unlink()
        for form in FORMATS:
            assert store.export(out, form).already == 3
            check_equals_a_fresh_export(store, out, form)


def test_a_live_hand_counts_once_with_a_record_that_was_imported_before_it_ended(tmp_path, out):
    def opening(number, *stacks):
        return holdem(*stacks, details=Details(site="Club", number=number, date="2024"))

    about = {"players": ["Ann", "Bo", "Cy"], "venue": "Club", "year": 2024, "holes": ["????"] * 3}
    with Server(tmp_path) as server, cardspeak.open_store(server.store) as store:
        client = server.client()
        early = dealt(client, opening=opening("1"))
        list(client.import_hands([phh("p3 f", "p1 f", hand=n, **about) for n in (1, 2, 3)]))
        assert store.export(out).exported == 3
        early.record(poker.Fold(seat=2), poker.Fold(seat=0))
        early.close(poker.Payout(seat=1, amount=10))
        walked(client, opening=opening("2"))
        walked(client, opening=opening("3", (1000, 1000, 990)))
        counts = store.export(out)
        assert (counts.exported, counts.merged, counts.conflicts) == (1, 2, 1)
        assert store.export(out).rewritten == 0
        check_equals_a_fresh_export(store, out)
    sql = "FROM 'hands/*.parquet' JOIN 'players/*.parquet' USING (hand_id) SELECT hand, cards"
    assert query(out, f"{sql} WHERE player = 'Ann' AND NOT conflict ORDER BY 1") == [
        ("1", "As Ah"),
        ("2", "As Ah"),
        ("3", None),
    ]


def test_a_sites_record_and_its_copy_in_another_format_count_once(store, tmp_path, out):
    add(store, tmp_path, ANNS)
    store.export(tmp_path / "copy", "phh")
    store.export(out)
    assert store.import_hands(tmp_path / "copy").imported == 1
    counts = store.export(out)
    assert (counts.exported, counts.already, counts.merged) == (0, 1, 1)
    check_equals_a_fresh_export(store, out)


def test_records_of_one_hand_count_once_whenever_they_come(store, tmp_path, out):
    add(store, tmp_path, BOS[: BOS.index("*** TURN")], hands(1))
    store.export(out)
    add(store, tmp_path, ANNS)
    counts = store.export(out)
    assert (counts.exported, counts.already, counts.merged, counts.rewritten) == (0, 2, 1, 1)
    add(store, tmp_path, written(pokerstars, to=80))
    counts = store.export(out)
    assert (counts.exported, counts.conflicts, counts.rewritten) == (1, 1, 0)
    cut, _, whole, other = (hand.id for hand in store.hands())
    columns = "hand_id, status, records, conflict, contradicts"
    assert query(
        out, f"SELECT {columns} FROM 'hands/*.parquet' WHERE hand = '7001' ORDER BY conflict"
    ) == [
        (whole, "settled", [cut, whole], False, None),
        (other, "settled", [other], True, cut),
    ]
    cards = dict(
        query(out, f"SELECT player, cards FROM 'players/*.parquet' WHERE hand_id = '{whole}'")
    )
    assert (cards["Ann"], cards["Bo"]) == ("As Ah", "8c 4s")
    check_equals_a_fresh_export(store, out)


def test_a_re_deal_under_the_void_deals_number_is_a_hand_of_its_own(new_store, tmp_path, out):
    same = {"hand": 5, "venue": "Club", "year": 2024}
    void, again = phh("d misdeal other", **same), phh("p3 f", "p1 f", _redeal_of=5, **same)
    with cardspeak.open_store(new_store(tmp_path), write=True) as store:
        add(store, tmp_path, void)
        store.export(out)
        add(store, tmp_path, again)
        counts = store.export(out)
    assert (counts.exported, counts.already, counts.conflicts) == (1, 1, 0)
    sql = "SELECT status, redeal_of FROM 'hands/*.parquet' WHERE NOT conflict ORDER BY 1"
    assert query(out, sql) == [("settled", "5"), ("void", None)]


def test_a_filter_finds_a_player_whom_only_a_later_record_names(store, tmp_path, out):
    text = written(ggpoker)
    add(store, tmp_path, text.replace("Ann", "Hero"), text, hands(1))
    assert store.export(out, player="Ann").exported == 1
    assert ("Ann",) in query(out, "SELECT player FROM 'players/*.parquet'")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"player": "p1"}, "other filters"),
        ({"anonymize": True}, "anonymized differently"),
        ({"format": "ohh", "anonymize": True}, "anonymized differently"),
        ({"lang": "zh-Hant"}, "--lang en"),
        ({"format": "phh", "extended": True}, "other form"),
        ({"extended": True}, "only for PHH and"),
        ({"format": "csv"}, "parquet, phh, ohh"),
        ({"key_file": "nowhere"}, "cannot be read"),
    ],
)
def test_a_folder_of_other_data_is_refused(options, message, store, tmp_path, out):
    add(store, tmp_path, hands(1))
    store.export(out)
    store.export(out, "phh")
    add(store, tmp_path, hands(2))
    before = files_in(out)
    with pytest.raises(cardspeak.CardspeakError, match=message):
        store.export(out, **options)
    assert files_in(out) == before


def test_another_store_an_older_backup_and_a_second_writer_are_refused(store, cases, tmp_path, out):
    def refused(source, message, folder=out):
        with pytest.raises(cardspeak.CardspeakError, match=message):
            source.export(folder)

    add(store, tmp_path, hands(1))
    store.back_up(tmp_path / "backup.db")
    add(store, tmp_path, hands(2))
    store.export(out)
    refused(cases, "another store")
    with cardspeak.open_store(tmp_path / "backup.db", write=True) as backup:
        add(backup, tmp_path, hands(3))
        refused(backup, "backup")
    notes = out / ".cardspeak-export"
    add(store, tmp_path, hands(4))
    assert store.export(out, progress=lambda *_: refused(store, "Another export")).exported == 1
    (notes / "notes.json").write_text("{")
    refused(store, "damaged")
    shutil.rmtree(notes)
    refused(store, "no notes")
    refused(store, "cannot be exported to", tmp_path / "input-0.txt")


def test_files_are_their_owners_alone_and_named_by_no_users_text(store, tmp_path, out):
    add(
        store, tmp_path, phh("p3 f", "p1 f", hand="../../a", table="/b", players=["..", "c/d", "e"])
    )
    for form in FORMATS:
        assert store.export(out, form).exported == 1
    for path in (out, *out.rglob("*")):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600)
        assert path.is_dir() or re.fullmatch(r"part-000001\.\w+|lock|notes\.json", path.name)


def test_no_name_is_left_anywhere(store, tmp_path, out):
    names = ["Zorro", "陳小美", "Quill"]
    texts = {
        "venue": "Zorro's",
        "table": "Zorro 1",
        "_tournament": "Zorro Cup",
        "currency": "Zorro",
    }
    texts |= {"time": "when Zorro came", "time_zone": "Zorro/Home", "_redeal_of": "Zorro-1"}
    folder = tmp_path / "Zorro"
    folder.mkdir()
    (folder / "Zorro-Quill.phh").write_text(
        phh("p3 f # Zorro", "p1 f", players=names, finishing_stacks=[1005, 995, 1000], **texts),
        "utf-8",
    )
    add(
        store,
        folder,
        phh("p3 cbr 11", players=names, hand="Quill's hand"),
        phh(variant="Zorro special", players=names),
        ANNS.replace("Ann", "Zorro").replace("*** FLOP", "Quill waves to Zorro\n*** FLOP"),
        (EXAMPLES / "thirteen-dispute.toml").read_text("utf-8").replace("Mei", "Zorro"),
    )
    store.import_hands(folder / "Zorro-Quill.phh")
    options = {"anonymize": True, "player": "Zorro"}
    told = [store.export(out, form, extended=form == "phh", **options) for form in FORMATS]
    assert [counts.exported for counts in told] == [5, 3, 3]
    texts = [
        content.decode() for path, content in files_in(out).items() if path.suffix != ".parquet"
    ]
    assert not re.search("(?i)zorro|quill|陳", repr([everything(out), told, texts]))

    store.export(tmp_path / "plain", player="Zorro")
    totals = (
        "SELECT count(*), sum(net), sum(owed) FROM 'players/*.parquet' GROUP BY player ORDER BY ALL"
    )
    assert query(out, totals) == query(tmp_path / "plain", totals)
    found = query(out, "SELECT player, message FROM 'findings/*.parquet' WHERE rule = 'payout'")
    assert len(found) == 2 and all(player in message for player, message in found)


def test_pseudonyms_follow_the_key(store, tmp_path):
    def pseudonyms(source, name, **options):
        source.export(tmp_path / name, anonymize=True, **options)
        return query(tmp_path / name, "SELECT DISTINCT player FROM 'players/*.parquet' ORDER BY 1")

    key = tmp_path / "key"
    with cardspeak.open_store(tmp_path / "other.db", write=True) as other:
        add(store, tmp_path, hands(1, 2))
        add(other, tmp_path, hands(1, 2))
        own = pseudonyms(store, "a")
        assert len(own) == 3 and own == pseudonyms(store, "b")
        assert not set(own) & set(pseudonyms(other, "c"))
        key.write_text("short\n")
        with pytest.raises(cardspeak.CardspeakError, match="guessed"):
            pseudonyms(store, "d", key_file=key)
        key.write_text("0123456789abcdef\n")
        assert own != pseudonyms(store, "d", key_file=key) == pseudonyms(other, "e", key_file=key)


def test_the_manuals_commands(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    block = re.search(r"(?s)```sh\n(.*?)```", (ROOT / "docs/guide-analyst.md").read_text("utf-8"))[
        1
    ]
    lines = [line.partition(" >")[0].split()[1:] for line in block.splitlines()]
    _, tables, shared, findings = (call(*line, cwd=tmp_path) for line in lines)
    assert (tables.returncode, tables.stdout) == (0, "Hands added to tables: 4.\n")
    assert (shared.returncode, findings.returncode) == (0, 1)
    assert (tmp_path / "findings.csv").read_text("utf-8").startswith("\ufeffsource")
    assert "hand 1004" in shared.stdout and "express them: 2." in shared.stdout
    again = json.loads(call(*lines[2], "--json", cwd=tmp_path).stdout)
    assert (again["exported"], again["already"], again["left_out"]) == (0, 2, 2)
    refused = call(*lines[1], "--since", "2020", "--lang", "zh-Hant", cwd=tmp_path)
    assert refused.returncode == 2 and "篩選條件" in refused.stderr


def test_text_formats_load_no_heavy_library(cases, out):
    code = (
        "import sys; from cardspeak.services.cli.main import main; main(sys.argv[1:]);"
        " sys.exit(bool({'arro3', 'numpy', 'scipy'} & sys.modules.keys()))"
    )
    arguments = ("export", "--store", cases.path, "--format", "ohh", "--out", out)
    subprocess.run([sys.executable, "-c", code, *arguments], env=environment(), check=True)
    assert (out / "part-000001.ohh").exists()
