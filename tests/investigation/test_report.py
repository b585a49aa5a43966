"""The report as a lab hands it over: its conclusion, kinds of fraud, rings and evidence."""

import base64
import hashlib
import json
import re
from decimal import Decimal

import msgspec
import pytest
import zstandard

from builders.cash_month import Month
from cardspeak.domain.phrases import say
from cardspeak.formats.wording import LANGUAGES, catalogue, word
from cardspeak.projections import leads
from cardspeak.projections.across.checks import Conclusion, FairnessTest, Lead
from cardspeak.projections.across.rulebook import ACROSS_HANDS
from cardspeak.projections.rulebook import RULE_IDS
from cardspeak.services.evidence import documents
from cardspeak.services.investigate.bundle_format import Bundle
from cardspeak.services.investigate.conclusion import sentences_on
from cardspeak.services.investigate.report import html_report
from cardspeak.services.investigate.summary import summary_lines
from leads.cheats import Dumper
from leads.trials import poker
from support import ROOT, call, json_lines, phh
from tournaments.mtt import Tournament

TABLE = ROOT / "docs" / "examples" / "table.phhs"
NAMES = ["Ann", "Bo", "Cy"]
WRONGLY_PAID = phh("p3 f", "p1 f", finishing_stacks=[1005, 995, 1000], players=NAMES, hand=9)


def text_of(page):
    return re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", page)


def test_a_faulty_hand_is_told_in_words_and_sets_the_exit_status(tmp_path):
    (tmp_path / "one.phh").write_text(WRONGLY_PAID)
    done = call("investigate", "one.phh", "--html", "r.html", "--client", "<A & B>", cwd=tmp_path)
    assert done.returncode == 1 and done.stdout.startswith("The records show faults.")
    assert "wrong payouts: found: 1" in done.stdout and "a biased deal: not testable" in done.stdout
    page = (tmp_path / "r.html").read_text("utf-8")
    parts = re.findall(r'<section id="(\w+)"', page)
    assert parts[:5] == ["conclusion", "owed", "faults", "violations", "leads"]
    assert parts[-1] == "methods" and "&lt;A &amp; B&gt;" in page
    assert hashlib.sha256(WRONGLY_PAID.encode()).hexdigest() in page
    said = json_lines(call("audit", "one.phh", "--json", cwd=tmp_path))[0]["findings"][0]
    assert said["message"] in page and "Players are owed 10 in all" in page
    ids = {*RULE_IDS, *(rule.id for rule in ACROSS_HANDS)}
    assert [each for each in ids if "-" in each and each in text_of(page).split()] == []
    quiet = call("investigate", "one.phh", "--json", cwd=tmp_path)
    assert (quiet.returncode, quiet.stdout) == (1, "") and "faulty in themselves" in quiet.stderr


def test_an_unknown_currency_is_not_added_to_play_money(inquire):
    hand = Month(1, "", range(1, 2), 2).hands[0].replace(" USD", "")
    signs = enumerate(["", "¥", "¥"], 1)
    hands = [hand.replace("$", sign).replace("Hand #", f"Hand #{n}") for n, sign in signs]
    assert {row.currency: row.hands for row in inquire(*hands).rake} == {"": 1, "XXX": 2}


def test_every_kind_of_fraud_has_a_name():
    kinds = [rule.id for rule in ACROSS_HANDS if rule.severity != "note"]
    assert [kind for kind in kinds if f"fraud-name.{kind}" not in catalogue("en")] == []


def test_a_test_that_could_not_have_seen_a_cheat_is_no_plain_all_clear(inquire, monkeypatch):
    blind = say("leads.would-not-show", how="")
    conclusion = Conclusion("chip-dumping", [say("inquiry.none")], detects=[blind])
    monkeypatch.setattr(leads, "conclude", lambda run: [conclusion])
    found = inquire(WRONGLY_PAID, phh("p3 f", "p1 f", players=NAMES), phh("p3 f", players=NAMES))
    said = {says.key: word(says, "en") for says in sentences_on(found)}
    assert "chip dumping" in said["conclusion.weak"] and "excess rake" in said["conclusion.partly"]
    results = {each.rule: each.result.key for each in found.frauds}
    assert (results["chip-dumping"], results["hand-play"]) == ("fraud.weak", "fraud.not-found")


