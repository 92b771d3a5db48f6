// Instances of a game's class whose members are in the module's memory.
import * as abi from "./abi.js";
import * as codec from "./codec.js";
import { RetconError } from "./error.js";
import type { Lease } from "./lease.js";
import type { Schema } from "./schema.js";

/** Never 0n, which stands for none. */
export type EntityId = bigint;

/** One entity, for this step or frame. Keep its id, not this, for any longer. */
export type Entity<T> = T & {
  readonly id: EntityId;
  /** A player, or `noPlayer`. */
  readonly controller: number;
  /** Its controller is its authority. */
  readonly delegated: boolean;
};

/** `slot` is the address of its retcon_slot, or 0 for a bare struct. */
export type EntityClass = new (lease: Lease, at: number, slot: number) => object;

const copiers = new WeakMap<object, (entity: never) => object>();

/** A plain instance with an entity's present values, which can be kept. */
export function copyOf<T extends object>(entity: Entity<T>): T;
export function copyOf<T extends object>(entity: Readonly<Entity<T>>): T;
export function copyOf(entity: object): object {
  const copy = copiers.get(Object.getPrototypeOf(entity) as object);
  if (!copy) throw new TypeError("copyOf takes an entity from a world or a view");
  return copy(entity as never);
}

export function entityClassOf(schema: Schema): EntityClass {
  const { name } = schema.type;
  const what = `this ${name}`;

  class Live {
    readonly #lease: Lease;
    readonly #at: number;
    readonly #slot: number;
    readonly #id: EntityId;

    constructor(lease: Lease, at: number, slot: number) {
      this.#lease = lease;
      this.#at = at;
      this.#slot = slot;
      this.#id = slot === 0 ? 0n : codec.u64.read(slot + abi.Slot.offsets.entity);
      Object.preventExtensions(this);
    }

    get id(): EntityId {
      return this.#id;
    }

    get controller(): number {
      this.#check(what);
      return this.#slot === 0
        ? abi.NO_PLAYER
        : codec.i16.read(this.#slot + abi.Slot.offsets.controller);
    }

    get delegated(): boolean {
      this.#check(what);
      return this.#slot !== 0 && codec.bool.read(this.#slot + abi.Slot.offsets.delegated);
    }

    #check(label: string): void {
      this.#lease.check(label);
      if (this.#slot !== 0 && codec.u64.read(this.#slot + abi.Slot.offsets.entity) !== this.#id)
        throw new RetconError("outOfOrder", `${label} was used after its entity was despawned`);
    }

    static {
      Object.setPrototypeOf(this.prototype, schema.type.prototype as object);
      for (const { key, label, offset, codec: stored } of schema.members) {
        if (Object.hasOwn(this.prototype, key))
          throw new RetconError("invalidGame", `${label} has a name that every entity has already`);
        Object.defineProperty(this.prototype, key, {
          enumerable: true,
          get(this: Live): unknown {
            this.#check(label);
            return stored.read(this.#at + offset);
          },
          set(this: Live, value: unknown): void {
            this.#check(label);
            this.#lease.checkWrite(label);
            stored.write(this.#at + offset, value, label);
          },
        });
      }
      copiers.set(this.prototype, (entity: Live) => {
        entity.#check(what);
        return schema.read(entity.#at);
      });
    }
  }
  return Live;
}
