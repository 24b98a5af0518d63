import * as leaflet from "leaflet";
import { makeMap } from "@kit/base_map";
import { html } from "@kit/dom";
import { formatValue, shorten } from "@kit/format";
import type { Column, Row } from "@kit/types";
import { type ViewKind, isNumber } from "./view";

const MOST_SHOWN = 1000;

function findCoordinates(columns: Column[]): string[] {
  const numbers = columns.filter(isNumber).map(({ name }) => name);
  return [/(^|[_ .])lat(itude)?$/i, /(^|[_ .])(lon|lng|long|longitude)$/i].flatMap(
    (pattern) => numbers.find((name) => pattern.test(name)) ?? [],
  );
}

// Leaflet would take a string as markup.
function describe(row: Row): HTMLElement {
  return html(
    "span",
    {},
    Object.entries(row)
      .map(([name, value]) => `${name}: ${shorten(formatValue(value), 60)}`)
      .join("\n"),
  );
}

export const mapView: ViewKind = {
  title: "Map",
  suits: (columns) => findCoordinates(columns).length === 2,
  open(element, columns) {
    const [latitude = "", longitude = ""] = findCoordinates(columns);
    const map = makeMap(element).fitWorld();
    const points = leaflet.featureGroup().addTo(map);
    let followsRows = true;
    for (const type of ["pointerdown", "wheel"])
      element.addEventListener(type, () => (followsRows = false));

    const draw = (rows: Row[]): void => {
      points.clearLayers();
      rows.slice(-MOST_SHOWN).forEach((row, index, shown) => {
        const place: leaflet.LatLngTuple = [
          Number(row[latitude] ?? NaN),
          Number(row[longitude] ?? NaN),
        ];
        if (!(Math.abs(place[0]) <= 90 && Math.abs(place[1]) <= 360)) return;
        const style = {
          radius: 4,
          stroke: false,
          color: "#4cd4ee",
          fillOpacity: 0.2 + (0.8 * (index + 1)) / shown.length,
        };
        leaflet
          .circleMarker(place, style)
          .bindTooltip(() => describe(row))
          .addTo(points);
      });
      const bounds = points.getBounds();
      if (followsRows && bounds.isValid())
        map.fitBounds(bounds.pad(0.1), { animate: false, maxZoom: 16 });
    };
    return { draw, close: () => map.remove() };
  },
};
