"""Spacing, punctuation, languages and the text around hands change no ruling."""

import re

import pytest

import cardspeak
from builders.site_hands import TEXT_LAYOUTS, partypoker, poker888, pokerstars, written
from cardspeak.domain.poker.facts import BuyInStated
from cardspeak.formats.input.detect import read_text
from support import audit_one

text_layouts = pytest.mark.parametrize("layout", TEXT_LAYOUTS)

RESPELLINGS = {
    "double spaces": lambda text: text.replace(" ", "  "),
    "tabs": lambda text: text.replace(" ", "\t"),
    "space before a colon": lambda text: text.replace(": ", " : "),
    "no space after a colon": lambda text: text.replace(": ", ":"),
    "padded brackets": lambda text: re.sub(r"([)\]])", r" \1", re.sub(r"([(\[])", r"\1 ", text)),
    "tight brackets": lambda text: re.sub(r" ?([()\[\]|*]) ?", r"\1", text),
    "padded slashes": lambda text: text.replace("10/20", "10 / 20").replace("3/6", "3 / 6"),
    "full stops": lambda text: re.sub(r"(?m)(?<=[^.\n])$", ".", text),
    "seat1": lambda text: re.sub(r"Seat (\d):", r"seat\1:", text),
    "a quoted e-mail": lambda text: re.sub(r"(?m)^", "> ", text),
}


def facts(text):
    return [record.facts for record in read_text(text, "hand")]


@text_layouts
@pytest.mark.parametrize("respelling", RESPELLINGS)
def test_spacing_and_punctuation_do_not_matter(layout, respelling):
    text = written(layout) + "\n"
    (usual,), (respelled,) = facts(text), facts(RESPELLINGS[respelling](text))
    assert respelled[1:] == usual[1:]
    assert (respelled[0].players, respelled[0].stakes) == (usual[0].players, usual[0].stakes)


@text_layouts
@pytest.mark.parametrize("name", ["*Ann*", "(Ann)", "Ann.", "-Ann-", "Ann  Lee", "Ann 2"])
def test_a_name_keeps_its_own_marks_and_spaces(layout, name):
    assert audit_one(written(layout, ann=name)).net[name] == 70


@pytest.mark.parametrize("amount", ["-40", ".40"])
def test_a_mark_that_changes_a_number_is_not_skipped(amount):
    report = audit_one(written(pokerstars).replace("calls 40", f"calls {amount}"))
    assert report.verdict == "undetermined"


def test_party_may_pad_a_currency_code():
    text = written(partypoker).replace("( 1,000 )", "( $1,000  USD )")
    assert facts(text) == facts(written(partypoker))


@text_layouts
@pytest.mark.parametrize(
    "between",
    [
        "Hand #2: \n\n",
        "\nHand #2:\n",
        "\n*********** # 2 **************\n",
        "\n\n--- Hand 2 of 50 ---\n",
        "\nQuestions? Call us 24/7.\nWin a $10 bonus!\n\nSubject: Hand History\n\n",
    ],
)
def test_text_between_hands_belongs_to_no_hand(layout, between):
    hand = written(layout)
    mail = f"Transcript for your last 2 hands\n\n{hand}{between}{hand}{between}"
    assert facts(mail) == facts(f"{hand}\n") * 2
    assert all(between.strip() not in record.text for record in read_text(mail, "mail"))


def test_a_counter_may_share_a_hand_s_first_line():
    hand = written(pokerstars)
    assert facts(f"Hand #1: {hand}\nHand #2: {hand}") == facts(hand) * 2


def test_a_hand_that_lost_its_heading_is_not_taken_for_text_between_hands():
    hand = written(pokerstars)
    reports = cardspeak.audit_text(f"{hand}\nHand #2:\n\n{hand[hand.index('Table') :]}")
    assert [report.verdict for report in reports] == ["clean", "unreadable"]


@pytest.mark.parametrize(
    ("faces", "suits"),
    [
        ("J K A", "Kreuz Karo Herz Pik"),
        ("B K A", "Kreuz Karo Herz Pik"),
        ("V R A", "Trèfle Carreau Coeur Pique"),
        ("B H A", "Klaveren Ruiten Harten Schoppen"),
        ("J K A", "Paus Ouros Copas Espadas"),
        ("J K A", "Tréboles Diamantes Corazones Picas"),
        ("В К Т", "т б ч п"),
        ("J K A", "♣ ♦ ♥ ♠"),
    ],
)
def test_888_spells_cards_in_its_client_s_language(faces, suits):
    spelled = dict(zip("JKAcdhs", [*faces.split(), *suits.split()], strict=True))
    text = re.sub(
        r"\b([2-9JKA])([cdhs])\b",
        lambda card: spelled.get(card[1], card[1]) + spelled[card[2]],
        written(poker888),
    )
    assert facts(text) == facts(written(poker888))


@pytest.mark.parametrize(
    "line",
    [
        "Tournament #55 Free 10 Max",
        "Tournament #55 Gratis 10 Max (Real Money)",
        "Tournament #55 Бесплатно - Table #4 10 Max (Real Money)",
        "Turnier #55 Kostenlos - Tisch #4 10 Max (Echtgeld)",
    ],
)
def test_888_names_a_tournament_in_many_ways(line):
    (hand,) = facts(re.sub("Tournament #.*", line, written(poker888)))
    play = [fact for fact in facts(written(poker888))[0] if not isinstance(fact, BuyInStated)]
    assert hand[0].details.tournament == "55"
    assert [fact for fact in hand[1:] if not isinstance(fact, BuyInStated)] == play[1:]
