"""Site hands in the store, and two players' exports of one hand."""

import pytest

import cardspeak
from builders.site_hands import LAYOUTS, ggpoker, ohh, poker888, pokerstars, winamax, written
from support import call

ANNS = written(pokerstars)
BOS = ANNS.replace("to Ann [As Ah]", "to Bo [8c 4s]").replace("20:15:30 CET", "4:15:30 JST")


@pytest.fixture
def store(tmp_path):
    with cardspeak.open_store(tmp_path / "hands.db", write=True) as opened:
        yield opened


@pytest.fixture
def add(store, tmp_path):
    def add(*texts):
        paths = [tmp_path / f"export-{n}.txt" for n in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, "utf-8")
        return store.import_hands(*paths)

    return add


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("damage", [("", ""), ("folds", "ponders 3"), ("Fold", "Ponder")])
def test_a_stored_hand_replays_as_it_was_audited(layout, damage, store, add, tmp_path):
    add(written(layout, to=30).replace(*damage))
    (report,) = cardspeak.audit(tmp_path / "export-0.txt")
    assert store.replay("7001").to_json() == report.to_json()
    assert "Ann raises to 30" in store.explain("7001")


def test_two_exports_are_one_hand_with_more_cards_known(store, add):
    counts = add(ANNS, BOS)
    assert (counts.imported, counts.conflicts) == (2, 0)
    story = store.explain("7001")
    assert "Ann is dealt As Ah" in story and "Bo is dealt 8c 4s" in story


def test_exports_may_give_the_players_other_names(store, add):
    text = written(ggpoker)
    theirs = text.replace("Dealt to Ann [As Ah]", "Dealt to Bo [8c 4s]").replace("Bo:", "Hero:")
    theirs = theirs.replace(" Bo ", " Hero ").replace("Ann", "9f3a")
    assert add(text.replace("Ann", "Hero"), theirs).conflicts == 0
    assert "Bo is dealt 8c 4s" in store.explain("7001")


def test_an_export_that_is_cut_off_gives_way_to_a_whole_one(store, add):
    assert add(BOS[: BOS.index("*** TURN")], ANNS).conflicts == 0
    assert store.replay("7001").verdict == "clean"
    assert "Bo is dealt 8c 4s" in store.explain("7001")


def test_a_copy_in_another_format_agrees(add):
    assert add(ANNS, written(ohh).replace("Home game", "PokerStars")).conflicts == 0


@pytest.mark.parametrize(
    "other",
    [
        written(pokerstars, to=80),
        written(pokerstars, winner="Cy"),
        written(pokerstars, river="4d"),
        ANNS.replace("Bo (1000", "Bo (900"),
        ANNS.replace("Ks Kh", "Ks Kd"),
        BOS.replace("8c 4s", "8c Ah").replace("Ann: shows [As Ah]", "Ann: shows [As]"),
    ],
    ids=["bet", "winner", "board", "stack", "hole", "one card twice"],
)
def test_exports_that_contradict_are_both_kept(other, store, add):
    counts = add(ANNS, other)
    assert (counts.imported, counts.conflicts) == (2, 1)
    with pytest.raises(cardspeak.CardspeakError, match="More than one"):
        store.replay("7001")


def test_the_last_hand_of_a_file_is_a_duplicate_once_the_file_has_grown(add):
    add(written(poker888))
    counts = add(f"{written(poker888)}\n{written(poker888, number='7002')}")
    assert (counts.imported, counts.duplicates) == (1, 1)


@pytest.mark.parametrize("layout", [ggpoker, winamax])
def test_of_two_presets_that_are_alike_the_sites_own_is_named(layout, store, add, tmp_path):
    add(written(layout))
    (hand,) = store.hands()
    assert (
        f": {layout.__name__}" in call("replay", hand.id, "--store", tmp_path / "hands.db").stdout
    )
    store.export(tmp_path / "out", "phh")
    (part,) = (tmp_path / "out").glob("*.phhs")
    assert f'_rules = "{layout.__name__}"' in part.read_text("utf-8")
