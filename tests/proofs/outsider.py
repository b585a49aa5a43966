"""A verifier of evidence and stores, written from docs/proofs.md with no code of cardspeak's."""

import hashlib
import json
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing
from itertools import chain

import zstandard
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

DICTIONARY_SHA256 = "56975c3f4f318bff0288b3bb6787943f118d8c4cc7fef5ba93d9aedbfd80244e"


def sha256(*parts):
    return hashlib.sha256(b"".join(parts)).digest()


def varint(data, at):
    value = shift = 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def entries_of(message):
    """Each protobuf field's number, with its bytes or its integer."""
    at = 0
    while at < len(message):
        tag, at = varint(message, at)
        assert tag & 7 in (0, 2), "wire type"
        value, at = varint(message, at)
        if tag & 7 == 2:
            value, at = message[at : at + value], at + value
        yield tag >> 3, value


def fields(message, number):
    return [value for each, value in entries_of(message) if each == number and type(value) is bytes]


def integer(message, number):
    return dict(entries_of(message)).get(number, 0)


def field(message, number):
    return [b"", *fields(message, number)][-1]


def event_hash(previous, hand, index, topic, event):
    assert len(hand) == 16 and 0 not in topic, "topic"
    return sha256(previous, hand, index.to_bytes(4, "big"), topic, b"\0", event)


def check_signature(key, signature, lines):
    signed = "".join(f"{line}\n" for line in lines).encode("ascii")
    Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), signed)


def check_checkpoint(checkpoint, trusted):
    assert checkpoint["format"] == "cardspeak checkpoint 1", "checkpoint format"
    handovers = checkpoint["handovers"]
    lines = [checkpoint["format"]]
    lines += [f"{n} {checkpoint[n]}" for n in ("log", "number", "size", "root", "time", "key")]
    lines += [f"handover {item['key']} {item['signature']}" for item in handovers]
    check_signature(checkpoint["key"], checkpoint["signature"], lines)
    keys = [item["key"] for item in handovers] + [checkpoint["key"]]
    for item, heir in zip(handovers, keys[1:], strict=True):
        lines = ["cardspeak handover 1", f"from {item['key']}", f"to {heir}"]
        check_signature(item["key"], item["signature"], lines)
    assert trusted is None or trusted in keys, "signer"


def root_from(entry, index, size, path):
    """RFC 9162, section 2.1.3.2."""
    assert 0 <= index < size, "position"
    node, last = sha256(b"\0", entry), size - 1
    for other in path:
        assert last, "path too long"
        if index & 1 or index == last:
            node = sha256(b"\1", other, node)
            while index and not index & 1:
                index, last = index >> 1, last >> 1
        else:
            node = sha256(b"\1", node, other)
        index, last = index >> 1, last >> 1
    assert not last, "path too short"
    return node


def verify(text: str, trusted_key_hex: str | None = None) -> set[str]:
    """Raise unless the events, sealed parts and rules were signed. Returns `deck_faults`."""
    evidence = json.loads(text)
    assert evidence["format"] == "cardspeak evidence 1", "format"
    checkpoint, proof, events = evidence["checkpoint"], evidence["proof"], evidence["events"]
    check_checkpoint(checkpoint, trusted_key_hex)

    hand, link = bytes.fromhex(evidence["hand"]), bytes(32)
    assert len(hand) == 16 and events, "hand"
    for index, item in enumerate(events):
        topic, event = item["topic"].encode("ascii"), bytes.fromhex(item["event"])
        link = event_hash(link, hand, index, topic, event)
        if item["sealed"] is not None:
            assert sha256(bytes.fromhex(item["sealed"])) == field(event, 4), "seal"
    path = [bytes.fromhex(node) for node in proof["path"]]
    root = root_from(link, proof["position"] - 1, checkpoint["size"], path)
    assert root.hex() == checkpoint["root"], "root"

    fact, rules = field(bytes.fromhex(events[0]["event"]), 1), evidence["rules"]
    pinned = field(field(fact, 3) or field(fact, 64) or field(fact, 96), 3).decode()
    assert pinned == ("" if rules is None else sha256(rules.encode()).hex()), "rules"
    return deck_faults(evidence)


