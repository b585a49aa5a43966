"""A mended reader's reading of a stored hand supersedes the old one, and is never a conflict."""

import re
from contextlib import contextmanager
from dataclasses import asdict
from decimal import Decimal
from unittest.mock import patch

import pytest
from msgspec.structs import replace

import cardspeak
from builders.site_hands import LAYOUTS, Deal, ipoker, pokerstars, wpn
from cardspeak.domain.facts import HandClosed, UnsupportedHand
from cardspeak.formats import presets
from cardspeak.formats.input.records import RawHands, Record
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.access.views import View
from cardspeak.services.evidence.exhibit import verify_evidence
from cardspeak.v1 import events_pb2 as pb
from proofs import outsider
from serving import Server
from support import EXAMPLES, call, json_lines, phh

HAND = pokerstars(Deal())


def opening_with(**changes):
    return lambda record: replace(
        record, facts=[replace(record.opening, **changes), *record.facts[1:]]
    )


def details_with(**changes):
    return lambda record: opening_with(details=replace(record.opening.details, **changes))(record)


def unsupported(record):
    opening = UnsupportedHand(record.opening.details, record.opening.players, "hold'em")
    return replace(record, facts=[opening, HandClosed()], lines=lambda: [record.line] * 2)


def other_number(record):
    return replace(details_with(number="70")(record), hand="70", key="70")


def other_everything(record):
    record = details_with(site="Stars")(other_number(other_names(record)))
    return replace(record, text=f"{record.text}\n\nHand #2:\n")


def other_names(record):
    return opening_with(players=tuple(name.upper() for name in record.opening.players))(record)


MISREADINGS = {
    "game": unsupported,
    "site": details_with(site="Stars"),
    "number": other_number,
    "players": other_names,
    "preset": opening_with(rules=presets.preset("live")),
    "all of those, and where the text ends": other_everything,
}


@contextmanager
def readers_that(misread):
    """Every format's reader, as it was before somebody mended it."""
    true = RawHands.read

    def read(raw_hands):
        for each in true(raw_hands):
            is_fresh = isinstance(each, Record) and not any(each is done for done in seen)
            seen.append(misread(each) if is_fresh else each)
            yield seen[-1]

    seen = []
    with patch.object(RawHands, "read", read):
        yield


def saved(path, *texts):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n\n".join(texts) + "\n\n", "utf-8")
    return path


def counted(counts):
    return {name: count for name, count in asdict(counts).items() if count}


@pytest.fixture
def store(tmp_path):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as opened:
        yield opened
        opened.verify()  # Which also makes every index again, and compares it.


@pytest.fixture
def file(tmp_path):
    return saved(tmp_path / "one.txt", HAND)


def misimport(store, misread, *files, **options):
    with readers_that(misread):
        store.import_hands(*files, **options)
    return list(store.hands())


@pytest.mark.parametrize("again", ["import", "reread"])
@pytest.mark.parametrize("mistake", MISREADINGS)
def test_a_better_reading_supersedes_the_old(store, file, mistake, again):
    (old,) = misimport(store, MISREADINGS[mistake], file)
    if again == "import":
        assert counted(store.import_hands(file)) == {"superseded": 1}
    else:
        assert counted(store.reread()) == {"hands": 1, "superseded": 1}
    (new,) = store.hands()
    assert (new.hand, new.verdict, new.conflict, new.version_of) == ("7001", "clean", False, None)
    assert store.replay("7001").to_json() == next(cardspeak.audit(file)).to_json()
    assert store.find(old.id).superseded_by == new.id
    assert new.id in store.explain(old.id) and old.id in store.explain("7001")
    assert counted(store.import_hands(file)) == {"duplicates": 1}
    assert counted(store.reread()) == {"hands": 1, "unchanged": 1}


def test_every_format_is_read_again_from_its_kept_text(store, tmp_path):
    files = [
        saved(tmp_path / f"{n}.txt", layout(Deal(number=f"80{n}")))
        for n, layout in enumerate(LAYOUTS)
    ]
    count = len(misimport(store, details_with(table="Misread"), *files, EXAMPLES))
    assert counted(store.reread()) == {"hands": count, "superseded": count}
    audited = [report.to_json() for report in cardspeak.audit(*files, EXAMPLES)]
    assert [store.replay(listing.id).to_json() for listing in store.hands()] == audited
    assert counted(store.import_hands(*files, EXAMPLES)) == {"duplicates": count}


