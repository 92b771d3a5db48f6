// Lays a decorated class out as a struct.
import type * as abi from "./abi.js";
import * as codec from "./codec.js";
import { RetconError } from "./error.js";
import { probe, shapeOf } from "./field.js";
import { scratch } from "./memory.js";

/** A class whose members are all declared with `@field`. */
export type Type<T extends object = object> = new () => T;

export interface Member {
  readonly key: string;
  /** Such as "Tank.hp", for messages. */
  readonly label: string;
  readonly offset: number;
  readonly codec: codec.Codec<unknown>;
  readonly description: codec.Loose<abi.Field>;
}

export class Schema<T extends object = object> {
  readonly members: Member[] = [];
  readonly size: number;
  readonly #defaults: Record<string, unknown>;

  constructor(
    readonly type: Type<T>,
    scalars = codec.exact,
  ) {
    codec.expect(type, "function", "a declared type");
    const [instance, fields] = probe(type);
    this.#defaults = instance as Record<string, unknown>;
    for (const key of Object.keys(instance)) {
      if (fields.some((declared) => declared.key === key)) continue;
      throw new RetconError("invalidGame", `${type.name}.${key} has no @field, so would be lost`);
    }
    let size = 0;
    let alignment = 1;
    for (const declared of fields) {
      const label = `${type.name}.${declared.key}`;
      const shaped = shapeOf(declared, scalars, label);
      const offset = Math.ceil(size / shaped.alignment) * shaped.alignment;
      this.members.push({ ...shaped, key: declared.key, label, offset });
      size = offset + shaped.codec.size;
      alignment = Math.max(alignment, shaped.alignment);
    }
    this.size = Math.max(1, Math.ceil(size / alignment) * alignment);
  }

  read(at: number): T {
    const value = Object.create(this.type.prototype as object) as Record<string, unknown>;
    for (const { key, offset, codec } of this.members) value[key] = codec.read(at + offset);
    return value as T;
  }

  /** What `values` leaves out is as the class initialises it, or else zero. */
  write(at: number, values: Partial<T>): void {
    codec.checkKeys(values, this.#defaults, this.type.name);
    for (const { key, label, offset, codec } of this.members) {
      const value = (values as Record<string, unknown>)[key] ?? this.#defaults[key];
      if (value !== undefined) codec.write(at + offset, value, label);
    }
  }

  /** In scratch memory. */
  make(values: Partial<T>): number {
    const at = scratch(this.size);
    this.write(at, values);
    return at;
  }
}
