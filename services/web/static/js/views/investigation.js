// What `investigate` finds across hands. Every finding leads to the hands that it rests on.

import { POLL_MS, get, pause } from "../api.js";
import { el, fill, save } from "../dom.js";
import { forgetDraft, withDraft } from "../drafts.js";
import { money } from "../money.js";
import { change, form, icon, name, notice, panel, problem, retryable, table } from "../parts.js";
import { currentRoute, go, linkTo, redraw } from "../route.js";
import { forgetToken } from "../token.js";
import { currentVisit } from "../visits.js";
import { language, t } from "../words.js";
import { coverage } from "./coverage.js";
import { whoWhereWhen } from "./filters.js";
import { opensFrom } from "./neighbours.js";
import { plot } from "./plot.js";
import { ringList } from "./rings.js";
import { tournamentLink } from "./tournaments.js";

const HANDS_SHOWN = 12;
const ITEMS_SHOWN = 10;

/** A result is in one language. After a switch, the old one is shown until the new one is done. */
export function investigationView({ session, fields, visit, signal }) {
  const finished = visit.investigation;
  const results = el("div.stack.investigation", finished && outcome(finished));
  const status = el("div.outcome");
  function showFailure(error) {
    if (error.reason !== "bad-token") return fill(status, retryable(error));
    forgetToken();
    redraw();
  }
  if (fields.run && finished?.language !== language()) {
    watch(status, results, { fields, visit, signal }).catch(showFailure);
  }
  return [el("h1", t("page.investigate")), scopeForm(fields, visit, session), status, results];
}

function scopeForm(fields, visit, session) {
  const draft = `investigate ${visit.id}`;
  function submit(given) {
    forgetDraft(draft);
    go("/investigate", { ...given, run: Date.now() });
  }
  const run = el("button.primary", { id: "run" }, t("page.run"));
  const content = [
    el("p.muted", t("page.investigate-lead")),
    el("div.filters", whoWhereWhen(fields, session), run),
  ];
  return withDraft(draft, form(".panel.stack", submit, content));
}

async function watch(status, results, { fields, visit, signal }) {
  const bar = el("progress", { "aria-label": t("page.investigate") });
  const count = el("p.muted");
  fill(status, el("div.panel.stack", bar, count));
  while (!signal.aborted) {
    const answer = await get("investigation", fields);
    if (signal.aborted) return;
    if (answer.result) {
      visit.investigation = answer;
      fill(status);
      return fill(results, outcome(answer));
    }
    const { read, total } = answer;
    if (total) Object.assign(bar, { max: total, value: read });
    fill(count, total > 0 && t("page.reading", { read: money(read), total: money(total) }));
    await pause(POLL_MS);
  }
}

/** The report came with the result, so the file is always of the run on screen. */
function outcome({ result, report }) {
  const onclick = () => save("investigation.html", "text/html", report);
  const download = el("button", { type: "button", onclick }, icon("download"), t("page.report"));
  const leftOut = result.left_out.map((message) => problem({ message }));
  if (!result.scope.hands && !result.tournaments.length) {
    return [problem({ message: t("page.nothing-checked") }), leftOut];
  }
  return [leftOut, conclusion(result), totals(result), el("p.buttons", download), sections(result)];
}

function conclusion({ conclusion: [headline, ...sentences] }) {
  const paragraphs = sentences.map((text) => el("p", text));
  return panel("conclusion", headline, el("div.stack", paragraphs));
}

function bySeverity(findings) {
  return ["violation", "lead"].map((wanted) =>
    findings.filter(({ severity }) => severity === wanted),
  );
}

