// What a hit test asks and answers.
import * as abi from "./abi.js";
import { checkKeys, readText } from "./codec.js";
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
export interface Skip {
  readonly map?: boolean;
  readonly obstacles?: boolean;
  readonly targets?: boolean;
}

/** A shape that moves along a path, for a hit test. */
export interface Query {
  /** A point, for a ray. */
  readonly shape: abi.Shape;
  readonly path: abi.Vec3;
  readonly skip?: Skip;
  /** An entity that it never touches. */
  readonly ignored?: EntityId;
  /** The game's own, which the receipt gives back. */
  readonly tag?: bigint;
}

/** The result of a hit test, and how it was reached. */
export interface Receipt extends Omit<abi.Receipt, "notes"> {
  /** The verdict is "hit". */
  readonly hit: boolean;
  /** The claimed pose was past `claimTolerance`, so the true one was used. */
  readonly replaced: boolean;
  /** The subject was rewound by `maxRewindMs`, and no further. */
  readonly capped: boolean;
  /** The shooter saw the subject extrapolated. */
  readonly extrapolated: boolean;
  /** The shooter saw a correction of the subject fading. */
  readonly fading: boolean;
  /** The subject's shield is up now. */
  readonly shielded: boolean;
  /** The subject would have been hit, but is evading now. */
  readonly evaded: boolean;
}

/** What `Match.shoot` takes. */
export interface ShotOptions {
  /** By default, the first local one. */
  readonly player?: number;
  /** Claims a view that much older: for a shot that has waited. */
  readonly earlierMs?: number;
}

/** What a player fired with `Match.shoot`. */
export interface Shot {
  readonly player: number;
  readonly query: Required<Query>;
}

/** Something that flies. `Moment.fly` and `catchUp` change its position, velocity and bounces. */
export interface Projectile extends Partial<abi.Projectile> {
  position: abi.Vec3;
  /** Per second. */
  velocity: abi.Vec3;
}

/** A projectile's flight, if nothing else moves. */
export interface Forecast {
  /** Where it will be after each tick. */
  readonly points: abi.Vec3[];
  /** What stops it. */
  readonly end: Receipt;
}

/** A point that goes from `from` to the end of `path`. */
export function ray(from: abi.Vec3, path: abi.Vec3, tag = 0n): Query {
  return { shape: sphere(from, 0), path, tag };
}

/** A shape that moves along `path`, without turning. */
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

/** In scratch memory. */
export function describeQuery({ skip, ...rest }: Query): number {
  return abi.Query.make({ ...rest, skip: describeSkip(skip) }, "query");
}

export function readReceipt(at: number): Receipt {
  const { notes: all, ...rest } = abi.Receipt.read(at);
  return { ...rest, ...named(all, notes), hit: rest.verdict === "hit" };
}

export function readShot(at: number): Shot {
  const { player, query } = abi.Shot.read(at);
  const { skip, ...rest } = abi.Query.read(query);
  return { player, query: { ...rest, skip: named(skip, skips) } };
}
