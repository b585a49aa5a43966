"""No card reaches a reader who may not see it, by its name or by what follows from it."""

import json
import re
import uuid
from decimal import Decimal

import pytest
from msgspec.structs import fields

from cardspeak.client import Refused
from cardspeak.domain.committed.facts import DECK_FACTS
from cardspeak.domain.facts import Opening
from cardspeak.services.store.codec import FACTS, required
from cardspeak.v1 import deck_pb2, events_pb2, hand_pb2
from cardspeak.v1 import open_face_pb2 as open_face
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import service_pb2 as pb
from cardspeak.v1 import thirteen_pb2 as thirteen
from open_face.hands import BO, MEI, with_fantasyland
from service.asking import answers, cards_in, commands, evidence, proofs, queries, unchanging_calls
from serving import NAMES, ROWS, as_messages, dealt, fails, holdem, thirteen_dealt, walked
from stores import on_sqlite_alone, sql
from support import FLOP, RIVER, TURN, call, checked_down, phh, toml

METHODS = pb.DESCRIPTOR.services_by_name["HandService"].methods_by_name
STRANGERS = ("Di", "Ann elsewhere")  # They are not in the hand, so every event is alike to them.


def poker_hand(ann="AsAh", bo="KsKh", cy="QsQh", new="8c"):
    """Ann folds, Bo mucks at the showdown, and Cy has a card replaced and shows."""
    return phh(
        f"d exposed p3 {cy[2:]} {new}",
        *("p3 cc", "p1 f", "p2 cc", *checked_down("p2", "p3", streets=(FLOP, TURN, RIVER))),
        *("p2 sm", "p3 sm -"),
        holes=[ann, bo, cy],
        players=NAMES,
        winnings=[0, 0, 25],
    )


def thirteen_hand(ann=ROWS[0], bo=ROWS[1], declares="dragon"):
    players = [
        {"name": "Ann", "dealt": "".join(ann), "rows": ann, "declares": declares},
        {"name": "Bo", "dealt": "".join(bo), "rows": bo},
    ]
    rules = {"natural_claim": "declared", "naturals": {"dragon": 13, "six-pairs": 3}}
    return f'variant = "13"\n_rules = {toml(rules)}\nplayers = {toml(players)}'


@pytest.fixture(scope="module")
def readers(server):
    roles = {role: server.client(role) for role in ("platform", "auditor", "analyst")}
    players = {name: server.client("player", player=name) for name in (*NAMES, "Di")}
    return roles | players | {"Ann elsewhere": server.client("player", player="Ann", site="other")}


def steps(platform, text, **options):
    """Plays a hand, stopping after each event."""
    opening, rules, facts = as_messages(text)
    opening = type(opening).FromString(opening.SerializeToString())
    opening.details.table = uuid.uuid4().hex
    hand = platform.start_hand(opening, rules=rules, **options)
    yield hand, opening.details.table, None, ""
    for each in facts:
        response = hand.record(each)
        yield hand, opening.details.table, each, str(response)


def test_the_search_for_cards_reads_text_and_not_random_bytes():
    spells_a_card = b"\xff,2c" + bytes(28)
    for message in (
        pb.SubscribeResponse(position_hash=spells_a_card),
        pb.GetInclusionProofResponse(event_hash=spells_a_card, path=[spells_a_card]),
        deck_pb2.SeedAdded(seed=spells_a_card),
    ):
        assert "2c" in str(message) and not cards_in(str([message]))
    assert cards_in(json.dumps({"root": "2c+" + "A" * 40 + "=", "cards": "Ks"})) == {"Ks"}
    assert cards_in(str(pb.Rules(options={"2c": "KsKh"}))) == {"2c", "Ks", "Kh"}


