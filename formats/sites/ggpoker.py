"""GGPoker: PokerStars' layout, with its own heading and its own ways to move money."""

import re
from collections.abc import Sequence

from cardspeak.domain.poker.facts import Forced
from cardspeak.formats.sites import stars_layout
from cardspeak.formats.sites.entries import Verb
from cardspeak.formats.sites.grammar import Lines, Site
from cardspeak.formats.sites.sheet import Habits, Sheet
from cardspeak.formats.sites.stars_layout import ALL_IN

_TOURNAMENT = re.compile(r"(?i)Tournament ?# ?(\d+),? (.*)- ?Level")
# A tournament's name comes before its game, and may name a game too.
_GAME = re.compile(r"(?i).*(?:^| )((?:Hold'?em|Omaha|PLO|NLH|NLO|Short ?Deck).{0,24})")


def _heading(sheet: Sheet, text: str) -> None:
    about, dash, when = text.rpartition("- ")
    sheet.played_at(when)
    if tournament := _TOURNAMENT.search(about):
        sheet.tournament = tournament[1]
        game = _GAME.fullmatch(tournament[2].strip())
        sheet.play(game[1] if game else tournament[2])
    elif dash:
        sheet.play(about.partition("(")[0])
    sheet.priced_in(about)
    stars_layout.read_level(sheet, about)


def drop_nominal_blinds(sheet: Sheet, _: Sequence[str]) -> None:
    """Drop a blind that is written for a player who anted every chip, as all do in a Flipout."""
    antes = {post.name: post.amount for post in sheet.posts_of(Forced.ANTE)}
    for post in [*sheet.posts]:
        if post.kind is Forced.ANTE or antes.get(post.name, 0) != sheet.stacks[post.name]:
            continue
        sheet.posts.remove(post)
        for entry in sheet.entries_of(Verb.RETURN):
            if (entry.name, entry.value) == (post.name, post.amount):
                sheet.entries.remove(entry)
                break


def _chooses_cash_out(sheet: Sheet, name: str) -> None:
    sheet.add_entry(Verb.CHOOSE_CASH_OUT, name)


def _settles_cash_out(sheet: Sheet, name: str, words: str, amount: str) -> None:
    """The settlement implies the choice, if no line gave that."""
    if all(entry.name != name for entry in sheet.entries_of(Verb.CHOOSE_CASH_OUT)):
        _chooses_cash_out(sheet, name)
    (sheet.pay_premium if words.lower().startswith("pays") else sheet.claim_insurance)(name, amount)


OWN_LINES: Lines = {
    "{player}: posts missed blind {amount}" + ALL_IN: Sheet.post_dead,
    # The player bets, and has chosen to muck if called.
    "{player}: Bet & Muck {money} to {amount}" + ALL_IN: Sheet.raise_to,
    "{player}: Bet & Muck {amount}" + ALL_IN: Sheet.add,
    "{player}: Bet & Muck folds": Sheet.muck,
    "Cash Drop to Pot: (?:total )?{amount}": Sheet.house_adds,
    r"{player}: gets? an all-in insurance(?: \(premium .*)?": Sheet.ignore,  # Moves no money.
    r"{player}: pays? premium of all-in insurance \({amount}\)": Sheet.pay_premium,
    r"{player}: (?:gets?|receives?|wins?) (?=[\w -]*insurance)[\w -]*(?:compensation|payout)"
    r"[a-z -]* \({amount}\)": Sheet.claim_insurance,
    # An EV cash-out leaves the pot to the cards, and settles the difference outside it.
    "{player}: Chooses to EV Cashout": _chooses_cash_out,
    r"{player}: (Pays Cashout Risk|Receives Cashout) \({amount}\)": _settles_cash_out,
}

SITE = Site(
    Habits("GGPoker", "ggpoker", silent_mucks=False, exact_summary=True),
    r"(?:GG)?Poker Hand [#] ([A-Z]{0,4}\d{1,30})\s*[:]",
    _heading,
    stars_layout.PLAY,
    stars_layout.SUMMARY,
    rare=OWN_LINES,
    chat=r'.{1,60} said, ".*"$',
    after=drop_nominal_blinds,
)
