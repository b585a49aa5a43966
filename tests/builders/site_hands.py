"""One invented hand, written out as each site would write it.

Ann raises from the button, Bo folds the small blind, Cy calls, and both check it down. Ann's aces
beat Cy's kings. It is a tournament hand, so that no shortfall can pass for rake.
"""

import io
import json
from dataclasses import dataclass, replace
from xml.sax.saxutils import quoteattr


@dataclass(frozen=True)
class Deal:
    to: int = 60
    winner: str = "Ann"
    short: int = 0
    river: str = "3d"
    number: str = "7001"
    ann: str = "Ann"
    cy: str = "Cy"

    @property
    def pot(self):
        return 2 * self.to + 10

    @property
    def paid(self):
        return self.pot - self.short

    @property
    def paid_to(self):
        return self.ann if self.winner == "Ann" else self.cy

    def collects(self, name):
        return self.paid if name == self.paid_to else 0


def _stars_play(d):
    return f"""\
Seat 1: {d.ann} (1000 in chips)
Seat 2: Bo (1000 in chips)
Seat 3: {d.cy} (1000 in chips)
Bo: posts small blind 10
{d.cy}: posts big blind 20
*** HOLE CARDS ***
Dealt to {d.ann} [As Ah]
{d.ann}: raises {d.to - 20} to {d.to}
Bo: folds
{d.cy}: calls {d.to - 20}
*** FLOP *** [2c 7d 9h]
{d.cy}: checks
{d.ann}: checks
*** TURN *** [2c 7d 9h] [Jd]
{d.cy}: checks
{d.ann}: checks
*** RIVER *** [2c 7d 9h Jd] [{d.river}]
{d.cy}: checks
{d.ann}: checks
*** SHOW DOWN ***
{d.cy}: shows [Ks Kh] (a pair of Kings)
{d.ann}: shows [As Ah] (a pair of Aces)
{d.paid_to} collected {d.paid} from pot
*** SUMMARY ***
Total pot {d.pot} | Rake 0
Board [2c 7d 9h Jd {d.river}]
Seat 2: Bo (small blind) folded before Flop
"""


def pokerstars(d):
    return f"""\
PokerStars Hand #{d.number}: Tournament #55, $9+$1 USD Hold'em No Limit - Level I (10/20) - \
2024/03/09 20:15:30 CET [2024/03/09 14:15:30 ET]
Table 'Lyra' 6-max Seat #1 is the button
{_stars_play(d)}"""


def ggpoker(d):
    return f"""\
Poker Hand #{d.number}: Tournament #55, Omaha Fans $10 Hold'em No Limit - Level1(10/20) - \
2024/03/09 14:15:30
Table 'Lyra' 6-max Seat #1 is the button
{_stars_play(d).replace("SHOW DOWN", "SHOWDOWN").replace(" | Rake 0", "")}"""


def _checked_down(d, flop, turn, river, player="{}"):
    checks = f"{player.format(d.cy)} checks\n{player.format(d.ann)} checks"
    return f"{flop}\n{checks}\n{turn}\n{checks}\n{river}\n{checks}"


def _starred(d, colon="", gap=" ", player="{}"):
    return _checked_down(
        d,
        f"*** FLOP ***{colon} [2c 7d 9h]",
        f"*** TURN ***{colon} [2c 7d 9h]{gap}[Jd]",
        f"*** RIVER ***{colon} [2c 7d 9h Jd]{gap}[{d.river}]",
        player,
    )


def _dealing(d, colon=""):
    return _checked_down(
        d,
        f"** Dealing Flop **{colon} [ 2c, 7d, 9h ]",
        f"** Dealing Turn **{colon} [ Jd ]",
        f"** Dealing River **{colon} [ {d.river} ]",
    )


