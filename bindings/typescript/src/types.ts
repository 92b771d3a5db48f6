// The decorators that declare a class as an entity, an effect or a request.
import type * as abi from "./abi.js";
import * as codec from "./codec.js";
import { type Entity, type EntityClass, entityClassOf } from "./entity.js";
import { RetconError } from "./error.js";
import { Schema, type Type } from "./schema.js";
import type { View } from "./world.js";

/** How a server and its clients treat one entity type. `retcon_rules` in retcon.h describes each. */
export type Rules = Omit<abi.Rules, "filtered" | "constrained" | "shaped">;

export interface EntityOptions<T> extends Partial<Rules> {
  readonly capacity: number;
  /** Decides on the server who may know of it. A spectator is `noPlayer`. */
  readonly visible?: (view: View, player: number, entity: Readonly<Entity<T>>) => boolean;
  /** Keeps a guessed pose out of walls. It must depend on those two alone. */
  readonly constrain?: (known: Readonly<T>, drawn: T) => void;
  /** Its hit shapes, about its position and within `hitRadius`, in place of that sphere. */
  readonly shapes?: (entity: Readonly<T>) => readonly abi.Shape[];
}

/** `retcon_effect_type` in effects.h describes each. */
export interface EffectRules {
  readonly policy?: abi.Policy;
  readonly slackTicks?: number;
  readonly fadeMs?: number;
  readonly perTick?: number;
  readonly decoration?: boolean;
  readonly personal?: boolean;
  readonly predicted?: boolean;
}

/** `retcon_request_type` in requests.h describes each. */
export interface RequestRules {
  readonly cooldownMs?: number;
  readonly timeoutMs?: number;
  readonly predicted?: boolean;
}

interface Tag<Options> {
  readonly name: string;
  readonly options: Options;
}

export interface Declared<Options> extends Tag<Options> {
  readonly index: number;
  readonly schema: Schema;
}

export interface DeclaredEntity extends Declared<EntityOptions<object>> {
  readonly Live: EntityClass;
}

const entityTags = new WeakMap<Type, Tag<EntityOptions<object>>>();
const effectTags = new WeakMap<Type, Tag<EffectRules>>();
const requestTags = new WeakMap<Type, Tag<RequestRules>>();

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

/** A game's types of one kind, in the order that the core knows them by. */
export class Catalogue<Item extends Declared<unknown>> {
  readonly #byType: Map<Type, Item>;

  constructor(
    readonly kind: string,
    readonly all: readonly Item[],
  ) {
    this.#byType = new Map(all.map((item) => [item.schema.type, item]));
  }

  of(type: Type): Item {
    const item = this.#byType.get(type);
    if (item) return item;
    codec.expect(type, "function", `the ${this.kind}'s class`);
    throw new RetconError("invalidArgument", `the game has no ${this.kind} ${type.name}`);
  }

  at(index: number): Item {
    const item = this.all[index];
    if (!item) throw new RetconError("invalidArgument", `the game has no ${this.kind} ${index}`);
    return item;
  }
}

function declareAll<Options>(
  kind: string,
  tags: WeakMap<Type, Tag<Options>>,
  types: readonly Type[],
  scalars = codec.exact,
): Declared<Options>[] {
  return types.map((type, index) => {
    const schema = new Schema(type, scalars);
    const tag = tags.get(type);
    if (!tag) throw new RetconError("invalidGame", `${type.name} has no @${kind}`);
    return { ...tag, index, schema };
  });
}

export function declareEntities(types: readonly Type[]): Catalogue<DeclaredEntity> {
  // A counter of lives or teleports is meant to wrap round.
  const all = declareAll("entity", entityTags, types, codec.wrapping);
  return new Catalogue(
    "entity",
    all.map((each) => ({ ...each, Live: entityClassOf(each.schema) })),
  );
}

export function declareEffects(types: readonly Type[]): Catalogue<Declared<EffectRules>> {
  return new Catalogue("effect", declareAll("effect", effectTags, types));
}

export function declareRequests(types: readonly Type[]): Catalogue<Declared<RequestRules>> {
  return new Catalogue("request", declareAll("request", requestTags, types));
}
