"""A page of the catalogue is what sifting every listing would give, as stored or newest first."""

import random

import pytest

import cardspeak
from cardspeak.services.store import catalogue as indexes
from cardspeak.services.store.catalogue import Filter
from support import many, phh

DAYS = [{}, {"year": 2025}, {"year": 2026, "month": 1}]
DAYS += [{"year": 2026, "month": month, "day": day} for month in (1, 2) for day in (1, 9)]
DATES = [None, None, "2025", "2026", "2026-01", "2026-01-09", "2026-02-05", "2027"]


def matches(listing, wanted):
    day = listing.date
    return (
        wanted.player in (None, *listing.players)
        and wanted.rule in (None, *listing.rules)
        and wanted.table in (None, listing.table)
        and wanted.verdict in (None, listing.verdict)
        and wanted.number in (None, listing.hand)
        and (not wanted.date or day.startswith(wanted.date))
        and (not wanted.since or day >= wanted.since)
        and (not wanted.until or "" < day[: len(wanted.until)] <= wanted.until)
    )


def when_played(entry):
    position, listing = entry
    return listing.date, listing.date and listing.time, position


@pytest.mark.parametrize("most_sorted", [indexes.MOST_SORTED, 10])
def test_hands_stored_out_of_date_order_are_all_found(
    new_store, tmp_path, monkeypatch, most_sorted
):
    monkeypatch.setattr(indexes, "MOST_SORTED", most_sorted)  # With 10, these filters are common.
    rng, path = random.Random(1), tmp_path / "hands.phhs"
    hands = [
        phh(
            *("p3 f", "p1 f"),
            hand=n,
            table=rng.choice("TU"),
            players=rng.sample("ABCDE", 3),
            finishing_stacks=rng.choice([[995, 1005, 1000], [1005, 995, 1000]]),
            time=rng.choice(["09:30:00", "21:00:00"]),
            **rng.choice(DAYS),
        )
        for n in range(40)
    ]
    path.write_text(many(hands))
    with cardspeak.open_store(new_store(tmp_path), write=True) as store:
        assert store.import_hands(path).imported == 40
        catalogue = store.history.catalogue
        everything = catalogue.page(Filter(), 0, 40)
        for _ in range(120):
            wanted = Filter(
                player=rng.choice([None, "A"]),
                rule=rng.choice([None, "payout"]),
                table=rng.choice([None, None, "T"]),
                verdict=rng.choice([None, None, "faulty"]),
                number=rng.choice([None, None, None, "7"]),
                **{name: rng.choice(DATES) for name in rng.sample(["date", "since", "until"], 2)},
            )
            due = [each for each in everything if matches(each[1], wanted)]
            for newest_first in (False, True):
                found = catalogue.page(wanted, 0, 3, newest_first=newest_first)
                if found:
                    found += catalogue.page(wanted, found[-1][0], 40, newest_first=newest_first)
                newest = sorted(due, key=when_played, reverse=True)
                assert found == (newest if newest_first else due), wanted
