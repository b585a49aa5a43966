import { get } from "../api.js";
import { el } from "../dom.js";
import { form, icon, problem } from "../parts.js";
import { go } from "../route.js";
import { t } from "../words.js";
import { whatWasFound, whoWhereWhen } from "./filters.js";
import { handRow, pagedList, unreadableList } from "./listing.js";

export async function findView({ session, fields }) {
  const number = { id: "number", name: "number", value: fields.number, autocomplete: "off" };
  const label = t("page.number");
  return [
    el("h1", t("page.find-title")),
    unreadableList(session.unreadable),
    form(
      ".panel.search",
      search,
      el(
        "div.lookup",
        el("input.first-focus", { ...number, "aria-label": label, placeholder: label }),
        el("button.primary", { id: "search" }, icon("search"), t("page.search")),
      ),
      el("div.filters", whoWhereWhen(fields), whatWasFound(fields, session.rules)),
    ),
    await results(fields),
  ];
}

/** A number that only one hand has goes straight to it. */
async function search(fields) {
  const { hands } = fields.number ? await get("hands", fields) : { hands: [] };
  if (hands.length === 1) go(`/hand/${hands[0].id}`);
  else go("/", fields);
}

function whyNone({ number, ...others }) {
  if (!number) return t("page.no-hands");
  const isNarrowed = Object.values(others).some(Boolean);
  return t(isNarrowed ? "page.number-filtered" : "page.no-such-number", { number });
}

async function results(fields) {
  const page = (after) => get("hands", { ...fields, after });
  try {
    return pagedList(await page(), page, handRow, whyNone(fields));
  } catch (error) {
    if (error.reason === "bad-token") throw error;
    return problem(error); // The form stays, for a mistyped date to be put right.
  }
}
