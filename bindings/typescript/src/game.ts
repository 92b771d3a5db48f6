import type * as abi from "./abi.js";
import { declareEffects, declareEntities, declareRequests } from "./catalogue.js";
import { checkKeys } from "./codec.js";
import type { Scenery } from "./collision.js";
import type { Shot } from "./hits.js";
import { Schema, type Type } from "./schema.js";
import type { Step } from "./step.js";
import type { View, World } from "./world.js";

/** Bytes that roll back in place, which a step reaches through `World.region`. */
export interface RegionOptions {
  readonly size: number;
  /** How much change to reserve for, in place of all of it. */
  readonly changeBytesPerTick?: number;
}

/** State that only the game can save. It serves one match, so make a game for each. */
export interface Opaque {
  /** The largest save, in bytes. */
  readonly capacity: number;
  /** Without a `step`, the game saves and loads when `Match.tasks` says so. */
  readonly save?: () => Uint8Array;
  readonly load?: (data: Uint8Array) => void;
}

/** All that a game declares. Machines refuse each other unless theirs are equal. */
export interface GameDefinition<Input extends object> {
  readonly name?: string;
  readonly version?: number;
  /** A number for the map, the rules, or a hash of them. */
  readonly settings?: bigint;

  readonly input: Type<Input>;
  readonly entities?: readonly Type[];
  readonly effects?: readonly Type[];
  readonly requests?: readonly Type[];
  /** That the authority takes from one player. By default 20. */
  readonly requestsPerSecond?: number;
  readonly regions?: Readonly<Record<string, RegionOptions>>;
  readonly opaque?: Opaque;
  /** Hashes the present opaque state, in place of a save's bytes. */
  readonly hash?: () => bigint;

  /** Spawns the first entities. */
  readonly setup?: (world: World, players: number) => void;
  /** Runs one tick. Without it, the game carries out `Match.tasks`. */
  readonly step?: (world: World, step: Step<Input>) => void;
  /** Judges a `Match.shoot` on the server, with `world.seenBy(shot.player).shoot(shot.query)`. */
  readonly shot?: (world: World, shot: Shot) => void;
  /** Answers for all that never moves. */
  readonly map?: Scenery | ((moving: abi.Shape, path: abi.Vec3) => abi.Contact | undefined);
  /** Tests entities' shapes, in place of `cast`. */
  readonly collider?: (
    moving: abi.Shape,
    path: abi.Vec3,
    target: abi.Shape,
  ) => abi.Contact | undefined;
  /** Gives a local player's input at each tick, in place of `Match.setInput`. */
  readonly sample?: (player: number, tick: number) => Partial<Input>;
  /** Replaces the guess at a late input. `last` is the newest known, less its momentary fields. */
  readonly guess?: (player: number, last: Input, ageTicks: number) => Partial<Input>;
  /** Hears of each tick once, when it is final. In server mode only the server does. */
  readonly confirmed?: (view: View, step: Step<Input>, hash: bigint) => void;
  /** Hears on a client of each packet of a snapshot, with just the entities that it has brought. */
  readonly received?: (view: View, tick: number) => void;
  /** On a machine that takes over as the server, puts back what no client was sent. */
  readonly inherit?: (world: World, tick: number) => void;
}

// prettier-ignore
const members: Record<keyof GameDefinition<object>, true> = {
  name: true, version: true, settings: true, input: true, entities: true, effects: true,
  requests: true, requestsPerSecond: true, regions: true, opaque: true, setup: true, step: true,
  shot: true, map: true, collider: true, sample: true, guess: true, confirmed: true,
  received: true, inherit: true, hash: true,
};

/** A game's input, state and step. The rest of its mistakes are reported by `Match.create`. */
export class Game<Input extends object> {
  /** @internal */ readonly definition: GameDefinition<Input>;
  /** @internal */ readonly input: Schema<Input>;
  /** @internal */ readonly entities: ReturnType<typeof declareEntities>;
  /** @internal */ readonly effects: ReturnType<typeof declareEffects>;
  /** @internal */ readonly requests: ReturnType<typeof declareRequests>;

  constructor(definition: GameDefinition<Input>) {
    checkKeys(definition, members, "the game");
    this.definition = { ...definition };
    this.input = new Schema(definition.input);
    this.entities = declareEntities(definition.entities ?? []);
    this.effects = declareEffects(definition.effects ?? []);
    this.requests = declareRequests(definition.requests ?? []);
  }

  /** A copy with some members replaced, such as `sample` for a bot. */
  with(changes: Partial<GameDefinition<Input>>): Game<Input> {
    return new Game({ ...this.definition, ...changes });
  }
}