@on_sqlite_alone
@pytest.mark.parametrize("is_poker", [True, False])
def test_every_call_under_every_role_at_every_event_shows_only_what_it_may(
    server, platform, readers, is_poker
):
    own = {"Ann": "AsAh", "Bo": "KsKh", "Cy": "QsQh8c"}
    if not is_poker:
        own = {name: "".join(rows) for name, rows in zip(NAMES, ROWS, strict=False)}
    own = {name: cards_in(cards) for name, cards in own.items()}
    planted, public = set().union(*own.values()), set()
    seen, called = {name: set() for name in readers}, set()

    for hand, table, sent, response in steps(
        platform, poker_hand() if is_poker else thirteen_hand()
    ):
        kind, version = sent and sent.WhichOneof("kind"), hand.state.version
        ended = kind == "hand_closed"
        public |= {"exposed": {"Qh"}, "show": own.get("Cy")}.get(kind, set())
        if ended and not is_poker:
            public = planted
        assert cards_in(response) & planted <= public
        is_thorough = ended or version % 4 == 0
        for name, client in readers.items():
            if name in STRANGERS and not is_thorough:
                continue
            allowed = planted if ended and name == "auditor" else public | own.get(name, set())
            calls = [
                *queries(hand.id, table, version, is_poker),
                *commands(hand.id, version, is_poker),
                *(proofs if is_thorough else evidence)(hand.id),
                *(unchanging_calls(hand.id, table) if version == 4 else ()),
            ]
            # An auditor's starts a process, so that is asked for only once, with cards in play.
            if name != "auditor" or version == 4:
                calls.append(("Investigate", pb.InvestigateRequest(table=table)))
            for method, request in calls:
                shown = cards_in(answers(client, method, request)) & planted
                assert shown <= allowed, (name, method, version)
                seen[name] |= shown
                called.add(method)
        if not ended and version % 4 == 3:
            told = call("replay", hand.id, "--store", server.store)
            assert told.returncode == 0 and cards_in(told.stdout) & planted <= public

    assert called == set(METHODS)
    assert not cards_in(server.log.read_text() + server.metrics())
    # The search does find cards, wherever they belong.
    assert seen["auditor"] == planted
    assert seen["analyst"] == seen["platform"] == public
    assert seen["Ann"] == public | own["Ann"]
    assert seen["Di"] == seen["Ann elsewhere"] == set()


@on_sqlite_alone
def test_a_tournament_tells_no_card_of_its_hands(platform, readers):
    where = {"site": "Sealed", "tournament": uuid.uuid4().hex}
    for play in (walked, dealt):
        play(platform, opening=holdem(details=hand_pb2.Details(**where)))
    request = pb.GetTournamentRequest(site=where["site"], number=where["tournament"])
    said = {name: answers(client, "GetTournament", request) for name, client in readers.items()}
    assert not said["platform"].startswith("StatusCode")
    assert not cards_in(" ".join(said.values()))


@on_sqlite_alone
def test_open_face_discards_stay_secret_and_fantasyland_does_until_the_rows_are_full(
    server, platform, readers
):
    """Ann sets her Fantasyland first, and Bo then plays his five turns in the open."""
    own = {"Ann": cards_in(MEI["dealt"]), "Bo": cards_in(" ".join(turn["dealt"] for turn in BO))}
    planted, public, turns = own["Ann"] | own["Bo"], set(), 0
    what_if, seen = pb.Rules(options={"fantasy": "none"}), {}

    for hand, table, sent, response in steps(platform, with_fantasyland(mei="Ann")):
        kind, version = sent and sent.WhichOneof("kind"), hand.state.version
        if kind == "cards_set" and sent.cards_set.seat == 1:
            public, turns = public | cards_in(" ".join(sent.cards_set.rows)), turns + 1
        if turns == len(BO):
            public |= cards_in(" ".join(MEI["set"]))
        assert cards_in(response) & planted <= public
        ended = kind == "hand_closed"
        if not (ended or (kind in ("dealt", "cards_set") and turns in (0, 4, 5))):
            continue
        calls = [*queries(hand.id, table, version, False, what_if), *proofs(hand.id)]
        for name in ("platform", "auditor", "analyst", "Ann", "Bo"):
            said = "".join(answers(readers[name], *each) for each in calls)
            seen[name] = cards_in(said) & planted
            allowed = planted if ended and name == "auditor" else public | own.get(name, set())
            assert public <= seen[name] <= allowed, (name, version)
        if turns == 4:
            assert cards_in(call("replay", hand.id, "--store", server.store).stdout) == public

    assert len(planted - public) == 3 + 4
    assert (seen["auditor"], seen["Ann"]) == (planted, public | own["Ann"])


