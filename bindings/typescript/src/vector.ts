// Vectors are values: nothing here changes one. The arithmetic is in the C++ layer's order, so
// every language gets the same bits.
import type { Quat, Vec3 } from "./abi.js";

export interface Vec2 {
  readonly x: number;
  readonly y: number;
}

export const noRotation: Quat = Object.freeze({ x: 0, y: 0, z: 0, w: 1 });

export function vec3(x = 0, y = 0, z = 0): Vec3 {
  return { x, y, z };
}

export function add(a: Vec3, b: Vec3): Vec3 {
  return vec3(a.x + b.x, a.y + b.y, a.z + b.z);
}

export function subtract(a: Vec3, b: Vec3): Vec3 {
  return vec3(a.x - b.x, a.y - b.y, a.z - b.z);
}

export function scale(a: Vec3, factor: number): Vec3 {
  return vec3(a.x * factor, a.y * factor, a.z * factor);
}

export function dot(a: Vec3, b: Vec3): number {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

export function cross(a: Vec3, b: Vec3): Vec3 {
  return vec3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

export function length(a: Vec3): number {
  return Math.sqrt(dot(a, a));
}

export function rotated(a: Vec3, by: Quat): Vec3 {
  const twice = scale(cross(by, a), 2);
  return add(add(a, scale(twice, by.w)), cross(by, twice));
}

/** Turns by `b`, then by `a`. */
export function multiply(a: Quat, b: Quat): Quat {
  return {
    x: a.w * b.x + a.x * b.w + a.y * b.z - a.z * b.y,
    y: a.w * b.y - a.x * b.z + a.y * b.w + a.z * b.x,
    z: a.w * b.z + a.x * b.y - a.y * b.x + a.z * b.w,
    w: a.w * b.w - a.x * b.x - a.y * b.y - a.z * b.z,
  };
}

export function inverse(a: Quat): Quat {
  return { x: -a.x, y: -a.y, z: -a.z, w: a.w };
}

/** No rotation, if it has no length. */
export function normalised(a: Quat): Quat {
  const size = Math.sqrt(a.x * a.x + a.y * a.y + a.z * a.z + a.w * a.w);
  return size > 0 ? { x: a.x / size, y: a.y / size, z: a.z / size, w: a.w / size } : noRotation;
}
