// The arena without its tanks.

import { HEIGHT, TRENCH, WALLS, WIDTH, type Area } from "../arena.js";
import { faded, palette } from "./palette.js";
import { Pen } from "./pen.js";

function drawTiles(pen: Pen): void {
  const size = 1.25;
  pen.box(0, 0, WIDTH, HEIGHT).fill("#0d1322");
  for (let row = 0; row * size < HEIGHT; ++row) {
    for (let column = 0; column * size < WIDTH; ++column) {
      const wear = Math.abs(Math.sin(row * 12.9 + column * 78.2));
      pen.box(column * size + 0.02, row * size + 0.02, size - 0.04, size - 0.04, 0.06);
      pen.fill(faded("#27324a", 0.36 + 0.16 * wear));
    }
  }
}

function drawFittings(pen: Pen, light: string): void {
  const centre = { x: WIDTH / 2, y: 3.3 };
  pen.circle(centre, 2.3).stroke(faded(palette.server, 0.06), 5);
  pen.circle(centre, 1.85).stroke(faded(palette.server, 0.08), 1.5, [7, 9]);
  for (const x of [0.25, 2.75, WIDTH - 3.5, WIDTH - 1]) {
    for (let y = 9.02; y < 9.8; y += 0.2) pen.box(x, y, 0.75, 0.08).fill(faded(palette.ink, 0.6));
  }
  pen.box(0, 0, WIDTH, 1);
  pen.fill(pen.gradient({ x: 0, y: 0 }, { x: 0, y: 1 }, "#07091299", "#07091200"));
  pen
    .box(-1, -1, WIDTH + 2, 1.22)
    .fill("#222b45")
    .stroke("#35416a", 1);
  for (let x = WIDTH / 8; x < WIDTH; x += WIDTH / 4) {
    pen.glow({ x, y: 0.2 }, 2.2, light, 0.2);
    pen
      .box(x - 0.5, 0.16, 1, 0.11, 0.05)
      .fill(light)
      .fill("#ffffff66");
  }
}

function drawTrench(pen: Pen): void {
  const { top, bottom } = TRENCH;
  pen.box(0, top, WIDTH, bottom - top);
  pen.fill(pen.gradient({ x: 0, y: top }, { x: 0, y: bottom }, "#04060c", "#0b1020"));
  for (let x = 0; x < WIDTH; x += 0.6) {
    pen.line([
      { x: x + 0.2, y: top + 0.22 },
      { x: x + 0.45, y: top + 0.22 },
      { x: x + 0.25, y: bottom - 0.22 },
      { x, y: bottom - 0.22 },
    ]);
    pen.fill(faded("#f2b53c", 0.2));
  }
  pen.box(-1, top, WIDTH + 2, bottom - top).stroke("#35416a", 1);
}

function drawWall(pen: Pen, { left, top, right, bottom }: Area, lamp: string): void {
  const width = right - left;
  const height = bottom - top;
  const middle = top + height / 2;
  pen.box(left + 0.1, top + 0.2, width, height, 0.16).fill(faded(palette.ink, 0.55));
  pen.box(left, top, width, height, 0.12);
  pen.fill(pen.gradient({ x: 0, y: top }, { x: 0, y: bottom }, "#7686ad", "#3a4666"));
  pen.box(left + 0.1, top + 0.1, width - 0.2, height - 0.22, 0.06).fill("#4d5b80");
  pen.line([
    { x: left + 0.45, y: middle },
    { x: right - 0.45, y: middle },
  ]);
  pen.stroke(palette.ink, 6).stroke(faded(lamp, 0.4), 4).stroke(lamp, 1.5);
}

/** It is costly to draw and never changes, so its picture is kept until the canvas is resized. */
export class Floor {
  private readonly kept = new Pen(document.createElement("canvas"));

  /** `light` tells one machine's picture from another's. */
  constructor(private readonly light: string) {}

  /** Starts a picture of the arena. */
  draw(pen: Pen): void {
    const { kept, light } = this;
    pen.begin(WIDTH);
    if (kept.canvas.width !== pen.canvas.width || kept.pixel !== pen.pixel) {
      kept.begin(WIDTH, pen.canvas);
      drawTiles(kept);
      kept.glow({ x: WIDTH / 2, y: 2.5 }, 10, light, 0.1);
      drawFittings(kept, light);
      drawTrench(kept);
      for (const wall of WALLS) drawWall(kept, wall, light);
    }
    pen.context.drawImage(kept.canvas, 0, 0, pen.width, pen.height);
  }
}
