// Small parts that all pages have.
import { type Child, button, html } from "./dom";
import "./theme.css";

export function header(title: string, ...children: Child[]): HTMLElement {
  const brand = html(
    "a",
    { class: "brand", href: "/" },
    html("img", { src: "/icon.svg", alt: "" }),
    title,
  );
  return html("header", {}, brand, ...children);
}

export function badge(state: string): HTMLElement {
  return html("span", { class: "badge", "data-state": state }, state);
}

export function tile(label: string, value: string, detail: Child = null): HTMLElement {
  return html("div", { class: "tile" }, html("span", {}, label), html("strong", {}, value), detail);
}

export function notice(kind: "error" | "warning" | "note", text: string): HTMLElement {
  return html("p", { class: `notice ${kind}`, role: kind === "error" ? "alert" : null }, text);
}

export function empty(...children: Child[]): HTMLElement {
  return html("p", { class: "empty" }, ...children);
}

export interface Heading {
  title: string;
  isNumber?: boolean;
}

export function table(headings: Heading[], rows: Child[][]): HTMLElement {
  const style = (index: number): { class: string | null } => ({
    class: headings[index]?.isNumber ? "number" : null,
  });
  const titles = headings.map(({ title }, index) => html("th", style(index), title));
  const lines = rows.map((cells) =>
    html("tr", {}, ...cells.map((cell, index) => html("td", style(index), cell))),
  );
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, ...titles)),
    html("tbody", {}, ...lines),
  );
}

/** Buttons of which one is pressed. */
export function switcher(
  labels: string[],
  chosen: string,
  onChoice: (label: string) => void,
): HTMLElement {
  const buttons = labels.map((label) =>
    button(label, () => choose(label), { "aria-pressed": String(label === chosen) }),
  );
  function choose(label: string): void {
    buttons.forEach((one, index) =>
      one.setAttribute("aria-pressed", String(labels[index] === label)),
    );
    onChoice(label);
  }
  return html("div", { class: "switcher", role: "group" }, ...buttons);
}
