import * as leaflet from "leaflet";
import "leaflet/dist/leaflet.css";
import "./base_map.css";

/** A map without tiles, so it needs no other server. It follows the size of `element`. */
export function makeMap(element: HTMLElement): leaflet.Map {
  const map = leaflet.map(element, {
    preferCanvas: true,
    attributionControl: false,
    zoomSnap: 0.25,
    minZoom: 1,
    maxZoom: 19,
  });
  leaflet.control.scale({ imperial: false }).addTo(map);
  const observer = new ResizeObserver(() => map.invalidateSize());
  observer.observe(element);
  map.on("unload", () => observer.disconnect());
  return map;
}
