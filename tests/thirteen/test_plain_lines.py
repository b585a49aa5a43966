"""Hands typed as plain lines."""

import json

import pytest

import cardspeak
from support import call

MEI = "K♥ 9♣ 4♦ / 8♠ 8♦ A♣ 6♥ 2♠ / J♣ J♦ J♠ 3♥ 3♦"
BO = "阿強：2c 5d 7h / Qs Qd Tc 9d 3s / Ah Qh Th 8h 4h"


def audited(text, **options):
    return [json.loads(report.to_json()) for report in cardspeak.audit_text(text, **options)]


def rules_of(line):
    return [finding["rule"] for finding in line["findings"] if finding["rule"] != "no-payouts"]


@pytest.mark.parametrize(
    "mei",
    [
        f"小美：{MEI}",
        f"小美 {MEI}",
        f"1. 小美: {MEI}。",
        f"昨晚的牌：\n\n小美\n{MEI}",
        "小美：Ｋｈ　９ｃ　４ｄ／８ｓ　８ｄ　Ａｃ　６ｈ　２ｓ／Ｊｃ　Ｊｄ　Ｊｓ　３ｈ　３ｄ",
        "小美:K♥️9♣️4♦️|8♠️8♦️A♣️6❤️2♠️|J♣️J♦️J♠️3♥️3♦️",
        "小美 kh9c4d 8s8dac6h2s jcjdjs3h3d",
        "小美：Kh 9c 4d，8s 8d Ac 6h 2s，Jc Jd Js 3h 3d",
        "小美\tKh,9c,4d\t8s,8d,Ac,6h,2s\tJc,Jd,Js,3h,3d",
        "小美：(Kh 9c 4d) (8s 8d Ac 6h 2s) (Jc Jd Js 3h 3d)",
        "小美：Jc Jd Js 3h 3d / 8s 8d Ac 6h 2s / Kh 9c 4d",
        "小美：♥K ♣9 ♦4 / ♠82 ♦8 ♣A ♥6 / J ♣ J ♦ J ♠ 3 ♥ 3 ♦",
        "小美\nKh 9c 4d\n8s 8d Ac 6h 2s\nJc Jd Js 3h 3d",
        "小美：\n頭墩：紅心K 梅花9 方塊4\n中墩：黑桃8 方塊8 梅花A 紅心6 黑桃2\n"
        "尾墩：Jc Jd Js 3h 3d",
        "【小美】\n尾道 Jc Jd Js 3h 3d 葫芦\n中道 8s 8d Ac 6h 2s（对子）\n头道 红桃K、草花9、方片4",
        "小美\n前墩\nKh 9c 4d\n中墩\n8s 8d Ac 6h 2s\n後墩\nJc Jd Js 3h 3d",
        "小美 頭 Kh 9c 4d 中 8s 8d Ac 6h 2s 尾 Jc Jd Js 3h 3d",
        "小美：上墩：Kh 9c 4d；中墩：8s 8d Ac 6h 2s；下墩：Jc Jd Js 3h 3d",
        "小美 第一墩 Kh 9c 4d\n小美 第二墩 8s 8d Ac 6h 2s\n小美 第三墩 Jc Jd Js 3h 3d",
        "小美\r\nTop: Kh 9c 4d\r\nMiddle: 8s 8d Ac 6h 2s\r\nBottom: Jc Jd Js 3h 3d\r",
    ],
)
def test_each_way_of_typing_gives_the_same_hand(mei):
    (line,) = audited(f"{mei}\n{BO}\n")
    assert line["points"] == {"小美": 1, "阿強": -1}, line["findings"]
    assert line["pairs"][0]["results"] == [1, -1, 1]
    assert [*line["rows"]["小美"].values()][:3] == ["high-card", "pair", "full-house"]


@pytest.mark.parametrize(
    "name", ["小王", "上官", "阿中", "梅花姐", "Ashley", "Ah Tong", "莊小姐", "中哥"]
)
@pytest.mark.parametrize("after", ["：", " ", "\n"])
def test_a_name_may_look_like_a_card_or_a_row(name, after):
    (line,) = audited(f"{name}{after}{MEI}\n{BO}")
    assert line["points"] == {name: 1, "阿強": -1}


