// Guesses the lines of a chart from the rows.
import { formatValue } from "@kit/format";
import type { Column, Row } from "@kit/types";
import { isNumber } from "./view";

const TIME_NAME = /^(start|end|ts|time|timestamp)$/i;
const MOST_LINES = 12;

export interface Series {
  /** Ascending. Seconds since 1970 if `isClock`. */
  times: number[];
  isClock: boolean;
  timeTitle: string;
  lines: { title: string; values: (number | undefined)[] }[];
}

function isTime(column: Column): boolean {
  return column.type === "TIMESTAMP" || (isNumber(column) && TIME_NAME.test(column.name));
}

export function measuresOf(columns: Column[]): Column[] {
  return columns.filter((column) => isNumber(column) && !isTime(column));
}

/** If rows share a time, the first column that could be a GROUP BY key tells their lines apart. */
function findKey(columns: Column[], times: number[]): Column | undefined {
  if (new Set(times).size === times.length) return undefined;
  const key = columns.find((column) => !isTime(column) && !/^FLOAT|\]$/.test(column.type));
  return measuresOf(columns).some((column) => column !== key) ? key : undefined;
}

export function arrangeSeries(columns: Column[], rows: Row[]): Series {
  const time = columns.find(isTime);
  const isClock = time?.type === "TIMESTAMP";
  const timeOf = rows.map((row, index) => {
    if (time === undefined) return index + 1;
    return isClock ? Date.parse(formatValue(row[time.name])) / 1000 : Number(row[time.name] ?? NaN);
  });
  const key = findKey(columns, timeOf);
  const measures = measuresOf(columns).filter((column) => column !== key);

  const points = new Map<string, Map<number, number>>();
  rows.forEach((row, index) => {
    for (const { name } of measures) {
      const title = key === undefined ? name : `${name}, ${key.name} ${formatValue(row[key.name])}`;
      if (!points.has(title) && points.size < MOST_LINES) points.set(title, new Map());
      const value = Number(row[name] ?? NaN);
      if (Number.isFinite(value)) points.get(title)?.set(timeOf[index] ?? NaN, value);
    }
  });

  const times = [...new Set(timeOf)].filter(Number.isFinite).sort((one, other) => one - other);
  const lines = [...points].map(([title, line]) => ({
    title,
    values: times.map((at) => line.get(at)),
  }));
  lines.sort((one, other) => one.title.localeCompare(other.title));
  return { times, isClock, timeTitle: time?.name ?? "row", lines };
}
