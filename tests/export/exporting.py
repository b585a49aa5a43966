"""Short ways to fill a store, export it and read the export back."""

import json
import re
import warnings
from collections import deque
from decimal import Decimal
from functools import cache

import duckdb
from pokerkit import HandHistory

import cardspeak
from support import CORPUS, ROOT

TABLES = ("hands", "players", "actions", "pots", "findings", "thirteen_pairs", "open_face_turns")
# The manual's queries: the one in the analyst's guide, and then those of its example file.
QUERIES = [
    *re.findall(r"(?s)```sql\n(.*?)```", (ROOT / "docs/guide-analyst.md").read_text("utf-8")),
    *(ROOT / "docs/examples/queries.sql").read_text("utf-8").split(";")[:-1],
]


def add(store, folder, *texts):
    """Each text from a file of its own."""
    for text in texts:
        path = folder / f"input-{len(list(folder.glob('input-*')))}.txt"
        path.write_text(text, "utf-8")
        assert store.import_hands(path).unreadable == 0


def short_real_files():
    """Most of the corpus's odd features, and few of its hands."""
    paths = (path for folder in ("sites", "ohh") for path in (CORPUS / folder).rglob("*"))
    return sorted(path for path in paths if path.is_file() and path.stat().st_size < 4000)


@cache
def _duckdb():
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


def query(folder, sql):
    return _duckdb().execute(re.sub(r"'(?=\w+/\*)", f"'{folder}/", sql)).fetchall()


def everything(folder):
    """Every table's rows, in one order."""
    return {name: query(folder, f"FROM '{name}/*.parquet' ORDER BY ALL") for name in TABLES}


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def result(report):
    """All that must survive a round trip. Decimals are equal whatever their places."""
    pots = [
        (p.amount, p.eligible, p.won and {n: a for n, a in p.won.items() if a}) for p in report.pots
    ]
    found = sorted(
        (f.rule, f.severity, f.player or "") for f in report.findings if f.severity != "note"
    )
    figures = (report.net, report.rake, report.owed, report.showdown_order)
    return report.verdict, report.status, pots, found, figures


def ids_in(folder, form):
    if form == "ohh":
        lines = [
            line
            for path in sorted(folder.glob("*.ohh"))
            for line in path.read_text("utf-8").split("\n")
        ]
        return [json.loads(line)["ohh"]["_id"] for line in lines if line]
    lines = [
        line
        for path in sorted(folder.glob("*.phhs"))
        for line in path.read_text("utf-8").split("\n")
    ]
    return [json.loads(line.removeprefix("_id = ")) for line in lines if line.startswith("_id = ")]


def read_back(store, folder, form, **options):
    """The export's counts and reports, once each report is shown to equal the store's."""
    counts = store.export(folder, form, **options)
    reports, ids = list(cardspeak.audit(folder)), ids_in(folder, form)
    assert len(reports) == counts.exported
    for hand, report in zip(ids, reports, strict=True):
        assert result(report) == result(store.replay(hand)), report.hand
    assert {hand.id for hand in counts.left_out_now}.isdisjoint(ids)
    assert counts.exported + counts.left_out + counts.merged == len(list(store.hands()))
    return counts, reports


def check_with_pokerkit(folder, reports):
    """It takes no rake, and has its own way with odd chips."""
    histories = []
    with warnings.catch_warnings(action="ignore"):
        for path in sorted(folder.glob("*.phhs")):
            with path.open("rb") as file:
                histories += HandHistory.load_all(file)
        for history, report in zip(histories, reports, strict=True):
            (state,) = deque(history, maxlen=1)
            assert not state.status, history
            if report.net is None:
                continue
            chip = Decimal(1).scaleb(min(net.as_tuple().exponent for net in report.net.values()))
            if coarse := [f for f in report.findings if f.rule == "odd-chip"]:
                chip = max(chip, min(filter(None, history.blinds_or_straddles)) * len(coarse))
            chip = max(chip, Decimal(rules_chip(history)))
            odd = chip * sum(len(pot.won) - 1 for pot in report.pots)
            for theirs, ours in zip(state.payoffs, report.net.values(), strict=True):
                assert -odd <= theirs - ours <= report.rake + odd, history


def rules_chip(history):
    rules = history.user_defined_fields.get("_rules")
    return rules.get("chip", 0) if isinstance(rules, dict) else 0
