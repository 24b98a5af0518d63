import { getQuery, listWorkers, poll, stopQuery } from "@kit/api";
import { button, card, html, patch } from "@kit/dom";
import { formatBytes, formatCount, formatSeconds, formatShare, messageOf } from "@kit/format";
import { drawPlan } from "@kit/plan_graph";
import { Rates } from "@kit/rates";
import type { Query } from "@kit/types";
import { badge, empty, notice, tile } from "@kit/widgets";
import { showResults } from "../results/panel";

function tilesOf(query: Query): HTMLElement[] {
  return [
    tile("Rows in", formatCount(query.rows_in)),
    tile("Rows out", formatCount(query.rows_out)),
    tile("Bad rows", formatCount(query.bad_rows)),
    tile("Late rows", formatCount(query.late_rows)),
    tile("Shed rows", formatCount(query.shed_rows)),
    tile("State in memory", formatBytes(query.memory_bytes)),
  ];
}

function qualityTilesOf(query: Query): HTMLElement[] {
  const tiles = Object.entries(query.latency_seconds ?? {}).map(([percentile, seconds]) =>
    tile(`Latency, ${percentile}`, formatSeconds(seconds)),
  );
  if (query.utility !== null) tiles.push(tile("Utility", query.utility.toFixed(2)));
  if (query.kept_share !== null) tiles.push(tile("Input kept", formatShare(query.kept_share)));
  return tiles;
}

function noticesOf(query: Query): HTMLElement[] {
  return [
    ...(query.error === null ? [] : [notice("error", query.error)]),
    ...[...query.troubles, ...query.warnings].map((text) => notice("warning", text)),
  ];
}

export function showQuery(name: string, signal: AbortSignal): HTMLElement {
  const state = html("span", { class: "row" });
  const refusal = html("div", { class: "stack" });
  const notices = html("div", { class: "stack" });
  const tiles = html("div", { class: "tiles" });
  const quality = html("div", { class: "tiles", hidden: true });
  const plan = html("div", { class: "scroll" });
  const findings = html("div", { class: "stack" });
  const results = html("div", { class: "stack" });
  const rates = new Rates();
  const stop = button(
    "Stop",
    () => {
      stopQuery(name).catch((failure: unknown) =>
        patch(refusal, notice("error", messageOf(failure))),
      );
    },
    { class: "aside", hidden: true },
  );

  const refresh = async (): Promise<void> => {
    const [query, workers] = await Promise.all([getQuery(name), listWorkers()]);
    stop.hidden = query.state !== "running";
    patch(
      state,
      badge(query.state),
      badge(`placed by ${query.placement}`),
      query.durable && badge("durable"),
    );
    patch(notices, ...noticesOf(query));
    patch(tiles, ...tilesOf(query));
    patch(quality, ...qualityTilesOf(query));
    quality.hidden = !quality.hasChildNodes();
    patch(
      plan,
      query.operators.length > 0
        ? drawPlan(query, workers, rates)
        : empty("No worker has reported on it."),
    );
    patch(findings, ...query.findings.map((text) => notice("note", text)));
    if (query.state === "running" && !results.hasChildNodes())
      results.append(showResults(name, "follow", signal));
  };
  poll(signal, refresh, (failure) => patch(notices, notice("error", messageOf(failure))));

  const title = html("div", { class: "row" }, html("h1", {}, name), state, stop);
  return html(
    "div",
    { class: "stack" },
    title,
    refusal,
    notices,
    tiles,
    quality,
    card("Plan", html("div", { class: "stack" }, findings, plan)),
    results,
  );
}