def test_the_assumed_rules_stand_beside_the_result(tmp_path):
    (tmp_path / "昨晚.txt").write_text(f"小美：{MEI}\n{BO}\n", "utf-8")
    for command in ("audit", "replay"):
        done = call(command, "昨晚.txt", cwd=tmp_path)
        assert done.returncode == 0
        assert "+1" in done.stdout and "The simplest rules are assumed" in done.stdout
        assert "platform" not in done.stdout
        assert "平台" not in call(command, "昨晚.txt", "--lang", "zh-Hant", cwd=tmp_path).stdout
    named = call("audit", "昨晚.txt", "--rules", "taiwan", cwd=tmp_path).stdout
    assert "Rules: taiwan" in named and "assumed" not in named
    assert [path.name for path in tmp_path.iterdir()] == ["昨晚.txt"]


def test_settings_and_totals_are_read_and_the_rules_carry_over(tmp_path):
    text = f"""規則：台灣
        每分 10元

        第1局
        馬牌：紅心K
        小美：{MEI} +2
        {BO} -2

        小美：{MEI}
        {BO}
        結果：小美 +20元，阿強 -20元
        """
    first, second = audited(text)
    assert (first["hand"], first["verdict"], first["net"]["小美"]) == ("1", "clean", "20")
    assert (second["line"], second["owed"]) == (9, {"小美": "-10", "阿強": "10"})
    assert rules_of(second) == ["settlement", "would-explain"]
    (tmp_path / "night.txt").write_text(text, "utf-8")
    call("import", "night.txt", "--store", "hands.db", cwd=tmp_path)
    call("reread", "--store", "hands.db", cwd=tmp_path)
    stored = call("replay", "night", "--store", "hands.db", "--json", cwd=tmp_path)
    assert json.loads(stored.stdout)["owed"] == second["owed"]


def test_a_banker_a_natural_and_a_surrender_need_no_more_than_a_word():
    dragon = "陳：一條龍 2h 3c 4s 5s 6s 7s 8c 9s 10s Jh Qc Ks As"
    (line,) = audited(f"規則：莊家\n小美（莊）：{MEI}\n{dragon}\n阿強：投降")
    assert line["points"] == {"小美": -10, "陳": 13, "阿強": -3}


def test_open_face_is_typed_the_same_way():
    (line,) = audited(f"規則：大菠蘿\n小美：{MEI}\n{BO}")
    assert line["points"] == {"小美": 3, "阿強": -3}


def test_a_joker_points_to_the_rules_that_have_them():
    text = f"小美：{MEI.replace('3♦', '鬼牌')}\n{BO}"
    assert 'use the rules "jokers"' in audited(text)[0]["findings"][0]["message"]
    assert audited(text, rules="jokers")[0]["rows"]["小美"]["back"] == "quads"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        (f"陳：{MEI.replace('9♣', '1♣')}", "1♣"),
        (f"陳：{MEI.replace(' /', '')}", "cannot be told apart"),
        ("陳 頭墩 Kc 9s 4s 頭墩 2h 3c 4c 5c 6c", "cannot be told apart"),
        ("陳先回家了", "not understood"),
        ("馬牌：紅心", "one card"),
        ("結果：小華 +3", "小華"),
    ],
)
def test_a_mistake_names_its_line_and_spoils_no_other_hand(typed, cause):
    wrong, right = audited(f"{BO}\n{typed}\n小美：{MEI}\n\n{BO}\n小美：{MEI}")
    assert (wrong["verdict"], wrong["line"], right["verdict"]) == ("unreadable", 2, "clean")
    assert cause in wrong["findings"][0]["message"]


def test_a_hand_past_the_limit_does_not_stop_the_rest_of_the_file():
    hand = "Mei: Kh9c4d / 8s8dAc6h2s / JcJdJs3h3d\nBo: 2c5d7h / QsQdTc9d3s / AhQhTh8h4h\n"
    reports = cardspeak.audit_text(hand + "# a long note\n".rjust(900, "#") * 300 + hand)
    assert [report.verdict for report in reports] == ["unreadable", "clean"]
