"""Plays a hold'em hand with a side pot, then a 十三支 hand, through `cardspeak serve`.

python docs/examples/live_hands.py [ADDRESS [TOKEN_FILE]]
"""

import sys
from pathlib import Path

from cardspeak.client import Client, Refused
from cardspeak.v1 import poker_pb2 as poker
from cardspeak.v1 import thirteen_pb2 as thirteen
from cardspeak.v1.report_pb2 import Report


def side_pot(client: Client) -> Report:
    hand = client.start_hand(
        poker.PokerStarted(
            players=["Ann", "Bo", "Cy"],  # From the button's left.
            stacks=[poker.Stack(chips=chips) for chips in (300, 1000, 1000)],
            game=poker.GAME_HOLDEM,
            limit=poker.LIMIT_NO_LIMIT,
            stakes=poker.Stakes(small_blind=5, big_blind=10),
        ),
        poker.Post(seat=0, kind=poker.FORCED_SMALL_BLIND, amount=5),
        poker.Post(seat=1, kind=poker.FORCED_BIG_BLIND, amount=10),
        poker.HoleCards(seat=0, cards="AsAh"),
        poker.HoleCards(seat=1, cards="KsKh"),
        poker.HoleCards(seat=2, cards="QsQh"),
        rules="online",
    )
    try:
        hand.record(poker.Bet(seat=2, to=15))
    except Refused as refusal:
        least = refusal.legal_actions[-1].min_to
        print(f"Cy's raise to 15 is refused by {refusal.rule}: the least is {least}.")

    hand.record(poker.Bet(seat=2, to=500))
    hand.record(poker.AllIn(seat=0, to=300))
    hand.record(poker.Call(seat=1, amount=490))
    for cards in ("2c7d9h", "Jd", "3d"):
        hand.record(poker.Board(cards=cards))
        hand.record(poker.Check(seat=1))
        hand.record(poker.Check(seat=2))
    for seat in range(3):
        hand.record(poker.Show(seat=seat))

    # The platform gets this wrong: Ann was all-in, so the side pot is not hers.
    return hand.close(poker.Payout(seat=0, amount=1300))


def thirteen_cards(client: Client) -> Report:
    rows = [["5h3d2c", "6c6d8h9sJc", "AcAdAhKcKd"], ["6s3h2d", "7c7d8s9hJd", "QcQdQhTcTd"]]
    hand = client.start_hand(
        thirteen.ThirteenStarted(players=["Mei", "Bo"], unit="50"),
        *(thirteen.Dealt(seat=seat, cards="".join(own)) for seat, own in enumerate(rows)),
        rules="taiwan",
    )
    for seat, own in enumerate(rows):
        hand.record(thirteen.Arranged(seat=seat, rows=own))
    return hand.close(thirteen.ResultClaimed(net={0: "-50", 1: "50"}))


def tell(title: str, report: Report) -> None:
    print(f"{title}: {report.verdict}")
    for pot in report.pots:
        print(f"  A pot of {pot.amount} goes to {', '.join(pot.won.by_player)}.")
    for name, net in sorted(report.net.by_player.items()):
        print(f"  {name} nets {net}.")
    for finding in report.findings:
        print(f"  {finding.rule}: {finding.message}")


def main(address: str = "127.0.0.1:50051", token_file: str = "cardspeak.db.token") -> None:
    with Client(address, Path(token_file).read_text()) as client:
        tell("Hold'em", side_pot(client))
        tell("Thirteen cards", thirteen_cards(client))


if __name__ == "__main__":
    main(*sys.argv[1:])