def unpacked(position, hand, count, run, pack, dictionary):
    """Yields each event of a row of `packed_hands` as (position, hand, index, hash)."""
    zstd = zstandard.ZstdDecompressor(zstandard.ZstdCompressionDict(dictionary))
    packed, steps, at = zstd.decompress(field(pack, 1)), field(pack, 5), 0
    stamp, events, link = field(packed, 1), fields(packed, 2), bytes(32)
    salts = field(pack, 3) or hashlib.shake_256(field(pack, 4)).digest(16 * len(events))
    for index, item in enumerate(events):
        event = field(item, 2) + stamp
        for secret in fields(item, 3):
            event += b"\x22\x20" + sha256(b"\x0a\x10", salts[:16], secret) + field(item, 4)
            salts = salts[16:]
        step, at = varint(steps, at) if index >= run else (min(index, 1), at)
        position, link = position + step, event_hash(link, hand, index, field(item, 1), event)
        yield position, hand, index, link
    assert (len(events), link[:8]) == (count, field(pack, 2)), "check"


def root_of(entries):
    """RFC 9162, section 2.1.1."""
    if len(entries) < 2:
        return sha256(b"\0", *entries) if entries else sha256()
    half = 1 << (len(entries) - 1).bit_length() - 1
    return sha256(b"\1", root_of(entries[:half]), root_of(entries[half:]))


def verify_store(path, dictionary: bytes, checkpoint_text: str, trusted_key_hex=None) -> int:
    """Raise unless a SQLite store's log extends the checkpoint. Returns its number of events."""
    assert sha256(dictionary).hex() == DICTIONARY_SHA256, "dictionary"
    check_checkpoint(checkpoint := json.loads(checkpoint_text), trusted_key_hex)
    with closing(sqlite3.connect(path)) as db:
        ((stored_format,),) = db.execute("PRAGMA user_version")
        packs = db.execute("SELECT * FROM packed_hands").fetchall() if stored_format == 2 else []
        columns = "rowid, originator_id, originator_version, topic, state"
        rows = db.execute(f"SELECT {columns} FROM stored_events ORDER BY rowid").fetchall()
    events = [event for row in packs for event in unpacked(*row, dictionary)]
    links = {(hand, index): link for _, hand, index, link in events}
    for position, hand_id, index, topic, state in rows:
        hand, event, sealed = bytes.fromhex(hand_id), field(state, 1), field(state, 2)
        previous = links[hand, index - 1] if index else bytes(32)
        link = event_hash(previous, hand, index, topic.encode("ascii"), event)
        assert link == field(state, 3) and (hand, index) not in links, "hash"
        assert field(event, 4) == (sealed and sha256(sealed)), "seal"
        links[hand, index] = link
        events.append((position, hand, index, link))
    positions, *_, hashes = zip(*sorted(events), strict=True)
    assert list(positions) == list(range(1, len(events) + 1)), "positions"
    assert root_of(hashes[: checkpoint["size"]]).hex() == checkpoint["root"], "root"
    return len(events)


# A committed deck. A fact is (kind, bytes), and a portion is (cards, places). One that
# is never opened has a third item.

STUD, DRAW, COURCHEVEL, SHORT_DECK = range(10, 13), range(13, 21), (5, 6), 2
INCIDENTS = {"Boxed": 1, "NoBurn": 2, "Exposed": 3, "Premature": 1}  # The field with new cards.


def cards_in(message, number):
    text = b"".join(fields(message, number)).decode()
    return [text[at : at + 2] for at in range(0, len(text), 2)]


def known(cards):
    return Counter(card for card in cards if card != "??")


def facts_in(events):
    facts = []
    for item in events:
        sealed = bytes.fromhex(item["sealed"] or "")
        fact = field(sealed, 2) or field(bytes.fromhex(item["event"]), 1)
        facts += [(item["topic"].split(".")[-1], body) for _, body in entries_of(fact)]
    return facts


