import { html } from "@kit/dom";
import { formatBytes, formatShare } from "@kit/format";
import { sentBy } from "@kit/topology_graph";
import type { Query, Worker } from "@kit/types";
import { table } from "@kit/widgets";

const HEADINGS = [
  { title: "Node" },
  ...["Steps", "Sends", "CPU", "Memory"].map((title) => ({ title, isNumber: true })),
];

/** What each worker does for `query`, and what it has measured. */
export function describeNodes(workers: Worker[], query: Query): HTMLElement {
  const ordered = workers.toSorted(
    (one, other) =>
      Number(one.tier === "cloud") - Number(other.tier === "cloud") ||
      other.name.localeCompare(one.name),
  );
  const rows = ordered.map((worker) => [
    html("span", { class: "node", "data-tier": worker.tier }, worker.name),
    String(query.operators.filter((operator) => operator.worker === worker.name).length),
    worker.downstream.length > 0 ? `${formatBytes(sentBy(worker))}/s` : "",
    formatShare(worker.busy_cores ?? 0),
    formatBytes(worker.resident_bytes ?? 0),
  ]);
  return table(HEADINGS, rows);
}