def winamax(d):
    return f"""\
Winamax Poker - Tournament "Brunch" buyIn: 9€ + 1€ level: 1 - HandId: #{d.number} - \
Holdem no limit (10/20) - 2024/03/09 14:15:30 UTC
Table: 'Lyra(55)#4' 6-max (real money) Seat #1 is the button
Seat 1: {d.ann} (1000)
Seat 2: Bo (1000)
Seat 3: {d.cy} (1000, 4€ bounty)
*** ANTE/BLINDS ***
Bo posts small blind 10
{d.cy} posts big blind 20
Dealt to {d.ann} [As Ah]
*** PRE-FLOP ***
{d.ann} raises {d.to - 20} to {d.to}
Bo folds
{d.cy} calls {d.to - 20}
{_starred(d, gap="")}
*** SHOW DOWN ***
{d.cy} shows [Ks Kh] (One pair : Kings)
{d.ann} shows [As Ah] (One pair : Aces)
{d.paid_to} collected {d.paid} from pot
*** SUMMARY ***
Total pot {d.pot} | No rake
Board: [2c 7d 9h Jd {d.river}]
"""


def poker888(d):
    return f"""\
#Game No : {d.number}
***** 888poker Hand History for Game {d.number} *****
$10/$20 Blinds No Limit Holdem - *** 09 03 2024 14:15:30
Tournament #55 $9 + $1 - Table #4 6 Max (Real Money)
Seat 1 is the button
Total number of players : 3
Seat 1: {d.ann} ( $1,000 )
Seat 2: Bo ( $1,000 )
Seat 3: {d.cy} ( $1,000 )
Bo posts small blind [$10]
{d.cy} posts big blind [$20]
** Dealing down cards **
Dealt to {d.ann} [ As, Ah ]
{d.ann} raises [${d.to}]
Bo folds
{d.cy} calls [${d.to - 20}]
{_dealing(d)}
** Summary **
{d.cy} shows [ Ks, Kh ]
{d.ann} shows [ As, Ah ]
{d.paid_to} collected [ ${d.paid} ]
"""


def partypoker(d):
    return f"""\
#Game No : {d.number}
***** Hand History for Game {d.number} *****
NL Texas Hold'em $10 USD Buy-in Trny: 55 Level: 1  Blinds(10/20) - \
Saturday, March 09, 14:15:30 CET 2024
Table Lyra (Real Money)
Seat 1 is the button
Total number of players : 3/6
Seat 3: {d.cy} ( 1,000 )
Seat 1: {d.ann} ( 1,000 )
Seat 2: Bo ( 1,000 )
Bo posts small blind [10].
{d.cy} posts big blind [20].
** Dealing down cards **
Dealt to {d.ann} [  As Ah ]
{d.ann} raises [{d.to}]
Bo folds
{d.cy} calls [{d.to - 20}]
{_dealing(d)}
{d.cy} shows [ Ks, Kh ]a pair of Kings.
{d.ann} shows [ As, Ah ]a pair of Aces.
{d.paid_to} wins {d.paid} chips from the main pot with a pair.
"""


def partypoker_new(d):
    def balance(name, cards):
        got = d.collects(name)
        result = f"bet {d.to}, collected {got}, net +{got - d.to}" if got else f"lost {d.to}"
        return f"{name} balance {1000 - d.to + got}, {result}[ {cards} ] [ a pair ]"

    return f"""\
***** Hand History For Game {d.number} *****
10/20 Tourney Texas Holdem Game Table (NL) (MTT Tournament #55) (Buyin $9.0 + $1.0) - \
Sat Mar 09 14:15:30 EST 2024
Table Lyra (Real Money) -- Seat 1 is the button
Total number of players : 3/6
Seat 1: {d.ann} (1000)
Seat 2: Bo (1000)
Seat 3: {d.cy} (1000)
Bo posts small blind (10)
{d.cy} posts big blind (20)
** Dealing down cards **
Dealt to {d.ann} [ As, Ah ]
{d.ann} raises {d.to} to {d.to}
Bo folds
{d.cy} calls ({d.to - 20})
{_dealing(d, " :")}
** Summary **
Main Pot: {d.pot}
{balance(d.ann, "As, Ah")}
Bo balance 990, lost 10 (folded)
{balance(d.cy, "Ks, Kh")}
"""


