// The target's x over time on each machine: one curve three times, shifted by each one's lag.

import { WIDTH } from "../arena.js";
import { clamp, type Point } from "../plane.js";
import { MEMORY_MS, type Ruling, type Screen, type Sights } from "../sights.js";
import { faded, palette } from "./palette.js";
import type { Pen } from "./pen.js";

const MARGIN = { right: 24, top: 4, bottom: 22 };

type Place = (atMs: number, x: number) => Point;

function drawCurve(pen: Pen, place: Place, screen: Screen, colour: string): void {
  const points = screen.trail.map(({ atMs, x }) => place(atMs, x));
  const head = points.at(-1);
  if (!head) return;
  const paint = pen.gradient({ x: 0, y: 0 }, { x: pen.width / 5, y: 0 }, faded(colour, 0), colour);
  pen.line(points).stroke(paint, 2);
  pen.glow(head, 12, colour, 0.6);
  pen.circle(head, 4).fill(colour);
}

function drawRuling(pen: Pen, place: Place, { atMs, hit, poses, shot }: Ruling): void {
  if (!poses) return;
  const colour = hit ? palette.rewound : palette.miss;
  const judged = place(atMs, poses.present.x);
  const tested = place(atMs, poses.tested.x);
  const fired = place(shot.atMs, shot.seen.x);
  pen.line([fired, place(atMs, shot.seen.x)]).stroke(palette.shooter, 1.5, [1, 4]);
  pen.circle(fired, 4).fill(palette.ink).stroke(palette.shooter, 2);
  pen.line([judged, tested]).stroke(palette.rewound, 2.5);
  pen.circle(tested, 4.5).fill(colour);
  pen.label(
    hit ? "hit" : "miss",
    { x: tested.x, y: tested.y + (tested.y < judged.y ? -18 : 18) },
    colour,
  );
}

export function drawChart(pen: Pen, sights: Sights): void {
  pen.begin(pen.canvas.clientWidth);
  const right = pen.width - MARGIN.right;
  const bottom = pen.height - MARGIN.bottom;
  const spanMs = clamp(right * 3.2, 2400, MEMORY_MS);
  const place: Place = (atMs, x) => ({
    x: right * (1 - (sights.nowMs - atMs) / spanMs),
    y: bottom - (x / WIDTH) * (bottom - MARGIN.top),
  });

  for (let seconds = 0; seconds * 1000 < spanMs; ++seconds) {
    const foot = place(sights.nowMs - seconds * 1000, 0);
    pen.line([foot, { x: foot.x, y: MARGIN.top + 4 }]).stroke(palette.line, 1);
    const text = seconds === 0 ? "now" : `${String(seconds)} s ago`;
    pen.label(text, { x: foot.x, y: bottom + 9 }, palette.quiet);
  }
  drawCurve(pen, place, sights.shooter, palette.shooter);
  drawCurve(pen, place, sights.server, palette.server);
  drawCurve(pen, place, sights.target, palette.target);
  for (const ruling of sights.rulings) {
    pen.withOpacity(place(ruling.shot.atMs, 0).x / 100, () => {
      drawRuling(pen, place, ruling);
    });
  }
}
