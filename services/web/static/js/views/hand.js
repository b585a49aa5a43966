// The view of one hand: its replay, ruling, disputes and what-ifs.

import { get, pause } from "../api.js";
import { el, fill } from "../dom.js";
import { acrossHands } from "../hand/across.js";
import { controls, ignoreSteppingKeys } from "../hand/controls.js";
import { deckPanel } from "../hand/deck.js";
import { disputedBadge, disputesPanel } from "../hand/disputes.js";
import { FAMILIES } from "../hand/families.js";
import { particulars, viewpointChoices } from "../hand/particulars.js";
import { Playback } from "../hand/playback.js";
import { recordPanel } from "../hand/record.js";
import { rulingPanel } from "../hand/ruling.js";
import { sendBack } from "../hand/send-back.js";
import { timeline } from "../hand/timeline.js";
import { whatIf } from "../hand/what-if.js";
import { field, name, notice, select } from "../parts.js";
import { amend, redraw } from "../route.js";
import { t } from "../words.js";
import { askOfUpload } from "./upload.js";

const LIVE_POLL_MS = 1500;
const LIVE_TIMEOUT_MS = 8000; // A server that has hung gives no error.

export function storedHandView(place) {
  return handView(place, (part, fields) => get(`hands/${place.id}${part}`, fields));
}

export function uploadedHandView(place) {
  return handView(place, (part, fields) => askOfUpload(`upload/${place.id}${part}`, fields));
}

/** `ask(part, fields)` calls the API about this hand, whether it is stored or uploaded. */
export async function handView({ session, fields, signal }, ask) {
  const hand = await ask("", { as: fields.as });
  const connection = !hand.ended && el("div.connection", { role: "status" });
  if (!hand.ended) follow(hand, ask, connection, signal);
  const across = acrossHands(hand, session.may_investigate && fields.found, signal);
  const family = FAMILIES[hand.kind];
  const { actions, sheet } = sendBack(hand, ask, session, across);
  if (!family) {
    const ruling = rulingPanel(hand, { across: across.shown, actions });
    return [heading(hand), columns(recordPanel(hand), [ruling, disputesPanel(hand)]), sheet];
  }

  const playback = new Playback(hand.steps.length, fields.step, signal);
  const { stage, details } = family.draw(hand, playback, fields);
  const trial = whatIf(hand, ask, fields, signal);
  return [
    heading(hand),
    connection,
    columns(
      [
        el("section.stage", { "aria-label": t("page.replay") }, stage, controls(hand, playback)),
        details,
        deckPanel(hand),
        trial.panel,
        recordPanel(hand, playback),
      ],
      [
        rulingPanel(hand, { playback, tryOut: trial.tryOut, across: across.shown, actions }),
        disputesPanel(hand),
        timeline(hand, playback),
      ],
    ),
    sheet,
  ];
}

function columns(...contents) {
  return el(
    "div.hand",
    contents.filter(Boolean).map((content) => el("div.column", content)),
  );
}

function heading(hand) {
  function onchange(event) {
    amend({ as: event.target.value === hand.viewpoints[0] ? null : event.target.value });
    redraw();
  }
  const viewpoints = select(
    { id: "viewpoint", onchange, onkeydown: ignoreSteppingKeys },
    viewpointChoices(hand),
    hand.viewpoint,
  );
  return el(
    "div.heading",
    el(
      "div",
      el("div.title", el("h1", name(t("page.hand", { hand: hand.name }))), disputedBadge(hand)),
      particulars(hand),
    ),
    field(t("page.view-as"), viewpoints),
  );
}

/** Polls a live hand, and redraws it when it changes. `connection` shows if polling fails. */
async function follow(hand, ask, connection, signal) {
  while (!signal.aborted) {
    await pause(LIVE_POLL_MS);
    if (signal.aborted || document.hidden) continue;
    const warn = () =>
      connection.hasChildNodes() || fill(connection, notice(t("page.not-following")));
    const stalled = setTimeout(warn, LIVE_TIMEOUT_MS);
    try {
      const now = await ask("", { as: hand.viewpoint });
      fill(connection);
      if (now.version !== hand.version && !signal.aborted) redraw();
    } catch (error) {
      if (error.reason === "bad-token" && !signal.aborted) redraw();
      else warn();
    }
    clearTimeout(stalled);
  }
}
