// What the page has seen of the match, copied out of it. The pictures are drawn from this alone.

import type { Player } from "./arena.js";
import type { Point, Pose } from "./plane.js";

export interface DrawnTank extends Pose {
  readonly turret: number;
}

export interface Timed {
  /** In the simulator's time. */
  readonly atMs: number;
}

export interface DrawnBeam extends Timed {
  readonly from: Point;
  readonly to: Point;
  readonly hits: boolean;
}

/** One machine's view. */
export interface Screen {
  tanks: Partial<Record<Player, DrawnTank>>;
  /** Where it has lately drawn the target, oldest first. */
  readonly trail: (Point & Timed)[];
  /** The last that it was told to draw. */
  beam?: DrawnBeam;
}

/** A shot, as the shooter fired it. */
export interface Shot extends Timed {
  readonly seen: Pose;
  readonly lookedOnTarget: boolean;
  readonly compensated: boolean;
}

/** A shot, and the receipt that a machine got for it. */
export interface Ruling extends Timed {
  readonly shot: Shot;
  readonly hit: boolean;
  readonly rewoundMs: number;
  /** The target's pose that was tested, and its pose at that time. */
  readonly poses?: { readonly tested: Pose; readonly present: Pose };
}

export interface Sights {
  nowMs: number;
  readonly shooter: Screen;
  readonly server: Screen;
  readonly target: Screen;
  /** The target's positions that have lately reached the shooter. */
  readonly snapshots: (Point & Timed)[];
  /** The last that the shooter fired. */
  shot?: Shot;
  /** The server's latest, oldest first. */
  readonly rulings: Ruling[];
  /** The last that has reached the shooter. */
  answer?: Ruling;
  /** When the target's prediction last proved wrong. */
  correctedMs?: number;
}

export const MEMORY_MS = 5000;

export function remember<T extends Timed>(list: T[], item: T): void {
  list.push(item);
  while ((list[0]?.atMs ?? Infinity) < item.atMs - MEMORY_MS) list.shift();
}
