import { type Child, html, patch } from "@kit/dom";
import { formatValue, shorten } from "@kit/format";
import type { Row } from "@kit/types";
import { table } from "@kit/widgets";
import { type ViewKind, isNumber } from "./view";

const MOST_SHOWN = 200;
const LONGEST_CELL = 200;

function cell(value: unknown, length: number): Child {
  return value === null
    ? html("span", { class: "null" }, "NULL")
    : shorten(formatValue(value), length);
}

/** For what SHOW gives. */
export function listingTable(columns: string[], rows: Row[]): HTMLElement {
  const headings = columns.map((title) => ({
    title,
    isNumber: typeof rows[0]?.[title] === "number",
  }));
  return table(
    headings,
    rows.map((row) => columns.map((name) => cell(row[name] ?? "", Infinity))),
  );
}

export const tableView: ViewKind = {
  title: "Table",
  suits: () => true,
  open(element, columns) {
    const headings = columns.map((column) => ({ title: column.name, isNumber: isNumber(column) }));
    const draw = (rows: Row[]): void => {
      const isAtEnd = element.scrollTop + element.clientHeight >= element.scrollHeight - 4;
      const hadRows = element.querySelector("td") !== null;
      const cells = rows
        .slice(-MOST_SHOWN)
        .map((row) => columns.map(({ name }) => cell(row[name], LONGEST_CELL)));
      patch(
        element,
        table(headings, cells),
        rows.length > MOST_SHOWN &&
          html("p", { class: "empty" }, `These are the last ${MOST_SHOWN} rows.`),
      );
      if (isAtEnd && hadRows) element.scrollTop = element.scrollHeight;
    };
    return { draw };
  },
};