function sections(result) {
  const { scope, findings, checks, gaps, faults, owed, rounding, rake } = result;
  const [violations, leads] = bySeverity(findings);
  const section = (id, title, items, draw) => items.length > 0 && panel(id, title, draw(items));
  return [
    scope.in_play > 0 && notice(t("page.in-play", { count: money(scope.in_play) })),
    !findings.length && notice(t("page.nothing-across")),
    section("owed", t("page.owed"), owed, folded("owed", owedTable)),
    section("excess", t("excess.title"), result.excess_by_stake, () =>
      ["player", "stake", "day"].map((by) =>
        folded(`excess-${by}`, excessTable(by))(result[`excess_by_${by}`]),
      ),
    ),
    section("faults", t("page.faults"), faults, faultTable),
    section("violations", t("page.violations"), violations, folded("violations", findingList)),
    section("rings", t("ring.heading"), result.rings, (all) => [
      folded("rings", ringList)(all),
      el("p.muted", t("ring.method")),
    ]),
    section("leads", t("page.leads"), leads, (all) => [
      el("p.muted", t("page.leads-caution")),
      folded("leads", findingList)(all),
    ]),
    section("rounding", t("page.rounding"), rounding, (all) => [
      el("p.muted", t("page.rounding-caution")),
      folded("rounding", roundingTable)(all),
    ]),
    coverage(result, ({ hands }) => handLinks(hands)),
    section(
      "tournaments",
      t("page.tournaments"),
      result.tournaments,
      folded("tournaments", tournamentTable),
    ),
    section("gaps", t("page.gaps"), gaps, folded("gaps", gapList)),
    section("rake", t("column.rake"), rake, folded("rake", rakeTable)),
    section("rates", t("rates.title"), result.rates, (all) => [
      el("p.muted", t("rates.about")),
      folded("rates", rateList)(all),
    ]),
    section("tests", t("fairness.title"), result.tests, testTable),
    section("checks", t("page.checks"), withNotes(result.frauds, checks), checkList),
  ];
}

function totals({ scope, findings }) {
  const [violations, leads] = bySeverity(findings);
  function total(label, count, id) {
    const onclick = () => document.getElementById(id)?.scrollIntoView();
    const jump = id && count > 0 && el("button.link", { type: "button", onclick }, money(count));
    return el("div.panel", el("dt", label), el("dd", jump || money(count)));
  }
  return el(
    "dl.totals",
    total(t("page.hands"), scope.hands),
    total(t("column.players"), scope.players),
    total(t("page.faulty-hands"), scope.verdicts.faulty ?? 0, "faults"),
    total(t("page.violations"), violations.length, "violations"),
    total(t("page.leads"), leads.length, "leads"),
  );
}

/** Past the first few, items are drawn only when asked for. The visit remembers that by `key`. */
function folded(key, draw, shown = ITEMS_SHOWN) {
  const unfolded = (currentVisit().unfolded ??= new Set());
  return (items) => {
    if (items.length <= shown || unfolded.has(key)) return draw(items);
    function onclick() {
      unfolded.add(key);
      fill(box, draw(items)).focus();
    }
    const label = t("page.show-rest", { count: money(items.length - shown) });
    const more = el("button.link", { type: "button", onclick }, label);
    const box = el("div.folded", { tabindex: -1 }, draw(items.slice(0, shown)), more);
    return box;
  };
}

/** Each link to a hand names this run, so that the hand's view can show the run's findings. */
function handLinks(hands) {
  const found = new URLSearchParams(currentRoute().fields);
  const link = (hand) => linkTo(`/hand/${hand.id}`, { found });
  const onclick = opensFrom({ hands, link, hasMore: false });
  const chip = (hand) => el("a.chip", { href: link(hand) }, name(hand.number));
  const chips = (some) => el("div.chips", { onclick }, some.map(chip));
  return folded(hands.map(({ id }) => id).join(), chips, HANDS_SHOWN)(hands);
}

/** A search among the hands that were investigated. */
function searchLink(narrowing) {
  return linkTo("/", { ...currentRoute().fields, run: null, ...narrowing });
}

function findingList(findings) {
  const item = (found) =>
    el(
      "li.across",
      { class: found.severity },
      el(
        "div.stack",
        el(
          "p.rule",
          found.player && el("b", name(found.player), found.other && [" / ", name(found.other)]),
          el("code", found.rule),
          el("span", found.summary),
        ),
        el("p", found.message),
        handLinks(found.hands),
        found.tournament && el("p", toTournament(found)),
      ),
      found.plot && plot(found.plot),
    );
  return el("ul.stack", findings.map(item));
}

function toTournament({ site, tournament }) {
  return el("a", { href: tournamentLink(site, tournament) }, t("page.tournament", { tournament }));
}

function tournamentTable(tournaments) {
  const row = (each) => [
    [toTournament(each), " ", el("bdi.muted", each.site)],
    money(each.hands),
    each.unchecked.map(({ message }) => el("p.muted", message)),
  ];
  const headings = [t("page.tournament-number"), t("page.hands"), t("page.unchecked")];
  return table(t("page.tournaments"), headings, tournaments.map(row), "prose");
}

