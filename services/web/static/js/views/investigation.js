// What `investigate` finds across hands. Every finding leads to the hands that it rests on.

import { get } from "../api.js";
import { el, fill, save } from "../dom.js";
import { money } from "../money.js";
import { attempt, change, form, icon, name, notice, panel, table } from "../parts.js";
import { go, linkTo } from "../route.js";
import { t } from "../words.js";
import { whoWhereWhen } from "./filters.js";
import { plot } from "./plot.js";

const POLL_MS = 400;
const HANDS_SHOWN = 12;
const ITEMS_SHOWN = 10;

export function investigationView({ fields, signal }) {
  const results = el("div.stack.investigation");
  if (fields.run) attempt(results, () => watch(results, fields, signal));
  return [
    el("h1", t("page.investigate")),
    form(
      ".panel.stack",
      (given) => go("/investigate", { ...given, run: Date.now() }),
      el("p.muted", t("page.investigate-lead")),
      el("div.filters", whoWhereWhen(fields), el("button.primary", { id: "run" }, t("page.run"))),
    ),
    results,
  ];
}

async function watch(results, fields, signal) {
  const bar = el("progress", { "aria-label": t("page.investigate") });
  const count = el("p.muted");
  fill(results, el("div.panel.stack", bar, count));
  while (!signal.aborted) {
    const { read, total, result } = await get("investigation", fields);
    if (result) return fill(results, totals(result), download(fields), sections(result));
    if (total) Object.assign(bar, { max: total, value: read });
    fill(count, total > 0 && t("page.reading", { read: money(read), total: money(total) }));
    await new Promise((wake) => setTimeout(wake, POLL_MS));
  }
}

function download(fields) {
  async function submit() {
    const { file } = await get("investigation/report", fields);
    save("investigation.html", "text/html", file);
  }
  return form(".storing", submit, el("button", icon("download"), t("page.report")));
}

function bySeverity(findings) {
  return ["violation", "lead"].map((wanted) =>
    findings.filter(({ severity }) => severity === wanted),
  );
}

function sections({ findings, checks, gaps, faults, owed, rake }) {
  const [violations, leads] = bySeverity(findings);
  const section = (id, title, items, draw) => items.length > 0 && panel(id, title, draw(items));
  return [
    !findings.length && notice(t("page.nothing-across")),
    section("violations", t("page.violations"), violations, folded(findingList)),
    section("leads", t("page.leads"), leads, (all) => [
      el("p.muted", t("page.leads-caution")),
      folded(findingList)(all),
    ]),
    section("faults", t("page.faults"), faults, faultTable),
    section("owed", t("page.owed"), owed, folded(owedTable)),
    section("gaps", t("page.gaps"), gaps, folded(gapList)),
    section("rake", t("column.rake"), rake, folded(rakeTable)),
    section("checks", t("page.checks"), checks, checkList),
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

/** Past the first few, items are drawn only when they are asked for. */
function folded(draw, shown = ITEMS_SHOWN) {
  return (items) => {
    const onclick = () => fill(box, draw(items)).focus();
    const label = t("page.show-all", { count: money(items.length) });
    const more = items.length > shown && el("button.link", { type: "button", onclick }, label);
    const box = el("div.folded", { tabindex: -1 }, draw(items.slice(0, shown)), more);
    return box;
  };
}

function handLinks(hands) {
  const link = (hand) => el("a.chip", { href: linkTo(`/hand/${hand.id}`) }, name(hand.number));
  return folded((some) => el("div.chips", some.map(link)), HANDS_SHOWN)(hands);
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
      ),
      found.plot && plot(found.plot),
    );
  return el("ul.stack", findings.map(item));
}

function gapList(gaps) {
  const item = (gap) => el("li.gap", el("p", gap.message), handLinks([gap.after, gap.before]));
  return el("ul.stack", gaps.map(item));
}

function faultTable(faults) {
  const row = ({ rule, cites, count, hands }) => [
    [
      el("a", { href: linkTo("/", { rule, verdict: "faulty" }) }, rule),
      el("p.rule", el("span", t(`rule.${rule}`)), el("span", cites)),
    ],
    money(count),
    handLinks(hands),
  ];
  const headings = [t("page.rule"), t("page.hands"), t("page.examples")];
  return table(t("page.faults"), headings, faults.map(row), "prose");
}

function owedTable(owed) {
  const row = (each) => [
    [name(each.player), " ", el("bdi.muted", `${each.site} ${each.tournament}`)],
    [change(each.amount), ` ${each.currency}`],
    handLinks(each.hands),
  ];
  const headings = [t("column.player"), t("page.difference"), t("page.hands")];
  return table(t("page.owed"), headings, owed.map(row), "prose");
}

function rakeTable(stakes) {
  const row = (each) => [
    name([each.site, each.game, each.stakes, each.currency].filter(Boolean).join(" · ")),
    ...[each.hands, each.pots, each.rake].map(money),
  ];
  const headings = [t("column.game"), t("page.hands"), t("page.pots"), t("column.rake")];
  return table(t("column.rake"), headings, stakes.map(row));
}

function checkList(checks) {
  const entry = ({ rule, checked, unchecked }) => [
    el("dt", el("code", rule)),
    el(
      "dd",
      checked.map((text) => el("p", text)),
      unchecked.map((text) => el("p.muted", el("b", t("page.unchecked")), " ", text)),
    ),
  ];
  return el("dl.checks", checks.map(entry));
}
