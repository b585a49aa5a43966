// From the address to a view. A view is an async function that gives the elements to show.

import { get } from "./api.js";
import { el, refill } from "./dom.js";
import { applyTheme, drawMasthead } from "./masthead.js";
import { problem } from "./parts.js";
import { amend, currentRoute, linkTo, redraw } from "./route.js";
import { askOtherTabs, forgetToken, signIn, token } from "./token.js";
import { disputesView } from "./views/disputes.js";
import { findView } from "./views/find.js";
import { storedHandView, uploadedHandView } from "./views/hand.js";
import { investigationView } from "./views/investigation.js";
import { signInView } from "./views/sign-in.js";
import { acceptDrops, uploadView } from "./views/upload.js";
import { loadWords, t } from "./words.js";

const VIEWS = [
  [/^\/hand\/([\w-]+)$/, storedHandView],
  [/^\/upload\/(\d+)$/, uploadedHandView],
  [/^\/upload$/, uploadView],
  [/^\/disputes$/, disputesView],
  [/^\/investigate$/, investigationView],
  [/^/, findView],
];

const main = document.getElementById("main");
let session = null;
let shownPath = null;
let leaving = new AbortController();

async function draw() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  main.ariaBusy = "true";
  takeToken();
  const content = await viewOf(currentRoute(), signal).catch(failure);
  if (signal.aborted) return;

  const { path } = currentRoute();
  drawMasthead(session, path);
  refill(main, content);
  main.ariaBusy = "false";
  document.title = `${main.querySelector("h1").textContent} · cardspeak`;
  if (path !== shownPath || document.activeElement === document.body) {
    (main.querySelector(".first-focus") ?? main).focus({ preventScroll: true });
  }
  if (path !== shownPath) scrollTo(0, 0);
  shownPath = path;
}

async function viewOf({ path, fields }, signal) {
  if (!token()) return signInView();
  session ??= await get("session");
  const [pattern, view] = VIEWS.find(([pattern]) => pattern.test(path));
  return view({ session, fields, signal, id: pattern.exec(path)[1] });
}

/** A link may carry a token, which must not stay in the address to be copied with it. */
function takeToken() {
  const { fields } = currentRoute();
  if (!fields.token) return;
  signIn(fields.token);
  session = null;
  amend({ token: null, lang: null });
}

function failure(error) {
  if (!error.reason) reportError(error);
  if (error.reason === "bad-token") {
    forgetToken();
    session = null;
    return signInView(error);
  }
  return el(
    "div.narrow.panel",
    el("h1", t("page.cannot-show")),
    problem(error),
    el(
      "p.buttons",
      el("button.primary", { type: "button", onclick: redraw }, t("page.retry")),
      el("a.button", { href: linkTo("/") }, t("page.find-title")),
    ),
  );
}

applyTheme();
await loadWords(currentRoute().fields.lang);
addEventListener("hashchange", draw);
acceptDrops();
draw();
if (!token()) askOtherTabs();