def test_open_face_hands_that_differ_only_in_a_discard_cannot_be_told_apart(platform, analyst):
    """In the second, Bo's first discard is one of Mei's cards, which fouls the deck."""
    told = []
    for text in (with_fantasyland(), with_fantasyland().replace("Jc", "Ac")):
        responses = list(steps(platform, text, observe=True))
        (hand, table, _, _), live = responses[-1], [each[3] for each in responses[:-1]]
        calls = queries(hand.id, table, 9, False, pb.Rules(options={"jokers": "2"}))
        told.append(re.sub(VARIES, "", "".join([*live, *(answers(analyst, *c) for c in calls)])))
    assert told[0] == told[1]


VARIES = r"position_hash: .*|[0-9a-f]{12,}|(seconds|nanos|position): \d+"


def transcript(platform, readers, text, names):
    """What each reader is told at each event, without the ids and times that differ anyway."""
    told = []
    is_poker = "starting_stacks" in text
    for hand, table, sent, response in steps(platform, text, observe=True):
        ended = sent is not None and sent.HasField("hand_closed")
        calls = list(queries(hand.id, table, hand.state.version, is_poker))
        for wanted in ({"verdict": "faulty"}, {"rule": "mucked-winner"}, {"rule": "foul"}):
            calls.append(("ListHands", pb.ListHandsRequest(table=table, **wanted)))
        for name in names(ended):
            said = [answers(readers[name], *call) for call in calls]
            said = "".join([response, *said] if name == "platform" else said)
            told.append(re.sub(VARIES, "", said))
    return told


@on_sqlite_alone
def test_hands_that_differ_only_in_hidden_cards_cannot_be_told_apart(platform, readers):
    """In the second, Bo mucks the loser, and Ann's folded cards foul the deck."""

    def names(ended):
        return ["analyst", "Cy", *([] if ended else ["auditor", "platform"])]

    one, other = poker_hand(), poker_hand(ann="2c7d", bo="4s5s")
    assert transcript(platform, readers, one, names) == transcript(platform, readers, other, names)
    for text, rule in ((one, "mucked-winner"), (other, "fouled-deck")):
        *_, (hand, table, _, _) = steps(platform, text, observe=True)
        assert [each.hand_id for each in readers["auditor"].hands(table=table, rule=rule)] == [
            hand.id
        ]


@on_sqlite_alone
def test_rows_that_foul_or_a_natural_cannot_be_told_apart_while_the_hand_is_live(platform, readers):
    def names(ended):
        return [] if ended else ["analyst", "Bo", "auditor", "platform"]

    front, middle, back = ROWS[0]
    one, other = thirteen_hand(), thirteen_hand([front, back, middle], declares="six-pairs")
    assert transcript(platform, readers, one, names) == transcript(platform, readers, other, names)


def test_a_refusal_over_hidden_cards_names_its_rule_and_nothing_of_the_cards(platform):
    front, middle, back = ROWS[0]
    walk = dealt(platform)
    walk.record(poker.Fold(seat=2), poker.Fold(seat=0))
    for hand, wrong, rule in (
        (walk, poker.Show(seat=1, cards="4c4d"), "shown-cards"),
        (dealt(platform), poker.Boxed(card="Ks"), "fouled-deck"),
        (
            thirteen_dealt(platform, rules="taiwan"),
            thirteen.Arranged(rows=[front, back, middle]),
            "foul-accepted",
        ),
    ):
        with pytest.raises(Refused) as caught:
            hand.record(wrong)
        words = f"{caught.value} {caught.value.findings}"
        assert caught.value.rule == rule
        assert not cards_in(words) and "full house" not in words


def test_a_thirteen_hand_that_is_never_scored_stays_face_down(platform, readers):
    hand = thirteen_dealt(platform)
    hand.close(thirteen.Arranged(seat=0, rows=ROWS[0]))
    assert cards_in(str(readers["Bo"].events(hand.id))) == cards_in("".join(ROWS[1]))


def test_an_exposed_first_card_voids_the_hand_for_every_reader(platform, analyst):
    hand = dealt(platform)
    assert [f.rule for f in hand.record(poker.Exposed(seat=0, card="As")).findings] == ["misdeal"]
    assert analyst.report(hand.id).status == "void"
    assert cards_in(str(analyst.events(hand.id))) == {"As"}


