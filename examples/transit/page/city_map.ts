import * as leaflet from "leaflet";
import { makeMap } from "@kit/base_map";
import { html } from "@kit/dom";
import { type City, type Crowd, type Vehicle, KIND_COLOURS } from "./model";

const RED = "#ff6577";
const CALM = "#9d8cff";
const GREY = "#93a0c4";

// Leaflet would take a string as markup.
function label(text: string): HTMLElement {
  return html("span", {}, text);
}

function drawNetwork(map: leaflet.Map, city: City): void {
  // On a canvas of their own, they are not drawn again each second.
  map.createPane("network").style.zIndex = "300";
  const still = { renderer: leaflet.canvas({ pane: "network" }), interactive: false };
  for (const { kind, path } of city.routes) {
    const weight = kind === "bus" ? 1.5 : 3;
    leaflet
      .polyline(path, { ...still, color: KIND_COLOURS[kind], weight, opacity: 0.35 })
      .addTo(map);
  }
  for (const stop of city.stops) {
    leaflet
      .circleMarker(stop, {
        ...still,
        radius: 2,
        weight: 1,
        color: "#56628a",
        fillColor: "#0a0e1c",
        fillOpacity: 1,
      })
      .addTo(map);
  }
  for (const { name, place } of city.stations) {
    const icon = leaflet.divIcon({ className: "station", html: label(name), iconSize: [14, 14] });
    leaflet.marker(place, { icon, interactive: false, keyboard: false }).addTo(map);
  }
}

/** The network, and on it the passengers and vehicles of the last second. */
export class CityMap {
  readonly map: leaflet.Map;
  private readonly crowds = leaflet.layerGroup();
  private readonly vehicles = new Map<string, leaflet.Marker>();

  constructor(element: HTMLElement, city: City) {
    this.map = makeMap(element).fitBounds(city.bounds, { padding: [12, 12] });
    drawNetwork(this.map, city);
    this.crowds.addTo(this.map);
    // Vehicles glide from one report to the next, but must jump when the scale changes.
    this.map.on("zoomstart", () => element.classList.add("zooming"));
    this.map.on("zoomend", () => setTimeout(() => element.classList.remove("zooming"), 50));
  }

  showCrowds(crowds: Crowd[]): void {
    this.crowds.clearLayers();
    for (const crowd of crowds) {
      const tone = crowd.is_underserved ? RED : CALM;
      const dot = {
        radius: 1.3,
        stroke: false,
        interactive: false,
        fillOpacity: crowd.cluster === null ? 0.5 : 0.9,
        color: crowd.cluster === null ? GREY : tone,
      };
      crowd.lats.forEach((lat, index) =>
        leaflet.circleMarker([lat, crowd.lons[index] ?? 0], dot).addTo(this.crowds),
      );
      if (crowd.cluster !== null) this.drawRing(crowd, tone);
    }
  }

  showVehicles(vehicles: Vehicle[]): void {
    const gone = new Set(this.vehicles.keys());
    for (const { id, route, kind, lat, lon, capacity, occupancy } of vehicles) {
      gone.delete(id);
      const marker = this.vehicles.get(id) ?? this.addVehicle(id, [lat, lon]);
      marker
        .setLatLng([lat, lon])
        .setTooltipContent(label(`${kind} ${route}\n${occupancy} of ${capacity} places taken`));
      marker.getElement()?.style.setProperty("--colour", KIND_COLOURS[kind]);
      marker.getElement()?.style.setProperty("--taken", `${(100 * occupancy) / capacity}%`);
    }
    for (const id of gone) {
      this.vehicles.get(id)?.remove();
      this.vehicles.delete(id);
    }
  }

  private addVehicle(id: string, place: leaflet.LatLngTuple): leaflet.Marker {
    const icon = leaflet.divIcon({ className: "vehicle", iconSize: [11, 11] });
    const marker = leaflet
      .marker(place, { icon, keyboard: false })
      .bindTooltip(label(""))
      .addTo(this.map);
    this.vehicles.set(id, marker);
    return marker;
  }

  private drawRing(crowd: Crowd, color: string): void {
    const centre = leaflet.latLng(crowd.lat, crowd.lon);
    const radius = crowd.lats.reduce(
      (most, lat, index) => Math.max(most, centre.distanceTo([lat, crowd.lons[index] ?? 0])),
      30,
    );
    leaflet
      .circle(centre, {
        radius: 1.15 * radius,
        color,
        weight: 1.5,
        opacity: 0.8,
        fillOpacity: crowd.is_underserved ? 0.22 : 0.1,
      })
      .bindTooltip(label(`${crowd.people} waiting\n${crowd.free} free places nearby`))
      .addTo(this.crowds);
  }
}
