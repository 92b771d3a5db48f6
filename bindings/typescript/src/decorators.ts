// The decorators that declare a class as an entity, an effect or a request.
import type * as abi from "./abi.js";
import type { Entity } from "./entity.js";
import type { Type } from "./schema.js";
import type { View } from "./world.js";

/** How a server and its clients treat one entity type. */
export type Rules = Omit<abi.Rules, "filtered" | "constrained" | "shaped">;

/** What `@entity` takes. */
export interface EntityOptions<T> extends Partial<Rules> {
  /** How many there can be at once. */
  readonly capacity: number;
  /** Decides on the server who may know of it. A spectator is `noPlayer`. */
  readonly visible?: (view: View, player: number, entity: Readonly<Entity<T>>) => boolean;
  /** Keeps a guessed pose out of walls. It must depend on those two alone. */
  readonly constrain?: (known: Readonly<T>, drawn: T) => void;
  /** Its hit shapes, about its position and within `hitRadius`, in place of that sphere. */
  readonly shapes?: (entity: Readonly<T>) => readonly abi.Shape[];
}

/** What `@effect` takes. */
export interface EffectRules {
  readonly policy?: abi.Policy;
  /** One that a correction moves by up to this is still the same. */
  readonly slackTicks?: number;
  /** Passed on with a cancel. By default 200. */
  readonly fadeMs?: number;
  /** That one tick may emit. By default 16, and 4 for each player. */
  readonly perTick?: number;
  /** A server does not send it over a congested link. */
  readonly decoration?: boolean;
  /** Only the machine of its cause's player hears of it. */
  readonly personal?: boolean;
  /** If it is false, a client waits for the server's. */
  readonly predicted?: boolean;
}

/** What `@request` takes. */
export interface RequestRules {
  /** From the tick that accepts one, until that player's next. */
  readonly cooldownMs?: number;
  /** After which no step is given it. By default 2,000. */
  readonly timeoutMs?: number;
  /** If it is false, a client's own step is not given it. */
  readonly predicted?: boolean;
}

export interface Tag<Options> {
  readonly name: string;
  readonly options: Options;
}

export const entityTags = new WeakMap<Type, Tag<EntityOptions<object>>>();
export const effectTags = new WeakMap<Type, Tag<EffectRules>>();
export const requestTags = new WeakMap<Type, Tag<RequestRules>>();

/** Reserves room for `capacity` of the class. Its fields roll back, and a server sends them. */
export function entity<T extends object>(
  name: string,
  options: EntityOptions<T>,
): (type: Type<T>) => void {
  return (type) => void entityTags.set(type, { name, options: options as EntityOptions<object> });
}

/** Something that the step emits with `World.emit`, and the game takes from `Match.effects`. */
export function effect(name: string, options: EffectRules = {}): (type: Type) => void {
  return (type) => void effectTags.set(type, { name, options });
}

/** Something that a player asks for with `Match.request`, and the step finds in `World.requests`. */
export function request(name: string, options: RequestRules = {}): (type: Type) => void {
  return (type) => void requestTags.set(type, { name, options });
}
