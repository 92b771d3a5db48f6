// What a hit test asks and answers. hits.h describes each member.
import * as abi from "./abi.js";
import { checkKeys, type Loose, readText } from "./codec.js";
import { sphere } from "./collision.js";
import type { EntityId } from "./entity.js";
import { flagsOf } from "./field.js";
import { wasm } from "./memory.js";

const skips = { map: abi.SKIP_MAP, obstacles: abi.SKIP_OBSTACLES, targets: abi.SKIP_TARGETS };
const notes = {
  replaced: abi.NOTE_REPLACED,
  capped: abi.NOTE_CAPPED,
  extrapolated: abi.NOTE_EXTRAPOLATED,
  fading: abi.NOTE_FADING,
  shielded: abi.NOTE_SHIELDED,
  evaded: abi.NOTE_EVADED,
};

/** What a query passes through. */
export type Skip = Readonly<Partial<Record<keyof typeof skips, boolean>>>;

export interface Query {
  readonly shape: abi.Shape;
  readonly path: abi.Vec3;
  readonly skip?: Skip;
  readonly ignored?: EntityId;
  /** The game's own, which the receipt gives back. */
  readonly tag?: bigint;
}

export interface Receipt
  extends Omit<abi.Receipt, "notes">, Readonly<Record<keyof typeof notes, boolean>> {
  readonly hit: boolean;
}

export interface Shot {
  readonly player: number;
  readonly query: Required<Query>;
}

/** `retcon_projectile` in collision.h describes each member. */
export interface Projectile extends Partial<abi.Projectile> {
  position: abi.Vec3;
  velocity: abi.Vec3;
}

export interface Forecast {
  /** Where it will be after each tick. */
  readonly points: abi.Vec3[];
  /** What stops it. */
  readonly end: Receipt;
}

export function ray(from: abi.Vec3, path: abi.Vec3, tag = 0n): Query {
  return { shape: sphere(from, 0), path, tag };
}

export function sweep(shape: abi.Shape, path: abi.Vec3, tag = 0n): Query {
  return { shape, path, tag };
}

/** A few words, such as "the view time is too old". */
export function refusalText(refusal: abi.Refusal): string {
  return readText(wasm.retcon_refusal_text(abi.Refusal.codeOf(refusal, "refusal")));
}

function named<Key extends string>(all: number, bits: Record<Key, number>): Record<Key, boolean> {
  const result = {} as Record<Key, boolean>;
  for (const key in bits) result[key] = (all & bits[key]) !== 0;
  return result;
}

export function describeSkip(skip: Skip = {}): number {
  checkKeys(skip, skips, "skip");
  return flagsOf(skip, skips);
}

export function describeQuery({ skip, ...rest }: Query): Loose<abi.Query> {
  return { ...rest, skips: describeSkip(skip) };
}

export function readReceipt(at: number): Receipt {
  const { notes: all, ...rest } = abi.Receipt.read(at);
  return { ...rest, ...named(all, notes), hit: rest.verdict === "hit" };
}

export function readShot(at: number): Shot {
  const { player, query } = abi.Shot.read(at);
  const { skips: all, ...rest } = query;
  return { player, query: { ...rest, skip: named(all, skips) } };
}
