import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";
import type { Row } from "@kit/types";
import { type Series, arrangeSeries, measuresOf } from "./series";
import type { ViewKind } from "./view";

const COLOURS = ["#4cd4ee", "#9d8cff", "#52dfa4", "#f7c35f", "#f08bd0", "#ff6577"];
const AXIS = { stroke: "#93a0c4", grid: { stroke: "#28325288", width: 1 }, ticks: { show: false } };
const LEGEND_HEIGHT = 56;

function optionsFor(series: Series): Omit<uPlot.Options, "width" | "height"> {
  const lines = series.lines.map(({ title }, index) => ({
    label: title,
    stroke: COLOURS[index % COLOURS.length],
    dash: index < COLOURS.length ? [] : [6, 4],
    width: 2,
    spanGaps: true,
  }));
  return {
    scales: { x: { time: series.isClock } },
    axes: [
      { ...AXIS, space: 130 },
      { ...AXIS, size: 70 },
    ],
    series: [{ label: series.timeTitle }, ...lines],
  };
}

export const chartView: ViewKind = {
  title: "Chart",
  suits: (columns) => measuresOf(columns).length > 0,
  open(element, columns) {
    element.classList.add("chart");
    let plot: uPlot | null = null;
    let plotted = "";
    const size = (): { width: number; height: number } => ({
      width: element.clientWidth,
      height: Math.max(element.clientHeight - LEGEND_HEIGHT, 0),
    });
    const observer = new ResizeObserver(() => plot?.setSize(size()));
    observer.observe(element);

    const draw = (rows: Row[]): void => {
      const series = arrangeSeries(columns, rows);
      const titles = JSON.stringify(series.lines.map(({ title }) => title));
      if (titles !== plotted) {
        plot?.destroy();
        plot = new uPlot({ ...size(), ...optionsFor(series) }, [], element);
        plotted = titles;
      }
      plot?.setData([series.times, ...series.lines.map(({ values }) => values)]);
    };
    const close = (): void => {
      observer.disconnect();
      plot?.destroy();
    };
    return { draw, close };
  },
};