def numbered(start, index):
    return sha256(start, index.to_bytes(2, "big"))


class Deck:
    def __init__(self, committed):
        self.root, self.size = field(committed, 1), integer(committed, 2)
        self.seeds, self.opening, self.cards = {}, None, {}

    def order(self):
        seeds = [bytes([seat, len(seed)]) + seed for seat, seed in sorted(self.seeds.items())]
        mix = sha256(b"cardspeak seeds 1", self.root, *seeds)
        return sorted(range(self.size), key=lambda index: numbered(mix, index) if seeds else index)

    def open(self, proofs):
        """Takes the whole deck if it is unsealed, or else the proofs. False for a bad opening."""
        if self.opening is None or integer(self.opening, 3):
            return False
        if key := field(self.opening, 2):
            start, cards = (
                b"cardspeak salt 1" + key + field(self.opening, 1),
                cards_in(self.opening, 1),
            )
            salted = [numbered(start, index) + card.encode() for index, card in enumerate(cards)]
            self.cards = dict(enumerate(cards))
            return len(cards) == self.size and root_of(salted) == self.root
        for proof in proofs:
            entry = bytes.fromhex(proof["salt"]) + proof["card"].encode()
            path = [bytes.fromhex(node) for node in proof["path"]]
            assert root_from(entry, proof["index"], self.size, path) == self.root, "card"
            self.cards[proof["index"]] = proof["card"]
        return True


def first_places(house, seat, players, count):
    in_packets = integer(house, 4)
    return [(0, seat * count + k if in_packets else k * players + seat) for k in range(count)]


def thirteen_portions(facts, house, rules):
    players = len(fields(facts[0][1], 2))
    for kind, body in facts:
        if kind in ("Dealt", "Arranged"):
            yield cards_in(body, 2), first_places(house, integer(body, 1), players, 13)


def open_face_portions(facts, house, rules):
    opening = facts[0][1]
    players, later = len(fields(opening, 2)), [3] * 4 if rules.get("deal") else [1] * 8
    fantasy = {integer(entry, 1): [integer(entry, 2)] for entry in fields(opening, 7)}
    button, place, turns = dict(entries_of(opening)).get(4, players - 1), 0, defaultdict(list)
    for turn in range(9):
        for seat in [(button + 1 + n) % players for n in range(players)]:
            for size in fantasy.get(seat, [5, *later])[turn : turn + 1]:
                turns[seat].append([(0, place + n) for n in range(size)])
                place += size
    taken, loose, set_unseen = Counter(), defaultdict(list), set()
    for kind, body in facts:
        if kind in ("Dealt", "CardsSet", "Discarded", "RowsShown"):
            seat = integer(body, 1)
            turn = taken[seat] - (kind == "Discarded")
            if kind in ("Dealt", "CardsSet") or (kind == "Discarded" and turn >= 0):
                yield from ((cards_in(body, 2), places) for places in turns[seat][turn : turn + 1])
            elif not taken[seat]:
                loose[seat] += cards_in(body, 2)
            elif seat in set_unseen:
                yield cards_in(body, 2), list(chain(*turns[seat])), "closed"
            set_unseen |= {seat} if kind == "CardsSet" and "??" in cards_in(body, 2) else set()
            taken[seat] += kind == "CardsSet"
    yield from ((cards, list(chain(*turns[seat]))) for seat, cards in loose.items())


