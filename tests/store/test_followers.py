"""The log and followers' positions, through the public interface of `eventsourcing`."""

import pytest
from eventsourcing.persistence import Tracking

import cardspeak
from support import write_walks


@pytest.fixture
def history(new_store, tmp_path):
    path = write_walks(tmp_path / "hands.phhs", (1, 2))
    with cardspeak.open_store(new_store(tmp_path), write=True) as store:
        assert store.import_hands(path).imported == 2
        yield store.history


def test_the_notification_log_gives_every_event_with_no_gap(history):
    log, size = history.notification_log, history.recorder.max_notification_id()
    everything = log.select(1, 100)
    assert [each.id for each in everything] == list(range(1, size + 1))
    first_hand = history.events_of(everything[0].originator_id.hex)
    assert list(map(history.mapper.to_domain_event, log.select(1, len(first_hand)))) == first_hand
    assert log.select(2, 100, stop=4, inclusive_of_start=False) == everything[2:4]
    receipts = log.select(None, 100, topics=["cardspeak.v1.Receipt"])
    assert [each.id for each in receipts] == [len(first_hand), size]
    assert log.select(size + 1, 100) == []


def test_a_position_is_kept_as_release_0_2_0_kept_it_and_may_go_back(history):
    followers = history.followers
    assert followers.max_tracking_id("relay") is None
    followers.insert_tracking(Tracking("relay", 9))
    followers.insert_tracking(Tracking("relay", 4), settings={"end": 7})
    assert followers.has_tracking_id("relay", 4)
    assert not followers.has_tracking_id("relay", 5)
    assert history.settings.load(["follower relay", "end"]) == {"follower relay": 4, "end": 7}
