import random

import pytest

from serving import Server
from stores import is_postgresql


@pytest.fixture(scope="session")
def server(tmp_path_factory, new_store):
    folder = tmp_path_factory.mktemp("served")
    with Server(folder, store=new_store(folder)) as running:
        yield running
    assert [line for line in running.lines() if line["level"] == "error"] == []


@pytest.fixture
def own_server(tmp_path, new_store):
    """For a test that stops it, or that counts everything in its store."""
    with Server(tmp_path, store=new_store(tmp_path)) as running:
        yield running


@pytest.fixture
def rng(server, seed):
    """Each database gets other random hands, so running on both tries twice as many."""
    return random.Random(2 * seed + is_postgresql(server.store))


@pytest.fixture(scope="module")
def platform(server):
    return server.client(token=server.token)


@pytest.fixture(scope="module")
def auditor(server):
    return server.client("auditor")


@pytest.fixture(scope="module")
def analyst(server):
    return server.client("analyst")
