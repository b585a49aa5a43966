"""Sends the service seeded, damaged requests, and checks that each is served or refused cleanly.

    python benchmarks/fuzz_service.py [--rounds 300] [--seed 0] [--store URL]

A round plays one of the tests' worked hands, with some facts damaged and perhaps a committed deck.
It also starts a table's next hand, adds to a tournament, and fills in the page's forms. Commands
go to the writer as gRPC's do, or as Kafka records. All of it runs in this process. These are
problems: an internal error, a hidden card in an answer about a live hand, and a store that does not
verify at the end. The exit status is 1 if there is any.
"""

import argparse
import asyncio
import json
import random
import re
import tempfile
import traceback
from collections import Counter
from functools import partial
from itertools import count
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import aiohttp
from google.protobuf import json_format

import cardspeak
from cardspeak.domain import games
from cardspeak.domain.committed.facts import DeckCommitted, DeckOpened, SeedAdded
from cardspeak.domain.committed.hashes import DeckTree
from cardspeak.formats.input.detect import read_text
from cardspeak.formats.input.records import Record
from cardspeak.formats.wording import word
from cardspeak.services.access.identity import Reader, Role
from cardspeak.services.api.serve import LOOPBACK
from cardspeak.services.calls.executors import Executors
from cardspeak.services.calls.telemetry import Telemetry
from cardspeak.services.commands import payouts, proofs, queries, subscriptions, tournaments
from cardspeak.services.commands.errors import Rejected, as_rejection
from cardspeak.services.commands.messages import rules_out
from cardspeak.services.commands.service_call import ServiceCall
from cardspeak.services.commands.writer import CommandWriter
from cardspeak.services.kafka.applying import Applier
from cardspeak.services.kafka.bookmarks import Fingerprints
from cardspeak.services.kafka.records import records_of
from cardspeak.services.kafka.topics import EVENTS, HANDS, HIDDEN_CARDS, KafkaTopic
from cardspeak.services.store.abandoned import ABANDON_AFTER
from cardspeak.services.store.errors import plain_errors
from cardspeak.services.web import site
from cardspeak.services.web.context import PageContext
from cardspeak.v1 import events_pb2, hand_pb2, poker_pb2, tournament_pb2
from cardspeak.v1 import service_pb2 as pb

CASES = Path(__file__).parents[1] / "tests" / "cases"
LANGUAGES = ("en", "zh-Hant", "zh-Hans")
TEXTS = (
    *["", " ", "Ann", "Bo", "王", "a\0b", "x" * 201, "{x}", "%", "'", '"', "\u202e", "2024-13-45"],
    *["2c", "??", "Xx", "9h9d", "2d3d4d5d6d", "????", "2c" * 14, "2c" * 53, "2024-03-01 20:15:00"],
    *["0", "1", "5", "100", "0.00000001", "-2", "1e9", "NaN", "9" * 17, "9" * 17 + ".99999999"],
)
AMOUNTS = ("0", "1", "5", "10", "33.3", "50", "100", "0.00000001", "9" * 17)
NUMBERS = (0, 0, 1, 1, 2, 3, 4, 5, 10, 13, 17, 52, 500, 2**31 - 1, 2**32 - 1, 10**17, 2**63 - 1, -1)
JSON_VALUES = (*TEXTS, *NUMBERS, None, True, 1.5, [], {}, [[]], "\ud800")
FORM_OPTIONS = {"jokers": "04", "decks": "12", "scoop_add": "03", "mode": ["banker"]}
FORM_OPTIONS |= {"middle": ["2-7"], "fantasy": ["ultimate", "none"], "extra_suits": ["shd"]}
DECK = [rank + suit for rank in "23456789TJQKA" for suit in "cdhs"]
# The fields whose cards the table never sees. Fantasyland's rows are dealt with apart.
HIDDEN = {"hole_cards", "discard", "dealt", "arranged", "discarded", "deck_opened"}
CARDS = re.compile(r"\b(?:[2-9TJQKA][cdhs]|Xx|\?\?)+(?!\w)")
PLATFORM, AUDITOR, ANALYST = (Reader(role) for role in (Role.PLATFORM, Role.AUDITOR, Role.ANALYST))


def any_value(field, rng):
    if field.type == field.TYPE_STRING:
        return rng.choice(TEXTS)
    if field.type == field.TYPE_BYTES:
        return rng.randbytes(rng.choice([0, 1, 32, 32, 65]))
    if field.type == field.TYPE_BOOL:
        return rng.random() < 0.5
    if field.type == field.TYPE_ENUM:
        return rng.randrange(len(field.enum_type.values) + 1)
    if field.type == field.TYPE_UINT32:
        return rng.choice(NUMBERS) % 2**32
    return rng.choice(NUMBERS) % 2**64 if field.type == field.TYPE_UINT64 else rng.choice(NUMBERS)


