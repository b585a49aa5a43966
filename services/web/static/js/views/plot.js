// A lead's picture: what was seen, against what chance would give. The service lays it out.

import { el, svg } from "../dom.js";
import { scroller } from "../parts.js";

export function plot({ title, x_axis, y_axis, frame, height, legend, ...shapes }) {
  const [width, left, right, bottom] = frame;
  const gridLine = ([y, label]) => [
    svg("line", { x1: left, x2: right, y1: y, y2: y }),
    svg("text.end", { x: left - 8, y: y + 4 }, label),
  ];
  const bar = ([x, y, width, height, series, tip]) =>
    svg("rect", { class: `series-${series}`, x, y, width, height }, svg("title", tip));
  const stroke = ([d, role, series]) =>
    svg("path.stroke", { class: [role, `series-${series}`], d });
  const label = ([x, text]) => {
    const transform = `translate(${x} ${bottom + 16}) rotate(${shapes.slanted ? -30 : 0})`;
    return svg("text", { class: shapes.slanted ? "end" : "middle", transform }, text);
  };
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": title },
    shapes.grid.map(gridLine),
    shapes.band && svg("path.area", { d: `${shapes.band}Z` }),
    shapes.bars.map(bar),
    shapes.strokes.map(stroke),
    shapes.labels.map(label),
    svg("text.middle", { x: (left + right) / 2, y: height - 6 }, x_axis),
    svg("text.middle", { transform: `translate(12 ${bottom / 2}) rotate(-90)` }, y_axis),
  );
  const key = ([role, series, name]) => el("span.key", { class: [role, `series-${series}`] }, name);
  return el(
    "figure.plot",
    el("figcaption", title),
    scroller(title, picture),
    el("p.chips", legend.map(key)),
  );
}
