// Keeps the two queries of view.sql running for what the map shows.
import type { LatLngBounds } from "leaflet";
import { submit, subscribe } from "@kit/api";
import { messageOf } from "@kit/format";
import type { Crowd, Settings, Vehicle } from "./model";
import template from "./view.sql";

// The rows of one second come in several parts, from several stations.
const GATHERING_MILLISECONDS = 60;
// A second with nothing in view has no rows.
const STALE_MILLISECONDS = 2500;

export interface Listener {
  onCrowds(crowds: Crowd[]): void;
  onVehicles(vehicles: Vehicle[]): void;
  /** Null once the queries run. */
  onTrouble(message: string | null): void;
}

/** Hands on the rows of the newest second. */
class Rounds<Row extends { ts: number }> {
  private rows: Row[] = [];
  private gathering = 0;
  private staleness = 0;

  constructor(private readonly show: (rows: Row[]) => void) {}

  /** The next query may give the same second again. */
  restart(): void {
    this.rows = [];
  }

  add(rows: Row[]): void {
    const all = this.rows.concat(rows);
    const newest = all.reduce((latest, { ts }) => Math.max(latest, ts), 0);
    const round = (this.rows = all.filter(({ ts }) => ts === newest));
    clearTimeout(this.gathering);
    clearTimeout(this.staleness);
    this.gathering = setTimeout(() => this.show(round), GATHERING_MILLISECONDS);
    this.staleness = setTimeout(() => this.show([]), STALE_MILLISECONDS);
  }
}

/** Only numbers and the names of kinds get into the SQL. */
function writeScript(viewer: string, bounds: LatLngBounds, settings: Settings): string {
  const degrees = (value: number, most: number): string =>
    Math.min(Math.max(value, -most), most).toFixed(5);
  const values: Record<string, string | number> = {
    viewer,
    south: degrees(bounds.getSouth(), 89),
    north: degrees(bounds.getNorth(), 89),
    west: degrees(bounds.getWest(), 180),
    east: degrees(bounds.getEast(), 180),
    kinds: `'${[...settings.kinds].join("', '")}'`,
    distance: settings.distance,
    least: settings.least,
    reach: settings.reach,
  };
  return template.replace(/\{(\w+)\}/g, (_all, name: string) => String(values[name]));
}

/** The queries replace their forerunners, and end with the page, which owns their rows. */
export class LiveView {
  private readonly viewer = Math.random().toString(36).slice(2, 8);
  private readonly crowds: Rounds<Crowd>;
  private readonly vehicles: Rounds<Vehicle>;
  private readonly subscriptions = new Map<string, AbortController>();
  private wanted: { sql: string; placement: string } | null = null;
  private isSubmitting = false;

  constructor(private readonly listener: Listener) {
    this.crowds = new Rounds((rows) => listener.onCrowds(rows));
    this.vehicles = new Rounds((rows) => listener.onVehicles(rows));
  }

  get crowdsQuery(): string {
    return `crowds_${this.viewer}`;
  }

  /** Of the calls during a submission, only the last is carried out. */
  async show(bounds: LatLngBounds, settings: Settings): Promise<void> {
    this.wanted = {
      sql: writeScript(this.viewer, bounds, settings),
      placement: settings.placement,
    };
    if (this.isSubmitting) return;
    this.isSubmitting = true;
    for (let next = this.takeWanted(); next !== null; next = this.takeWanted()) {
      try {
        const { queries } = await submit(next.sql, next.placement);
        for (const { name } of queries.filter((query) => !query.was_running)) this.listenTo(name);
        this.listener.onTrouble(null);
      } catch (failure) {
        this.listener.onTrouble(messageOf(failure));
      }
    }
    this.isSubmitting = false;
  }

  private takeWanted(): typeof this.wanted {
    const { wanted } = this;
    this.wanted = null;
    return wanted;
  }

  private listenTo(query: string): void {
    const rounds = query === this.crowdsQuery ? this.crowds : this.vehicles;
    const subscription = new AbortController();
    this.subscriptions.get(query)?.abort();
    this.subscriptions.set(query, subscription);
    rounds.restart();
    subscribe({
      query,
      mode: "live",
      signal: subscription.signal,
      onEvent: (event) => {
        if (event.type === "rows") rounds.add(event.rows as unknown as (Crowd & Vehicle)[]);
        if (event.type === "end" && event.query.error !== null)
          this.listener.onTrouble(event.query.error);
      },
      onLost: () => this.listener.onTrouble("The connection to the coordinator was lost."),
    });
  }
}
