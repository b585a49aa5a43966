import pytest

from stream.topics import Stream


@pytest.fixture
def stream(kafka, tmp_path):
    with Stream(kafka.address(), tmp_path) as own:
        yield own
