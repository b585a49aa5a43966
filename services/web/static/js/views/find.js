import { get } from "../api.js";
import { el } from "../dom.js";
import { forgetDraft, withDraft } from "../drafts.js";
import { form, icon, retryable } from "../parts.js";
import { go } from "../route.js";
import { t } from "../words.js";
import { whatWasFound, whoWhereWhen } from "./filters.js";
import { listFor } from "./hand-list.js";
import { handRow, pagedList, unreadableList } from "./listing.js";

export async function findView(place) {
  const found = await results(place).catch(retryable); // The form stays, to correct the search.
  return [
    el("h1", t("page.find-title")),
    unreadableList(place.session.unreadable),
    searchForm(place),
    found,
  ];
}

function searchForm({ session, fields, visit, signal }) {
  const draft = `search ${visit.id}`;

  /** A search for a number that only one hand has opens that hand. */
  async function search(given) {
    const { hands } = given.number ? await get("hands", given) : { hands: [] };
    if (signal.aborted) return;
    if (hands.length === 1) return go(`/hand/${hands[0].id}`);
    forgetDraft(draft);
    go("/", given);
  }
  const number = { id: "number", name: "number", value: fields.number, autocomplete: "off" };
  const label = t("page.number");
  const lookup = el(
    "div.lookup",
    el("input.first-focus", { ...number, "aria-label": label, placeholder: label }),
    el("button.primary", { id: "search" }, icon("search"), t("page.search")),
  );
  const filters = el(
    "div.filters",
    whoWhereWhen(fields, session),
    whatWasFound(fields, session.rules),
  );
  return withDraft(draft, form(".panel.search", search, lookup, filters));
}

async function results(place) {
  const { fields, signal } = place;
  const list = await listFor(place, (after) => get("hands", { ...fields, after }));
  const whyEmpty = list.hands.length ? "" : (await get("why-no-hands", fields)).message;
  return pagedList(list, handRow, whyEmpty, signal);
}