class PokerDealer:
    def __init__(self, facts, house):
        opening = facts[0][1]
        self.game, self.count = integer(opening, 4), integer(opening, 6)
        self.players, self.house = len(fields(opening, 2)), house
        self.deck, self.stub = 0, list(range(self.players * self.count, integer(house, 2)))
        self.waiting, self.burn_stands = [], False
        self.burnt = {(0, 1, 0) for kind, _ in facts if kind == "NoBurn"}
        self.boards, self.run, self.shared = [0] * (1 + integer(opening, 11)), 0, 0
        self.draw, self.last_discard, self.have_drawn = 0, self.players, set()
        self.held, self.portions, self.so_far = defaultdict(list), [], []

    def take(self):
        return self.deck, self.stub.pop(0) if self.stub else 1 << 16

    def burn(self):
        if integer(self.house, 3) and not self.burn_stands:
            self.stub = self.stub[1:] + self.stub[:1]
        self.burn_stands = False

    def deal_waiting(self):
        for round_, _, places in sorted(self.waiting, key=lambda card: card[:2]):
            if round_ not in self.burnt:
                self.burnt.add(round_)
                self.burn()
            places.append(self.take())
        self.waiting = []

    def skip_down_cards(self, seat):
        if self.game in STUD and [is_up for is_up, _ in self.held[seat]] == [True]:
            self.held[seat][:0] = [(False, []), (False, [])]

    def to_player(self, kind, seat, cards):
        if kind == "UpCards" and len(cards) == 1:
            self.skip_down_cards(seat)
        self.portions.append((seat, cards, places := []))
        for _ in cards:
            self.held[seat].append((kind == "UpCards", places))
            extra = len(self.held[seat]) - self.count
            if self.draw or (extra > 0 and self.game in STUD):
                self.waiting.append(((0, self.draw or extra, 0), seat, places))
                self.have_drawn |= {seat} if self.draw else set()
            elif extra > 0:
                self.deal_waiting()
                places.append(self.take())

    def to_board(self, cards):
        self.portions.append((None, cards, places := []))
        if min(self.boards) >= 5:
            self.boards, self.run = [self.shared] * len(self.boards), self.run + 1
        board = self.boards.index(before := min(self.boards))
        self.boards[board] += len(cards)
        for index in range(before, self.boards[board]):
            street = 0 if index == 0 and self.game in COURCHEVEL else max(1, index - 1)
            street = 1 if before < 3 and self.boards == [4] else street
            self.waiting.append(((self.run, 5 if self.game in STUD else street, board), 0, places))

    def incident(self, kind, body):
        cards, is_exposed = cards_in(body, INCIDENTS[kind]), kind == "Exposed"
        if cards := cards or ["??"] * (is_exposed and self.game not in STUD):
            self.deal_waiting()
            if kind == "Premature":
                self.burn()
                self.burn_stands = True
            seat = integer(body, 1) if is_exposed else None
            self.portions.append((seat, cards, [self.take() for _ in cards]))

    def follow(self, kind, body):
        if kind in ("HoleCards", "UpCards"):
            self.to_player(kind, integer(body, 1), cards_in(body, 2))
        elif kind == "Board":
            self.to_board(cards_in(body, 1))
        elif kind in INCIDENTS:
            self.incident(kind, body)
        elif kind == "RunAgreed":
            self.shared = self.boards[0]
        elif kind == "Discard":
            self.draw += self.game in DRAW and integer(body, 1) <= self.last_discard
            self.last_discard = integer(body, 1)
            self.have_drawn |= {integer(body, 1)} if self.game in DRAW and field(body, 2) else set()
        elif kind in ("Check", "Call", "Bet", "AllIn"):
            self.last_discard = self.players
        elif kind == "Burned":
            self.deal_waiting()
            self.boards[0], self.burn_stands = 3, True
        elif kind == "DeckCommitted" and body is not self.house:
            self.deal_waiting()
            self.deck, self.stub = self.deck + 1, list(range(integer(body, 2)))


def poker_portions(facts, house, rules):
    dealer = PokerDealer(facts, house)
    for kind, body in facts:
        dealer.follow(kind, body)
        dealer.so_far.append(len(dealer.portions))
    dealer.deal_waiting()
    for seat, held in dealer.held.items():
        dealer.skip_down_cards(seat)
        door_last = sorted(held[: dealer.count], key=lambda card: card[0])
        first = first_places(house, seat, dealer.players, dealer.count)
        for (_, places), place in zip(door_last, first, strict=False):
            places.append(place)
    yield from ((cards, places) for _, cards, places in dealer.portions)
    for seat in range(dealer.players):
        yield from named_later(facts, dealer, seat)