def test_readings_may_go_back_and_forth_on_either_database(tmp_path, file, new_store):
    with cardspeak.open_store(new_store(tmp_path), write=True) as store:
        ids = []
        for misread in (other_names, replace, other_names, replace):
            (listing,) = misimport(store, misread, file)
            assert misimport(store, misread, file) == [listing]
            ids.append(listing.id)
        assert len(set(ids)) == 4
        assert all(store.history.catalogue.record_ids(each) == ids[::-1] for each in ids)
        before = list(store.hands())
        assert store.verify().hands == store.rebuild().hands == 1
        with store.copy_to(tmp_path / "copy.db") as copy:
            assert list(copy.hands()) == list(store.hands()) == before


@pytest.mark.parametrize(
    "altered",
    [pokerstars(Deal(river="4d")), pokerstars(Deal(winner="Cy")), HAND.replace("(1000", "(900", 1)],
    ids=["river", "winner", "stack"],
)
def test_another_text_under_the_same_number_still_conflicts(store, file, tmp_path, altered):
    misimport(store, other_names, file)
    counts = store.import_hands(saved(tmp_path / "two.txt", altered))
    assert (counts.imported, counts.conflicts, counts.superseded) == (1, 1, 0)
    assert sorted(listing.conflict for listing in store.hands()) == [False, True]


def test_another_player_s_export_does_not_conflict_with_an_outdated_reading(store, file, tmp_path):
    (old,) = misimport(store, other_names, file)
    bo_s = saved(tmp_path / "bo.txt", HAND.replace("Dealt to Ann [As Ah]", "Dealt to Bo [5s 4h]"))
    assert counted(store.import_hands(bo_s)) == {"imported": 1}
    first, second = store.hands()
    assert (first.version_of, second.version_of, second.conflict) == (None, first.id, False)
    assert store.history.catalogue.record_ids(old.id) == [first.id, second.id, old.id]


def test_two_records_that_are_now_read_alike_become_one(store, file, tmp_path):
    spaced = saved(tmp_path / "spaced.txt", HAND.replace("\n", "\n\n", 1))
    store.import_hands(file)

    def spacing_matters(record):
        return other_names(record) if "\n\n" in record.text else record

    kept, old = misimport(store, spacing_matters, spaced)
    assert old.conflict
    store.reread()
    assert list(store.hands()) == [kept]
    assert store.find(old.id).superseded_by == kept.id


def test_a_file_first_taken_in_the_wrong_encoding_is_superseded(store, tmp_path):
    file = tmp_path / "gbk.txt"
    file.write_bytes(f"{pokerstars(Deal(ann='小龙'))}\n\n".encode("gbk"))
    store.import_hands(file, encoding="cp950")
    assert counted(store.import_hands(file, encoding="gb18030")) == {"superseded": 1}
    assert "小龙" in store.find("7001").players


def test_a_hand_with_no_site_is_found_by_its_text_in_another_encoding(store, tmp_path):
    file = saved(tmp_path / "a.phh", phh("p3 f", "p1 f", players=["陳小美", "阿強", "Cy"]))
    store.import_hands(file, encoding="latin-1")
    assert counted(store.import_hands(file)) == {"superseded": 1}


def test_a_hand_that_was_run_together_with_another_is_found(store, tmp_path):
    second = wpn(Deal(number="7002"))
    file = saved(tmp_path / "one.txt", HAND)
    misimport(store, lambda record: replace(record, text=f"{record.text}\n\n{second}"), file)
    assert counted(store.reread()) == {"hands": 1, "found": 1}
    assert [listing.hand for listing in store.hands()] == ["7001", "7002"]
    assert counted(store.reread()) == {"hands": 2, "unchanged": 2}


def test_a_hand_cut_off_in_an_amount_is_not_made_whole_by_reading_it_again(store, tmp_path):
    (tmp_path / "cut.txt").write_text(HAND[: HAND.index("calls 40") + len("calls 4")])
    misimport(store, other_names, tmp_path / "cut.txt")
    assert store.reread().superseded == 1
    assert store.find("7001").verdict == "undetermined"
    assert counted(store.import_hands(tmp_path / "cut.txt")) == {"duplicates": 1}


