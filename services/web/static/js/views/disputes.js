import { get } from "../api.js";
import { el } from "../dom.js";
import { claim } from "../hand/disputes.js";
import { t } from "../words.js";
import { handRow, pagedList } from "./listing.js";

export async function disputesView() {
  const page = (after) => get("disputes", { after });
  const row = (hand) => handRow(hand, undefined, el("div.claims", hand.disputes.map(claim)));
  return [
    el("h1", t("page.open-disputes")),
    pagedList(await page(), page, row, t("page.no-disputes")),
  ];
}
