import pytest

import cardspeak
from support import CASES


@pytest.fixture
def store(tmp_path):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as opened:
        yield opened


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture(scope="session")
def cases(tmp_path_factory):
    with cardspeak.open_store(tmp_path_factory.mktemp("cases") / "hands.db", write=True) as opened:
        opened.import_hands(CASES)
        yield opened
