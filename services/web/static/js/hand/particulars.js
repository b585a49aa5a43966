// How a hand and the eyes that it is seen through are named.

import { el } from "../dom.js";
import { money } from "../money.js";
import { t } from "../words.js";

export function particulars(hand) {
  const stakes = hand.unit
    ? t("page.per-point", { unit: money(hand.unit) })
    : hand.blinds?.map(money).join("/");
  const known = [
    hand.game,
    joined(stakes, hand.currency),
    hand.site,
    hand.tournament && t("page.tournament", hand),
    hand.table && t("replay.table", hand),
    joined(hand.date, hand.time, hand.zone),
    hand.rules && t("replay.rules", hand),
  ].filter(Boolean);
  return el(
    "ul.particulars",
    known.map((each) => el("li", el("bdi", each))),
  );
}

export function viewpointName(hand, viewpoint) {
  if (viewpoint === "all") return t("page.view-all");
  return viewpoint === "table" ? t("page.view-table") : hand.players[viewpoint];
}

export function viewpointChoices(hand, viewpoints = hand.viewpoints) {
  return viewpoints.map((viewpoint) => [viewpoint, viewpointName(hand, viewpoint)]);
}

function joined(...parts) {
  return parts.filter(Boolean).join(" ");
}
