// Tanks, their outlines and their beams.

import { HULL } from "../arena.js";
import { along, plus, type Pose } from "../plane.js";
import type { DrawnBeam, DrawnTank } from "../sights.js";
import { faded, palette } from "./palette.js";
import type { Pen } from "./pen.js";

const ORIGIN = { x: 0, y: 0 };
const BEAM_MS = 520;

const hull = (pen: Pen): Pen => pen.box(-HULL.x, -HULL.y, 2 * HULL.x, 2 * HULL.y, 0.16);

function drawTrack(pen: Pen, top: number): void {
  pen
    .box(-HULL.x, top, 2 * HULL.x, 0.3, 0.12)
    .fill("#0a0d18")
    .stroke("#566180", 1);
  for (let x = -0.56; x < 0.6; x += 0.18) pen.box(x, top + 0.05, 0.06, 0.2).fill("#4b5468");
}

export function drawTank(pen: Pen, tank: DrawnTank, colour: string): void {
  const sheen = (reach: number): CanvasGradient =>
    pen.gradient({ x: reach, y: 0 }, { x: -reach, y: 0 }, "#ffffff55", "#07091255");
  pen.glow(tank, 2.1, colour, 0.3);
  pen.at({ ...tank, x: tank.x + 0.08, y: tank.y + 0.14 }, () => hull(pen).fill("#07091288"));
  pen.at(tank, () => {
    drawTrack(pen, -HULL.y);
    drawTrack(pen, HULL.y - 0.3);
    pen.box(-0.64, -0.42, 1.32, 0.84, 0.18).fill(colour).fill(sheen(0.7));
    pen.stroke(palette.ink, 1);
    for (const y of [-0.3, 0.16]) pen.box(0.54, y, 0.08, 0.14, 0.03).fill("#fff1c2");
    for (const x of [-0.55, -0.45]) pen.box(x, -0.22, 0.04, 0.44).fill("#07091288");
  });
  pen.at({ ...tank, heading: tank.turret }, () => {
    pen.box(0, -0.075, 0.98, 0.15, 0.03).fill("#c4cee2").stroke(palette.ink, 1);
    pen.box(0.84, -0.11, 0.2, 0.22, 0.04).fill("#eef3fb").stroke(palette.ink, 1);
    pen.circle(ORIGIN, 0.32).fill(colour).fill(sheen(0.3)).stroke(palette.ink, 1.2);
    pen.circle({ x: -0.04, y: 0 }, 0.12).fill("#ffffffcc");
  });
}

/** Where a tank is on another machine. */
export function drawGhost(pen: Pen, pose: Pose, colour: string): void {
  pen.at(pose, () => hull(pen).fill(faded(colour, 0.12)).stroke(colour, 1.5, [4, 4]));
}

/** Four corners around the pose that the shooter had on screen as it fired. */
export function drawBrackets(pen: Pen, pose: Pose): void {
  pen.at(pose, () => {
    for (const x of [-HULL.x - 0.17, HULL.x + 0.17]) {
      for (const y of [-HULL.y - 0.17, HULL.y + 0.17]) {
        const corner = [
          { x: 0.6 * x, y },
          { x, y },
          { x, y: 0.55 * y },
        ];
        pen.line(corner).stroke(palette.shooter, 2);
      }
    }
  });
}

/** The pose on which a shot was judged. */
export function drawHologram(pen: Pen, pose: Pose, colour: string): void {
  pen.glow(pose, 2.2, colour, 0.3);
  pen.at(pose, () => {
    hull(pen).fill("#07091288").fill(faded(colour, 0.22)).stroke(colour, 2);
    pen.box(-0.6, -0.36, 1.2, 0.72, 0.14).stroke(faded(colour, 0.6), 1);
    pen.circle(ORIGIN, 0.26).stroke(faded(colour, 0.6), 1);
  });
}

/** The line that a beam took, which outlasts its light. */
export function drawBeamPath(pen: Pen, beam: DrawnBeam): void {
  pen.line([beam.from, beam.to]).stroke(faded(palette.shooter, 0.8), 1.5, [1, 5]);
}

export function drawBeam(pen: Pen, beam: DrawnBeam, nowMs: number): void {
  const age = (nowMs - beam.atMs) / BEAM_MS;
  const left = 1 - age;
  pen.withOpacity(1.4 * left, () => {
    pen.line([beam.from, beam.to]);
    pen.stroke(faded(palette.shooter, 0.2), 4 + 12 * left);
    pen.stroke(palette.shooter, 2 + 4 * left).stroke(palette.white, 0.6 + 2 * left);
    if (!beam.hits) return;
    pen.glow(beam.to, 1.1, "#fff1c2", 0.9 * left);
    for (let spark = 0; spark < 9; ++spark) {
      const angle = spark * 2.4 + beam.atMs;
      const reach = Math.sqrt(age) * (0.9 + 0.3 * (spark % 3));
      pen.line([0.7, 1].map((share) => plus(beam.to, along(angle, reach * share))));
      pen.stroke("#ffe066", 1.6);
    }
  });
}
