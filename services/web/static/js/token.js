// The token lives in this tab, and ends with it. A new tab asks the open ones for theirs, so a
// link from a colleague needs no second sign-in. Only this origin can hear that channel.

import { redraw } from "./route.js";

const KEY = "cardspeak.token";
const tabs = new BroadcastChannel(KEY);

export function token() {
  return sessionStorage.getItem(KEY);
}

export function signIn(given) {
  sessionStorage.setItem(KEY, given);
}

export function forgetToken() {
  sessionStorage.removeItem(KEY);
}

export function signOut() {
  tabs.postMessage({ ended: token() });
  leave();
}

export function askOtherTabs() {
  tabs.postMessage({ asking: true });
}

/** A fresh page holds nothing of the last reader's, not even an upload. */
function leave() {
  forgetToken();
  location.reload();
}

tabs.onmessage = ({ data }) => {
  if (data.asking && token()) tabs.postMessage({ offer: token() });
  if (data.ended && data.ended === token()) leave();
  if (data.offer && !token()) {
    signIn(data.offer);
    redraw();
  }
};
