// A hand's disputes, and the forms that open and close one.

import { post } from "../api.js";
import { el } from "../dom.js";
import { money, trend } from "../money.js";
import { field, form, name, panel, select } from "../parts.js";
import { redraw } from "../route.js";
import { language, t } from "../words.js";

const OUTCOMES = ["upheld", "rejected", "withdrawn"];
const MOST_CHARS = 4000;

export function disputesPanel(hand) {
  if (!hand.disputes.length && !hand.may_dispute) return null;
  const item = (dispute) =>
    el(
      "div.dispute",
      claim(dispute),
      dispute.closed ? decision(dispute.closed) : hand.may_decide && closing(hand, dispute),
    );
  return panel(
    "disputes",
    t("page.disputes"),
    hand.disputes.map(item),
    hand.may_dispute && opening(hand),
  );
}

/** Beside the hand's title, since the disputes themselves may be out of sight. */
export function disputedBadge({ disputes }) {
  const onclick = () => document.getElementById("disputes").scrollIntoView();
  const isOpen = disputes.some(({ closed }) => !closed);
  return isOpen && el("button.badge.disputed", { type: "button", onclick }, t("page.disputed"));
}

export function claim({ player, opened, claim, closed }) {
  const when = new Date(opened).toLocaleString(language(), {
    dateStyle: "medium",
    timeStyle: "short",
  });
  const state = closed?.outcome ?? "open";
  return el(
    "div.claim",
    el(
      "p.rule",
      el("span.badge", { class: closed ? "closed" : "disputed" }, t(`page.dispute-${state}`)),
      player && el("b", name(player)),
      el("time", { datetime: opened }, when),
    ),
    claim && el("blockquote", { dir: "auto" }, claim),
  );
}

export function decision({ decision, refunds }) {
  const refund = ({ player, amount }) =>
    el("p", el("b", t("page.refunded", { player, amount: money(amount) })));
  return el("div.decision", decision && el("p", { dir: "auto" }, decision), refunds.map(refund));
}

function opening(hand) {
  const seats = hand.may_decide && [["", t("page.nobody")], ...hand.players.entries()];
  const send = sender(`hands/${hand.id}/disputes`);
  return el(
    "details",
    el("summary.button", t("page.open-dispute")),
    form(
      ".stack",
      ({ seat, claim }) => send({ seat: seat || null, claim }),
      seats && field(t("page.claimant"), select({ name: "seat" }, seats, "")),
      field(t("page.claim"), words("claim")),
      el("button.primary", t("page.open-it")),
    ),
  );
}

function closing(hand, dispute) {
  const outcomes = [["", ""], ...OUTCOMES.map((each) => [each, t(`page.dispute-${each}`)])];
  const send = sender(`hands/${hand.id}/decisions`);
  const submit = ({ outcome, decision, ...refunds }) =>
    send({
      dispute: dispute.event,
      outcome: `OUTCOME_${outcome.toUpperCase()}`,
      decision,
      refunds: Object.fromEntries(Object.entries(refunds).filter(([, amount]) => amount)),
    });
  return el(
    "details",
    el("summary.button", t("page.close-dispute")),
    form(
      ".stack",
      submit,
      field(t("page.outcome"), select({ name: "outcome", required: true }, outcomes)),
      field(t("page.decision"), words("decision")),
      el(
        "fieldset.refunds",
        el("legend", t("page.refunds")),
        hand.players.map((_, seat) => refundField(hand, seat)),
      ),
      el("button.primary", t("page.close-it")),
    ),
  );
}

/** What the rules say is owed is only a hint: a refund is recorded if someone types it. */
function refundField({ players, ruling: { owed } }, seat) {
  const placeholder =
    trend(owed[seat]) === "gain" ? t("page.owed-hint", { amount: owed[seat] }) : null;
  return field(name(players[seat]), el("input", { name: seat, inputmode: "decimal", placeholder }));
}

function words(fieldName) {
  return el("textarea", { name: fieldName, rows: 3, required: true, maxlength: MOST_CHARS });
}

/** One request id for each form, so that sending it again after a lost answer records it once. */
function sender(path) {
  const request_id = crypto.getRandomValues(new Uint32Array(4)).join("-");
  return (request) => post(path, JSON.stringify({ ...request, request_id })).then(redraw);
}
