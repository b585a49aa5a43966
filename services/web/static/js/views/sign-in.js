import { el } from "../dom.js";
import { field, form, problem } from "../parts.js";
import { redraw } from "../route.js";
import { signIn } from "../token.js";
import { t } from "../words.js";

/** The address stays as it is, so a link to a hand opens once its reader has signed in. */
export function signInView(error) {
  function submit({ token }) {
    signIn(encodeURIComponent(token.trim())); // A real token is unchanged, and any fits a header.
    redraw();
  }
  const secret = { name: "token", type: "password", autocomplete: "current-password" };
  return el(
    "div.narrow.panel",
    el("h1", t("page.sign-in")),
    el("p.muted", t("page.sign-in-lead")),
    form(
      ".stack",
      submit,
      field(t("page.token"), el("input.first-focus", { ...secret, required: true })),
      error && problem(error),
      el("button.primary", t("page.sign-in")),
    ),
    el(
      "p.muted.small",
      t("page.token-help"),
      el("code.command", "cardspeak token issue --role auditor"),
    ),
  );
}
