"""Bundles that 0.3.0 handed out still verify. These files are never made again."""

import random
from pathlib import Path

import msgspec
import pytest
import zstandard

from cardspeak.formats.wording import catalogue
from cardspeak.services.evidence import documents
from cardspeak.services.investigate.bundle_format import Bundle
from support import call, json_lines

FOLDER = Path(__file__).with_name("bundles")


@pytest.mark.parametrize(("rule", "hands"), [("stack-continuity", 2), ("chip-dumping", 150)])
def test_a_bundle_gives_its_finding_again(rule, hands):
    done = call("verify", FOLDER / f"{rule}.json", "--json")
    (result,) = json_lines(done)
    assert (done.returncode, result["verified"], result["derived"]) == (0, True, True)
    assert (result["finding"]["rule"], result["hands"]) == (rule, hands)


def test_a_bundle_from_a_store_is_still_signed():
    bundle, key = FOLDER / "stack-continuity.json", (FOLDER / "key.txt").read_text().strip()
    (result,) = json_lines(call("verify", bundle, "--key", key, "--json"))
    assert result["signer_confirmed"] and (len(result["proved"]), result["unsigned"]) == (2, 0)


@pytest.mark.parametrize(("padding", "says"), [(0, "Unpacked"), (200_000, "2,000,000 facts")])
def test_a_forged_bundle_of_millions_of_facts_is_refused_unplayed(tmp_path, padding, says):
    bundle = msgspec.json.decode((FOLDER / "chip-dumping.json").read_bytes(), type=Bundle)
    records = msgspec.msgpack.decode(zstandard.decompress(bundle.records))
    records["hands"] = [[*records["hands"][0][:3], [b""] * 2_000]] * 1_001
    records["rules"]["padding"] = random.Random(0).randbytes(padding).hex()
    bundle.records = zstandard.compress(msgspec.msgpack.encode(records))
    bundle.sha256 = bundle.digest
    (tmp_path / "forged.json").write_text(documents.write(bundle), encoding="utf-8")
    done = call("verify", tmp_path / "forged.json")
    assert (done.returncode, says in done.stdout + done.stderr) == (1, True)


def test_a_bundle_outlasts_a_new_wording(monkeypatch):
    monkeypatch.setattr("cardspeak.services.investigate.bundle_format.VERSION", "99.0.0")
    monkeypatch.setitem(catalogue("en"), "finding.stack-continuity.vanished", "{player} lost out.")
    done = call("verify", FOLDER / "stack-continuity.json")
    assert done.returncode == 0 and "Cy lost out." in done.stdout
    assert "has vanished" not in done.stdout and "differs and is NOT checked" in done.stdout
