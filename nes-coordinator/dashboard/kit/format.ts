const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

export function formatCount(count: number): string {
  return count.toLocaleString("en");
}

export function formatCompact(number: number): string {
  return compact.format(number < 0.01 ? 0 : number);
}

export function formatBytes(bytes: number): string {
  let figure = bytes;
  for (const unit of ["B", "kB", "MB", "GB"]) {
    if (figure < 999.5) return `${figure.toFixed(figure < 10 && unit !== "B" ? 1 : 0)} ${unit}`;
    figure /= 1000;
  }
  return `${figure.toFixed(1)} TB`;
}

export function formatSeconds(seconds: number): string {
  const [figure, unit] = seconds < 1 ? [1000 * seconds, "ms"] : [seconds, "s"];
  return `${figure.toFixed(figure < 10 ? 1 : 0)} ${unit}`;
}

export function formatShare(share: number): string {
  return `${(100 * share).toFixed(share < 0.1 ? 1 : 0)}%`;
}

export function countOf(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function shorten(text: string, length: number): string {
  return text.length > length ? `${text.slice(0, length - 1)}…` : text;
}

/** Any value of a row. */
export function formatValue(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value ?? null);
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}
