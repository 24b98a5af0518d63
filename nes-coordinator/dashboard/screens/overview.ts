import { listQueries, listWorkers, poll } from "@kit/api";
import { type Child, card, html, patch, svg } from "@kit/dom";
import { formatBytes, formatCompact, formatCount, formatSeconds, messageOf } from "@kit/format";
import { Rates } from "@kit/rates";
import { drawTopology, sentBy } from "@kit/topology_graph";
import type { Query, Worker } from "@kit/types";
import { badge, empty, notice, table, tile } from "@kit/widgets";

const MOST_LISTED = 100;
const HISTORY_SECONDS = 60;

const HEADINGS = [
  ...["Query", "State", "Placement"].map((title) => ({ title })),
  ...[
    "Rows a second",
    "Rows in",
    "Rows out",
    "Bad",
    "Late",
    "Shed",
    "p99",
    "Utility",
    "Memory",
  ].map((title) => ({
    title,
    isNumber: true,
  })),
];

/** Adds `value` to `history`, and draws that. */
function sparkline(history: number[], value: number): SVGElement {
  if (history.push(value) > HISTORY_SECONDS) history.shift();
  const top = Math.max(...history, 1);
  const points = history.map((one, index) => `${index},${(1.05 - one / top).toFixed(3)}`).join(" ");
  const last = Math.max(history.length - 1, 1);
  return svg(
    "svg",
    { class: "sparkline", viewBox: `0 0 ${last} 1.1`, preserveAspectRatio: "none" },
    svg("polygon", { points: `0,1.1 ${points} ${last},1.1`, stroke: "none" }),
    svg("polyline", { points, fill: "none" }),
  );
}

function describe(query: Query, rate: number | undefined): Child[] {
  return [
    html("a", { href: `#/queries/${query.name}` }, query.name),
    badge(query.state),
    query.durable ? `${query.placement}, durable` : query.placement,
    rate === undefined ? "" : formatCompact(rate),
    ...[query.rows_in, query.rows_out, query.bad_rows, query.late_rows, query.shed_rows].map(
      formatCount,
    ),
    query.latency_seconds === null ? "" : formatSeconds(query.latency_seconds.p99),
    query.utility?.toFixed(2) ?? "",
    query.memory_bytes > 0 ? formatBytes(query.memory_bytes) : "",
  ];
}

function listing(queries: Query[], rateOf: Map<Query, number>): Child {
  if (queries.length === 0)
    return empty("There is no query yet. ", html("a", { href: "#/editor" }, "Write one."));
  const ordered = queries
    .toReversed()
    .sort((one, other) => Number(rateOf.has(other)) - Number(rateOf.has(one)));
  const rows = ordered.slice(0, MOST_LISTED).map((query) => describe(query, rateOf.get(query)));
  return html(
    "div",
    { class: "scroll" },
    table(HEADINGS, rows),
    queries.length > MOST_LISTED && empty(`And ${formatCount(queries.length - MOST_LISTED)} more.`),
  );
}

export function showOverview(signal: AbortSignal): HTMLElement {
  const trouble = html("div", { class: "stack" });
  const content = html("div", { class: "stack" });
  const rates = new Rates();
  const histories: Record<"rows" | "bytes", number[]> = { rows: [], bytes: [] };

  function draw(workers: Worker[], queries: Query[]): void {
    const running = queries.filter(({ state }) => state === "running");
    const rateOf = new Map(
      running.map((query) => [query, rates.measure(query.name, query.rows_in) ?? 0]),
    );
    const rows = [...rateOf.values()].reduce((sum, rate) => sum + rate, 0);
    const bytes = workers.reduce((sum, worker) => sum + sentBy(worker), 0);
    const connected = workers.filter((worker) => worker.connected).length;
    const failed = queries.filter(({ state }) => state === "failed").length;
    patch(
      content,
      html(
        "div",
        { class: "tiles" },
        tile("Workers connected", formatCount(connected), `of ${formatCount(workers.length)}`),
        tile("Queries running", formatCount(running.length), `${formatCount(failed)} failed`),
        tile("Rows read", `${formatCompact(rows)}/s`, sparkline(histories.rows, rows)),
        tile(
          "Traffic between workers",
          `${formatBytes(bytes)}/s`,
          sparkline(histories.bytes, bytes),
        ),
      ),
      card(
        "Topology",
        workers.length > 0 ? drawTopology(workers) : empty("No worker has registered yet."),
      ),
      card("Queries", listing(queries, rateOf)),
    );
  }

  const refresh = async (): Promise<void> => {
    draw(...(await Promise.all([listWorkers(), listQueries()])));
    patch(trouble);
  };
  poll(signal, refresh, (failure) => patch(trouble, notice("error", messageOf(failure))));
  return html("div", { class: "stack" }, trouble, content);
}