@pytest.mark.parametrize("mistake", ["game", "players", "preset"])
@pytest.mark.parametrize("extends", ['extends = "live"\n', ""], ids=["whole", "laid over"])
def test_the_importer_s_rules_stay_pinned(store, file, tmp_path, mistake, extends):
    rules = tmp_path / "rules.toml"
    rules.write_text(f"{extends}raise_cap = 7\nunstated_fee = 0.25\n")
    misimport(store, MISREADINGS[mistake], file, rules=rules)
    store.reread()
    store.import_hands(file, rules="ggpoker")
    pinned = store.load_replay("7001").facts[0].rules
    assert (pinned.raise_cap, pinned.unstated_fee) == (7, Decimal("0.25"))
    assert pinned.dealer == presets.preset("live" if extends else "pokerstars").dealer


def test_the_old_reading_keeps_its_proofs_and_its_dispute(store, file, tmp_path):
    (old,) = misimport(store, other_names, file)
    handed_out = store.evidence(old.id)
    with Server(tmp_path) as server:
        platform, analyst = server.client(), server.client("analyst")
        dispute = platform.open_dispute(old.id, "I won", seat=0).dispute.dispute
        (placed,) = platform.import_hands([file.read_text()], source="suspect-Ann")
        assert list(placed.supersedes) == [old.id] and not placed.conflict
        assert [each.hand_id for each in platform.hands()] == [placed.hand_id]
        assert [each.hand_id for each in platform.hands(disputed=True)] == [old.id]
        assert platform.hand(old.id).superseded_by == placed.hand_id
        assert analyst.events(old.id)[-1].superseded.by == placed.hand_id
        assert "suspect" not in analyst.report(placed.hand_id).source
        (told,) = platform.hand(placed.hand_id).disputes
        assert (told.hand_id, told.opened.claim) == (old.id, "I won")
        platform.close_dispute(placed.hand_id, told.dispute, pb.OUTCOME_UPHELD, "Misread")
        assert [each.dispute for each in platform.hand(old.id).disputes] == [dispute]
        assert list(platform.hands(disputed=True)) == []
    assert verify_evidence(handed_out).reading.superseded_by is None
    outsider.verify(later := store.evidence(old.id))
    assert verify_evidence(later).reading.superseded_by == placed.hand_id


def test_investigate_and_export_see_one_hand(store, file, tmp_path):
    misimport(store, other_names, file)
    store.export(tmp_path / "out", "phh")
    store.reread()
    store.export(tmp_path / "out", "phh")
    (report,) = cardspeak.audit(tmp_path / "out")
    assert set(report.net) == {"Ann", "Bo", "Cy"}
    done = call("investigate", "--store", store.path, "--json")
    assert (done.returncode, json_lines(done)) == (0, [])


def test_the_command_tells_each_change_and_a_dry_run_stores_none(store, file):
    (old,) = misimport(store, unsupported, file)
    size = store.verify().events
    change, total = json_lines(call("reread", "--store", store.path, "--dry-run", "--json"))
    assert (change["id"], change["outcome"], change["new_id"]) == (old.id, "superseded", None)
    assert (change["before"]["verdict"], change["after"]["verdict"]) == ("unsupported", "clean")
    assert (total["superseded"], total["dry_run"], store.verify().events) == (1, True, size)
    done = call("reread", "--store", store.path)
    assert done.returncode == 0 and store.find("7001").id[:12] in done.stdout
    assert "one.txt:1: hand 7001" in done.stdout and "Read otherwise: 1." in done.stdout
    assert store.verify().cautions == []  # The new events are signed.
    assert call("reread", "--store", file.with_name("typo.db")).returncode == 2
    assert not file.with_name("typo.db").exists()


def test_text_that_is_now_refused_keeps_its_reading(store, tmp_path):
    file = saved(tmp_path / "a.phh", phh("p3 f", "p1 f"))
    before = misimport(store, lambda record: replace(record, text="variant = 'NT'\n"), file)
    done = call("reread", "--store", store.path, "--json")
    assert (done.returncode, json_lines(done)[0]["outcome"]) == (2, "unreadable")
    assert list(store.hands()) == before


def test_a_run_that_is_stopped_goes_on_where_it_was(store, tmp_path):
    hands = (f"[{n}]\n{phh('p3 f', 'p1 f')}" for n in range(230))
    misimport(store, other_names, saved(tmp_path / "many.phhs", *hands))

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        store.reread(on_change=stop)
    assert counted(store.reread()) == {"hands": 230, "unchanged": 200, "superseded": 30}


WALK = "[1]\n" + phh("p3 f", "p1 f", holes=["????"] * 3)


def then(number, raise_to):
    return f"[{number}]\n" + phh(f"p3 cbr {raise_to}", "p1 f", "p2 f", holes=["????"] * 3)


