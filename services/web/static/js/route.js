// Where the reader is. It all stands after the #, so no server or proxy ever logs it.

export function currentRoute() {
  const [path, query] = location.hash.slice(1).split("?");
  return { path: path || "/", fields: Object.fromEntries(new URLSearchParams(query)) };
}

export function withQuery(path, fields = {}) {
  const given = Object.entries(fields).filter(([, value]) => value != null && value !== "");
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export function linkTo(path, fields) {
  return `#${withQuery(path, fields)}`;
}

export function go(path, fields) {
  const link = linkTo(path, fields);
  if (link === location.hash) redraw();
  else location.hash = link;
}

export function redraw() {
  dispatchEvent(new HashChangeEvent("hashchange"));
}

/** Keeps the address true to the screen, without drawing it again. Null takes a field out. */
export function amend(changes) {
  const { path, fields } = currentRoute();
  history.replaceState(null, "", linkTo(path, { ...fields, ...changes }));
}
