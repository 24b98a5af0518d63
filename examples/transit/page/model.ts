export const KIND_COLOURS = {
  bus: "#f7c35f",
  tram: "#52dfa4",
  metro: "#6ea8ff",
  rail: "#f08bd0",
  ferry: "#4cd4ee",
  other: "#c9d1e8",
};

export type Kind = keyof typeof KIND_COLOURS;
export type Place = [latitude: number, longitude: number];

/** city.json, which the simulator writes. */
export interface City {
  name: string;
  bounds: [Place, Place];
  routes: { kind: Kind; path: Place[] }[];
  stops: Place[];
  stations: { name: string; place: Place }[];
}

export interface Settings {
  placement: string;
  kinds: Set<Kind>;
  /** DBSCAN's radius, in metres. */
  distance: number;
  /** The people within that who make a crowd. */
  least: number;
  /** How far from a crowd a vehicle's free places count, in metres. */
  reach: number;
}

// The rows of view.sql.

export interface Crowd {
  ts: number;
  cluster: number | null;
  people: number;
  lat: number;
  lon: number;
  free: number;
  is_underserved: boolean;
  lats: number[];
  lons: number[];
}

export interface Vehicle {
  ts: number;
  id: string;
  route: string;
  kind: Kind;
  lat: number;
  lon: number;
  capacity: number;
  occupancy: number;
}
