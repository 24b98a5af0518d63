// A query's live results, in whichever view suits them.
import { type Subscription, stopQuery, subscribe } from "@kit/api";
import { button, html, patch } from "@kit/dom";
import { countOf, formatCount, messageOf } from "@kit/format";
import type { Column, Query, ResultEvent, Row } from "@kit/types";
import { badge, notice, switcher } from "@kit/widgets";
import { chartView } from "./chart_view";
import { imageView } from "./image_view";
import { mapView } from "./map_view";
import { tableView } from "./table_view";
import type { View, ViewKind } from "./view";

const KINDS = [tableView, chartView, imageView, mapView];
const MOST_KEPT = 2000;
const MOST_KEPT_WITH_IMAGES = 50;
const REDRAW_MILLISECONDS = 200;

class Panel {
  private readonly choices = html("div");
  private readonly summary = html("span", { class: "row aside" });
  private readonly notices = html("div", { class: "stack" });
  private readonly stop = button("Stop", () => {
    stopQuery(this.query).catch((failure: unknown) =>
      this.notices.append(notice("error", messageOf(failure))),
    );
  });
  private stage = html("div", { class: "view" });
  readonly element: HTMLElement;

  private readonly offered = new Set<ViewKind>();
  private kind = tableView;
  private view: View | null = null;
  private columns: Column[] = [];
  private rows: Row[] = [];
  private received = 0;
  private missed = 0;
  private state = "pending";
  private redraw: number | null = null;

  constructor(private readonly query: string) {
    const link = html("a", { href: `#/queries/${query}` }, query);
    const bar = html("div", { class: "row" }, this.choices, link, this.summary, this.stop);
    this.element = html("section", { class: "card stack results" }, bar, this.notices, this.stage);
  }

  receive(event: ResultEvent): void {
    if (event.type === "columns") {
      this.columns = event.columns;
      this.state = "running";
      this.show(tableView);
    } else if (event.type === "rows") {
      this.received += event.rows.length;
      this.rows = this.rows
        .concat(event.rows)
        .slice(this.offered.has(imageView) ? -MOST_KEPT_WITH_IMAGES : -MOST_KEPT);
    } else if (event.type === "missed") {
      this.missed += event.count;
    } else {
      this.end(event.query);
    }
    this.redraw ??= setTimeout(() => this.draw(), REDRAW_MILLISECONDS);
  }

  end({ state, error, warnings }: Pick<Query, "error" | "warnings"> & { state: string }): void {
    this.state = state;
    this.stop.hidden = true;
    patch(
      this.notices,
      error !== null && notice("error", error),
      ...warnings.map((text) => notice("warning", text)),
    );
    this.draw();
  }

  close(): void {
    this.view?.close?.();
    this.view = null;
  }

  private show(kind: ViewKind): void {
    this.close();
    const stage = html("div", { class: "view" });
    this.stage.replaceWith(stage);
    this.stage = stage;
    this.kind = kind;
    this.view = kind.open(stage, this.columns);
    this.draw();
  }

  private draw(): void {
    this.redraw = null;
    this.offerViews();
    const loss = this.missed > 0 ? `, and ${formatCount(this.missed)} that came too fast` : "";
    patch(this.summary, countOf(this.received, "row") + loss, badge(this.state));
    this.view?.draw(this.rows);
  }

  private offerViews(): void {
    const added = KINDS.filter(
      (kind) => !this.offered.has(kind) && kind.suits(this.columns, this.rows),
    );
    if (added.length === 0) return;
    for (const kind of added) this.offered.add(kind);
    const titles = KINDS.filter((kind) => this.offered.has(kind)).map(({ title }) => title);
    const choose = (title: string): void =>
      this.show(KINDS.find((kind) => kind.title === title) ?? tableView);
    this.choices.replaceChildren(switcher(titles, this.kind.title, choose));
  }
}

export function showResults(
  query: string,
  mode: Subscription["mode"],
  signal: AbortSignal,
): HTMLElement {
  const panel = new Panel(query);
  const onLost = (): void =>
    panel.end({
      state: "cut off",
      error: "The connection to the coordinator was lost.",
      warnings: [],
    });
  subscribe({ query, mode, signal, onEvent: (event) => panel.receive(event), onLost });
  signal.addEventListener("abort", () => panel.close());
  return panel.element;
}
