"""Damaged and forged stores and files get a verdict or a plain error, and never verify."""

import random
import shutil
from pathlib import Path

import pytest

import cardspeak
from builders.damaged_proofs import FORMAT_2, frozen_files, trials
from cardspeak.services.evidence.exhibit import verify_evidence
from stores import events_in, sql
from support import EXAMPLES, call

TRIALS = trials(frozen_files())


@pytest.fixture
def store(tmp_path):
    return Path(shutil.copy(FORMAT_2 / "store.sqlite", tmp_path))


@pytest.mark.parametrize("kind", TRIALS)
def test_a_small_run_of_the_fuzzer(kind, tmp_path):
    once_failed = (43, 92, 94, 124, 182) if kind == "pack" else ()
    for number in once_failed or range(5):
        (folder := tmp_path / str(number)).mkdir()
        TRIALS[kind](folder, random.Random(f"{kind} {number}"))


@pytest.mark.parametrize("change", ["hand = CAST(hand AS TEXT)", "pack = CAST(pack AS TEXT)"])
def test_a_value_of_another_type_is_found_and_harms_no_neighbour(store, change):
    sql(store, f"UPDATE packed_hands SET {change} WHERE position = 1")
    assert call("verify", "--store", store).returncode == 1
    ((neighbour,),) = sql(store, "SELECT id FROM hands ORDER BY position LIMIT 1 OFFSET 1")
    with cardspeak.open_store(store) as opened:
        assert verify_evidence(opened.evidence(neighbour)).hand == neighbour


def test_a_wild_position_in_an_index_stalls_no_reader_and_misplaces_no_import(store):
    before = events_in(store)
    sql(store, "INSERT INTO packed_positions VALUES (?, 1)", 2**50)
    with cardspeak.open_store(store) as opened:
        assert opened.history.notification_log.select(len(before) + 1, 10) == []
    new = store.with_name("new.phh")
    new.write_text((EXAMPLES / "clean.phh").read_text().replace("hand = ", "hand = 9"))
    done = call("import", new, "--store", store)
    assert done.returncode == 2 and "is damaged" in done.stderr
    assert call("rebuild", "--store", store).returncode == 0
    assert events_in(store) == before and call("import", new, "--store", store).returncode == 0
