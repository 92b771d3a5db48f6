// How the two tanks are driven while nobody plays them.

import { WIDTH } from "./arena.js";
import { along, angleOf, capped, minus, times, type Point } from "./plane.js";

const OVAL = { centre: { x: WIDTH / 2, y: 3.2 }, x: 6.4, y: 1.25 };

export function steerTo(goal: Point, from: Point): Point {
  return capped(minus(goal, from));
}

/** The target laps an oval, by chasing a point a little further round it. */
export function lap(at: Point): Point {
  const offset = minus(at, OVAL.centre);
  const next = along(angleOf({ x: offset.x / OVAL.x, y: offset.y / OVAL.y }) + 0.55, 1);
  const goal = { x: OVAL.centre.x + next.x * OVAL.x, y: OVAL.centre.y + next.y * OVAL.y };
  return along(angleOf(minus(goal, at)), 1);
}

/** The shooter drifts from side to side, between the walls. */
export function patrol(at: Point, nowMs: number): Point {
  return times(steerTo({ x: WIDTH / 2 + 2 * Math.sin(nowMs / 1700), y: 8.9 }, at), 0.5);
}

/** The shooter holds its fire for the middle of the arena, where a shot is easiest to follow. */
export function isInTheOpen(target: Point): boolean {
  return Math.abs(target.x - WIDTH / 2) < 2.5;
}
