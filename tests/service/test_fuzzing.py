"""A short run of benchmarks/fuzz_service.py."""

import runpy

from support import ROOT

SCRIPT = ROOT / "benchmarks" / "fuzz_service.py"


def test_damaged_requests_are_served_or_refused_with_a_reason(tmp_path):
    done = runpy.run_path(str(SCRIPT))["fuzz"](tmp_path / "hands.db", rounds=10, seed=0)
    assert done.problems == []
    for name in ("RecordRequest", "StartNextHandRequest", "Kafka record", "PageEntryCheck"):
        assert done.outcomes[name, "served"] and done.outcomes[name, "refused"], name
