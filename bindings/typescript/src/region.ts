import * as abi from "./abi.js";
import * as codec from "./codec.js";
import type { FieldTypes } from "./field.js";
import type { RegionOptions } from "./game.js";
import type { Lease } from "./lease.js";
import { allocate, checkBytes, copyOut, heap, wasm } from "./memory.js";

/** One match's copy of a region. */
export type Block = Omit<abi.Region, "flags">;

/** `wasm.free(block.data)` frees all of it. */
export function allocateBlock(name: string, options: RegionOptions): Block {
  const size = codec.whole(options.size, `the size of region '${name}'`, 1, abi.MAX_STATE_BYTES);
  const padded = Math.ceil(size / 8) * 8;
  const data = allocate(padded + abi.Changes.size);
  const changeBytesPerTick = options.changeBytesPerTick ?? 0;
  return { name, data, size, changes: data + padded, changeBytesPerTick };
}

/** Bytes that roll back, for this step or frame. Each write is noted, so a save copies only those. */
export class Region {
  readonly size: number;
  readonly #block: Block;
  readonly #lease: Lease;
  readonly #label: string;

  /** @internal */
  constructor(block: Block, lease: Lease) {
    this.size = block.size;
    this.#block = block;
    this.#lease = lease;
    this.#label = `region '${block.name}'`;
  }

  /** Offsets are in bytes, and numbers are little-endian. */
  get<Type extends abi.Scalar>(type: Type, offset: number): FieldTypes[Type] {
    const stored = codec.wrapping[type];
    return stored.read(this.#locate(offset, stored.size)) as FieldTypes[Type];
  }

  set<Type extends abi.Scalar>(type: Type, offset: number, value: FieldTypes[Type]): void {
    const stored: codec.Codec<unknown> = codec.wrapping[type];
    stored.write(this.#change(offset, stored.size), value, this.#label);
  }

  /** A copy. */
  read(offset = 0, size = this.size - offset): Uint8Array {
    return copyOut(this.#locate(offset, size), size);
  }

  write(offset: number, bytes: Uint8Array): void {
    checkBytes(bytes, "what is written to a region");
    const at = this.#change(offset, bytes.length);
    heap().set(bytes, at);
  }

  #locate(offset: number, size: number): number {
    this.#lease.check(this.#label);
    codec.whole(size, `a size in ${this.#label}`, 0, this.size);
    return (
      this.#block.data + codec.whole(offset, `an offset in ${this.#label}`, 0, this.size - size)
    );
  }

  #change(offset: number, size: number): number {
    this.#lease.checkWrite(this.#label);
    const at = this.#locate(offset, size);
    wasm.retcon_changes_tell(this.#block.changes, at, size);
    return at;
  }
}
