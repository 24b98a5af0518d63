// The bedside monitor. It submits the script itself, so the recording plays from when it is opened.
import { submit, subscribe } from "@kit/api";
import { button, card, html, patch } from "@kit/dom";
import { messageOf } from "@kit/format";
import { drawPicture } from "@kit/pictures";
import type { Row } from "@kit/types";
import { empty, header, notice } from "@kit/widgets";
import { type HeatFrame, drawHeat } from "./heat_map";
import monitorSql from "./monitor.sql";
import { type Sample, Trace } from "./trace";
import "./monitor.css";

interface Alert {
  second: number;
  bed: number;
  alert: string;
  heart_rate: number;
  lactate: number;
  oxygen: number;
}

const traces = [
  new Trace({ title: "ECG", colour: "#52dfa4", lowest: -0.2, highest: 1.4, span: 8000 }),
  new Trace({
    title: "Pulse oximeter",
    colour: "#4cd4ee",
    lowest: -0.15,
    highest: 1.15,
    span: 8000,
  }),
  new Trace({
    title: "Systolic pressure",
    colour: "#f08bd0",
    lowest: 50,
    highest: 140,
    span: 80000,
    unit: "mmHg",
  }),
];
const frames = {
  Camera: html("canvas"),
  "Thermal camera": html("canvas"),
  "Chest X-ray": html("canvas"),
};
const alerts = html("div", { class: "stack alerts" }, empty("None so far."));
const status = html("div", { class: "stack" });

function showAlert({ second, bed, alert, heart_rate, lactate, oxygen }: Alert): void {
  alerts.querySelector(".empty")?.remove();
  alerts.prepend(
    html(
      "div",
      { class: "notice error", role: "alert" },
      html("strong", {}, alert),
      `Bed ${bed}, from second ${second}\nHeart rate ${heart_rate}, lactate ${lactate}, oxygen ${oxygen}`,
    ),
  );
}

function showFailure(failure: unknown): void {
  patch(status, notice("error", messageOf(failure)));
}

/** One for each query: that of icu.sql, then those of monitor.sql. */
const consumers: ((rows: Row[]) => void)[] = [
  (rows) => (rows as unknown as Alert[]).forEach(showAlert),
  ...traces.map((trace) => (rows: Row[]) => trace.add(rows as unknown as Sample[])),
  (rows) => void drawPicture(rows.at(-1)?.frame, frames.Camera).catch(showFailure),
  (rows) => void drawPicture(rows.at(-1)?.frame, frames["Chest X-ray"]).catch(showFailure),
  (rows) => drawHeat(rows.at(-1) as unknown as HeatFrame, frames["Thermal camera"]),
];

async function play(): Promise<void> {
  const { sql } = (await (await fetch("/pages/script.json")).json()) as { sql: string };
  const { queries } = await submit(sql + monitorSql);
  queries.forEach(({ name }, index) => {
    subscribe({
      query: name,
      mode: "lossless",
      signal: new AbortController().signal,
      onEvent(event) {
        if (event.type === "rows") consumers[index]?.(event.rows);
        if (event.type !== "end") return;
        if (event.query.error !== null) showFailure(event.query.error);
        else if (index === 0) status.append(notice("note", "The recording has ended."));
      },
      onLost: () => showFailure("The connection to the engine was lost."),
    });
  });
}

document.body.append(
  header(
    "Intensive care",
    html("span", { class: "aside" }, "Synthetic data and models. This is no medical device."),
    button("Play again", () => location.reload()),
    html("a", { href: "/", target: "_blank" }, "Dashboard"),
  ),
  html(
    "main",
    {},
    html(
      "div",
      { class: "stack" },
      ...traces.map(({ element }) => element),
      html(
        "div",
        { class: "frames" },
        ...Object.entries(frames).map(([title, canvas]) => card(title, canvas)),
      ),
    ),
    html("div", { class: "stack" }, card("Alerts", alerts), status),
  ),
);
play().catch(showFailure);
