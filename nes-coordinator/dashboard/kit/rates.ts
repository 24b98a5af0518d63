// Workers report once a second and the page asks once a second, so a shorter span would flicker.
const SPAN_MILLISECONDS = 6000;

/** Turns growing counts into their recent rates. */
export class Rates {
  private readonly histories = new Map<string, { time: number; count: number }[]>();

  /** For each second. Null until the count has been seen twice. */
  measure(key: string, count: number): number | null {
    const time = performance.now();
    const history = (this.histories.get(key) ?? []).filter(
      (sample) => time - sample.time < SPAN_MILLISECONDS && sample.count <= count,
    );
    const [oldest] = history;
    this.histories.delete(key);
    this.histories.set(key, [...history, { time, count }]);
    this.forgetBefore(time - SPAN_MILLISECONDS);
    return oldest === undefined || time === oldest.time
      ? null
      : (1000 * (count - oldest.count)) / (time - oldest.time);
  }

  // The map is in the order of last use.
  private forgetBefore(time: number): void {
    for (const [key, history] of this.histories) {
      if ((history.at(-1)?.time ?? 0) >= time) return;
      this.histories.delete(key);
    }
  }
}
