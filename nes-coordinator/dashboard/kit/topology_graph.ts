// The workers in columns, from the edge to the cloud, with their load and their links' traffic.
import { svg } from "./dom";
import { countOf, formatBytes, formatShare, shorten } from "./format";
import type { Worker } from "./types";
import "./graphs.css";

const WIDTH = 196;
const HEIGHT = 84;
const COLUMN_GAP = 170;
const ROW_GAP = 18;

interface Point {
  x: number;
  y: number;
}

/** Bytes a second, between workers. */
export function sentBy(worker: Worker | undefined, to?: string): number {
  const links = (worker?.traffic ?? []).filter(
    (link) => link.to !== null && link.to === (to ?? link.to),
  );
  return links.reduce((sum, link) => sum + (link.bytes_per_second ?? 0), 0);
}

/** The first column is the cloud's. Each worker comes after one that it dials, beside its siblings. */
function arrange(workers: Worker[]): Worker[][] {
  const left = new Set(workers);
  const columns: Worker[][] = [];
  while (left.size > 0) {
    const names = new Set([...left].map(({ name }) => name));
    const ready = [...left].filter(({ downstream }) => !downstream.some((name) => names.has(name)));
    const column = ready.length > 0 ? ready : [...left]; // They dial each other.
    const rank = (worker: Worker): number =>
      columns.at(-1)?.findIndex(({ name }) => worker.downstream.includes(name)) ?? 0;
    columns.push(column.sort((one, other) => rank(one) - rank(other)));
    for (const worker of column) left.delete(worker);
  }
  return columns;
}

function drawLink(from: Point, to: Point, forth: number, back: number): SVGElement {
  const start = { x: from.x + WIDTH, y: from.y + HEIGHT / 2 };
  const end = { x: to.x, y: to.y + HEIGHT / 2 };
  const bend = end.x - COLUMN_GAP * 0.4;
  const d = `M${start.x} ${start.y} H${Math.max(start.x, end.x - COLUMN_GAP * 0.7)} C${bend} ${start.y} ${bend} ${end.y} ${end.x} ${end.y}`;
  const total = forth + back;
  const width = Math.max(1.5, Math.log10(total + 1) - 1).toFixed(1);
  return svg(
    "g",
    {},
    svg("path", { class: "wire", d }),
    total > 0 &&
      svg("path", { class: back > forth ? "flow backward" : "flow", d, "stroke-width": width }),
    svg(
      "text",
      { class: "label", x: start.x + 8, y: start.y - 9 },
      total > 0 ? `${formatBytes(total)}/s` : "idle",
    ),
  );
}

function describeLoad(worker: Worker): string {
  if (!worker.connected) return "not connected";
  if (!worker.resident_bytes) return countOf(worker.threads, "thread");
  return `CPU ${formatShare(worker.busy_cores ?? 0)} · ${formatBytes(worker.resident_bytes)}`;
}

function drawWorker(worker: Worker, { x, y }: Point): SVGElement {
  const load = Math.min((worker.busy_cores ?? 0) / Math.max(worker.threads, 1), 1);
  const track = WIDTH - 28;
  return svg(
    "g",
    {
      class: worker.connected ? "worker" : "worker absent",
      "data-tier": worker.tier,
      transform: `translate(${x} ${y})`,
    },
    svg("title", {}, worker.name),
    svg("rect", { class: "box", width: WIDTH, height: HEIGHT, rx: 10 }),
    svg("text", { class: "name", x: 14, y: 24 }, shorten(worker.name, 14)),
    svg("text", { class: "tier", x: WIDTH - 14, y: 24 }, worker.drained ? "drained" : worker.tier),
    svg("text", { x: 14, y: 43 }, countOf(worker.operators, "operator")),
    svg("text", { x: 14, y: 59 }, describeLoad(worker)),
    svg("rect", { class: "track", x: 14, y: 68, width: track, height: 4, rx: 2 }),
    svg("rect", {
      class: "load",
      x: 14,
      y: 68,
      width: Math.max(load * track, 4),
      height: 4,
      rx: 2,
    }),
  );
}

export function drawTopology(workers: Worker[]): SVGElement {
  const columns = arrange(workers);
  const width = columns.length * (WIDTH + COLUMN_GAP) - COLUMN_GAP + 2;
  const height = Math.max(...columns.map((column) => column.length)) * (HEIGHT + ROW_GAP);
  const placed = new Map<string, Point & { worker: Worker }>();
  columns.forEach((column, rank) => {
    const x = width - WIDTH - 1 - rank * (WIDTH + COLUMN_GAP);
    column.forEach((worker, row) => {
      placed.set(worker.name, {
        worker,
        x,
        y: ((row + 0.5) * height) / column.length - HEIGHT / 2,
      });
    });
  });

  const links = [...placed.values()].flatMap((from) =>
    [...placed.values()].map((to) => {
      const [forth, back] = [
        sentBy(from.worker, to.worker.name),
        sentBy(to.worker, from.worker.name),
      ];
      if (from.worker.downstream.includes(to.worker.name)) return drawLink(from, to, forth, back);
      const isAmongClouds = forth > 0 && !to.worker.downstream.includes(from.worker.name);
      return isAmongClouds && drawLink(from, to, forth, 0);
    }),
  );
  const boxes = [...placed.values()].map((place) => drawWorker(place.worker, place));
  return svg(
    "svg",
    {
      class: "graph",
      width,
      height,
      viewBox: `0 0 ${width} ${height}`,
      role: "img",
      "aria-label": "Topology",
    },
    ...links,
    ...boxes,
  );
}