def damage(message, rng):
    """Changes one field at any depth, and most often one that is set."""
    message.SetInParent()
    present = [field for field, _ in message.ListFields()]
    if not (fields := present if present and rng.random() < 0.7 else message.DESCRIPTOR.fields):
        return message
    field = rng.choice(list(fields))
    part, inner = getattr(message, field.name), field.message_type
    if rng.random() < 0.1:
        message.ClearField(field.name)
    elif inner is not None and inner.GetOptions().map_entry:
        key = rng.choice([*sorted(part), any_value(inner.fields[0], rng)])
        part[key] = any_value(inner.fields[1], rng)
    elif inner is not None:
        damage((rng.choice(part) if part else part.add()) if field.is_repeated else part, rng)
    elif not field.is_repeated:
        setattr(message, field.name, any_value(field, rng))
    elif part and rng.random() < 0.7:
        part[rng.randrange(len(part))] = any_value(field, rng)
    else:
        part.append(any_value(field, rng))
    return message


def damage_json(value, rng):
    if not (isinstance(value, dict | list) and value) or rng.random() < 0.05:
        return rng.choice(JSON_VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    value[key] = damage_json(value[key], rng)
    return value


def cards_in(text):
    found = {run[at : at + 2] for run in CARDS.findall(text) for at in range(0, len(run), 2)}
    return found - {"??", "Xx", "As"}  # The last is also an English word.


class Fuzzer:
    def __init__(self, store, seed):
        self.store, self.history, self.rng = store, store.history, random.Random(seed)
        self.writer, self.ids = CommandWriter(self.history), count()
        log = SimpleNamespace(error=lambda _, **fields: self.problems.append(f"Kafka: {fields}"))
        worker = SimpleNamespace(language="en", log=log)
        self.applier = Applier(worker, self.history, "topic", "", None, ABANDON_AFTER)
        folders = [sorted(folder.glob("*.toml")) for folder in sorted(CASES.iterdir())]
        self.cases = [folder for folder in folders if folder]
        self.outcomes, self.problems = Counter(), []

    def sometimes_damaged(self, message, chance):
        while self.rng.random() < chance:
            damage(message, self.rng)
        return message

    def note(self, name, rejection, sent):
        self.outcomes[name, "refused" if rejection else "served"] += 1
        if rejection and rejection.__cause__:
            trace = "".join(traceback.format_exception(rejection.__cause__)[-5:])
            self.problems.append(f"{name} {str(sent)[:600]!r}\n{trace}")
        elif rejection and not all(word(rejection.says, each) for each in LANGUAGES):
            self.problems.append(f"{name} was refused with no words")

    def send(self, request):
        """The command's response, or None if it was refused."""
        request.request_id = str(next(self.ids))
        call = ServiceCall(request, PLATFORM, self.rng.choice(LANGUAGES))
        (answer,) = self.writer.execute([call])
        rejection = answer if isinstance(answer, Rejected) else None
        self.note(request.DESCRIPTOR.name, rejection, request)
        return None if rejection else answer

    def ask(self, query, request, reader):
        try:
            with plain_errors("store"):
                answer = query(ServiceCall(request, reader, self.rng.choice(LANGUAGES)))
        except Exception as error:
            return self.note(request.DESCRIPTOR.name, as_rejection(error), request)
        self.note(request.DESCRIPTOR.name, None, request)
        return answer

    def worked_hand(self):
        """A worked case's `StartHand` and its later facts, perhaps with a committed deck."""
        rng, record = self.rng, None
        while not (isinstance(record, Record) and games.pinned_rules(record.opening)):
            (record,) = read_text(rng.choice(rng.choice(self.cases)).read_text("utf-8"), "case")
        opening, *facts = record.facts[:-1]
        if rng.random() < 0.4:
            deck = games.start(opening).whole_deck()
            cards, key = tuple(rng.sample(deck, len(deck))), rng.randbytes(32)
            committed = DeckCommitted(DeckTree(cards, key).root, len(cards), rng.random() < 0.5)
            facts = [committed, SeedAdded(0, b"seed"), *facts, DeckOpened(cards, key)]
        first, *rest = (
            events_pb2.Fact.FromString(self.history.codec.wire(f)) for f in [opening, *facts]
        )
        kind = first.WhichOneof("kind")
        getattr(first, kind).ClearField("rules")
        start = pb.StartHandRequest(
            mode=rng.choice([events_pb2.MODE_ENFORCE, *[events_pb2.MODE_OBSERVE] * 2]),
            rules=rules_out(opening.rules),
            **{kind.removesuffix("_started"): getattr(first, kind)},
        )
        for _ in range(rng.choice([0, 0, 1, 3]) if rest else 0):  # Facts out of place.
            rest.insert(
                rng.randrange(len(rest)),
                events_pb2.Fact.FromString(rng.choice(rest).SerializeToString()),
            )
        chance = rng.choice([0, 0.05, 0.3])
        rest = [self.sometimes_damaged(each, chance) for each in rest]
        return self.sometimes_damaged(start, 0.3), rest

    def play_hand(self):
        """Returns the id of the hand, which has ended, or None if it could not start."""
        start, facts = self.worked_hand()
        if (started := self.send(start)) is None:
            return None
        hand_id, pause = started.hand_id, self.rng.randint(0, len(facts))
        for fact in facts[:pause]:
            self.send(pb.RecordRequest(hand_id=hand_id, facts=[fact]))
        self.check_secrecy(hand_id)
        while facts[pause:]:
            some = facts[pause : (pause := pause + self.rng.randint(1, 3))]
            self.send(pb.RecordRequest(hand_id=hand_id, facts=some))
        self.ask_about(hand_id, PLATFORM)
        self.close(hand_id)
        if redealt := self.send(self.sometimes_damaged(pb.RedealRequest(hand_id=hand_id), 0.3)):
            self.close(redealt.hand_id)
        name = self.rng.choice(started.state.players).name
        own_site = self.history.catalogue.by_ids([hand_id])[0].site
        for reader in (AUDITOR, Reader(Role.PLAYER, name, own_site)):
            self.ask_about(hand_id, reader)
        return hand_id

    def close(self, hand_id):
        closing = events_pb2.Fact(hand_closed=hand_pb2.HandClosed())
        self.send(pb.RecordRequest(hand_id=hand_id, facts=[closing]))
        if self.history.load(hand_id).receipt is None:
            self.problems.append(f"Hand {hand_id} could not be closed")

    def ask_about(self, hand_id, reader, chance=0.2):
        history, signer = self.history, self.store.signer
        asked = [
            (partial(queries.get_hand, history), pb.GetHandRequest),
            (partial(queries.list_events, history), pb.ListEventsRequest),
            (partial(queries.get_report, history), pb.GetReportRequest),
            (partial(payouts.get_payouts, history, None), pb.GetPayoutsRequest),
            (partial(proofs.get_evidence, signer, history), pb.GetEvidenceRequest),
        ]
        return [
            self.ask(query, self.sometimes_damaged(kind(hand_id=hand_id), chance), reader)
            for query, kind in asked
        ]

    def check_secrecy(self, hand_id):
        """No answer about a live hand may name a card that only its hidden facts hold."""
        hand, hidden = self.history.load(hand_id).hand, set()
        public = cards_in(str(rules_out(hand.opening.rules)))  # An option, such as the horse.
        in_fantasyland = dict(getattr(hand.opening, "fantasy_by_seat", ()))
        for fact in hand.facts:
            message = self.history.codec.encode(fact)
            kind = message.WhichOneof("kind")
            if kind in ("hand_closed", "showdown_called"):
                return
            is_covered = kind in ("cards_set", "rows_shown") and fact.seat in in_fantasyland
            is_hidden = kind in HIDDEN or (is_covered and not hand.rows_are_full)
            (hidden if is_hidden else public).update(cards_in(str(message)))
        for answer in self.ask_about(hand_id, self.rng.choice([PLATFORM, AUDITOR, ANALYST]), 0):
            if leaked := cards_in(str(answer)) & (hidden - public):
                self.problems.append(
                    f"{type(answer).__name__} of {hand_id} names {leaked}:\n{answer}"
                )

    def next_hand_request(self):
        rng = self.rng
        stakes = poker_pb2.Stakes(small_blind=rng.choice([0, 5, 5]), big_blind=10)
        stakes.ante, stakes.antes = rng.choice([0, 3]), rng.randint(0, 4)
        table = poker_pb2.PokerStarted(
            game=rng.choice([1, 1, 3, 13]), limit=poker_pb2.LIMIT_NO_LIMIT, stakes=stakes
        )
        if rng.random() < 0.2:
            table.game, table.limit = poker_pb2.GAME_RAZZ, poker_pb2.LIMIT_FIXED_LIMIT
            table.stakes.CopyFrom(poker_pb2.Stakes(min_bet=10, big_bet=20, bring_in=3, ante=1))
        table.details.table, table.details.tournament = "1", rng.choice(["", "7"])
        request = pb.StartNextHandRequest(poker=table, mode=rng.randint(0, 2))
        for number in rng.sample(range(12), rng.choice([2, 2, 3, 4, 6, 11])):
            chips, waits = rng.choice([1, 7, 500, 500]), rng.random() < 0.3
            request.seats.add(
                number=number, player=f"P{number}", chips=chips, waits_for_big_blind=waits
            )
        return self.sometimes_damaged(request, 0.4)

    def start_next_hand(self):
        if started := self.send(self.next_hand_request()):
            self.close(started.hand_id)

    def tournament_request(self, number):
        rng, request = self.rng, pb.RecordTournamentRequest(number=number)
        amount, name = partial(rng.choice, AMOUNTS), partial(rng.choice, ["P1", "P2", "P3"])
        t, few = tournament_pb2, partial(rng.randint, 0, 4)
        bodies = {
            "terms": t.TournamentTerms(
                entries=few(),
                stack=500,
                buy_in=t.BuyIn(prize=amount(), bounty=amount(), fee=amount()),
                rebuy=t.Sale(chips=500, prize=amount(), count=few()),
                payouts=rng.choice([["100"], ["65", "35"], []]),
                progressive=rng.choice(["50", None]),
            ),
            "entered": t.PlayerEntered(player=name(), table="1", stack=amount()),
            "moved": t.PlayerMoved(player=name(), from_table="1", table="2", stack=amount()),
            "purchase": t.PurchaseMade(player=name(), chips=500, price=amount()),
            "place": t.PlaceTaken(player=name(), place=few(), prize=amount()),
            "bounty": t.BountyPaid(player=name(), eliminated=name(), cash=amount()),
        }
        for kind in rng.sample(sorted(bodies), 3):
            request.facts.add(**{kind: self.sometimes_damaged(bodies[kind], 0.3)})
        return self.sometimes_damaged(request, 0.1)

    def add_to_tournament(self, number):
        self.send(self.tournament_request(number))
        asked = self.sometimes_damaged(pb.GetTournamentRequest(number=number), 0.2)
        self.ask(partial(tournaments.get_tournament, self.history, None), asked, AUDITOR)
        token = json.dumps(damage_json(["", number], self.rng))
        listed = self.sometimes_damaged(pb.ListTournamentsRequest(page_token=token), 0.3)
        self.ask(partial(tournaments.list_tournaments, self.history), listed, AUDITOR)

    def consume(self, number):
        """Sends a hand and a tournament's facts as Kafka records, some with damaged bytes."""
        rng, (start, facts) = self.rng, self.worked_hand()
        start.request_id = name = f"kafka {next(self.ids)}"
        facts.append(events_pb2.Fact(hand_closed=hand_pb2.HandClosed()))
        later = [pb.RecordRequest(hand_id=name, facts=[fact]) for fact in facts]
        later += [self.tournament_request(number), pb.CloseAbandonedRequest(hand_id=name)]
        records = []
        for request in [start, *later]:
            request.request_id = request.request_id or str(next(self.ids))
            value = bytearray(request.SerializeToString(deterministic=True))
            if rng.random() < 0.05:
                value[rng.randrange(len(value))] = rng.randrange(256)
            kind = rng.choice(later) if rng.random() < 0.03 else request
            headers = [("type", kind.DESCRIPTOR.full_name.encode())] * (rng.random() > 0.02)
            place = {"topic": "commands", "partition": 0, "offset": next(self.ids), "timestamp": 0}
            records.append(SimpleNamespace(key=b"k", value=bytes(value), headers=headers, **place))
        for batch in self.applier.batches([records]):
            self.applier.save_refusals(batch)
            for each in batch:
                self.outcomes["Kafka record", "refused" if each.dead_letter else "served"] += 1
                if each.dead_letter:
                    each.dead_letter.outgoing(KafkaTopic("dead", "", 1, 1 << 20), "zh-Hant")

    def entry_form(self):
        rng, game = self.rng, self.rng.choice(["thirteen", "open-face"])
        deck = rng.sample(DECK + ["Xx"] * rng.choice([0, 0, 2]), 52)
        players = [
            {"name": f"P{n}", "cards": deck[13 * n : 13 * n + 13], "typed": " ".join(deck[:5])}
            | {"declares": "", "fantasy": rng.choice([0, 14]), "points": "3", "net": "-1.5"}
            for n in range(rng.randint(2, 4))
        ]
        options = {name: rng.choice(FORM_OPTIONS[name]) for name in rng.sample([*FORM_OPTIONS], 2)}
        form = {"game": game, "preset": "", "options": options, "unit": "2", "banker": 1}
        form["players"] = players
        while rng.random() < 0.5:
            form = damage_json(form, rng)
        return json.dumps(form)

    async def use_page(self, session, hand_id, number):
        rng = self.rng

        async def call(path, body=None, **fields):
            while rng.random() < 0.25:
                fields[rng.choice([*fields, "after", "as"])] = rng.choice(TEXTS)
            language = {"Accept-Language": rng.choice(LANGUAGES)}
            method = "GET" if body is None else "POST"
            self.page_call = path, fields, body
            async with session.request(
                method, path, params=fields, data=body, headers=language
            ) as answer:
                return await answer.json() if answer.ok else None

        form = self.entry_form()
        await call("entry/check", form)
        await call("entry/cards", form, seat=rng.randint(0, 3))
        if entered := await call("entry/file", form):
            await call("upload/0", entered["text"])
        await call("tournament", site="", number=number)
        await call("tournaments", number="")
        filters = dict.fromkeys(["site", "player", "table", "since", "rule", "number"], "")
        await call(rng.choice(["hands", "why-no-hands"]), **filters)
        path = f"hands/{hand_id or quote(rng.choice(TEXTS[2:]), safe='')}"
        viewpoint = {"as": rng.choice(["", "0", "1", "table"])}
        if hand := await call(path, **viewpoint):
            option = rng.choice(hand["what_if"]["options"])
            change = {f"if.{option['name']}": rng.choice(option["values"] or TEXTS)}
            await call(f"{path}/what-if", preset="", **viewpoint, **change)
            await call(f"{path}/evidence", **viewpoint)
            opening = pb.OpenDisputeRequest(seat=0, claim="Rigged")
            closing = pb.CloseDisputeRequest(dispute=hand["version"] + 1, outcome=1, decision="Yes")
            closing.refunds[0], closing.goodwill = rng.choice(AMOUNTS), True
            for form, request in (("disputes", opening), ("decisions", closing)):
                request.request_id = str(next(self.ids))
                body = json_format.MessageToDict(request)
                await call(
                    f"{path}/{form}",
                    json.dumps(damage_json(body, rng) if rng.random() < 0.4 else body),
                )

    def read_back(self):
        """Every event must go to a subscriber and to the relay, and the store must verify."""
        history, more = self.history, True
        call = ServiceCall(pb.SubscribeRequest(after=0, tournaments=True), ANALYST, "en")
        page = subscriptions.first_page(history, call)
        while more:
            page, more = subscriptions.follow(history, call, page)
        topics = {kind: KafkaTopic(kind, "", 1, 1 << 20) for kind in (EVENTS, HANDS, HIDDEN_CARDS)}
        for after in range(0, history.head(), 5_000):
            stamps = Fingerprints(history).stamps_after(after, 5_000)
            self.outcomes["relay", "served"] += len(list(records_of(history, stamps, topics, "en")))
        self.store.checkpoint()
        self.store.verify()

    async def run(self, rounds):
        telemetry = Telemetry(faults_only=True)
        telemetry.called = lambda name, _, __, rejection, ___: self.note(
            name, rejection, self.page_call
        )
        executors = Executors(self.writer, self.store.path, telemetry)
        context = PageContext(self.history, self.store.signer, executors, telemetry)
        token = {"Authorization": f"Bearer {self.store.tokens.issue('auditor')}"}
        async with (
            site.serving(context, LOOPBACK, site.listen(LOOPBACK, 0)) as url,
            aiohttp.ClientSession(f"{url}api/", headers=token) as session,
        ):
            for number in (str(7 + each // 8) for each in range(rounds)):
                hand_id = self.play_hand()
                for _ in range(3):
                    self.start_next_hand()
                self.add_to_tournament(number)
                self.consume(number)
                await self.use_page(session, hand_id, number)
        await executors.close()
        self.read_back()


def fuzz(location, rounds, seed):
    with cardspeak.open_store(location, write=True) as store:
        fuzzer = Fuzzer(store, seed)
        asyncio.run(fuzzer.run(rounds))
    return fuzzer


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--rounds", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--store", help="an empty PostgreSQL database, in place of a new file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        done = fuzz(options.store or Path(folder, "hands.db"), options.rounds, options.seed)
    print(*done.problems, sep="\n")
    print(f"{'':28}{'served':>8}{'refused':>8}")
    for name in sorted({name for name, _ in done.outcomes}):
        print(f"{name:28}{done.outcomes[name, 'served']:8}{done.outcomes[name, 'refused']:8}")
    print(f"{len(done.problems)} problems")
    return bool(done.problems)


if __name__ == "__main__":
    raise SystemExit(main())
