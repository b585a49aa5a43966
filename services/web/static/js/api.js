// Calls to the service. A failure is an Error whose message is fit to show.

import { withQuery } from "./route.js";
import { token } from "./token.js";
import { language, t } from "./words.js";

export const POLL_MS = 400; // Between questions about an investigation that is running.

export class Refusal extends Error {
  constructor({ reason, message }) {
    super(message);
    this.reason = reason;
  }
}

let posts = 0;

/** A cache key, which changes with the language and after each POST. */
export function revision() {
  return `${language()} ${posts}`;
}

export function get(path, fields) {
  return call(withQuery(path, fields), {});
}

export function post(path, body, fields) {
  posts += 1;
  return call(withQuery(path, fields), { method: "POST", body });
}

export function pause(milliseconds) {
  return new Promise((wake) => setTimeout(wake, milliseconds));
}

async function call(path, options) {
  const sender = token();
  // The encoding leaves a real token unchanged, and makes any other text valid in a header.
  const bearer = `Bearer ${encodeURIComponent(sender)}`;
  const headers = { Authorization: bearer, "Accept-Language": language() };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
    answer = await response.json();
  } catch {
    throw new Refusal({ reason: "unreachable", message: t("page.unreachable") });
  }
  // If the token changed meanwhile, the new reader must not see this answer.
  if (sender !== token()) throw new Refusal({ reason: "other-reader", message: "" });
  if (!response.ok) throw new Refusal(answer);
  return answer;
}
