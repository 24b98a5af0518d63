import { card, html } from "@kit/dom";

export interface TraceStyle {
  title: string;
  colour: string;
  lowest: number;
  highest: number;
  /** How much time the width shows, in milliseconds. */
  span: number;
  /** With one, the latest value is also written out. */
  unit?: string;
}

export interface Sample {
  ts: number;
  level: number;
}

/** A waveform that scrolls to the left. */
export class Trace {
  private readonly canvas = html("canvas");
  private readonly reading = html("output");
  private samples: Sample[] = [];
  private isDue = false;
  readonly element: HTMLElement;

  constructor(private readonly style: TraceStyle) {
    this.element = card(style.title, this.reading, this.canvas);
    this.reading.style.color = style.colour;
    this.element.classList.add("trace");
  }

  add(samples: Sample[]): void {
    const newest = samples.at(-1)?.ts ?? 0;
    this.samples = this.samples.concat(samples).filter(({ ts }) => ts >= newest - this.style.span);
    if (!this.isDue) requestAnimationFrame(() => this.draw());
    this.isDue = true;
  }

  private draw(): void {
    this.isDue = false;
    const { colour, lowest, highest, span, unit } = this.style;
    if (unit) this.reading.textContent = `${this.samples.at(-1)?.level ?? ""} ${unit}`;
    const width = (this.canvas.width = this.canvas.clientWidth * devicePixelRatio);
    const height = (this.canvas.height = this.canvas.clientHeight * devicePixelRatio);
    const pen = this.canvas.getContext("2d");
    if (pen === null) return;
    const start = Math.max((this.samples.at(-1)?.ts ?? 0) - span, 0);
    for (const { ts, level } of this.samples) {
      pen.lineTo((width * (ts - start)) / span, (height * (highest - level)) / (highest - lowest));
    }
    pen.strokeStyle = colour;
    pen.lineWidth = 2 * devicePixelRatio;
    pen.lineJoin = "round";
    pen.stroke();
  }
}
