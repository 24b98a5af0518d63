// Where a query's operators are drawn: rows flow downwards, and each worker's share has a frame.
import type { Operator } from "./types";

export const BOX = { width: 176, height: 66 };
export const GAP = { x: 10, y: 24, frames: 34 };
const LANE_WIDTH = 24;
const PADDING = { side: 8, top: 28 };

export interface Rectangle {
  x: number;
  y: number;
  width: number;
  height: number;
}

export interface Step extends Rectangle {
  operator: Operator;
  inputs: Step[];
  /** Kept free for its arrow, if that has to pass other steps. */
  lane?: Rectangle;
}

export interface Frame extends Rectangle {
  worker: string;
}

export interface Layout {
  width: number;
  height: number;
  steps: Step[];
  frames: Frame[];
}

interface Block {
  width: number;
  height: number;
  parts: Rectangle[];
}

/** Gives the last step. */
function link(operators: Operator[]): Step | undefined {
  const path: Step[] = [];
  for (const operator of operators) {
    const step: Step = { operator, inputs: [], x: 0, y: 0, ...BOX };
    path[operator.depth - 1]?.inputs.push(step);
    path[operator.depth] = step;
  }
  return path[0];
}

/** An arrow says all that there is to say of a link, unless it has a trouble. */
function skipLinks(step: Step): Step {
  const { operator, inputs } = step;
  step.inputs = inputs.map(skipLinks);
  const isLink = /^(Send|Receive) /.test(operator.operator) && operator.connection === null;
  return (isLink && inputs.length === 1 ? step.inputs[0] : step) ?? step;
}

function listSteps(last: Step): Step[] {
  return [last, ...last.inputs.flatMap(listSteps)];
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
  const isLocal = (input: Step): boolean => input.operator.worker === step.operator.worker;
  const above = step.inputs.flatMap((input) => {
    if (isLocal(input)) return layOutLocal(input, remote);
    remote.push(input);
    if (!step.inputs.some(isLocal)) return [];
    input.lane = { x: 0, y: 0, width: LANE_WIDTH, height: 0 };
    return { width: LANE_WIDTH, height: 0, parts: [input.lane] };
  });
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
  const linked = link(operators);
  if (linked === undefined) return { width: 0, height: 0, steps: [], frames: [] };
  const last = skipLinks(linked);
  const frames: Frame[] = [];
  const { width, height } = layOutFramed(last, frames);
  return { width, height, steps: listSteps(last), frames };
}