def wpn(d):
    return f"""\
Game Hand #{d.number} - Tournament #55 - Holdem(No Limit) - Level 1 (10.00/20.00)- \
2024/03/09 14:15:30 UTC
Table 'Lyra' 6-max Seat #1 is the button
Seat 1: {d.ann} (1000.00)
Seat 2: Bo (1000.00)
Seat 3: {d.cy} (1000.00)
Bo posts the small blind 10.00
{d.cy} posts the big blind 20.00
*** HOLE CARDS ***
Dealt to {d.ann} [As Ah]
{d.ann} raises {d.to}.00 to {d.to}.00
Bo folds
{d.cy} calls {d.to - 20}.00
{_starred(d)}
*** SHOW DOWN ***
Main pot {d.pot}.00
{d.cy} shows [Ks Kh] (a pair of Kings [Ks Kh Jd 9h 7d])
{d.ann} shows [As Ah] (a pair of Aces [As Ah Jd 9h 7d])
{d.paid_to} collected {d.paid}.00 from main pot
*** SUMMARY ***
Total pot {d.pot}.00
Seat 2: Bo (small blind) folded on the Pre-Flop
"""


def wpn_old(d):
    def result(name, cards):
        got = d.collects(name)
        return (
            f"Player {name} shows: One pair [{cards}]. Bets: {d.to}. Collects: {got}. "
            f"{'Wins' if got else 'Loses'}: {abs(got - d.to)}."
        )

    unseen = "".join(f"Player {name} received a card.\n" * 2 for name in ("Bo", d.cy))
    return f"""\
Game started at: 2024/3/9 14:15:30
Game ID: {d.number} 10/20 55, Table 4 (Hold'em)
Seat 1 is the button
Seat 1: {d.ann} (1000).
Seat 2: Bo (1000).
Seat 3: {d.cy} (1000).
Player Bo has small blind (10)
Player {d.cy} has big blind (20)
{unseen}Player {d.ann} received card: [As]
Player {d.ann} received card: [Ah]
Player {d.ann} raises ({d.to})
Player Bo folds
Player {d.cy} calls ({d.to - 20})
{_starred(d, ":", player="Player {}")}
------ Summary ------
Pot: {d.pot}. Rake 0
{result(d.ann, "As Ah")}
Player Bo does not show cards.Bets: 10. Collects: 0. Loses: 10.
{result(d.cy, "Ks Kh")}
Game ended at: 2024/3/9 14:16:2
"""


def coinpoker(d):
    return f"""\
CoinPoker Hand #{d.number}: NLH (10/20) 2024/03/09 14:15:30 -05
Tournament '₮10 Brunch' '55' 6-max Seat #1 is the button
{_stars_play(d).replace("SHOW DOWN", "SHOWDOWN").replace(" | Rake 0", "")}"""


def ignition(d):
    """The names are not positions here, since the reader needs none but the button's."""
    streets = _starred(d, player="{} :").replace("checks", "Checks")
    return f"""\
Ignition Hand #{d.number}: HOLDEM Tournament #55 TBL#4, Normal- Level 1 (10/20) - \
2024-03-09 14:15:30
Seat 1: {d.ann} [ME] (1,000 in chips)
Seat 2: Bo (1,000 in chips)
Seat 3: {d.cy} (1,000 in chips)
{d.ann} [ME] : Set dealer [1]
Bo : Small blind 10
{d.cy} : Big blind 20
*** HOLE CARDS ***
{d.ann} [ME] : Card dealt to a spot [As Ah]
Bo : Card dealt to a spot [8c 4s]
{d.cy} : Card dealt to a spot [Ks Kh]
{d.ann} [ME] : Raises {d.to} to {d.to}
Bo : Folds
{d.cy} : Call {d.to - 20}
{streets}
{d.cy} : Showdown [Ks Kh Jd 9h 7d] (One pair)
{d.ann} [ME] : Showdown [As Ah Jd 9h 7d] (One pair)
{d.paid_to} : Hand Result {d.paid}
*** SUMMARY ***
Total Pot({d.pot})
Board [2c 7d 9h Jd {d.river}]
Seat+2: Bo Folded before the FLOP
"""


def pokernow_log(entries, first_second=0):
    """The entries, given from the oldest, as PokerNow saves them: a second apart, newest first."""
    out = io.StringIO()
    out.write("entry,at,order\n")
    for at, entry in reversed(list(enumerate(entries, first_second))):
        minute, second = divmod(15 * 60 + 30 + at, 60)
        quoted = entry.replace('"', '""')
        out.write(f'"{quoted}",2024-03-09T14:{minute}:{second:02}.000Z,{1709993730 + at}00000\n')
    return out.getvalue()


