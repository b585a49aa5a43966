"""GGPoker: PokerStars' layout, with its own heading and its own ways to move money."""

import re

from cardspeak.formats.sites import pokerstars
from cardspeak.formats.sites.grammar import Site
from cardspeak.formats.sites.sheet import Habits, Sheet

_TOURNAMENT = re.compile(r"(?i)Tournament #(\d+), (.*) - Level")
# A tournament's name comes before its game, and may name a game too.
_GAME = re.compile(r"(?i).*(?:^| )((?:Hold'em|Omaha|PLO|NLH|NLO|Short ?Deck).{0,24})")


def _heading(sheet: Sheet, text: str) -> None:
    about, dash, when = text.rpartition(" - ")
    sheet.played_at(when)
    if tournament := _TOURNAMENT.search(about):
        sheet.tournament = tournament[1]
        game = _GAME.fullmatch(tournament[2])
        sheet.play(game[1] if game else tournament[2])
    elif dash:
        sheet.play(about.partition("(")[0])
    sheet.priced_in(about)
    pokerstars.read_level(sheet, about)


SITE = Site(
    Habits("GGPoker", "ggpoker", silent_mucks=False),
    r"(?:GG)?Poker Hand #([A-Z]{0,4}\d{1,30}):",
    _heading,
    {
        **pokerstars.PLAY,
        "{player}: posts missed blind {amount}(?: and is all-in)?": Sheet.post_dead,
        "Cash Drop to Pot ?: total {amount}": Sheet.house_adds,
        r"{player}: gets? an all-in insurance(?: \(premium .*)?": Sheet.ignore,  # Only the offer.
        r"{player}: pays? premium of all-in insurance \({amount}\)": Sheet.pay_premium,
        r"{player}: (?:gets?|receives?|wins?) (?=[\w -]*insurance)[\w -]*(?:compensation|payout)"
        r"[\w -]* \({amount}\)": Sheet.claim_insurance,
        # An EV cash-out leaves the pot to the cards, and settles the difference beside it.
        "{player}: Chooses to EV Cashout": Sheet.ignore,
        r"{player}: Pays Cashout Risk \({amount}\)": Sheet.pay_premium,
        r"{player}: Receives Cashout \({amount}\)": Sheet.claim_insurance,
    },
    pokerstars.SUMMARY,
    chat=pokerstars.SITE.chat,
)
