// Playing cards. A suit has its own shape, its own colour, and a name for screen readers.

import { el } from "./dom.js";
import { t } from "./words.js";

const FACE_DOWN = "??";
export const JOKER = "Xx";
const PIPS = { s: "♠", h: "♥", d: "♦", c: "♣" };
const SUITS = Object.fromEntries(Object.entries(PIPS).map(([suit, pip]) => [pip, suit]));
const NAMED_CARD = /((?:10|[2-9JQKA])[♠♥♦♣]|(?<![\w?])\?\?(?![\w?]))/;
const AS_TEXT = "\ufe0e"; // Without this variation selector, phones draw a suit as an emoji.

/** A row of cards. If `lit` lists some to highlight, the rest are dimmed. */
export function cards(codes, lit = null) {
  const shade = (code) => lit && (lit.includes(code) ? "lit" : "dim");
  return el(
    "span.cards",
    { "--count": codes.length },
    codes.map((code) => card(code, shade(code))),
  );
}

/** A sentence from the service, with the cards that it names in their colours. */
export function sentence(text) {
  return text.split(NAMED_CARD).map((part, index) => (index % 2 ? pip(part) : part));
}

function pip(text) {
  return text === FACE_DOWN
    ? el("span.pip.back", { role: "img", "aria-label": t("page.face-down") }, text)
    : el("span.pip", { class: `suit-${SUITS[text.at(-1)]}` }, text + AS_TEXT);
}

function card(code, shade) {
  const drawn = (kind, label, ...face) =>
    el("span.card", { class: [kind, shade], role: "img", "aria-label": label }, face);
  if (code === FACE_DOWN) return drawn("back", t("page.face-down"));
  if (code === JOKER) return drawn("joker", t("page.joker"), el("b", "★"), el("i", "★"));
  const [rank, suit] = [code[0].replace("T", "10"), code[1]];
  const label = t(`page.card-${suit}`, { rank });
  return drawn(`suit-${suit}`, label, el("b", rank), el("i", PIPS[suit] + AS_TEXT));
}