def test_excess_rake_is_not_added_up_under_a_position(inquire):
    names = ["Small Blind", "Big Blind", "Dealer"]
    play = "p3 cbr 100", "p1 f", "p2 cc", "d db 2c7d9h", "p2 cc", "p3 cbr 100", "p2 f"
    raked = {"players": names, "venue": "Ignition", "finishing_stacks": [995, 900, 1005]}
    found = inquire(*(phh(*play, hand=number, **raked) for number in (1, 2)))
    assert [row.name for row in found.excess["player"]] == ["Dealer #1", "Dealer #2"]


def lead_on(player, other=None, rule="chip-dumping"):
    words = say("inquiry.none")
    return Lead(rule, words, "", player, 1, words, 1, 1e-9, 1e-6, [], other)


def test_leads_that_share_players_are_one_ring_whose_money_adds_up(inquire, monkeypatch):
    found = [lead_on("Ann", "Bo"), lead_on("Ed", "Flo"), lead_on("Di", "Bo"), lead_on("Gus")]
    conclusion = Conclusion("chip-dumping", leads=found)
    conclusion.tests.append(FairnessTest(say("leads.aces"), 2210, 13, 10, 0.95, 0.34))
    monkeypatch.setattr(leads, "conclude", lambda run: [conclusion])
    robbery = ["p3 cbr 30", "p1 cc", "p2 cbr 200", "p3 f", "p1 f"]
    result = inquire(
        phh(*robbery, players=NAMES, currency="USD"),
        phh("p3 cbr 40", "p1 f", "p2 f", players=NAMES, currency="USD"),
        phh(*robbery, players=["Cy", "Bo", "Gus"], currency="USD"),  # Bo has no partner here.
        phh("p3 f", "p1 f", players=["Di", "Bo", "Cy"], currency="EUR"),
    )
    ring, other = result.rings
    assert (ring.players, other.players, other.money) == (["Ann", "Bo", "Di"], ["Ed", "Flo"], [])
    dollars, euros = ring.money
    flows = [(flow.giver, flow.taker, flow.amount) for flow in dollars.flows]
    assert flows == [("Ann", "Bo", 30), (None, "Bo", 20), ("Ann", None, 5)]
    assert [(loss.player, loss.hands, loss.amount) for loss in dollars.losses] == [("Cy", 2, 15)]
    assert (dollars.won, euros.currency, euros.won) == (15, "EUR", 0)
    assert [line.get("ring") for line in result.findings("en")][-4:] == [1, 2, 1, None]
    assert next(result.notes("en"))["money"][0]["losses"][0]["amount"] == Decimal(15)
    for language in LANGUAGES:
        page = "".join(html_report(result, [], language))
        summary = "\n".join(summary_lines(result, language, all_gaps=False))
        assert page.count('class="flows"') == 2 and "+0.95" in page and "+0.95" in summary


def bundles_of(tmp_path, *arguments):
    call("investigate", *arguments, "--evidence", tmp_path / "bundles", "--jobs", 1)
    return sorted((tmp_path / "bundles").iterdir())


def verified(path, *options):
    done = call("verify", path, "--json", *options)
    (result,) = json_lines(done)
    assert done.returncode == (0 if result["verified"] else 2 if "derived" in result else 1)
    return result


def forged(path, **changes):
    """The bundle with some fields changed, and its digest made to fit."""
    bundle = documents.convert(Bundle, json.loads(path.read_text("utf-8")) | changes)
    bundle.sha256 = bundle.digest
    (copy := path.with_suffix(".forged")).write_text(documents.write(bundle), "utf-8")
    return copy


def test_a_bundle_from_files_gives_its_violation_again_and_cannot_be_changed(tmp_path):
    stacks, button = bundles_of(tmp_path, TABLE, "--html", tmp_path / "r.html")
    result = verified(stacks)
    assert result["derived"] and verified(button)["derived"] and result["proved"] == []
    assert result["sha256"] in (tmp_path / "r.html").read_text("utf-8")
    assert "no signature covers: 2" in call("verify", stacks).stdout
    assert "nothing in this bundle is signed" in verified(stacks, "--key", "ab" * 32)["cause"]
    accusing = result["finding"] | {"player": "Bo"}
    assert "do not give the finding" in verified(forged(stacks, finding=accusing))["cause"]
    for excuse in {"derivable": False}, {"release": "9"}:
        unchecked = verified(forged(stacks, finding=accusing, **excuse))
        assert not unchecked["derived"] and not unchecked["verified"]
    for change in {"message": "Bo stole it.", "p_value": 0.5}, {"hand": "7"}:
        reworded = forged(stacks, finding=result["finding"] | change)
        assert "do not give the finding" in verified(reworded)["cause"]
    unwritable = json.loads(stacks.read_text("utf-8")) | {"release": "\ud800"}
    (damaged := tmp_path / "damaged.json").write_text(json.dumps(unwritable))
    assert not verified(damaged)["verified"]
    assert not verified(forged(stacks, records="AAAA"))["verified"]
    stacks.write_text(stacks.read_text("utf-8").replace("930", "900"), "utf-8")
    assert "has been changed" in verified(stacks)["cause"]


