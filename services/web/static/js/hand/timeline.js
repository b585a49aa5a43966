// Every event in order, with each finding at the event that it is about.

import { sentence } from "../cards.js";
import { el, scrollWithin } from "../dom.js";
import { panel } from "../parts.js";
import { t } from "../words.js";
import { finding } from "./findings.js";
import { sourceLine } from "./record.js";

export function timeline(hand, playback) {
  const buttons = hand.steps.map(({ says }, step) =>
    el(
      "button.event",
      { type: "button", onclick: () => playback.go(step) },
      el("span.index", String(step)),
      el("span", sentence(says)),
    ),
  );
  const list = el(
    "ol.events",
    buttons.map((button, step) => entry(hand, step, button, playback)),
  );
  playback.watch((now) => {
    const hadFocus = list.contains(document.activeElement);
    buttons.forEach((button, step) => {
      button.tabIndex = step === now ? 0 : -1; // One stop for Tab: the arrows move within.
      button.ariaCurrent = step === now ? "step" : null;
    });
    if (hadFocus) buttons[now].focus({ preventScroll: true });
    if (!list.matches(":hover")) scrollWithin(list, buttons[now].parentElement);
  });
  return panel("timeline", t("page.timeline"), list, el("p.keys.muted.small", t("page.keys")));
}

function entry(hand, step, button, playback) {
  const { street } = hand.steps[step];
  const here = hand.ruling.findings.filter(({ event }) => (event ?? playback.last) === step);
  return el(
    "li",
    street !== hand.steps[step - 1]?.street && el("h3.street", t(`street.${street}`)),
    button,
    step === hand.substantial &&
      el("p.substantial", el("b", t("page.substantial")), " ", t("page.substantial-means")),
    here.map((found) => finding(found, sourceLine(hand, found, playback))),
  );
}
