// The list of tournaments, and one tournament: its findings, terms, places and history.

import { get } from "../api.js";
import { el, fill } from "../dom.js";
import { forgetDraft, withDraft } from "../drafts.js";
import { money } from "../money.js";
import { field, form, name, notice, panel, select, table } from "../parts.js";
import { go, linkTo } from "../route.js";
import { listed, t } from "../words.js";

const ROWS_AT_ONCE = 25;
const KINDS = ["entered", "purchase", "moved", "bounty", "place"];

export function tournamentLink(site, number) {
  return linkTo("/tournament", { site, number });
}

export async function tournamentsView({ fields, visit }) {
  const { tournaments, next, is_old_store } = await get("tournaments", fields);
  const row = ({ site, number, hands }) => [
    el("a", { href: tournamentLink(site, number) }, name(number)),
    name(site),
    money(hands),
  ];
  const headings = [t("page.tournament-number"), t("page.site"), t("page.hands")];
  const number = el("input", { id: "number", name: "number", value: fields.number });
  const search = [field(headings[0], number), el("button.primary", t("page.tournament-find"))];
  const draft = `tournaments ${visit.id}`;
  function find(given) {
    forgetDraft(draft);
    go("/tournaments", given);
  }
  const later = linkTo("/tournaments", { ...fields, after: next });
  return [
    el("h1", t("page.tournaments")),
    is_old_store && notice(t("page.tournament-old-store")),
    withDraft(draft, form(".panel.stack", find, el("div.filters", search))),
    tournaments.length > 0
      ? el("div.panel", table(t("page.tournaments"), headings, tournaments.map(row)))
      : el("p.empty", { role: "status" }, t("page.no-tournaments")),
    next && el("p.buttons", el("a.button", { href: later }, t("page.more"))),
  ];
}

/** Tournaments that share a number, but not a buy-in, follow one another. */
export async function tournamentView({ fields }) {
  const { tournaments } = await get("tournament", fields);
  return [
    el("h1", t("page.tournament-title", fields)),
    tournaments.map((each, n) => el("div.stack.tournament", sections(each, n ? `-${n}` : ""))),
  ];
}

function sections(tournament, suffix) {
  const { findings, terms, places, history } = tournament;
  const section = (id, isShown, draw) =>
    isShown && panel(id + suffix, t(`page.tournament-${id}`), draw(tournament));
  return [
    particulars(tournament),
    totals(tournament),
    findings.length === 0 && notice(t("page.tournament-no-findings")),
    section("findings", findings.length > 0, findingList),
    section("coverage", true, coverage),
    section("terms", terms !== null, termList),
    section("places", places.length > 0, placeTable),
    section("history", history.length > 0, historyTable),
  ];
}

function particulars({ site, name: title, started, buy_in, currency, is_whole }) {
  const parts = buy_in ? [buy_in.prize, buy_in.bounty, buy_in.fee].filter(Number) : [];
  const price = `${parts.map(money).join(" + ")} ${currency}`.trim();
  const known = [
    site,
    title,
    parts.length > 0 && t("page.tournament-buy-in", { price }),
    started,
    t(is_whole ? "page.tournament-whole" : "page.tournament-not-whole"),
  ].filter(Boolean);
  return el(
    "ul.particulars",
    known.map((each) => el("li", el("bdi", each))),
  );
}

function totals({ entries, pool, hands, findings }) {
  const total = (label, figure) => el("div.panel", el("dt", t(label)), el("dd", money(figure)));
  return el(
    "dl.totals",
    total("page.tournament-entries", entries),
    total("page.tournament-pool", pool),
    total("page.hands", hands),
    total("page.tournament-findings", findings.length),
  );
}

function findingList({ findings }) {
  const chip = (hand) => el("a.chip", { href: linkTo(`/hand/${hand.id}`) }, name(hand.number));
  const item = ({ severity, player, rule, message, hands }) =>
    el(
      "li.across",
      { class: severity },
      el(
        "div.stack",
        el(
          "p.rule",
          player && el("b", name(player)),
          el("code", rule),
          el("span", t(`severity.${severity}`)),
        ),
        el("p", message),
        hands.length > 0 && el("div.chips", hands.map(chip)),
      ),
    );
  return inPages(findings, (some) => el("ul.stack", some.map(item)));
}

function coverage({ checked, unchecked }) {
  const rules = [...new Set([...checked, ...unchecked.map(({ rule }) => rule)])].sort();
  const entry = (rule) => {
    const left = unchecked.filter((each) => each.rule === rule);
    const done = t(left.length ? "page.tournament-partly" : "page.tournament-checked");
    return [
      el("dt", el("code", rule)),
      el(
        "dd",
        checked.includes(rule) && el("p", done),
        left.map(({ message }) => el("p.muted", el("b", t("page.unchecked")), " ", message)),
      ),
    ];
  };
  return el("dl.checks", rules.map(entry));
}

function termList({ terms }) {
  const sale = (each) =>
    each &&
    t("page.tournament-sale", {
      chips: money(each.chips),
      prize: money(each.prize),
      count: money(each.count),
    });
  const rows = {
    stack: terms.stack && money(terms.stack),
    rebuy: sale(terms.rebuy),
    "add-on": sale(terms.add_on),
    guarantee: Number(terms.guarantee) && money(terms.guarantee),
    payouts: listed([...terms.payouts.map((each) => `${each}%`), ...terms.prizes.map(money)]),
    progressive: terms.progressive && `${terms.progressive}%`,
  };
  const entry = ([key, text]) => text && [el("dt", t(`page.tournament-${key}`)), el("dd", text)];
  return el("dl.checks", Object.entries(rows).map(entry).filter(Boolean));
}

function placeTable({ places }) {
  const prize = (each) =>
    each.ticket ? t("page.tournament-ticket") : Number(each.prize) ? money(each.prize) : "";
  const row = (each) => [name(each.player), money(each.place), prize(each), handLink(each.hand)];
  const headings = [
    t("column.player"),
    t("page.tournament-place"),
    t("page.tournament-prize"),
    t("page.tournament-hand"),
  ];
  return inPages(places, (some) => table(t("page.tournament-places"), headings, some.map(row)));
}

function historyTable({ history }) {
  const row = ({ at, hand, message }) => [el("span.muted.small", at), handLink(hand), message];
  const headings = ["time", "hand", "event"].map((key) => t(`page.tournament-${key}`));
  const draw = (some) => table(t("page.tournament-history"), headings, some.map(row), "prose");
  const rows = el("div", inPages(history, draw));
  function onchange({ target }) {
    const chosen = history.filter(({ kind }) => ["", kind].includes(target.value));
    fill(rows, inPages(chosen, draw));
  }
  const kinds = KINDS.filter((kind) => history.some((each) => each.kind === kind));
  const choices = ["", ...kinds].map((kind) => [kind, t(`page.tournament-kind-${kind || "all"}`)]);
  return [el("div.filters", field(t("page.tournament-show"), select({ onchange }, choices))), rows];
}

function handLink(number) {
  return number && el("a", { href: linkTo("/", { number }) }, name(number));
}

/** Draws the first items, and four times as many each time that more are asked for. */
function inPages(items, draw) {
  const box = el("div.stack", { tabindex: -1 });
  function show(count) {
    const onclick = () => show(4 * count).focus({ preventScroll: true });
    const more = el("button", { type: "button", onclick }, t("page.more"));
    return fill(box, draw(items.slice(0, count)), items.length > count && el("p.buttons", more));
  }
  return show(ROWS_AT_ONCE);
}