def pokernow(d):
    ann, bo, cy = f'"{d.ann} @ a1a1a1a1a1"', '"Bo @ -2b2b2b2b2"', f'"{d.cy} @ c3c3c3c3c3"'
    checks = [f"{cy} checks", f"{ann} checks"]
    river = d.river.translate(str.maketrans("cdhs", "♣♦♥♠"))
    return pokernow_log(
        [
            f"-- starting hand #{d.number} (id: x1)  (No Limit Texas Hold'em) (dealer: {ann}) --",
            f"Player stacks: #1 {ann} (1000) | #2 {bo} (1000) | #3 {cy} (1000)",
            "Your hand is A♠, A♥",
            f"{bo} posts a small blind of 10",
            f"{cy} posts a big blind of 20",
            f"{ann} raises to {d.to}",
            f"{bo} folds",
            f"{cy} calls {d.to}",
            "Flop:  [2♣, 7♦, 9♥]",
            *checks,
            "Turn: 2♣, 7♦, 9♥ [J♦]",
            *checks,
            f"River: 2♣, 7♦, 9♥, J♦ [{river}]",
            *checks,
            f"{cy} shows a K♠, K♥.",
            f"{ann} shows a A♠, A♥.",
            f"{ann if d.winner == 'Ann' else cy} collected {d.paid} from pot with Pair",
            f"-- ending hand #{d.number} --",
        ]
    )


def pokernow_hand(d):
    def street(turn, cards):
        board = {"type": 9, "turn": turn, "run": 1, "cards": cards.split()}
        return [board, {"type": 0, "seat": 3}, {"type": 0, "seat": 1}]

    events = [
        {"type": 3, "seat": 2, "value": 10},
        {"type": 2, "seat": 3, "value": 20},
        {"type": 8, "seat": 1, "value": d.to},
        {"type": 11, "seat": 2},
        {"type": 7, "seat": 3, "value": d.to},
        *street(1, "2c 7d 9h"),
        *street(2, "Jd"),
        *street(3, d.river),
        {"type": 15},
        {"type": 12, "seat": 3, "cards": ["Ks", "Kh"]},
        {"type": 12, "seat": 1, "cards": ["As", "Ah"]},
        {"type": 10, "seat": 1 if d.winner == "Ann" else 3, "value": d.paid},
    ]
    players = (("a1a1a1a1a1", d.ann), ("-2b2b2b2b2", "Bo"), ("c3c3c3c3c3", d.cy))
    return {
        "id": "x1",
        "handVersion": 2,
        "number": d.number,
        "gameType": "th",
        "cents": False,
        "smallBlind": 10,
        "bigBlind": 20,
        "dealerSeat": 1,
        "startedAt": 1709993730000,
        "players": [
            {"id": player_id, "seat": seat, "name": name, "stack": 1000}
            for seat, (player_id, name) in enumerate(players, 1)
        ],
        "events": [{"at": 1709993730000 + n, "payload": each} for n, each in enumerate(events)],
    }


def pokernow_json(d):
    """Each event is on a line of its own."""
    game = {"playerId": "a1a1a1a1a1", "gameId": "pgl1", "hands": [pokernow_hand(d)]}
    return json.dumps(game, ensure_ascii=False).replace(' {"at', '\n{"at') + "\n"


