// Lists of hands, for every view that has one.

import { el, fill } from "../dom.js";
import { attempt, name, verdictBadge } from "../parts.js";
import { linkTo } from "../route.js";
import { listed, t } from "../words.js";

const RULES_SHOWN = 3;

export function handRow(hand, href = linkTo(`/hand/${hand.id}`), ...more) {
  const rules = hand.rules.filter((rule) => rule !== hand.verdict).slice(0, RULES_SHOWN);
  return el(
    "li.hand-row",
    el("div.which", el("a", { href }, name(hand.hand)), el("span.muted", hand.game)),
    el(
      "div.where",
      name([hand.site, hand.table].filter(Boolean).join(" · ") || hand.file),
      el("span.muted", `${hand.date} ${hand.time}`),
    ),
    el("div.who", name(listed(hand.players))),
    el(
      "div.found",
      hand.live ? el("span.badge.live", t("page.live")) : verdictBadge(hand.verdict),
      hand.is_copy && el("span.badge.closed", t("page.another-record")),
      hand.disputed && el("span.badge.disputed", t("page.disputed")),
      rules.map((rule) => el("code", { title: t(`rule.${rule}`) }, rule)),
    ),
    more,
  );
}

/**
 * `first` is a page of `{ hands, after }`, and `next(after)` gives the one that follows. A page may
 * be empty and not the last, where the service has to replay each hand to sift it.
 */
export function pagedList(first, next, row, whenEmpty) {
  const list = el("ul.hand-list");
  const noneYet = el("p.empty", { role: "status" }, t("page.none-so-far"));
  const outcome = el("div.outcome");
  const more = el(
    "button",
    { type: "button", onclick: () => attempt(outcome, turn) },
    t("page.more"),
  );
  let after;

  function add(page) {
    const rows = page.hands.map((hand) => row(hand));
    list.append(...rows);
    after = page.after;
    more.hidden = !after;
    list.hidden = !list.children.length;
    noneYet.hidden = rows.length > 0 || !(after || list.hidden);
    if (!after) fill(noneYet, whenEmpty);
    return rows;
  }
  async function turn() {
    const from = after;
    const page = await next(from);
    if (from === after) add(page)[0]?.querySelector("a").focus();
  }
  add(first);
  return el("div.paged", list, noneYet, more, outcome);
}

export function unreadableList(unreadable) {
  const line = ({ source, message }) => el("li", el("b", name(source)), " ", message);
  return (
    unreadable.length > 0 &&
    el(
      "div.notice.problem.unreadable",
      { role: "alert" },
      el("p", t("page.unreadable", { count: unreadable.length })),
      el("ul", { tabindex: 0 }, unreadable.map(line)),
    )
  );
}
