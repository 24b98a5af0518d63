import { getQuery, listWorkers, poll } from "@kit/api";
import { button, card, html, patch } from "@kit/dom";
import { formatBytes, formatCount, messageOf } from "@kit/format";
import { drawPlan } from "@kit/plan_graph";
import { Rates } from "@kit/rates";
import { sentBy } from "@kit/topology_graph";
import { header, notice, tile } from "@kit/widgets";
import { CityMap } from "./city_map";
import { modeSwitch, queryControls } from "./controls";
import { LiveView } from "./live_view";
import type { City, Crowd, Settings, Vehicle } from "./model";
import { describeNodes } from "./nodes";
import "./transit.css";

const mapElement = html("div", { class: "map" });
const legend = html(
  "div",
  { class: "legend row" },
  html("span", { class: "served" }, "Crowd with room nearby"),
  html("span", { class: "underserved" }, "Underserved crowd"),
  html("span", { class: "filled" }, "Vehicle, as full as it is"),
  html("span", { class: "base" }, "Base station"),
);
const counts = html("div", { class: "counts" });
const trouble = html("div", { class: "stack" });
const traffic = html("div", { class: "traffic" });
const nodes = html("div", { class: "nodes" });
const plan = html("div", { class: "plan scroll", hidden: true });
const latest: { crowds: Crowd[]; vehicles: Vehicle[] } = { crowds: [], vehicles: [] };

function showCounts(): void {
  const { crowds, vehicles } = latest;
  patch(
    counts,
    tile("Vehicles", formatCount(vehicles.length)),
    tile("Passengers", formatCount(crowds.reduce((sum, { people }) => sum + people, 0))),
    tile("Crowds", formatCount(crowds.filter(({ cluster }) => cluster !== null).length)),
    tile("Underserved", formatCount(crowds.filter((crowd) => crowd.is_underserved).length)),
  );
}

function showTrouble(message: string | null): void {
  patch(trouble, message !== null && notice("error", message));
}

function watchCluster(name: string): void {
  const rates = new Rates();
  const refresh = async (): Promise<void> => {
    const [workers, query] = await Promise.all([listWorkers(), getQuery(name)]);
    const all = workers.reduce((sum, worker) => sum + sentBy(worker), 0);
    const uplink = workers.reduce((sum, worker) => sum + sentBy(worker, "cloud"), 0);
    patch(
      traffic,
      tile("Into the cloud", `${formatBytes(uplink)}/s`),
      tile("On all links", `${formatBytes(all)}/s`),
    );
    patch(nodes, describeNodes(workers, query));
    patch(plan, drawPlan(query, workers, rates));
  };
  poll(new AbortController().signal, refresh, (failure) => showTrouble(messageOf(failure)));
}

function layOutPage(city: City, settings: Settings, onChange: () => void): void {
  const toggle = button("Show the plan", () => {
    plan.hidden = !plan.hidden;
    toggle.textContent = plan.hidden ? "Show the plan" : "Show the map";
  });
  const placement = html(
    "div",
    { class: "stack" },
    modeSwitch(settings, onChange),
    traffic,
    nodes,
    toggle,
  );
  document.body.append(
    header(
      "Live transit",
      html("span", { class: "hint" }, city.name),
      html("a", { class: "aside", href: "/", target: "_blank" }, "Dashboard"),
    ),
    html(
      "main",
      {},
      html("div", { class: "stage" }, mapElement, counts, legend, plan),
      html(
        "aside",
        { class: "stack" },
        trouble,
        card("Where the query runs", placement),
        queryControls(settings, onChange),
      ),
    ),
  );
}

async function start(): Promise<void> {
  const city = (await (await fetch("/pages/city.json")).json()) as City;
  const kinds = new Set(city.routes.map(({ kind }) => kind));
  const settings: Settings = { placement: "nes", kinds, distance: 100, least: 12, reach: 700 };
  layOutPage(city, settings, () => void update());

  const cityMap = new CityMap(mapElement, city);
  const view = new LiveView({
    onCrowds(crowds) {
      cityMap.showCrowds((latest.crowds = crowds));
      showCounts();
    },
    onVehicles(vehicles) {
      cityMap.showVehicles((latest.vehicles = vehicles));
      showCounts();
    },
    onTrouble: showTrouble,
  });
  const update = (): Promise<void> => view.show(cityMap.map.getBounds(), settings);
  cityMap.map.on("moveend", () => void update());
  await update();
  watchCluster(view.crowdsQuery);
}

start().catch((failure: unknown) => document.body.append(notice("error", messageOf(failure))));
