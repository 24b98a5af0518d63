// A browser would show the thermal camera's few degrees as one shade of grey.

const DEGREES_AT_FULL_LEVEL = 655.35;
const COLDEST = 24;
const WARMEST = 38;

export interface HeatFrame {
  width: number;
  levels: number[];
}

/** From dark blue through red to yellow. */
export function drawHeat({ width, levels }: HeatFrame, canvas: HTMLCanvasElement): void {
  const image = new ImageData(width, levels.length / width);
  levels.forEach((level, pixel) => {
    const warmth = (level * DEGREES_AT_FULL_LEVEL - COLDEST) / (WARMEST - COLDEST);
    image.data.set([340 * warmth, 30 + 230 * warmth ** 4, 190 - 150 * warmth, 255], 4 * pixel);
  });
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d")?.putImageData(image, 0, 0);
}
