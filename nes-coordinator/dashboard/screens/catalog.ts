import { listCatalog } from "@kit/api";
import { html } from "@kit/dom";
import { messageOf } from "@kit/format";
import { empty, notice, switcher } from "@kit/widgets";
import { listingTable } from "../results/table_view";

const TITLES = [
  "Sources",
  "Physical sources",
  "Sinks",
  "Tables",
  "Streams",
  "Models",
  "Engines",
  "Workers",
  "Functions",
];

export function showCatalog(): HTMLElement {
  const content = html("section", { class: "card scroll" });
  let chosen = "Sources";

  async function show(title: string): Promise<void> {
    chosen = title;
    const entries = await listCatalog(title.toLowerCase().replace(" ", "-"));
    if (chosen !== title) return;
    content.replaceChildren(
      entries[0] ? listingTable(Object.keys(entries[0]), entries) : empty("There are none."),
    );
  }
  const choose = (title: string): void => {
    show(title).catch((failure: unknown) =>
      content.replaceChildren(notice("error", messageOf(failure))),
    );
  };

  choose(chosen);
  return html(
    "div",
    { class: "stack" },
    html("div", {}, switcher(TITLES, chosen, choose)),
    content,
  );
}
