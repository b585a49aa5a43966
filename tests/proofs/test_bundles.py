"""Bundles that 0.3.0 handed out still verify. These files are never made again."""

from pathlib import Path

import pytest

from cardspeak.formats.wording import catalogue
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


def test_a_bundle_outlasts_a_new_wording(monkeypatch):
    monkeypatch.setattr("cardspeak.services.investigate.bundle_format.VERSION", "99.0.0")
    monkeypatch.setitem(catalogue("en"), "finding.stack-continuity.vanished", "{player} lost out.")
    done = call("verify", FOLDER / "stack-continuity.json")
    assert done.returncode == 0 and "Cy lost out." in done.stdout
    assert "has vanished" not in done.stdout and "differs and is NOT checked" in done.stdout
