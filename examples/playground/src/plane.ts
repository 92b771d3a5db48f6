// Points on the arena's floor, in metres. The y axis points down the screen.

export interface Point {
  readonly x: number;
  readonly y: number;
}

export interface Pose extends Point {
  readonly heading: number;
}

export const plus = (a: Point, b: Point): Point => ({ x: a.x + b.x, y: a.y + b.y });
export const minus = (a: Point, b: Point): Point => ({ x: a.x - b.x, y: a.y - b.y });
export const times = (a: Point, factor: number): Point => ({ x: a.x * factor, y: a.y * factor });
export const between = (a: Point, b: Point, share: number): Point =>
  plus(a, times(minus(b, a), share));
export const length = (a: Point): number => Math.hypot(a.x, a.y);
export const distance = (a: Point, b: Point): number => length(minus(a, b));
export const angleOf = (a: Point): number => Math.atan2(a.y, a.x);
export const along = (angle: number, size: number): Point => ({
  x: Math.cos(angle) * size,
  y: Math.sin(angle) * size,
});

/** The same direction, and no longer than 1. */
export const capped = (a: Point): Point => times(a, 1 / Math.max(1, length(a)));

/** The shortest turn from one angle to another. */
export const turn = (from: number, to: number): number => angleOf(along(to - from, 1));

export const clamp = (value: number, low: number, high: number): number =>
  Math.min(Math.max(value, low), high);
