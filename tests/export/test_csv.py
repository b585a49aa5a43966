"""`audit --csv`."""

import csv
import io

from support import CASES, EXAMPLES, json_lines, phh, run


def rows(done):
    assert done.stdout.startswith("\ufeffsource,hand,")
    assert done.stdout.endswith("\r\n")
    return list(csv.DictReader(io.StringIO(done.stdout[1:], newline="")))


def test_there_is_a_row_for_each_finding():
    keys = ("rule", "severity", "player", "message")
    done = run("audit", CASES, "--csv", "--lang", "zh-Hant")
    audit = run("audit", CASES, "--json", "--lang", "zh-Hant")
    assert done.returncode == audit.returncode
    assert [[row[key] for key in ("hand", "verdict", *keys)] for row in rows(done)] == [
        [hand["hand"], hand["verdict"], *(found[key] or "" for key in keys)]
        for hand in json_lines(audit)
        for found in hand["findings"]
    ]


def test_a_name_stays_the_text_that_it_is(tmp_path):
    guarded = ["=1+1", "+1", "-2+3", "@SUM(A1)", "＝1", "'q", "007", "1e5", "3/4", "1" * 16]
    plain = ["陳小美", 'a,"b"', "x=1", "2009", "4ever"]
    for number, name in enumerate(guarded + plain):
        text = phh("p3 cbr 11", players=["Ann", "Bo", name])
        (tmp_path / f"h{number:02}.phh").write_text(text, "utf-8")
    found = [row for row in rows(run("audit", tmp_path, "--csv")) if row["severity"] == "violation"]
    assert [row["player"] for row in found] == [f"'{name}" for name in guarded] + plain
    assert not [cell for row in found for cell in row.values() if cell.startswith(tuple("=+-@"))]


def test_all_adds_the_hands_with_no_finding_and_bad_input_has_its_row(tmp_path):
    clean = EXAMPLES / "clean.phh"
    assert rows(run("audit", clean, "--csv")) == []
    (tmp_path / "bad.phh").write_text("variant = [")
    done = run("audit", clean, tmp_path / "bad.phh", "--csv", "--all")
    assert done.returncode == 2
    assert [(row["verdict"], row["rule"]) for row in rows(done)] == [
        ("clean", ""),
        ("unreadable", "unreadable"),
    ]
    assert run("audit", clean, "--csv", "--json").returncode == 2
