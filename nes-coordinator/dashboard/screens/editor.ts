import { ApiError, explain, submit } from "@kit/api";
import { button, card, html } from "@kit/dom";
import { messageOf } from "@kit/format";
import type { Submission } from "@kit/types";
import { notice } from "@kit/widgets";
import { showResults } from "../results/panel";
import { listingTable } from "../results/table_view";
import example from "./example.sql";
import { SqlInput } from "./sql_input";

const DRAFT = "nebulastream-draft";
const PLACEMENTS = ["nes", "fog", "cloud", "rtr", "rtr-rp"];

function present(submission: Submission, signal: AbortSignal): HTMLElement[] {
  const parts = [
    ...submission.notes.map((text) => notice("note", text)),
    ...submission.dropped.map(({ name }) => notice("note", `${name} has been stopped.`)),
    ...submission.answers.map((answer) =>
      html(
        "section",
        { class: "card scroll" },
        "text" in answer ? html("pre", {}, answer.text) : listingTable(answer.columns, answer.rows),
      ),
    ),
    ...submission.queries.map((query) =>
      showResults(query.name, query.returns_rows ? "lossless" : "follow", signal),
    ),
  ];
  return parts.length > 0 ? parts : [notice("note", "Done. The script has no SELECT.")];
}

class Editor {
  private readonly input = new SqlInput(sessionStorage.getItem(DRAFT) ?? example, () => this.run());
  private readonly placement = html(
    "select",
    { "aria-label": "Placement" },
    ...PLACEMENTS.map((name) => html("option", {}, name)),
  );
  private readonly buttons = [
    button("Run", () => this.run(), { class: "primary" }),
    button("Explain", () => this.explain()),
  ];
  private readonly messages = html("div", { class: "stack" });
  private readonly output = html("div", { class: "stack" });
  private lastRun = new AbortController();
  private isBusy = false;

  readonly element = html(
    "div",
    { class: "stack" },
    html(
      "section",
      { class: "card stack" },
      this.input.element,
      html(
        "div",
        { class: "row" },
        ...this.buttons,
        html("label", { class: "row aside" }, "Placement", this.placement),
      ),
    ),
    this.messages,
    this.output,
  );

  // The last run's queries that print here end with their panels, but only if this one starts.
  private run(): void {
    void this.attempt(async (sql) => {
      const submission = await submit(sql, this.placement.value);
      this.lastRun.abort();
      this.lastRun = new AbortController();
      this.output.replaceChildren(...present(submission, this.lastRun.signal));
    });
  }

  private explain(): void {
    void this.attempt(async (sql) => {
      const { text, notes } = await explain(sql, this.placement.value);
      this.messages.replaceChildren(
        ...notes.map((note) => notice("note", note)),
        card(
          "Explanation",
          html("pre", {}, text || "The script is valid. It has no SELECT to explain."),
        ),
      );
    });
  }

  private async attempt(action: (sql: string) => Promise<void>): Promise<void> {
    if (this.isBusy) return;
    const sql = this.input.text;
    this.setBusy(true);
    this.input.clearMark();
    this.messages.replaceChildren();
    try {
      await action(sql);
    } catch (failure) {
      const position = failure instanceof ApiError ? failure.position : null;
      if (position && sql === this.input.text) this.input.mark(position, messageOf(failure));
      const place = position ? `Line ${position.line}, column ${position.column}: ` : "";
      this.messages.replaceChildren(notice("error", place + messageOf(failure)));
    }
    this.setBusy(false);
    sessionStorage.setItem(DRAFT, sql);
  }

  private setBusy(isBusy: boolean): void {
    this.isBusy = isBusy;
    for (const one of this.buttons) one.disabled = isBusy;
  }
}

export function showEditor(): HTMLElement {
  return new Editor().element;
}