def ipoker(d):
    ann, cy = quoteattr(d.ann), quoteattr(d.cy)

    def street(number, kind, cards):
        return f"""\
<round no="{number}">
<cards type="{kind}" player="">{cards}</cards>
<action no="{2 * number + 3}" player={ann} type="4" sum="0"/>
<action no="{2 * number + 2}" player={cy} type="4" sum="0"/>
</round>"""

    return f"""\
<?xml version="1.0" encoding="utf-8"?>
<session sessioncode="1">
<general><gametype>Holdem NL</gametype><tablename>Lyra</tablename>
<currency>USD</currency><tournamentcode>55</tournamentcode></general>
<game gamecode="{d.number}">
<general><startdate>2024-03-09 14:15:30</startdate><players>
<player seat="1" name={ann} chips="1,000" dealer="1" win="{d.collects(d.ann)}" bet="{d.to}"/>
<player seat="2" name="Bo" chips="1,000" dealer="0" win="0" bet="10"/>
<player seat="3" name={cy} chips="1,000" dealer="0" win="{d.collects(d.cy)}" bet="{d.to}"/>
</players></general>
<round no="0">
<action no="1" player="Bo" type="1" sum="10"/>
<action no="2" player={cy} type="2" sum="20"/>
</round>
<round no="1">
<cards type="Pocket" player={ann}>SA HA</cards>
<action no="3" player={ann} type="23" sum="{d.to}"/>
<cards type="Pocket" player="Bo">X X</cards>
<action no="4" player="Bo" type="0" sum="0"/>
<cards type="Pocket" player={cy}>SK HK</cards>
<action no="5" player={cy} type="3" sum="{d.to - 20}"/>
</round>
{street(2, "Flop", "C2 D7 H9")}
{street(3, "Turn", "DJ")}
{street(4, "River", d.river[::-1].upper())}
</game>
</session>
"""


def ohh_hand(d):
    def act(player, action, amount=0, cards=()):
        return {"player_id": player, "action": action, "amount": amount, "cards": [*cards]}

    def street(name, cards, *actions):
        numbered = [{"action_number": n, **action} for n, action in enumerate(actions, 1)]
        return {"street": name, "cards": cards.split(), "actions": numbered}

    checks = (act(2, "Check"), act(0, "Check"))
    preflop = (
        *(act(1, "Post SB", 10), act(2, "Post BB", 20), act(0, "Dealt Cards", 0, ["As", "Ah"])),
        *(act(0, "Raise", d.to), act(1, "Fold"), act(2, "Call", d.to - 20)),
    )
    shows = (act(2, "Shows Cards", 0, ["Ks", "Kh"]), act(0, "Shows Cards", 0, ["As", "Ah"]))
    win = {"player_id": 0 if d.winner == "Ann" else 2, "win_amount": d.paid}
    return {
        "site_name": "Home game",
        "game_number": d.number,
        "start_date_utc": "2024-03-09T14:15:30Z",
        "table_name": "Lyra",
        "game_type": "Holdem",
        "bet_limit": {"bet_type": "NL", "bet_cap": 0},
        "tournament": True,
        "tournament_info": {"tournament_number": "55", "currency": "USD"},
        "dealer_seat": 1,
        "small_blind_amount": 10,
        "big_blind_amount": 20,
        "players": [
            {"id": n, "seat": n + 1, "name": name, "starting_stack": 1000.0}
            for n, name in enumerate((d.ann, "Bo", d.cy))
        ],
        "rounds": [
            street("Preflop", "", *preflop),
            street("Flop", "2c 7d 9h", *checks),
            street("Turn", "Jd", *checks),
            street("River", d.river, *checks),
            street("Showdown", "", *shows),
        ],
        "pots": [{"number": 0, "amount": d.pot, "rake": 0, "player_wins": [win]}],
    }


def ohh(d):
    return json.dumps({"ohh": ohh_hand(d)}, indent=1, ensure_ascii=False) + "\n"


TEXT_LAYOUTS = [pokerstars, ggpoker, winamax, poker888, partypoker, partypoker_new, wpn, wpn_old]
TEXT_LAYOUTS += [coinpoker, ignition]
LAYOUTS = [*TEXT_LAYOUTS, ipoker, ohh, pokernow, pokernow_json]


def written(layout, **changes):
    return layout(replace(Deal(), **changes))


def stars(*lines, game="Hold'em No Limit ($1/$2 USD)", stacks=(200, 200, 200), site="PokerStars"):
    """A cash hand among Ann (the button), Bo, Cy and Di, from its first post to its pot total."""
    names = zip(("Ann", "Bo", "Cy", "Di"), stacks, strict=False)
    *play, total = [line for group in lines for line in group.split("; ")]
    return "\n".join(
        [
            f"{site} Hand #7002: {game} - 2024/03/09 14:15:30 ET",
            "Table 'Lyra' 6-max Seat #1 is the button",
            *(f"Seat {n}: {name} (${stack} in chips)" for n, (name, stack) in enumerate(names, 1)),
            *play,
            "*** SUMMARY ***",
            total,
            "",
        ]
    )
