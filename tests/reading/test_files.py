"""Files as users have them: other encodings, other kinds, odd drives, and Windows."""

import csv
import ctypes
import gzip
import os
from types import SimpleNamespace

import pytest

import cardspeak
from cardspeak.formats.wording import locale_language
from support import audit_one, call, json_lines, phh, violations_in, zipped

WALK = ("p3 f", "p1 f")
HAND = phh(*WALK)


def named(name):
    return phh(*WALK, players=[name, "Bo", "Cy"], hand=7)


def test_a_guess_between_encodings_is_told_and_can_be_overruled(tmp_path):
    (tmp_path / "hand.phh").write_bytes(named("小龙").encode("gbk"))
    guessed = call("audit", "hand.phh", "--json", cwd=tmp_path)
    assert all(word in guessed.stderr for word in ("hand.phh", "gb18030", "cp950", "--encoding"))
    told = call("audit", "hand.phh", "--json", "--encoding", "gbk", cwd=tmp_path)
    assert "小龙" in json_lines(told)[0]["net"] and not told.stderr

    assert "gb18030" in call("import", "hand.phh", "--store", "guessed.db", cwd=tmp_path).stderr
    call("import", "hand.phh", "--encoding", "gbk", cwd=tmp_path)
    assert json_lines(call("hands", "--json", cwd=tmp_path))[0]["players"][0] == "小龙"

    with pytest.warns(UnicodeWarning, match="gb18030"):
        list(cardspeak.audit(tmp_path / "hand.phh"))
    assert "小龙" in next(cardspeak.audit(tmp_path / "hand.phh", encoding="gbk")).net
    with (
        cardspeak.open_store(tmp_path / "api.db", write=True) as store,
        pytest.warns(UnicodeWarning),
    ):
        store.import_hands(tmp_path / "hand.phh")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_unicode_is_no_guess(tmp_path, encoding):
    (tmp_path / "hand.phh").write_bytes(named("小龙").encode(encoding))
    done = call("audit", "hand.phh", "--json", cwd=tmp_path)
    assert "小龙" in json_lines(done)[0]["net"] and not done.stderr


def test_a_byte_order_mark_outranks_the_option(tmp_path):
    (tmp_path / "hand.phh").write_bytes(named("小龙").encode("utf-16"))
    assert "小龙" in next(cardspeak.audit(tmp_path / "hand.phh", encoding="big5")).net


@pytest.mark.parametrize("name", ["klingon", "base64", ""])
def test_an_unknown_encoding_is_a_usage_error(tmp_path, name):
    done = call("audit", tmp_path, "--encoding", name)
    assert done.returncode == 2 and "no encoding" in done.stderr


