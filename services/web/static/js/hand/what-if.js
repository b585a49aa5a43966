// The same facts under other house rules, beside the ruling and never in its place.

import { el, fill, refill } from "../dom.js";
import { UNKNOWN, money } from "../money.js";
import {
  attempt,
  change,
  field,
  form,
  icon,
  name,
  panel,
  select,
  table,
  verdictBadge,
} from "../parts.js";
import { amend } from "../route.js";
import { t } from "../words.js";
import { finding, reasons } from "./findings.js";

const CHANGE = "if."; // Starts each field of the address that changes an option.

/** Gives its panel, and `tryOut({ option: value })` for others to fill it by. */
export function whatIf(hand, ask, fields) {
  const result = el("div", { "aria-live": "polite" });
  const isChange = ([key]) => key === "preset" || key.startsWith(CHANGE);
  let trial = Object.fromEntries(Object.entries(fields).filter(isChange));

  async function apply(wanted) {
    const given = Object.entries(wanted).filter(([, value]) => value);
    const other = given.length > 0 && (await ask("/what-if", { ...wanted, as: hand.viewpoint }));
    amend({ ...Object.fromEntries(Object.keys(trial).map((key) => [key, null])), ...wanted });
    trial = Object.fromEntries(given);
    presets.value = trial.preset ?? "";
    refill(result, other && comparison(hand, other, given.map(undoChip)));
  }
  function undoChip([key, value]) {
    const text = key === "preset" ? value : `${key.slice(CHANGE.length)} = ${value}`;
    const onclick = () => attempt(result, () => apply({ ...trial, [key]: null }));
    const label = t("page.undo", { change: text });
    return el(
      "button.chip",
      { type: "button", onclick, "aria-label": label },
      el("code", text),
      icon("remove"),
    );
  }
  async function tryOut(options) {
    const changes = Object.entries(options).map(([option, value]) => [CHANGE + option, value]);
    await attempt(result, () => apply(Object.fromEntries(changes)));
    result.scrollIntoView({ block: "center" });
  }

  const presets = select(
    { onchange: () => attempt(result, () => apply({ ...trial, preset: presets.value })) },
    [
      ["", t("page.pinned-rules")],
      ...hand.what_if.presets.map(({ name, help }) => [name, `${name}: ${help}`]),
    ],
  );
  const submit = ({ option, value }) => apply({ ...trial, [CHANGE + option]: value });
  if (Object.keys(trial).length) attempt(result, () => apply(trial));
  const editor = form(".stack", submit, optionEditor(hand.what_if.options, presets));
  return { panel: panel("what-if", t("page.what-if"), editor, result), tryOut };
}

function optionEditor(options, presets) {
  const [value, help] = [el("div"), el("p.muted.small")];
  const names = select(
    { name: "option", onchange: draw },
    options.map(({ name, help }) => [name, name.includes(".") ? name : `${name}: ${help}`]),
  );
  function draw() {
    const option = options[names.selectedIndex];
    const other = option.values.find((each) => each !== option.pinned);
    const control = other
      ? select(
          { name: "value" },
          option.values.map((each) => [each, each]),
          other,
        )
      : el("input", {
          name: "value",
          required: true,
          placeholder: option.pinned,
          autocomplete: "off",
        });
    fill(value, field(t("page.new-value"), control));
    fill(help, option.help, " ", option.pinned && t("page.pinned-value", { value: option.pinned }));
  }
  draw();
  return [
    el(
      "div.option",
      field(t("page.start-from"), presets),
      field(t("page.house-rule"), names),
      value,
      el("button", t("page.compare")),
    ),
    help,
  ];
}

function comparison({ players, ruling }, other, chips) {
  const row = (label, read, draw) => {
    const [before, after] = [ruling, other].map(read);
    const isSame =
      before === after || (before != null && after != null && Number(before) === Number(after));
    return [label, draw(before), isSame ? draw(after) : el("mark", draw(after))];
  };
  const ruleIds = (each) =>
    [...new Set(reasons(each).map(({ rule }) => rule))].join(", ") || UNKNOWN;
  const rows = [
    row(t("column.verdict"), (each) => each.verdict, verdictBadge),
    row(t("column.findings"), ruleIds, (ids) => el("code", ids)),
    ...players.map((player, seat) => row(name(player), (each) => each.net[seat], change)),
    row(t("column.rake"), (each) => each.rake, money),
  ];
  const known = new Set(ruling.findings.map(({ message }) => message));
  const fresh = reasons(other).filter(({ message }) => !known.has(message));
  const headings = [t("page.result"), t("page.the-ruling"), t("page.not-the-ruling")];
  const results = table(t("page.what-if"), headings, rows);
  return el(
    "div.trial",
    el("p.warning", t("page.what-if-warning")),
    el("div.chips", chips),
    !results.querySelector("mark") && el("p", t("page.no-change")),
    results,
    fresh.map((found) => finding(found)),
  );
}
