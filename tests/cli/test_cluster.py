"""`--cluster`, on a real Dask scheduler and two worker processes on loopback."""

from contextlib import closing
from functools import partial

import pytest
from distributed import LocalCluster

from cardspeak.services.export import plan
from cardspeak.services.investigate import inputs
from cardspeak.services.runtime.executors import executor_for
from investigation.room import Table, as_phhs
from support import call


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as running:
        yield running


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("hands"), Table()
    table.play(20)
    table.stacks["Cy"] -= 9
    table.play(20, showdown=True)
    (folder / "hands.phhs").write_text(as_phhs(table.hands), "utf-8")
    assert call("import", "hands.phhs", cwd=folder).returncode == 0
    return folder


@pytest.mark.parametrize(
    "command",
    [("audit", "hands.phhs", "--json"), ("investigate", "hands.phhs"), ("investigate", "--json")],
)
def test_a_cluster_changes_no_byte_of_the_output(cluster, folder, command, monkeypatch):
    monkeypatch.setattr(inputs, "CHUNK_EVENTS", 300)
    alone = call(*command, "--jobs", 1, cwd=folder)
    shared = call(*command, "--cluster", cluster.scheduler_address, cwd=folder)
    assert (shared.stdout, shared.returncode) == (alone.stdout, alone.returncode)
    assert "Cy" in alone.stdout


def test_a_cluster_exports_the_same_files(cluster, folder, monkeypatch):
    monkeypatch.setattr(plan, "PART_HANDS", 15)
    export = partial(call, "export", "--format=phh", "--anonymize", cwd=folder)
    assert export("--out=alone").returncode == 0
    assert export("--out=shared", "--cluster", cluster.scheduler_address).returncode == 0
    alone, shared = (
        {path.name: path.read_bytes() for path in (folder / name).glob("*.phhs")}
        for name in ("alone", "shared")
    )
    assert shared == alone and len(alone) == 3


def test_a_worker_that_dies_costs_only_its_task(cluster, tmp_path):
    # The task is pickled by reference, so it is made of functions that a worker can import.
    marker = tmp_path / "died"
    die_once = (
        f"__import__('os').path.exists({str(marker)!r}) or "
        f"[open({str(marker)!r}, 'w'), __import__('os').kill(__import__('os').getpid(), 9)]"
    )
    tasks = [partial(abs, -1), partial(eval, die_once, {}), partial(abs, -3)]
    with closing(executor_for(cluster=cluster.scheduler_address)) as executor:
        assert list(executor.map(tasks)) == [1, True, 3]
    assert marker.exists()


def test_an_address_that_is_no_scheduler_is_an_error(folder):
    done = call("audit", "hands.phhs", "--cluster", "nonsense://", cwd=folder)
    assert done.returncode == 2 and "cannot reach a Dask scheduler" in done.stderr
