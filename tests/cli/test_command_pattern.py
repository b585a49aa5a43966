"""What every command does alike, and what each does when the machine lets it down."""

import errno
import json
import os
import subprocess
from types import SimpleNamespace

import pytest

import cardspeak
from cardspeak.services.cli.main import COMMANDS
from cardspeak.services.runtime.logs import json_log
from support import EXAMPLES, after, call, command, environment, json_lines, phh, run

READERS = [
    ["hands"],
    ["replay", "1"],
    ["investigate"],
    ["export", "--format", "phh", "--out", "out"],
    ["checkpoint"],
    ["evidence", "1"],
    ["verify"],
    ["key"],
    ["rebuild"],
    ["pack"],
    ["backup", "--out", "copy.db"],
    ["copy", "--to", "copy.db"],
    ["token", "list"],
    ["token", "revoke", "x"],
]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("job", READERS, ids=" ".join)
def test_a_missing_store_is_an_error_in_the_reader_s_language_and_makes_nothing(job, here):
    for done, name in (
        (call(*job, "--lang", "zh-TW"), "cardspeak.db"),
        (call("--lang", "zh-TW", *job, CARDSPEAK_STORE="set.db"), "set.db"),
        (call(*job, "--store", "given.db", CARDSPEAK_STORE="set.db", LANG="zh_TW"), "given.db"),
    ):
        assert (done.returncode, done.stdout) == (2, "")
        assert done.stderr.startswith(f"cardspeak: {name} 沒有資料庫")
    assert "cannot be empty" in call(*job, "--store", "").stderr
    assert list(here.iterdir()) == []


@pytest.mark.parametrize("name", ["relay", "consume"])
def test_a_worker_must_be_told_its_store(name):
    assert "required: --store" in call(name, "--kafka", "127.0.0.1:9092").stderr


@pytest.mark.parametrize("name", COMMANDS)
def test_a_wrong_flag_gets_the_command_s_own_usage(name):
    done = call(name, "--no-such-flag")
    assert done.returncode == 2 and done.stderr.startswith(f"usage: cardspeak {name} ")


@pytest.mark.parametrize("job", READERS[0:1] + READERS[2:4], ids=lambda job: job[0])
def test_dates_that_no_hand_could_have_are_refused(job):
    call("import", EXAMPLES)
    assert "is not a date" in call(*job, "--date", "3/4/2026").stderr
    assert "No date is both" in call(*job, "--since", "2026-03", "--until", "2026-02-28").stderr
    assert call(*job, "--since", "2026-03-15", "--until", "2026-03").returncode == 0


def test_a_store_is_not_taken_for_forged_evidence():
    call("import", EXAMPLES)
    assert json_lines(call("backup", "--out", "copy.db", "--json"))[0]["path"] == "copy.db"
    done = call("verify", "copy.db")
    assert done.returncode == 2 and "Give it with --store" in done.stderr


@pytest.mark.parametrize(
    ("trouble", "status", "says"),
    [
        (KeyboardInterrupt, 130, ""),
        (BrokenPipeError, 141, ""),
        (MemoryError, 2, "not enough memory"),
        (ZeroDivisionError, 2, "a fault in cardspeak"),
    ],
)
def test_an_audit_that_breaks_off_never_exits_as_if_a_hand_were_faulty(
    trouble, status, says, monkeypatch
):
    def fails(*_):
        raise trouble

    monkeypatch.setattr("cardspeak.services.cli.audit.split_paths", fails)
    monkeypatch.setattr("sys.excepthook", lambda *_: None)
    done = call("audit", EXAMPLES)
    assert done.returncode == status and says in done.stderr


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
def test_output_to_a_full_disk_is_an_error():
    with open("/dev/full", "w") as full:  # noqa: PTH123
        job = command("audit", EXAMPLES, "--json")
        done = subprocess.run(job, stdout=full, stderr=subprocess.PIPE, env=environment())
        assert done.stderr == b"cardspeak: The job was not finished: No space left on device.\n"
        assert done.returncode == subprocess.run(job, stdout=full, stderr=full).returncode == 2


def with_files_up_to(size, *arguments):
    limited = after(f"ulimit -f {size // 512}", command(*arguments))
    settings = environment(PYTHONDONTWRITEBYTECODE="1")
    return subprocess.run(limited, capture_output=True, text=True, env=settings)


def test_a_write_that_fails_leaves_the_last_file_and_the_store_whole(here):
    (here / "long.phh").write_text(phh("p3 f", "p1 f", hand=1) + "# a note\n" * 5_000)
    call("import", "long.phh")
    call("evidence", "1", "--out", "hand.json")
    before = {path.name for path in here.iterdir()}
    for job in (
        ["evidence", "1", "--reader", "auditor", "--out", "hand.json"],
        ["backup", "--out", "copy.db"],
        ["import", EXAMPLES],
    ):
        done = with_files_up_to(40_000, *job)
        assert done.returncode == 2 and done.stderr.count("\n") == 1, done.stderr
    assert json.loads((here / "hand.json").read_text())["ruling"]["verdict"] == "clean"
    with cardspeak.open_store("cardspeak.db") as store:
        assert store.verify().hands == 1
    assert {path.name for path in here.iterdir()} == before


def test_a_closed_standard_error_costs_the_output_nothing():
    closed = after("exec 2>&-", command("audit", EXAMPLES, "--json", "--rules", "live"))
    done = subprocess.run(closed, stdout=subprocess.PIPE, env=environment())
    assert done.returncode == 1 and len([*map(json.loads, done.stdout.splitlines())]) == 4


def test_a_log_that_cannot_be_written_stops_nothing(monkeypatch):
    written = []

    def write(line):
        written.append(json.loads(line)["event"])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("sys.stderr", SimpleNamespace(write=write))
    json_log().info("first")
    json_log().error("second")
    assert written == ["first", "second"]


def test_a_replay_loads_nothing_that_signs():
    call("import", EXAMPLES)
    loaded = run("replay", "1002", PYTHONPROFILEIMPORTTIME="1").stderr
    assert "eventsourcing" in loaded and "cryptography" not in loaded
