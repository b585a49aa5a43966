// A lead's picture: what was seen, against what chance would give.

import { el, svg } from "../dom.js";
import { language } from "../words.js";

const [WIDTH, HEIGHT] = [440, 200];
const [LEFT, RIGHT, TOP, BOTTOM] = [48, WIDTH - 8, 24, HEIGHT - 38];
const LABEL_CHARS = 56; // About as many as fit beneath the axis.

export function plot({ title, kind, x_axis, y_axis, labels, series }) {
  const values = series.flatMap((each) => each.values);
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const band = (RIGHT - LEFT) / labels.length;
  const scale = {
    band,
    x: (index) => LEFT + band * (index + 0.5),
    y: (value) => BOTTOM - ((BOTTOM - TOP) * (value - least)) / (most - least || 1),
  };
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": title },
    range(series, scale),
    ticks(least, most).map((value) => gridLine(value, scale)),
    series.filter(({ role }) => role === "observed").map(kind === "bars" ? bars(scale) : line(scale)),
    series.filter(({ role }) => role === "expected").map(line(scale)),
    axisLabels(labels, scale),
    svg("text", { x: 0, y: 11 }, y_axis),
    svg("text.middle", { x: (LEFT + RIGHT) / 2, y: HEIGHT - 4 }, x_axis),
  );
  const key = ({ role, name }) => el("span.key", { class: role }, name);
  const named = [...new Map(series.map((each) => [each.name, each])).values()];
  return el("figure.plot", el("figcaption", title), picture, el("p.chips", named.map(key)));
}

function points(values, { x, y }) {
  return values.map((value, index) => `${x(index)},${y(value)}`);
}

function line(scale) {
  return ({ role, values }) => svg("polyline", { class: role, points: points(values, scale).join(" ") });
}

function bars({ band, x, y }) {
  return ({ values }, place, all) => {
    const width = (band * 0.7) / all.length;
    return values.map((value, index) =>
      svg("rect", {
        class: place > 0 && "second",
        x: x(index) - band * 0.35 + width * place,
        y: Math.min(y(value), y(0)),
        width,
        height: Math.abs(y(value) - y(0)),
      }),
    );
  };
}

function range(series, scale) {
  const [low, high] = ["low", "high"].map((role) => series.find((each) => each.role === role));
  if (!low || !high) return null;
  const outline = [...points(high.values, scale), ...points(low.values, scale).reverse()];
  return svg("polygon", { points: outline.join(" ") });
}

/** A few round values between the two. */
function ticks(least, most) {
  const rough = (most - least || 1) / 4;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((times) => times * power >= rough);
  const first = Math.ceil(least / step);
  return Array.from({ length: Math.floor(most / step) - first + 1 }, (_, n) => (first + n) * step);
}

function gridLine(value, { y }) {
  const label = value.toLocaleString(language(), { notation: "compact", maximumSignificantDigits: 3 });
  return [
    svg("line", { x1: LEFT, x2: RIGHT, y1: y(value), y2: y(value) }),
    svg("text.end", { x: LEFT - 6, y: y(value) + 4 }, label),
  ];
}

function axisLabels(labels, { x }) {
  const longest = Math.max(...labels.map((label) => label.length));
  const every = Math.ceil((labels.length * (longest + 1)) / LABEL_CHARS);
  return labels.map((label, n) => n % every === 0 && svg("text.middle", { x: x(n), y: BOTTOM + 15 }, label));
}
