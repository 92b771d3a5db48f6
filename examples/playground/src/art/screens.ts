// The three machines' pictures: each one's own view, with notes on how it differs from the truth.

import { SHOOTER, TARGET, TRENCH, WIDTH } from "../arena.js";
import { between, clamp, distance, turn, type Point, type Pose } from "../plane.js";
import type { Ruling, Screen, Sights } from "../sights.js";
import { palette } from "./palette.js";
import type { Pen } from "./pen.js";
import { drawBeam, drawBeamPath, drawBrackets } from "./sprites.js";
import { drawGhost, drawHologram, drawTank } from "./sprites.js";

/** How long the picture takes to slide the target back to the pose that was tested. */
export const REWIND_SHOWN_MS = 200;
const RULING_SHOWN_MS = 1500;
const NOTE_SHOWN_MS = 900;
const TRAIL_MS = 900;
const BANNER = { x: WIDTH / 2, y: (TRENCH.top + TRENCH.bottom) / 2 };

/** 1 for most of `shownMs`, and then falling to 0. */
const opacityAt = (ageMs: number, shownMs: number): number => (shownMs - ageMs) / 250;

const above = (pen: Pen, at: Point): Point => ({ x: at.x, y: at.y - 0.9 - 11 * pen.pixel });
const below = (pen: Pen, at: Point): Point => ({ x: at.x, y: at.y + 0.9 + 9 * pen.pixel });

function drawTrail(pen: Pen, screen: Screen, nowMs: number): void {
  const trail = screen.trail.filter((point) => point.atMs > nowMs - TRAIL_MS);
  const [first, last] = [trail[0], trail.at(-1)];
  if (!first || !last) return;
  pen.line(trail).stroke(pen.gradient(first, last, "#ff6a5500", "#ff6a5555"), 0.5 / pen.pixel);
}

function drawTanks(pen: Pen, { tanks }: Screen): void {
  if (tanks[SHOOTER]) drawTank(pen, tanks[SHOOTER], palette.shooter);
  if (tanks[TARGET]) drawTank(pen, tanks[TARGET], palette.target);
}

/** A client's view, over the target's true pose, which a real client could not know. */
function drawClient(pen: Pen, screen: Screen, sights: Sights, name: string): void {
  const drawn = screen.tanks[TARGET];
  const truth = sights.server.tanks[TARGET];
  if (truth) drawGhost(pen, truth, palette.server);
  drawTanks(pen, screen);
  if (screen.beam) drawBeam(pen, screen.beam, sights.nowMs);
  if (!drawn || !truth) return;
  pen.label("truly here", below(pen, truth), palette.server);
  pen.label(name, above(pen, drawn), "#ffa396");
}

export function drawShooter(pen: Pen, sights: Sights): void {
  const { nowMs, shot, answer } = sights;
  drawTrail(pen, sights.shooter, nowMs);
  for (const snapshot of sights.snapshots) {
    pen.withOpacity((1600 - (nowMs - snapshot.atMs)) / 1000, () => {
      pen.circle(snapshot, 2.2 * pen.pixel).fill("#ffd2ca");
    });
  }
  if (shot) {
    pen.withOpacity(opacityAt(nowMs - shot.atMs, RULING_SHOWN_MS), () => {
      drawBrackets(pen, shot.seen);
    });
  }
  drawClient(pen, sights.shooter, sights, "seen here");
  if (!answer?.shot.lookedOnTarget) return;
  pen.withOpacity(opacityAt(nowMs - answer.atMs, NOTE_SHOWN_MS), () => {
    if (answer.hit) pen.label("The server agrees: a hit", BANNER, palette.rewound, "loud");
    else pen.label("On target, but the server says miss", BANNER, palette.miss, "loud");
  });
}

export function drawTarget(pen: Pen, sights: Sights, predicts: boolean): void {
  drawTrail(pen, sights.target, sights.nowMs);
  drawClient(pen, sights.target, sights, predicts ? "predicted here" : "seen here");
  if (!predicts || sights.correctedMs === undefined) return;
  pen.withOpacity(opacityAt(sights.nowMs - sights.correctedMs, NOTE_SHOWN_MS), () => {
    pen.label("Corrected by the server", BANNER, palette.target, "loud");
  });
}

/** Slides the target back along its true path, from where it was to where it was tested. */
function drawRewind(pen: Pen, sights: Sights, ruling: Ruling, present: Pose, tested: Pose): Pose {
  const share = 1 - (1 - clamp((sights.nowMs - ruling.atMs) / REWIND_SHOWN_MS, 0, 1)) ** 2;
  const backToMs = ruling.atMs - share * ruling.rewoundMs;
  const path = sights.server.trail.filter(({ atMs }) => atMs >= backToMs && atMs <= ruling.atMs);
  const heading = present.heading + share * turn(present.heading, tested.heading);
  const pose = { ...between(path[0] ?? present, tested, share ** 8), heading };
  const arrow = path.filter((point) => distance(point, pose) > 0.95);
  pen.line(arrow).stroke(palette.rewound, 2);
  const [tip, shaft] = [arrow[0], arrow[4]];
  if (tip && shaft) pen.arrowhead(shaft, tip, 8).stroke(palette.rewound, 2);
  pen.circle(present, 3.5 * pen.pixel).fill(palette.rewound);
  return pose;
}

function drawRuling(pen: Pen, sights: Sights, ruling: Ruling): void {
  const colour = ruling.hit ? palette.rewound : palette.miss;
  const verdict = ruling.hit ? "Hit" : "Miss";
  if (sights.server.beam) drawBeamPath(pen, sights.server.beam);
  if (!ruling.poses) {
    pen.label(verdict, BANNER, colour, "loud");
    return;
  }
  const { present, tested } = ruling.poses;
  drawBrackets(pen, ruling.shot.seen);
  if (ruling.shot.compensated) {
    const pose = drawRewind(pen, sights, ruling, present, tested);
    drawHologram(pen, pose, colour);
    const text = `${verdict}: rewound ${ruling.rewoundMs.toFixed(0)} ms`;
    pen.label(text, above(pen, pose), colour, "loud");
  } else {
    drawHologram(pen, tested, colour);
    pen.label(`${verdict}: judged here`, above(pen, tested), colour, "loud");
  }
  pen.label("what the shooter saw", below(pen, ruling.shot.seen), palette.shooter);
}

export function drawServer(pen: Pen, sights: Sights): void {
  const { nowMs, server } = sights;
  const ruling = sights.rulings.at(-1);
  drawTrail(pen, server, nowMs);
  if (server.beam) drawBeam(pen, server.beam, nowMs);
  if (ruling) {
    pen.withOpacity(opacityAt(nowMs - ruling.atMs, RULING_SHOWN_MS), () => {
      drawRuling(pen, sights, ruling);
    });
  }
  drawTanks(pen, server);
}
