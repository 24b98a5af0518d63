// The dashboard's frame. The part of the address after # chooses the screen.
import { getAbout } from "@kit/api";
import { html } from "@kit/dom";
import { header } from "@kit/widgets";
import { showCatalog } from "./screens/catalog";
import { showEditor } from "./screens/editor";
import { showOverview } from "./screens/overview";
import { showQuery } from "./screens/query";
import "./dashboard.css";

const SCREENS = { Overview: "#/", Editor: "#/editor", Catalog: "#/catalog" };

const links = Object.entries(SCREENS).map(([title, href]) => html("a", { href }, title));
const about = html("span", { class: "aside" });
const content = html("main");
// It stays as it is meanwhile, so that its queries run on while their plans are looked at.
let editor: HTMLElement | null = null;
let leaving = new AbortController();

function screenFor(place: string, signal: AbortSignal): HTMLElement {
  if (place === SCREENS.Editor) return (editor ??= showEditor());
  if (place === SCREENS.Catalog) return showCatalog();
  const query = /^#\/queries\/(.+)/.exec(place)?.[1];
  return query === undefined ? showOverview(signal) : showQuery(query, signal);
}

function navigate(): void {
  leaving.abort();
  leaving = new AbortController();
  const place = location.hash || SCREENS.Overview;
  for (const link of links) link.ariaCurrent = link.hash === place ? "page" : null;
  content.replaceChildren(screenFor(place, leaving.signal));
}

document.body.append(header("NebulaStream", html("nav", {}, ...links), about), content);
addEventListener("hashchange", navigate);
navigate();
void getAbout().then(({ version, role }) => {
  about.textContent = role === "reader" ? `read-only · ${version}` : version;
});
