// Calls to the service. A failure is an Error whose message is fit to show.

import { withQuery } from "./route.js";
import { token } from "./token.js";
import { language, t } from "./words.js";

export class Refusal extends Error {
  constructor({ reason, message }) {
    super(message);
    this.reason = reason;
  }
}

export function get(path, fields) {
  return call(withQuery(path, fields), {});
}

export function post(path, body, fields) {
  return call(withQuery(path, fields), { method: "POST", body });
}

async function call(path, options) {
  const headers = { Authorization: `Bearer ${token()}`, "Accept-Language": language() };
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { ...options, headers });
    answer = await response.json();
  } catch {
    throw new Refusal({ reason: "unreachable", message: t("page.unreachable") });
  }
  if (!response.ok) throw new Refusal(answer);
  return answer;
}
