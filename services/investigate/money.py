"""An investigation's money: the tables of excess rake and learned rates, and the refunds as CSV."""

import csv
from collections.abc import Iterable
from itertools import islice
from typing import TextIO

from cardspeak.formats.report.game_names import game_name
from cardspeak.formats.report.layout import Page
from cardspeak.formats.report.spreadsheet import BYTE_ORDER_MARK, as_text
from cardspeak.projections.across.totals import Excess, Owed
from cardspeak.services.investigate.result import Investigation

_COLUMNS = "site,player,currency,tournament,owed,excess_rake_and_fees,short_cash_outs,hands"
REFUNDS_HEADING = f"{BYTE_ORDER_MARK}{_COLUMNS}\r\n"
ROWS_SHOWN = 31


def write_refunds(owed: Iterable[Owed], file: TextIO) -> None:
    file.write(REFUNDS_HEADING)
    rows = csv.writer(file)
    for row in owed:
        whose = map(as_text, (row.site, row.player, row.currency, row.tournament))
        amounts = (f"{amount:f}" for amount in (row.amount, row.excess, row.underpriced))
        rows.writerow([*whose, *amounts, row.count])


def add_excess(page: Page, found: Investigation) -> None:
    for by, totals in found.excess.items():
        if not totals:
            continue
        page.add()
        page.say(f"excess.by-{by}")
        heads = (f"excess.{by}", "inquiry.site", "inquiry.amount", "inquiry.unit", "inquiry.hands")
        rows = [[*map(page.text, heads)]]
        for row in islice(totals, ROWS_SHOWN):
            unit = row.tournament and page.text("inquiry.chips", tournament=row.tournament)
            figures = f"{row.amount:f}", unit or row.currency, f"{row.count:,}"
            rows.append([excess_name(page, row), row.site, *figures])
        page.table(rows, "llrlr")
        if len(totals) > ROWS_SHOWN:
            page.say("excess.more", 2, count=len(totals) - ROWS_SHOWN)


def excess_name(page: Page, row: Excess) -> str:
    words = [row.name, page.word(game_name(row.game))]
    return " ".join(filter(None, words)) or page.text("inquiry.not-given")


def add_rates(page: Page, found: Investigation) -> None:
    """The rates that were learned. The checks list the stakes that gave none."""
    if known := [rate for rate in found.rates if rate.percent is not None or rate.fee]:
        page.add()
        page.say("rates.title")
    for rate in known:
        page.add(page.word(rate.stake), 2)
        page.add(page.word(rate.says), 4)
