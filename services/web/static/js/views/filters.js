// The fields that narrow a search or an investigation.

import { el } from "../dom.js";
import { field, select } from "../parts.js";
import { t } from "../words.js";

const VERDICTS = ["faulty", "undetermined", "clean", "unsupported"];

export function whoWhereWhen(fields, session) {
  const input = (name, more) => el("input", { id: name, name, value: fields[name], ...more });
  return [
    field(t("column.player"), input("player")),
    session.sees_all_sites && field(t("page.site"), input("site")),
    field(t("column.table"), input("table")),
    field(t("page.since"), input("since", { placeholder: t("page.date-form") })),
    field(t("page.until"), input("until", { placeholder: t("page.date-form") })),
  ];
}

export function whatWasFound(fields, rules) {
  const choice = (name, choices) =>
    select({ id: name, name }, [["", t("page.any")], ...choices], fields[name]);
  return [
    field(
      t("column.verdict"),
      choice(
        "verdict",
        VERDICTS.map((each) => [each, t(`verdict.${each}`)]),
      ),
    ),
    field(
      t("page.rule"),
      choice(
        "rule",
        rules.map((rule) => [rule, `${rule}: ${t(`rule.${rule}`)}`]),
      ),
    ),
  ];
}