@pytest.mark.filterwarnings("ignore::UnicodeWarning")
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_first_name_that_is_not_ascii_may_come_late(tmp_path, line_end):
    padded = f"{HAND}# {'.' * 100_000}\n"
    text = "".join(f"[{n}]\n{padded}" for n in range(12)) + f"[last]\n{named('陳大文是我的名字')}"
    (tmp_path / "late.phhs").write_bytes(text.replace("\n", line_end).encode("big5"))
    *_, last = cardspeak.audit(tmp_path / "late.phhs")
    assert "陳大文是我的名字" in last.net
    assert last.line == text[: text.index("[last]")].count("\n") + 1


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "PNG picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(range(256)), "picture"),
        (b"%PDF-1.4\n1 0 obj\n<< >>\nendobj\n", "PDF document"),
        (b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n" + bytes(range(256)), "PDF document"),
        (b"Rar!\x1a\x07\x00" + bytes(range(256)), "RAR archive"),
        (b"Rar!\x1a\x07\x01\x00" + bytes(range(256)), "RAR archive"),
        (b"7z\xbc\xaf\x27\x1c\0\x04" + bytes(range(256)), "7Z archive"),
        (gzip.compress(HAND.encode(), mtime=0), "GZ archive"),
        (zipped({"[Content_Types].xml": "<a/>", "xl/workbook.xml": "<a/>"}), "Excel"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600), "Excel"),
        (b"BMW service notes\n", "not a hand history"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_kind_is_named(tmp_path, data, said):
    (tmp_path / "hands.txt").write_bytes(data)
    (report,) = cardspeak.audit(tmp_path / "hands.txt")
    assert report.verdict == "unreadable" and said in report.findings[0].message


def test_every_folder_is_read_on_a_drive_that_has_no_inodes(tmp_path, monkeypatch):
    for folder in ("a", "b", "b/c"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "hand.phh").write_text(HAND)
    (tmp_path / "b" / "up").symlink_to(tmp_path)
    real = os.stat

    def without_inode(*arguments, **options):
        info = real(*arguments, **options)
        return os.stat_result((info.st_mode, 0, *info[2:]))

    monkeypatch.setattr(os, "stat", without_inode)
    assert [report.verdict for report in cardspeak.audit(tmp_path)] == ["clean"] * 3


def test_wildcards_that_the_shell_left_are_expanded(tmp_path):
    (tmp_path / "[2024]").mkdir()
    for name in ("b.phh", "a.phh", "notes.txt"):
        (tmp_path / "[2024]" / name).write_text(HAND)
    done = call("audit", "[2024]/*.phh", "*.ohh", "--json", cwd=tmp_path)
    assert [(line["source"], line["verdict"]) for line in json_lines(done)] == [
        ("[2024]/a.phh", "clean"),
        ("[2024]/b.phh", "clean"),
        ("*.ohh", "unreadable"),
    ]


@pytest.mark.parametrize(
    ("identifier", "language"),
    [(0x0804, "zh-Hans"), (0x0404, "zh-Hant"), (0x0C04, "zh-Hant"), (0x0407, "en")],
)
def test_windows_gives_the_language_of_its_desktop(monkeypatch, identifier, language):
    kernel = SimpleNamespace(GetUserDefaultUILanguage=lambda: identifier)
    with monkeypatch.context() as windows:
        windows.setattr(ctypes, "windll", SimpleNamespace(kernel32=kernel), raising=False)
        windows.setattr("sys.platform", "win32")
        chosen = locale_language({}), locale_language({"LANG": "en_US"})
    assert chosen == (language, "en")


def test_a_spreadsheet_is_saved_whole_and_replaces_only_another(tmp_path):
    (tmp_path / "hand.phh").write_text(named("小龙"))
    arguments = ("audit", "hand.phh", "--csv", "--all")
    for _ in range(2):
        done = call(*arguments, "--out", "found.csv", cwd=tmp_path)
        assert (done.returncode, done.stdout) == (0, "")
    saved = (tmp_path / "found.csv").read_bytes()
    assert saved == call(*arguments, cwd=tmp_path).stdout.encode()
    assert saved.startswith(b"\xef\xbb\xbf") and saved.count(b"\r\n") == saved.count(b"\n")
    assert next(csv.DictReader(saved.decode().splitlines()))["unchecked"] == "payouts"

    assert call(*arguments, "--out", "hand.phh", cwd=tmp_path).returncode == 2
    assert call(*arguments, "--rules", "none", "--out", "found.csv", cwd=tmp_path).returncode == 2
    assert (tmp_path / "hand.phh").read_text() == named("小龙")
    assert (tmp_path / "found.csv").read_bytes() == saved
    assert sorted(path.name for path in tmp_path.iterdir()) == ["found.csv", "hand.phh"]


@pytest.mark.parametrize("rules", ["WSOP 2023", "TDA", "Robert's Rules of Poker", ""])
def test_another_tools_rules_field_is_no_error(rules):
    assert audit_one(phh(*WALK, _rules=rules)).verdict == "clean"


@pytest.mark.parametrize(
    "rules", ["onlin", "Poker Stars", "888", "GG Poker", "house.toml", "taiwan"]
)
def test_a_misspelt_preset_is_an_error(rules):
    (finding,) = audit_one(phh(*WALK, _rules=rules)).findings
    assert finding.rule == "unreadable" and "_rules" in finding.message


@pytest.mark.parametrize(
    ("written", "plain"), [("3e1", "30"), ("3.05E+1", "30.5"), ("305e-1", "30.5")]
)
def test_an_amount_may_have_an_exponent(written, plain):
    ours, theirs = (audit_one(phh(f"p3 cbr {to}", "p1 f", "p2 cc")) for to in (written, plain))
    assert ours.pots and ours.to_json() == theirs.to_json()


@pytest.mark.parametrize(
    ("players", "venue", "accused"),
    [
        (["Ann", "Bo", "Ann"], "Lyra", ["Ann (p3)"]),
        (["Ann", "Bo", "Ann"], "", []),
        (["Anonymous", "Bo", "Anonymous"], "Lyra", []),
        (["Fish", "Fish", "Fish"], "Lyra", []),
    ],
)
def test_one_name_in_two_seats_at_a_venue_is_a_violation(players, venue, accused):
    report = audit_one(phh(*WALK, players=players, venue=venue))
    assert [player for _, player in violations_in(report)] == accused


def test_one_name_in_two_seats_survives_an_export(tmp_path):
    (tmp_path / "hand.phh").write_text(phh(*WALK, players=["Ann", "Bo", "Ann"], venue="Lyra"))
    call("import", "hand.phh", cwd=tmp_path)
    call("export", "--format", "phh", "--extended", "--out", "out", cwd=tmp_path)
    assert [report.verdict for report in cardspeak.audit(tmp_path / "out")] == ["faulty"]
