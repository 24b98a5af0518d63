// A query as boxes and arrows on its workers.
import { svg } from "./dom";
import { formatCompact, formatCount, formatShare, shorten } from "./format";
import { type Frame, type Step, BOX, GAP, layOut } from "./plan_layout";
import type { Rates } from "./rates";
import type { Query, Worker } from "./types";
import "./graphs.css";

// Text stays legible down to this scale. A wider plan scrolls.
const SMALLEST_SCALE = 0.6;

function drawFrame({ worker, x, y, width, height }: Frame, workers: Worker[]): SVGElement {
  const tier = workers.find(({ name }) => name === worker)?.tier ?? null;
  return svg(
    "g",
    { class: "frame", "data-tier": tier },
    svg("rect", { x, y, width, height, rx: 12 }),
    svg("text", { x: x + 12, y: y + 20 }, worker),
  );
}

/** The part of a path that leaves `from` and reaches `to` downwards. */
function bend(from: { x: number; y: number }, to: { x: number; y: number }): string {
  const middle = from.y + Math.min((to.y - from.y) / 2, GAP.frames / 2);
  return `C${from.x} ${middle} ${to.x} ${middle} ${to.x} ${to.y}`;
}

function drawArrow(from: Step, to: Step, isFlowing: boolean): SVGElement {
  const share = (to.inputs.indexOf(from) + 1) / (to.inputs.length + 1);
  const start = { x: from.x + BOX.width / 2, y: from.y + BOX.height };
  const end = { x: to.x + BOX.width * share, y: to.y };
  let d = `M${start.x} ${start.y} ${bend(start, end)}`;
  if (from.lane) {
    const x = from.lane.x + from.lane.width / 2;
    const { y } = from.lane;
    d = `M${start.x} ${start.y} ${bend(start, { x, y: start.y + GAP.frames })} V${y} ${bend({ x, y }, end)}`;
  }
  return svg(
    "g",
    {},
    svg("path", { class: "wire", d }),
    isFlowing && svg("path", { class: "flow", d, "stroke-width": 2 }),
    svg("path", { class: "tip", d: `M${end.x} ${end.y} l-4 -6 h8 z` }),
  );
}

function drawStep({ operator, x, y }: Step, rate: number | null, isWaiting: boolean): SVGElement {
  const figures = [
    rate === null ? `${formatCompact(operator.rows_out)} rows` : `${formatCompact(rate)}/s`,
    operator.selectivity !== null &&
      operator.selectivity !== 1 &&
      `passes ${formatShare(operator.selectivity)}`,
  ];
  const [title = "", ...words] = operator.operator.split(" ");
  const details = [
    operator.operator,
    `${formatCount(operator.rows_in)} rows in, ${formatCount(operator.rows_out)} out`,
    operator.connection,
  ];
  const time =
    operator.watermark === null ? (operator.connection ?? "") : `time ${operator.watermark}`;
  return svg(
    "g",
    { class: isWaiting ? "step waiting" : "step", transform: `translate(${x} ${y})` },
    svg("title", {}, details.filter(Boolean).join("\n")),
    svg("rect", { class: "box", ...BOX, rx: 8 }),
    svg(
      "text",
      { x: 10, y: 20 },
      svg("tspan", { class: "name" }, title),
      " ",
      shorten(words.join(" "), 23 - title.length),
    ),
    svg("text", { class: "figures", x: 10, y: 39 }, figures.filter(Boolean).join(" · ")),
    svg("text", { x: 10, y: 56 }, shorten(time, 27)),
  );
}

/** `rates` must be the same from one call to the next. */
export function drawPlan(query: Query, workers: Worker[], rates: Rates): SVGElement {
  const { width, height, steps, frames } = layOut(query.operators);
  const rateOf = new Map(
    steps.map((step, index) => {
      const isRunning = query.state === "running";
      return [
        step,
        isRunning ? rates.measure(`${query.name} ${index}`, step.operator.rows_out) : null,
      ];
    }),
  );
  const arrows = steps.flatMap((to) =>
    to.inputs.map((from) => drawArrow(from, to, (rateOf.get(from) ?? 0) > 0)),
  );
  const boxes = steps.map((step) => {
    const isWaiting = query.findings.some((finding) => finding.startsWith(step.operator.operator));
    return drawStep(step, rateOf.get(step) ?? null, isWaiting);
  });
  const attributes = {
    class: "graph",
    width: width + 2,
    viewBox: `-1 -1 ${width + 2} ${height + 2}`,
    style: `min-width: ${Math.round(width * SMALLEST_SCALE)}px`,
    role: "img",
    "aria-label": "Plan",
  };
  return svg(
    "svg",
    attributes,
    ...frames.map((frame) => drawFrame(frame, workers)),
    ...arrows,
    ...boxes,
  );
}
