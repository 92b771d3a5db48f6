import * as codec from "./codec.js";
import { effectTags, entityTags, requestTags } from "./decorators.js";
import type { EffectRules, EntityOptions, RequestRules, Tag } from "./decorators.js";
import { type EntityClass, entityClassOf } from "./entity.js";
import { RetconError } from "./error.js";
import { Schema, type Type } from "./schema.js";

export interface Declared<Options> extends Tag<Options> {
  readonly index: number;
  readonly schema: Schema;
}

export interface DeclaredEntity extends Declared<EntityOptions<object>> {
  readonly Live: EntityClass;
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
