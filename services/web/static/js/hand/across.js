// The violations that an investigation found in this hand by comparing it with other hands.

import { POLL_MS, get, pause } from "../api.js";
import { el, fill } from "../dom.js";
import { problem } from "../parts.js";
import { t } from "../words.js";
import { finding } from "./findings.js";

/**
 * `query` is that of the investigation that led here. Gives what is `shown` on the screen, and
 * `printed(viewpoint)` for a copy on paper.
 */
export function acrossHands(hand, query, signal) {
  const status = el("div", query && el("p.muted", t("page.across-waiting")));
  const violations = query ? violationsOf(hand, query, signal) : Promise.resolve([]);
  function part(viewpoint) {
    const box = el("div.across-hands");
    // A failure is told once, in `status`.
    violations.then((all) => fill(box, listOf(all, viewpoint))).catch(() => {});
    return box;
  }
  violations.then(
    () => status.remove(),
    (error) => fill(status, problem(error)),
  );
  return { shown: [query && status, part(hand.viewpoint)], printed: part };
}

/** The server keeps its latest runs, and starts again one that it has forgotten. */
async function violationsOf(hand, query, signal) {
  const fields = Object.fromEntries(new URLSearchParams(query));
  const isAgainstHand = ({ severity, hands }) =>
    severity === "violation" && hands.some(({ id }) => id === hand.id);
  while (!signal.aborted) {
    const { result } = await get("investigation", fields);
    if (result) return result.findings.filter(isAgainstHand);
    await pause(POLL_MS);
  }
  return [];
}

/** A message may name hidden cards, so a narrower viewpoint gets the rule's summary instead. */
function listOf(violations, viewpoint) {
  const item = (found) =>
    finding(viewpoint === "all" ? found : { ...found, message: found.summary });
  return violations.length > 0 && [el("h3", t("page.across-violations")), violations.map(item)];
}