function gapList(gaps) {
  const item = (gap) => el("li.gap", el("p", gap.message), handLinks([gap.after, gap.before]));
  return el("ul.stack", gaps.map(item));
}

function faultTable(faults) {
  const row = ({ rule, cites, count, hands }) => [
    [
      el("a", { href: searchLink({ rule, verdict: "faulty" }) }, rule),
      el("p.rule", el("span", t(`rule.${rule}`)), el("span", cites)),
    ],
    money(count),
    handLinks(hands),
  ];
  const headings = [t("page.rule"), t("page.hands"), t("page.examples")];
  return table(t("page.faults"), headings, faults.map(row), "prose");
}

/** The players that a finding's money belongs to, and the amounts. */
function accountCells({ player, site, tournament, amount, currency }) {
  return [
    [name(player), " ", el("bdi.muted", `${site} ${tournament}`)],
    [change(amount), ` ${currency}`],
  ];
}

function owedTable(owed) {
  const row = (each) => [...accountCells(each), handLinks(each.hands)];
  const headings = [t("column.player"), t("page.difference"), t("page.hands")];
  return table(t("page.owed"), headings, owed.map(row), "prose");
}

function excessTable(by) {
  const row = (each) => [
    ...accountCells({ ...each, player: each.name }),
    money(each.count),
    handLinks(each.hands),
  ];
  const headings = [t(`excess.${by}`), t("page.in-all"), t("page.hands"), t("page.examples")];
  return (totals) => table(t(`excess.by-${by}`), headings, totals.map(row), "prose");
}

function rateList(rates) {
  const item = (rate) =>
    el(
      "li.across",
      el("div.stack", el("p.rule", el("b", name(rate.stake))), el("p", rate.message)),
      rate.plot && plot(rate.plot),
    );
  return el("ul.stack", rates.map(item));
}

function roundingTable(rounding) {
  const row = (each) => [
    ...accountCells(each),
    t("page.some-of", { some: money(each.less), all: money(each.count) }),
    handLinks(each.hands),
  ];
  const headings = [t("column.player"), t("page.in-all"), t("page.got-less"), t("page.hands")];
  return table(t("page.rounding"), headings, rounding.map(row), "prose");
}

/** Hands whose rake is unknown are counted apart, and left out of the other figures. */
function rakeTable(stakes) {
  const row = ({ site, game, stakes, currency, hands, unknown, pots, rake }) => [
    [el("bdi", `${site} ${stakes} ${currency}`.trim()), el("p.muted.game", game)],
    money(hands),
    money(unknown),
    ...[pots, rake].map((amount) => (hands ? money(amount) : t("page.unknown"))),
  ];
  const headings = [
    t("column.game"),
    t("page.rake-known"),
    t("page.rake-unknown"),
    t("page.pots"),
    t("column.rake"),
  ];
  return table(t("column.rake"), headings, stakes.map(row));
}

function testTable(tests) {
  const row = ({ message, sample, observed, expected, statistic, p_value }) => [
    message,
    ...[sample, observed, expected.toFixed(1)].map((figure) => money(figure)),
    statistic.toFixed(2),
    p_value.toPrecision(2),
  ];
  const heads = ["what", "sample", "observed", "expected", "statistic", "p-value"];
  const headings = heads.map((head) => t(`fairness.${head}`));
  return table(t("fairness.title"), headings, tests.map(row));
}

/** Every kind of fraud, and then the checks that only take notes. */
function withNotes(frauds, checks) {
  const listed = new Set(frauds.map(({ rule }) => rule));
  return [...frauds, ...checks.filter(({ rule }) => !listed.has(rule))];
}

function checkList(checks) {
  const entry = ({ rule, name, result, detects = [], checked, unchecked }) => [
    el("dt", el("code", rule)),
    el(
      "dd",
      result && el("p", el("b", t("fraud.result", { name, result }))),
      [...checked, ...detects].map((text) => el("p", text)),
      unchecked.map((text) => el("p.muted", el("b", t("page.unchecked")), " ", text)),
    ),
  ];
  return el("dl.checks", checks.map(entry));
}
