// A poker hand: its table, its pots as they form, its showdown, and paid beside due.

import { cards } from "../cards.js";
import { el, fill } from "../dom.js";
import { UNKNOWN, money } from "../money.js";
import { change, name, panel, table } from "../parts.js";
import { t } from "../words.js";
import { pokerTable, potName } from "./poker-table.js";

export const poker = { draw, printed };

function draw(hand, playback) {
  const { stage, light } = pokerTable(hand, playback);
  const pots = el("div");
  playback.watch((step) => fill(pots, potList(hand, hand.steps[step])));
  const details = [
    panel("pots", t("page.pots"), pots),
    hand.ruling.status !== "open" && panel("money", t("page.paid-and-due"), accounts(hand)),
    hand.showdown.length > 0 && panel("showdown", t("page.showdown"), showdown(hand, light)),
  ];
  return { stage, details };
}

function printed(hand) {
  const end = hand.steps.at(-1);
  return [
    el("h2", t("page.paid-and-due")),
    accounts(hand),
    end.pots.length > 0 && potList(hand, end),
    hand.showdown.length > 0 && [el("h2", t("page.showdown")), showdown(hand)],
  ];
}

function potList({ players }, { pots, settled }) {
  if (!pots.length) return el("p.muted", settled ? t("page.means-void") : t("page.no-pots"));
  const contender = (pot, seat) => {
    const won = pot.won.find((share) => share.seat === seat);
    const share = won && el("b", t("page.wins", { amount: money(won.amount) }));
    return el("li.chip", { class: won && "winner" }, name(players[seat]), share);
  };
  const row = (pot, number) => [
    el("dt", potName(number), el("b", money(pot.amount))),
    el(
      "dd",
      el(
        "ul.chips",
        { "aria-label": t("page.eligible") },
        pot.eligible.map((seat) => contender(pot, seat)),
      ),
    ),
  ];
  return el("dl.pot-list", pots.map(row));
}

function accounts({ players, accounts, ruling }) {
  const row = ({ put_in, due, paid }, seat) => [
    name(players[seat]),
    money(put_in),
    money(due),
    money(paid),
    ruling.owed[seat] ? el("mark", change(ruling.owed[seat])) : UNKNOWN,
    change(ruling.net[seat]),
  ];
  const headings = [
    "column.player",
    "column.put-in",
    "page.due",
    "page.paid",
    "page.difference",
    "page.net-due",
  ];
  return [
    table(
      t("page.paid-and-due"),
      headings.map((key) => t(key)),
      accounts.map(row),
      ["figures", "accounts"],
    ),
    Number(ruling.rake) > 0 &&
      el("p.muted.small", t("replay.rake", { amount: money(ruling.rake) })),
    accounts.every(({ paid }) => paid === null) && el("p.muted.small", t("page.no-payouts")),
  ];
}

/** For each board, the hands in the order that they must show. */
function showdown({ players, showdown, accounts }, light) {
  const row = (board, run) => (shown) => {
    const five = (made, label) =>
      made.length > 0 &&
      el("div.five", el("span.says", label), cards(shown.cards, made), cards(board, made));
    const onclick = () => light(shown.seat, run);
    const [player, { due }] = [name(players[shown.seat]), accounts[shown.seat]];
    return el(
      "li",
      light && shown.five.length
        ? el("button.link", { type: "button", onclick }, player)
        : el("b", player),
      el(
        "div.fives",
        five(shown.five, shown.says) ||
          el("div.five", el("span.says", shown.says), cards(shown.cards)),
        five(shown.low, t("page.low")),
      ),
      showdown.length === 1 &&
        Number(due) > 0 &&
        el("b.won", t("page.wins", { amount: money(due) })),
    );
  };
  return showdown.map(({ board, hands }, run) => [
    showdown.length > 1 && el("h3", t("page.board", { number: run + 1 })),
    el("ol.showdown", hands.map(row(board, run))),
  ]);
}
