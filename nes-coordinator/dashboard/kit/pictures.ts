// Images in rows: PNG, JPEG, PGM or PPM, as their bytes or in Base64.

const SIGNATURE = /^(\x89PNG|\xff\xd8\xff|P[56]\s)/;
const PORTABLE_HEADER = /^P([56])(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)(?:\s|#.*\n)+(\d+)\s/;

/** A character for each byte. Null unless they begin like an image. */
function bytesOf(value: unknown): string | null {
  const isWrapped = typeof value === "object" && value !== null && "base64" in value;
  const text = isWrapped ? value.base64 : value;
  if (typeof text !== "string") return null;
  if (/^P[56]\s/.test(text))
    return Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join("");
  try {
    return SIGNATURE.test(atob(text.slice(0, 8))) ? atob(text) : null;
  } catch {
    return null;
  }
}

export function isPicture(value: unknown): boolean {
  return bytesOf(value) !== null;
}

/** Browsers do not read these two. */
function decodePortable(bytes: string): ImageData {
  const [header = "", ...numbers] = PORTABLE_HEADER.exec(bytes.slice(0, 200)) ?? [];
  const [kind = 0, width = 0, height = 0, brightest = 0] = numbers.map(Number);
  const channels = kind === 5 ? 1 : 3;
  const size = brightest > 255 ? 2 : 1;
  if (header.length + width * height * channels * size > bytes.length)
    throw new Error("It is cut off.");
  const image = new ImageData(width, height);
  image.data.fill(255);
  for (let pixel = 0; pixel < width * height; pixel++) {
    for (let colour = 0; colour < 3; colour++) {
      const at = header.length + (pixel * channels + (colour % channels)) * size;
      const level =
        size === 2 ? 256 * bytes.charCodeAt(at) + bytes.charCodeAt(at + 1) : bytes.charCodeAt(at);
      image.data[4 * pixel + colour] = (255 * level) / brightest;
    }
  }
  return image;
}

/** Gives the canvas the image's size. Rejects a damaged image. */
export async function drawPicture(value: unknown, canvas: HTMLCanvasElement): Promise<void> {
  const bytes = bytesOf(value);
  if (bytes === null) throw new Error("It is no image.");
  const source = bytes.startsWith("P")
    ? decodePortable(bytes)
    : new Blob([Uint8Array.from(bytes, (byte) => byte.charCodeAt(0))]);
  const bitmap = await createImageBitmap(source);
  canvas.width = bitmap.width;
  canvas.height = bitmap.height;
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  bitmap.close();
}