def named_later(facts, dealer, seat):
    first = first_places(dealer.house, seat, dealer.players, dealer.count)
    owners = (seat, None) if dealer.game in STUD else (seat,)  # A show may list a community card.

    def unnamed(cards, portions):
        hidden = first[len([each for each in dealer.held[seat] if {*each[1]} & {*first}]) :]
        for owner, dealt, places in portions:
            if owner == seat and "??" in dealt:
                hidden += places
            elif owner in owners:
                cards = cards - Counter(dealt)
        return list(cards.elements()), hidden

    shown, discarded, owed = Counter(), Counter(), 0
    for (kind, body), count in zip(facts, dealer.so_far, strict=True):
        if kind not in ("HoleCards", "Show", "Exposed", "Discard") or integer(body, 1) != seat:
            continue
        cards = cards_in(body, 2)
        if kind == "HoleCards":
            owed = max(0, owed - len(cards))
            continue
        if kind == "Discard":
            discarded |= known(cards)
        else:
            shown |= known(cards)
        named, hidden = unnamed(shown | discarded, dealer.portions[:count])
        if hidden and (discarded or seat in dealer.have_drawn):
            yield named + ["??"] * (len(hidden) + owed - len(named)), hidden, "closed"
        owed += len(cards) * (kind == "Discard" and dealer.game in DRAW)
    if seat not in dealer.have_drawn:
        yield unnamed(shown, dealer.portions)


PORTIONS = {
    "PokerStarted": poker_portions,
    "ThirteenStarted": thirteen_portions,
    "OpenFaceStarted": open_face_portions,
}


def whole_deck(kind, opening, rules):
    is_short = kind == "PokerStarted" and integer(opening, 4) == SHORT_DECK
    suits = "cdhs" * rules.get("decks", 1) + rules.get("extra_suits", "")
    cards = [rank + suit for rank in "23456789TJQKA"[4 * is_short :] for suit in suits]
    return Counter(cards + ["Xx"] * rules.get("jokers", 0))


def deck_faults(evidence):
    """The rules that the deal breaks, as far as the file opens it. Raises for a bad proof."""
    facts, decks, faults = facts_in(evidence["events"]), [], set()
    for kind, body in facts:
        if kind == "DeckCommitted":
            decks.append(Deck(body))
        elif kind == "SeedAdded":
            decks[-1].seeds[integer(body, 1)] = field(body, 2)
        elif kind == "DeckOpened":
            next(deck for deck in decks if deck.opening is None).opening = body
    if not decks:
        return faults
    for number, deck in enumerate(decks):
        if not deck.open([each for each in evidence.get("deck", ()) if each["deck"] == number]):
            deck.cards = None
            faults.add("deck-not-opened")

    first, rules = decks[0], json.loads(evidence["rules"])
    whole, extra = whole_deck(*facts[0], rules), known((first.cards or {}).values())
    if first.size != whole.total() or extra - whole or integer(first.opening or b"", 4):
        faults.add("deck-not-whole")

    house = next(body for kind, body in facts if kind == "DeckCommitted")
    orders = [deck.order() for deck in decks]
    for cards, places, *is_closed in PORTIONS[facts[0][0]](facts, house, rules):
        if any(place >= decks[deck].size for deck, place in places):
            faults.add("deck-card")
        elif all(decks[deck].cards is not None for deck, _ in places):
            found = [decks[deck].cards.get(orders[deck][place], "??") for deck, place in places]
            saw_all = known(cards).total() >= len(places)
            assert is_closed or not saw_all or "??" not in found, "card withheld"
            surplus = max(0, len(cards) - len(places))
            if (known(cards) - Counter(found)).total() > found.count("??") + surplus:
                faults.add("deck-card")
    return faults
