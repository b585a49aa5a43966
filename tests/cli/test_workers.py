"""An audit on several cores says what it says on one, and ends cleanly however it is stopped."""

import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from builders.site_hands import LAYOUTS, written
from cardspeak.services.runtime.cores import cpu_quotas, usable_cores
from serving import Server, walked
from support import CASES, call, command, environment, eventually, phh, run

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it looks for workers in /proc")

HAND = phh("p3 f", "p1 f")
WORKER_DIED = "a worker process ended with status -9"


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """Every format, as a large file, as small ones and in an archive, with bad input between."""
    folder = tmp_path_factory.mktemp("mixed")
    cases = sorted(path for path in CASES.rglob("*") if path.suffix in (".phh", ".toml"))
    kinds = [HAND, phh("p3 f"), phh("p3 cbr 11"), "variant = ["]
    (folder / "a.phhs").write_text("".join(f"[{n}]\n{kinds[n % 4]}\n" for n in range(900)))
    for layout in LAYOUTS:
        hands = [written(layout, number=str(number)) for number in range(1, 41)]
        (folder / f"b-{layout.__name__}").write_text("\n\n".join(hands), "utf-8")
    (folder / "c-empty").touch()
    (folder / "d-binary").write_bytes(bytes(range(256)) * 100)
    with zipfile.ZipFile(folder / "e.zip", "w") as archive:
        for case in cases:
            archive.write(case, case.relative_to(CASES))
    return folder


@pytest.mark.parametrize("form", [["--json"], ["--csv"], ["--rules", "taiwan", "--lang", "zh-TW"]])
def test_workers_change_no_byte_of_the_output(mixed, form):
    one, three = (run("audit", mixed, "missing", *form, "--jobs", jobs) for jobs in (1, 3))
    assert (three.stdout, three.stderr, three.returncode) == (one.stdout, one.stderr, 2)
    assert one.stdout.count("\n") > 500


def test_the_longer_tasks_of_a_default_audit_keep_every_hand_in_order(tmp_path):
    numbers = [str(n) for n in range(40_000)]
    (tmp_path / "hands.phhs").write_text("".join(f"[{n}]\n{HAND}\n" for n in numbers))
    lines = run("audit", tmp_path, "--json").stdout.splitlines()
    assert [json.loads(line)["hand"] for line in lines] == numbers


def test_a_sample_is_of_the_whole_audit_and_not_of_each_part(tmp_path):
    (tmp_path / "open.phhs").write_text("".join(f"[{n}]\n{phh('p3 f')}\n" for n in range(1000)))
    done = run("audit", tmp_path, "--jobs", 2)
    assert done.stdout.count(": undetermined\n") == 5
    assert "995" in done.stdout


@on_linux
def test_an_audit_is_whole_where_no_process_can_be_started(mixed, monkeypatch):
    def refuse():
        refusals.append(1)
        raise BlockingIOError

    refusals = []
    monkeypatch.setattr(os, "fork", refuse)
    one, two = (call("audit", mixed, "--json", "--jobs", jobs) for jobs in (1, 2))
    assert refusals and (two.stdout, two.stderr) == (one.stdout, one.stderr)


@pytest.mark.parametrize("jobs", ["0", "61", "two"])
def test_a_count_of_jobs_that_cannot_be_is_refused(jobs):
    done = run("audit", CASES, "--jobs", jobs)
    assert (done.returncode, done.stdout) == (2, "")
    assert "--jobs: must be" in done.stderr


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    path = tmp_path_factory.mktemp("large") / "hands.phhs"
    path.write_text(f"[1]\n{HAND}\n" * 60_000)
    return path


def children_of(process):
    listed = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()
    return [int(pid) for pid in listed.split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def wait_until_ended(workers):
    eventually(lambda: not any(map(is_running, workers)), 30)


@pytest.fixture
def auditing(large):
    """An audit that has two workers, and that cannot finish until its output is read."""
    with subprocess.Popen(
        command("audit", "--json", large, "--jobs", 2),
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment(),
        start_new_session=True,
    ) as process:
        try:
            while len(workers := children_of(process)) < 2:
                assert process.stdout.read1()
            yield process, workers
            wait_until_ended(workers)
        finally:
            process.kill()


@on_linux
def test_ctrl_c_ends_it_quietly(auditing):
    process, _ = auditing
    os.killpg(process.pid, signal.SIGINT)  # As a terminal does, to the workers too.
    assert (process.communicate()[1], process.returncode) == (b"", 130)


@on_linux
def test_a_closed_pipe_ends_it_quietly(auditing):
    process, _ = auditing
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == (b"", 141)


@on_linux
def test_a_dead_worker_is_an_error_and_not_a_shorter_audit(auditing):
    process, workers = auditing
    os.kill(workers[0], signal.SIGKILL)
    errors = process.communicate()[1].decode()
    assert (process.returncode, errors.count("\n")) == (2, 1)
    assert WORKER_DIED in errors


@on_linux
def test_workers_do_not_outlive_a_killed_audit(auditing):
    process, _ = auditing
    process.kill()
    assert process.communicate()[1] == b""


@on_linux
def test_a_server_searches_in_a_worker_of_low_priority_that_does_not_outlive_it(tmp_path):
    with Server(tmp_path) as server:
        walked(server.client())
        assert list(server.client("analyst").hands(verdict="clean"))
        lists = Path(f"/proc/{server.process.pid}/task").glob("*/children")
        children = [int(pid) for each in lists for pid in each.read_text().split()]
        assert max(os.getpriority(os.PRIO_PROCESS, pid) for pid in children) > os.nice(0)
        server.stop(signal.SIGKILL)
        wait_until_ended(children)


@on_linux
@pytest.mark.parametrize(
    ("size", "cores", "expected"), [("large", 2, 2), ("large", 1, 0), ("small", 2, 0)]
)
def test_by_default_only_a_large_audit_has_workers_and_one_a_core(large, size, cores, expected):
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    if usable_cores() < cores:
        pytest.skip("it needs two cores")
    with subprocess.Popen(
        [
            "taskset",
            "-c",
            allowed,
            *command("audit", "--json", large if size == "large" else CASES),
        ],
        stdout=subprocess.PIPE,
        env=environment(),
    ) as process:
        seen = set()
        for _ in range(40):
            if process.stdout.read(1 << 15):
                seen.update(children_of(process))
        process.stdout.close()
    assert len(seen) == expected


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "max 100000\n"}, []),
        ("0::/", {"cpu.max": "150000 100000\n"}, [2]),
        ("0::/a/b", {"a/b/cpu.max": "max 100000\n", "a/cpu.max": "50000 100000\n"}, [1]),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, []),
        (
            "4:memory:/x\n3:cpu,cpuacct:/docker/x",
            {
                "cpu,cpuacct/cpu.cfs_quota_us": "300000\n",
                "cpu,cpuacct/cpu.cfs_period_us": "100000\n",
            },
            [3],
        ),
    ],
)
def test_a_container_s_share_of_the_cores_is_read(tmp_path, membership, files, quotas):
    for name, text in (files | {"cgroup": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(cpu_quotas(tmp_path / "cgroup", tmp_path)) == quotas
