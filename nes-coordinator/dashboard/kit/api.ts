// The coordinator's REST API.
import { askForToken, storedToken } from "./sign_in";
import type { Position, Query, ResultEvent, Row, Submission, Worker } from "./types";

const POLL_MILLISECONDS = 1000;

export class ApiError extends Error {
  constructor(
    message: string,
    readonly position: Position | null,
  ) {
    super(message);
  }
}

/** Keeps an integer that no double can hold as its digits, where the browser can. */
function parse(text: string): unknown {
  if (!/[:,[]\s?-?\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const digits = context?.source ?? "";
    return /^-?\d+$/.test(digits) && !Number.isSafeInteger(value) ? digits : value;
  });
}

async function call<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const token = storedToken();
  const headers: Record<string, string> =
    token === null ? {} : { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new ApiError("The coordinator cannot be reached.", null);
  });
  if (response.status === 401) {
    if (token === storedToken()) await askForToken();
    return call(method, path, body);
  }
  const answer = parse(await response.text());
  if (response.ok) return answer as Answer;
  const { error } = answer as { error: { message: string; position: Position | null } };
  throw new ApiError(error.message, error.position);
}

function pathOf(query: string): string {
  return `/v1/queries/${encodeURIComponent(query)}`;
}

export function getAbout(): Promise<{ version: string; role: "admin" | "reader" }> {
  return call("GET", "/v1/about");
}

/** An empty placement is the usual one. */
export function submit(sql: string, placement = ""): Promise<Submission> {
  return call("POST", "/v1/statements", { sql, placement });
}

export function explain(sql: string, placement = ""): Promise<{ text: string; notes: string[] }> {
  return call("POST", "/v1/explain", { sql, placement });
}

export async function listQueries(): Promise<Query[]> {
  return (await call<{ queries: Query[] }>("GET", "/v1/queries")).queries;
}

export function getQuery(name: string): Promise<Query> {
  return call("GET", pathOf(name));
}

export function stopQuery(name: string): Promise<Query> {
  return call("DELETE", pathOf(name));
}

export async function listWorkers(): Promise<Worker[]> {
  return (await call<{ workers: Worker[] }>("GET", "/v1/topology")).workers;
}

export async function listCatalog(name: string): Promise<Row[]> {
  return (await call<{ entries: Row[] }>("GET", `/v1/catalog/${name}`)).entries;
}

export interface Subscription {
  query: string;
  /** A follower leaves a query's rows to their owner. An owner ends the query by leaving. */
  mode: "follow" | "live" | "lossless";
  signal: AbortSignal;
  onEvent: (event: ResultEvent) => void;
  /** The connection has ended before the query. */
  onLost: () => void;
}

/** By WebSocket, since a browser allows only six streams of server-sent events to a host. */
export function subscribe({ query, mode, signal, onEvent, onLost }: Subscription): void {
  const url = new URL(`${pathOf(query)}/results`, location.origin.replace("http", "ws"));
  const token = storedToken();
  if (token !== null) url.searchParams.set("access_token", token);
  if (mode !== "live") url.searchParams.set(mode, "true");

  const socket = new WebSocket(url);
  let hasEnded = false;
  const receive = ({ data }: MessageEvent<string>): void => {
    const event = parse(data) as ResultEvent;
    hasEnded = event.type === "end";
    onEvent(event);
  };
  const conclude = (): void => {
    if (!hasEnded) onLost();
  };
  socket.addEventListener("message", receive, { signal });
  socket.addEventListener("close", conclude, { signal });

  // Closed while it connects, it might never claim the rows, and so leave the query running.
  const leave = (): void => {
    if (socket.readyState === WebSocket.CONNECTING) socket.addEventListener("open", leave);
    else socket.close();
  };
  if (signal.aborted) leave();
  else signal.addEventListener("abort", leave);
}

/** Calls `refresh` now and then every second, one at a time, until `signal` is aborted. */
export function poll(
  signal: AbortSignal,
  refresh: () => Promise<void>,
  onFailure: (failure: unknown) => void,
): void {
  if (signal.aborted) return;
  void refresh()
    .catch(onFailure)
    .finally(() => setTimeout(() => poll(signal, refresh, onFailure), POLL_MILLISECONDS));
}