@pytest.mark.parametrize("together", [True, False])
def test_like_walks_in_two_files_are_both_kept_once(store, tmp_path, together):
    monday = saved(tmp_path / "monday.phhs", WALK, then(2, 30))
    tuesday = saved(tmp_path / "tuesday.phhs", WALK, then(2, 40))
    for files in [(monday, tuesday)] if together else [(monday,), (tuesday,)]:
        store.import_hands(*files)
    assert [listing.hand for listing in store.hands()] == ["1", "2", "1", "2"]
    moved = saved(tmp_path / "moved" / "copy.phhs", WALK, then(2, 40))
    assert counted(store.import_hands(monday, tuesday, moved)) == {"duplicates": 6}
    saved(moved, WALK, then(2, 40), then(3, 50))
    assert counted(store.import_hands(moved)) == {"imported": 1, "duplicates": 2}


def test_a_file_s_name_may_be_used_again_for_another_game(store, tmp_path):
    file = tmp_path / "export.phhs"
    assert store.import_hands(saved(file, WALK)).imported == 1
    assert store.import_hands(saved(file, WALK, then(2, 30))).imported == 1
    assert store.import_hands(saved(file, WALK, then(2, 40))).imported == 2
    assert store.import_hands(file).imported == 0


@pytest.mark.parametrize("again", ["import", "reread"])
def test_like_walks_are_each_superseded(store, tmp_path, again):
    files = [saved(tmp_path / f"{to}.phhs", WALK, then(2, to)) for to in (30, 40)]
    misimport(store, other_names, *files)
    counts = store.import_hands(*files) if again == "import" else store.reread()
    assert counts.superseded == len(list(store.hands())) == 4
    assert counted(store.import_hands(*files)) == {"duplicates": 4}


def cut_after_the_blinds(game):
    return re.sub(r'(?s)<round no="1">.*</round>| (win|bet)="\d+"|<startdate>.*?date>', "", game)


# The hand after `ipoker(Deal())`, which the site gave the same number.
NEXT_GAME = (
    ipoker(Deal()).partition("<game ")[0]
    + """<game gamecode="7001">
<general><startdate>2024-03-09 14:16:30</startdate><players>
<player seat="1" name="Ann" chips="1,070" dealer="0" win="30" bet="20"/>
<player seat="2" name="Bo" chips="990" dealer="1" win="0" bet="0"/>
<player seat="3" name="Cy" chips="940" dealer="0" win="0" bet="10"/>
</players></general>
<round no="0">
<action no="1" player="Cy" type="1" sum="10"/>
<action no="2" player="Ann" type="2" sum="20"/>
</round>
<round no="1">
<action no="3" player="Bo" type="0" sum="0"/>
<action no="4" player="Cy" type="0" sum="0"/>
</round>
</game>
</session>
"""
)


@pytest.mark.parametrize("order", [1, -1])
def test_cut_off_copies_of_two_hands_with_one_number_accuse_nobody(store, tmp_path, order):
    games = [ipoker(Deal()), NEXT_GAME]
    texts = [*games, *map(cut_after_the_blinds, games)][::order]
    store.import_hands(*(saved(tmp_path / f"{n}.xml", text) for n, text in enumerate(texts)))
    assert json_lines(call("investigate", "--store", store.path, "--json")) == []


@pytest.mark.parametrize("order", [1, -1])
def test_an_ipoker_game_that_stops_after_the_blinds_agrees_with_the_whole(store, tmp_path, order):
    whole = ipoker(Deal())
    stub = cut_after_the_blinds(whole)
    files = [saved(tmp_path / "stub.xml", stub), saved(tmp_path / "whole.xml", whole)][::order]
    assert counted(store.import_hands(*files)) == {"imported": 2}
    assert store.replay("7001").verdict == "clean"
    assert json_lines(call("investigate", "--store", store.path, "--json")) == []


def test_the_importer_s_path_is_for_staff_alone(store, tmp_path):
    store.import_hands(saved(tmp_path / "suspect-Ann" / "one.txt", HAND))

    def names_the_path(**reader):
        evidence = store.evidence("7001", **reader)
        verify_evidence(evidence)
        return "suspect" in evidence or b"suspect".hex() in evidence

    assert names_the_path(reader="auditor")
    assert not names_the_path() and not names_the_path(player="Ann")
    events = store.history.events_of(store.find("7001").id)
    told = {role for role in Role if "suspect" in View(events, Reader(role)).result("en").source}
    assert told == {Role.AUDITOR, Role.PLATFORM}
