"""A reader for an invented site's text, such as `HAND` below, to copy for a real one.

A text layout is a `Site`: how a hand's first line begins, and a table from line patterns to the
methods of a `Sheet`. formats/sites/grammar.py explains the patterns. To add a site:

1. Put the module in formats/sites, and give it a row of `LAYOUTS` in layouts.py.
2. Send every harmless line to `Sheet.ignore`. Any other line is quoted as unknown.
3. If the site has customs of its own, add a preset to formats/presets, its name to `NAMES` there,
   and its summary to each language's sites.toml.
4. Name the site in errors.toml's list of formats, and in services/export/pseudonyms.py if exports
   may keep its name. If its players' names do not last, see projections/across/identity.py.
5. Write the hand of tests/builders/site_hands.py in the new layout and add it to `TEXT_LAYOUTS`,
   so that the shared tests cover it.

A format that is not made of lines fills a `Sheet` by itself, as ipoker.py does, and has an entry in
formats/input/detect.py.
"""

from cardspeak.formats.sites.grammar import Site
from cardspeak.formats.sites.sheet import Habits, Sheet


def stakes(sheet: Sheet, game: str, small: str, big: str) -> None:
    sheet.play(game)
    sheet.blinds(small, big)


SITE = Site(
    Habits("MoonPoker", preset="online", with_uncalled=True),
    start=r"MoonPoker [#] (\d+) at ",
    heading=Sheet.played_at,
    play={
        "Game: (.*), blinds {amount}/{amount}": stakes,
        r"Seat (\d\d?): {name} has {amount}": Sheet.seat,
        r"Button: seat (\d\d?)": Sheet.button_at,
        "{player} posts small {amount}": Sheet.post_small,
        "{player} posts big {amount}": Sheet.post_big,
        "{player} gets {cards}": Sheet.dealt,
        "{player} folds": Sheet.fold,
        "{player} raises to {amount}": Sheet.raise_to,
        "(Flop|Turn|River): {cards}": Sheet.board,
        "{player} takes {amount}": Sheet.collect,
        "{player} says .*": Sheet.ignore,
        "End of hand": Sheet.close,
    },
    summary={},
)

HAND = """\
MoonPoker #12 at 2024-03-09 14:15:30 UTC
Game: No Limit Hold'em, blinds 1/2
Seat 1: Ann has 100
Seat 2: Bo has 100
Button: seat 1
Ann posts small 1
Bo posts big 2
Ann raises to 6
Bo folds
Ann takes 8
End of hand
"""