def test_source_text_and_a_dispute_s_words_go_only_to_those_entitled(platform, readers):
    (result,) = platform.import_hands([poker_hand()])
    number = readers["Ann"].open_dispute(result.hand_id, "I folded AsAh").dispute.dispute
    readers["auditor"].close_dispute(
        result.hand_id, number, events_pb2.OUTCOME_REJECTED, "AsAh lost"
    )
    for name, client in readers.items():
        said = answers(client, "ListEvents", pb.ListEventsRequest(hand_id=result.hand_id))
        said += answers(client, "GetHand", pb.GetHandRequest(hand_id=result.hand_id))
        assert ("AsAh" in said) == (name in ("auditor", "platform", "Ann")), name
        assert ("KsKh" in said) == (name in ("auditor", "Bo")), name


def test_a_player_is_one_name_at_one_site_and_follows_only_their_own_hands(own_server):
    platform = own_server.client()
    here, there = (
        walked(platform, opening=holdem(details=hand_pb2.Details(site=site))) for site in "XY"
    )
    ann = own_server.client("player", player="Ann", site="Y")
    assert [each.hand_id for each in ann.hands()] == [next(ann.subscribe()).hand_id] == [there.id]
    with fails("NOT_FOUND", "NOT_YOUR_HAND"):
        ann.hand(here.id)


def test_the_public_part_of_the_log_holds_no_hidden_card(own_server):
    platform = own_server.client()
    platform.open_dispute(walked(platform).id, "I had AsAh")
    thirteen_dealt(platform).record(thirteen.Arranged(rows=ROWS[0], jokers_as="4s"))
    states = sql(own_server.store, "SELECT state FROM stored_events")
    rows = [events_pb2.Stored.FromString(state) for (state,) in states]
    events = [events_pb2.Event.FromString(row.event) for row in rows]
    bodies = [getattr(event, event.WhichOneof("body")) for event in events]
    assert len(bodies) == 16 and not cards_in(str(bodies))


# A deck's facts cannot be sent alone. test_committed_deck.py has their secrets.
WITH_FIELDS = [
    k for k, fact in FACTS.items() if fields(fact) and not issubclass(fact, (Opening, *DECK_FACTS))
]


@on_sqlite_alone
@pytest.mark.parametrize("kind", WITH_FIELDS)
def test_a_card_in_any_kind_of_fact_is_hidden_unless_the_table_saw_it(platform, analyst, kind):
    """So a new kind of fact that can hold a card fails here until it is hidden, or listed."""
    face_up = {"board.cards", "show.cards", "premature.cards", "no_burn.card", "no_burn.new"}
    face_up |= {"boxed.card", "burned.card", "exposed.card", "board_stated.cards"}
    face_up |= {"cards_set.rows", "rows_shown.rows"}  # Outside Fantasyland.
    face_up |= {"up_cards.cards"}
    face_up |= {"ticket_won.player", "table_notice.player", "table_notice.player_id"}  # Names.
    face_up |= {"place_stated.player", "chips_bought.player"}
    sent, types = events_pb2.Fact(**{kind: {}}), {f.name: f.type for f in fields(FACTS[kind])}
    body, hidden, seen = getattr(sent, kind), set(), set()
    for field, card in zip(body.DESCRIPTOR.fields, ("4c", "4d", "4h", "4s", "Tc"), strict=False):
        if field.type == field.TYPE_ENUM:
            setattr(body, field.name, 1)
        elif required(types[field.name]) is Decimal:
            setattr(body, field.name, "1")
        elif field.type == field.TYPE_STRING:
            body.MergeFrom(
                type(body)(**{field.name: [card, "", ""] if field.is_repeated else card})
            )
            (seen if f"{kind}.{field.name}" in face_up else hidden).add(card)
    openings = {
        thirteen.DESCRIPTOR: thirteen.ThirteenStarted(players=NAMES),
        open_face.DESCRIPTOR: open_face.OpenFaceStarted(players=NAMES),
    }
    hand = platform.start_hand(openings.get(body.DESCRIPTOR.file, holdem()), sent, observe=True)
    told = f"{analyst.events(hand.id)} {analyst.report(hand.id)} {hand.state}"
    assert cards_in(told) & (hidden | seen) == seen
