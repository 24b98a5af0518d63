import { html } from "@kit/dom";
import { drawPicture, isPicture } from "@kit/pictures";
import type { Row } from "@kit/types";
import type { ViewKind } from "./view";

// An outer join may leave the newest rows without an image.
const ROWS_SEARCHED = 10;

function latestPicture(rows: Row[], name: string): unknown {
  return rows.slice(-ROWS_SEARCHED).findLast((row) => isPicture(row[name]))?.[name];
}

export const imageView: ViewKind = {
  title: "Image",
  suits: (columns, rows) => columns.some(({ name }) => latestPicture(rows, name) !== undefined),
  open(element, columns) {
    element.classList.add("pictures");
    const frames = columns.map(({ name }) => {
      const [canvas, caption] = [html("canvas"), html("figcaption")];
      return { name, canvas, caption, figure: html("figure", { hidden: true }, canvas, caption) };
    });
    element.append(...frames.map(({ figure }) => figure));

    const draw = (rows: Row[]): void => {
      for (const { name, canvas, caption, figure } of frames) {
        const picture = latestPicture(rows, name);
        if (picture === undefined) continue;
        figure.hidden = false;
        drawPicture(picture, canvas).then(
          () => (caption.textContent = `${name}, ${canvas.width} × ${canvas.height}`),
          () => (caption.textContent = `${name}: the latest image is damaged`),
        );
      }
    };
    return { draw };
  },
};
