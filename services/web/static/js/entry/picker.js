// The deck that cards are picked from. On a phone it rises from the foot of the screen.

import { JOKER, cards, sentence } from "../cards.js";
import { el, fill } from "../dom.js";
import { ROWS } from "../hand/thirteen-pairs.js";
import { iconButton } from "../parts.js";
import { t } from "../words.js";
import { ROW_PLACES, nameOf } from "./hand-form.js";
import { placeId } from "./players.js";

const RANKS = [..."AKQJT98765432"];
const CODES = [..."shdc"].flatMap((suit) => RANKS.map((rank) => rank + suit));
const ARROWS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -RANKS.length, ArrowDown: RANKS.length };

export function picker(editor) {
  function key(code) {
    const onclick = () => pick(code);
    return el("button.key", { type: "button", value: code, tabindex: -1, onclick }, cards([code]));
  }
  function pick(code) {
    const at = editor.cursor;
    editor.pick(code);
    if (!editor.cursor) focusPlace(at);
  }
  function close() {
    const at = editor.cursor;
    editor.select(null);
    focusPlace(at);
  }
  /** The deck is one stop for Tab, and the arrows move within it. */
  function onkeydown(event) {
    const next = keys[keys.indexOf(event.target) + ARROWS[event.key]];
    if (!next) return;
    event.preventDefault();
    event.target.tabIndex = -1;
    next.tabIndex = 0;
    next.focus();
  }
  const [keys, joker] = [CODES.map(key), key(JOKER)];
  keys[0].tabIndex = joker.tabIndex = 0;
  const [title, status] = [el("h2"), el("p.status", { role: "status" })];
  const swap = iconButton("swap", t("entry.swap"), () => editor.toggleSwapping());
  const sheet = el(
    "section.picker",
    { "aria-label": t("entry.deck"), onkeydown: ({ key }) => key === "Escape" && close() },
    status,
    el(
      "header",
      title,
      joker,
      swap,
      iconButton("erase", t("entry.erase"), () => editor.erase()),
      iconButton("clean", t("entry.done"), close),
    ),
    el("div.keys", { onkeydown }, keys),
  );

  editor.watch(() => {
    const { cursor, hand, checked, left, isSwapping } = editor;
    sheet.hidden = !cursor;
    if (!cursor) return;
    const row = ROWS[ROW_PLACES.findIndex((places) => places.includes(cursor.place))];
    fill(title, el("bdi", nameOf(hand, cursor.seat)), el("span", t(`row.${row}`)));
    for (const each of [...keys, joker]) each.ariaDisabled = !left.includes(each.value);
    joker.hidden = !checked.deck.includes(JOKER);
    swap.ariaPressed = isSwapping;
    const said = isSwapping ? t("entry.swap-help") : recentFoul(editor);
    if (status.dataset.said !== said) fill(status, sentence((status.dataset.said = said)));
    status.classList.toggle("problem", !isSwapping);
  });
  return sheet;
}

/** The foul of the player being entered, or of the one whose last card was just picked. */
function recentFoul({ cursor, checked, hand }) {
  const isUntouched = hand.players[cursor.seat].cards.every((code) => !code);
  const seat = isUntouched && cursor.seat > 0 ? cursor.seat - 1 : cursor.seat;
  return checked.players[seat]?.foul ? t("entry.fouls", { player: nameOf(hand, seat) }) : "";
}

function focusPlace(at) {
  document.getElementById(placeId(at)).focus({ preventScroll: true });
}
