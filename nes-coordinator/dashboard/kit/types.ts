// The parts of openapi.json that the pages use.

export interface Operator {
  operator: string;
  /** An operator's inputs follow it, one level deeper. */
  depth: number;
  worker: string;
  rows_in: number;
  rows_out: number;
  rate: number | null;
  selectivity: number | null;
  cost_nanoseconds: number | null;
  watermark: string | null;
  connection: string | null;
}

export interface Query {
  name: string;
  state: "pending" | "running" | "finished" | "stopped" | "failed";
  placement: string;
  durable: boolean;
  rows_in: number;
  rows_out: number;
  bad_rows: number;
  late_rows: number;
  shed_rows: number;
  memory_bytes: number;
  latency_seconds: { p50: number; p95: number; p99: number } | null;
  utility: number | null;
  kept_share: number | null;
  operators: Operator[];
  findings: string[];
  troubles: string[];
  warnings: string[];
  error: string | null;
}

export interface Worker {
  name: string;
  tier: string;
  downstream: string[];
  connected: boolean;
  drained: boolean;
  threads: number;
  busy_cores: number | null;
  resident_bytes: number | null;
  operators: number;
  traffic: { to: string | null; bytes: number; bytes_per_second: number | null }[];
}

export interface Column {
  name: string;
  type: string;
}

export type Row = Record<string, unknown>;

export interface Submission {
  queries: { name: string; returns_rows: boolean; was_running: boolean }[];
  answers: ({ text: string } | { columns: string[]; rows: Row[] })[];
  notes: string[];
  dropped: Query[];
}

/** Lines and columns count from 1, in code points. */
export interface Position {
  line: number;
  column: number;
  length: number;
}

export type ResultEvent =
  | { type: "columns"; columns: Column[] }
  | { type: "rows"; rows: Row[] }
  | { type: "missed"; count: number }
  | { type: "end"; query: Query };
