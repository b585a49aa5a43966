"""Every reader, on damaged copies of the samples. `benchmarks/fuzz.py` tries many more."""

from random import Random

import pytest

import cardspeak
from builders import damaged_files as files
from builders.mixed_site_hands import single_draw, stud_showdown
from builders.site_hands import ohh, pokernow, pokerstars, written
from cardspeak.formats.input.detect import read_text
from support import audit_one
from tournaments.samples import OWNERS, STARS, all_in

SAMPLES = files.hand_samples()
SUMMARY = STARS.format(9, 6)


@pytest.mark.parametrize("reader", SAMPLES)
def test_a_damaged_file_always_gets_a_verdict(reader):
    rng = Random(6)
    for _ in range(120):
        files.audited(files.damaged(rng.choice(SAMPLES[reader]), rng), rng)


@pytest.mark.parametrize("kind", ["schedule", "rules"])
def test_a_damaged_setting_is_used_or_refused_at_its_line(kind, tmp_path):
    rng, samples, hands = Random(6), files.setting_samples()[kind], files.hands_for_settings()
    texts = [files.damaged(rng.choice(samples), rng) for _ in range(80)]
    assert {bool(files.try_setting(kind, text, tmp_path, hands)) for text in texts} == {True, False}


def test_a_deck_that_a_hand_was_not_dealt_from_never_passes():
    rng, texts = Random(6), [stud_showdown(), single_draw(), files.with_fantasyland()]
    assert "faulty" in [files.with_a_wrong_deck(text, rng).verdict for text in texts * 20]


@pytest.mark.parametrize(
    ("text", "word", "lookalike"),
    [
        (written(pokerstars), "RIVER", "RİVER"),
        (written(pokerstars), "*** TURN", "*** FIRſT TURN"),
        (stud_showdown(), "4th", "fıfth"),
        (single_draw(), "Bo: stands pat", "*** FıRST DRAW ***\nBo: stands pat"),
    ],
    ids=range(4),
)
def test_a_letter_that_only_folds_to_an_english_one_is_not_understood(text, word, lookalike):
    report = audit_one(text.replace(word, lookalike))
    assert any(lookalike[:7] in finding.message for finding in report.findings)


@pytest.mark.parametrize("stack", ["1,000", "1.000", "1 000,00", "1'000.0", "1.000.00"])
def test_thousands_may_be_parted_by_any_mark(stack):
    (record,) = read_text(written(pokerstars).replace("(1000 in", f"({stack} in"), "hand")
    assert record.opening.stacks == (1000, 1000, 1000)


def test_more_chips_than_can_be_stored_are_not_bought(tmp_path):
    path = tmp_path / "hand.txt"
    path.write_text(all_in(f"Cy re-buys and receives {'9' * 15},000,000 chips for $10"))
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as store:
        assert store.import_hands(path).imported == 1
        assert "re-buys" in store.replay("1").findings[-1].message


@pytest.mark.parametrize("layout", [ohh, pokernow])
def test_a_time_with_an_offset_is_turned_to_utc(layout):
    text = written(layout).replace("T14:", "T22:").replace('Z"', '+08:00"').replace("Z,", "+08:00,")
    (record,) = read_text(text, "hand")
    assert "+08:00" in text
    assert (record.opening.details.time, record.opening.details.zone) == ("14:15:30", "UTC")


@pytest.mark.parametrize("lost", [written(pokerstars), OWNERS["Winamax"].format(9), SUMMARY])
def test_what_lost_its_first_line_is_not_taken_for_part_of_a_summary(lost):
    summaries = []
    text = SUMMARY + lost.partition("\n")[2]
    (error,) = read_text(text, "text", summaries.append)
    assert error.line > SUMMARY.count("\n")
    assert [len(each.summary.places) for each in summaries] == [3]


def test_a_summary_pasted_from_a_web_page_is_read():
    summaries = []
    assert not list(read_text(OWNERS["Winamax"].replace(" - ", " – "), "text", summaries.append))
    assert [each.number for each in summaries] == ["9"]


@pytest.mark.parametrize("heading", ["name,front,middle,back,points", "玩家,頭墩,中墩,尾墩,分數"])
@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_spreadsheet_of_thirteen_is_read_with_its_headings(heading, separator):
    rows = SAMPLES["plain lines"][-1].partition("\n")[2]
    quoted = rows.replace("Bo,2c 5d 7h", '"Bo","2c 5d 7h"').replace("-1", '"-1",')
    report = audit_one(f"{heading}\n{quoted},,,,\n".replace(",", separator))
    assert (report.verdict, report.thirteen.points) == ("clean", {"Mei": 1, "Bo": -1})