def test_an_earlier_releases_bundle_is_held_to_its_kind_and_values(tmp_path, monkeypatch):
    stacks, _ = bundles_of(tmp_path, TABLE)
    bundle = json.loads(stacks.read_text("utf-8"))
    reworded = {"finding": bundle["finding"] | {"message": "Bo stole it."}}
    for release in bundle["release"], "0.2.0", "99":
        assert not verified(forged(stacks, release=release, **reworded))["verified"]
    monkeypatch.setattr("cardspeak.services.investigate.bundle_format.VERSION", "98.0.0")
    done = call("verify", forged(stacks, **reworded))
    assert done.returncode == 0 and "Bo stole it" not in done.stdout
    assert bundle["values"]["began"] == "930"
    for change in {"kind": "finding.stack-continuity.moved"}, {"values": {"began": "900"}}:
        assert not verified(forged(stacks, **change))["verified"]
    swollen = base64.b64encode(zstandard.compress(bytes(50 << 20))).decode()
    assert "1 MiB" in verified(forged(stacks, records=swollen))["cause"]


def test_a_bundle_from_a_store_proves_its_hands(stored, tmp_path):
    text = TABLE.read_text("utf-8")
    store = stored(text)
    key = json_lines(call("key", "--store", store, "--json"))[0]["key"]
    stacks, button = bundles_of(tmp_path, "--store", store)
    store.unlink()
    result = verified(stacks, "--key", key)
    assert result["derived"] and len(result["proved"]) == 2 and result["signer_confirmed"]
    assert not verified(stacks, "--key", "ab" * 32)["verified"]
    proofs = json.loads(button.read_text("utf-8"))["proofs"]
    assert "not the one that was signed" in verified(forged(stacks, proofs=proofs))["cause"]
    bundle = json.loads(stacks.read_text("utf-8"))
    twice = verified(forged(stacks, proofs=bundle["proofs"][:1] * 2))
    assert (len(twice["proved"]), twice["unsigned"]) == (1, 1)
    assert any("no signature covers: 1" in caution for caution in twice["cautions"])
    records = msgspec.msgpack.decode(zstandard.decompress(base64.b64decode(bundle["records"])))
    records["hands"][0][0][4] = "another table"
    relabelled = base64.b64encode(zstandard.compress(msgspec.msgpack.encode(records))).decode()
    assert "not the one that was signed" in verified(forged(stacks, records=relabelled))["cause"]


def test_a_leads_bundle_gives_the_lead_again(tmp_path):
    (tmp_path / "hands.phhs").write_text(poker(Dumper("raise-then-fold", 0.3))(4, 150))
    result = verified(bundles_of(tmp_path, tmp_path / "hands.phhs")[0])
    assert result["derived"] and result["finding"]["other"] == "Bo" and result["hands"] == 150


@pytest.mark.parametrize("fraud", ["lost-at-move", "short-prize"])
def test_a_tournaments_bundle_has_its_summary_and_schedule(tmp_path, monkeypatch, fraud):
    monkeypatch.setattr(leads, "conclude", lambda run: [])
    tournament = Tournament(1, players=12, fraud=fraud)
    texts = {"hands.txt": tournament.text(), "summary.txt": tournament.summary()}
    for name, text in (texts | {"terms.toml": tournament.schedule()}).items():
        (tmp_path / name).write_text(text, "utf-8")
    files = [tmp_path / name for name in texts]
    bundles = bundles_of(tmp_path, *files, "--schedule", tmp_path / "terms.toml")
    assert bundles and all(verified(each)["derived"] for each in bundles)
