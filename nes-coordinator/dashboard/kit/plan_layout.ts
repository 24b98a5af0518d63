// Where a query's operators are drawn: rows flow downwards, and each worker's share has a frame.
import type { Operator } from "./types";

export const BOX = { width: 212, height: 62 };
const GAP = { x: 14, y: 20, frames: 44 };
const PADDING = { side: 10, top: 30 };

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Step extends Rectangle {
  operator: Operator;
  inputs: Step[];
}

export interface Frame extends Rectangle {
  worker: string;
}

export interface Layout {
  width: number;
  height: number;
  /** In the order of the operators. */
  steps: Step[];
  frames: Frame[];
}

interface Block {
  width: number;
  height: number;
  parts: Rectangle[];
}

function link(operators: Operator[]): Step[] {
  const path: Step[] = [];
  return operators.map((operator) => {
    const step: Step = { operator, inputs: [], x: 0, y: 0, ...BOX };
    path[operator.depth - 1]?.inputs.push(step);
    path[operator.depth] = step;
    return step;
  });
}

function shift(block: Block, x: number, y: number): Rectangle[] {
  for (const part of block.parts) {
    part.x += x;
    part.y += y;
  }
  return block.parts;
}

/** Puts `above` side by side, and `below` under their middle. */
function stack(above: Block[], below: Block, gap: number): Block {
  if (above.length === 0) return below;
  const rowWidth = above.reduce((sum, block) => sum + block.width + GAP.x, -GAP.x);
  const rowHeight = Math.max(...above.map((block) => block.height));
  const width = Math.max(rowWidth, below.width);
  const parts = [...shift(below, (width - below.width) / 2, rowHeight + gap)];
  let x = (width - rowWidth) / 2;
  for (const block of above) {
    parts.push(...shift(block, x, rowHeight - block.height));
    x += block.width + GAP.x;
  }
  return { width, height: rowHeight + gap + below.height, parts };
}

/** Of `step` and what leads to it on the same worker. Collects the inputs from other workers. */
function layOutLocal(step: Step, remote: Step[]): Block {
  const above: Block[] = [];
  for (const input of step.inputs) {
    if (input.operator.worker === step.operator.worker) above.push(layOutLocal(input, remote));
    else remote.push(input);
  }
  return stack(above, { ...BOX, parts: [step] }, GAP.y);
}

function layOutFramed(last: Step, frames: Frame[]): Block {
  const remote: Step[] = [];
  const inner = layOutLocal(last, remote);
  const size = {
    width: inner.width + 2 * PADDING.side,
    height: inner.height + PADDING.top + PADDING.side,
  };
  const frame = { worker: last.operator.worker, x: 0, y: 0, ...size };
  frames.push(frame);
  const own = { ...size, parts: [frame, ...shift(inner, PADDING.side, PADDING.top)] };
  return stack(
    remote.map((input) => layOutFramed(input, frames)),
    own,
    GAP.frames,
  );
}

export function layOut(operators: Operator[]): Layout {
  const steps = link(operators);
  const frames: Frame[] = [];
  const { width, height } = steps[0] ? layOutFramed(steps[0], frames) : { width: 0, height: 0 };
  return { width, height, steps, frames };
}
