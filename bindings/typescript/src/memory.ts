// The one instance of the wasm module, and its memory.
import type { Functions } from "./abi.js";
import { RetconError } from "./error.js";

export interface Exports extends Functions {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly malloc: (size: number) => number;
  readonly free: (address: number) => void;
  readonly __stack_pointer: { value: number };
  readonly _initialize: () => void;
  readonly [callback: `address_of_${string}`]: () => number;
}

export let wasm = new Proxy({} as Exports, {
  get(): never {
    throw new RetconError("outOfOrder", "Retcon is not loaded: await init() first");
  },
});

const scratchBytes = 1 << 16;
let scratchTop = 0;
let scratchEnd = 0;
const spilled: number[] = [];
let byteView = new Uint8Array(0);
let dataView = new DataView(byteView.buffer);

export function adopt(exports: Exports): void {
  wasm = exports;
  wasm._initialize();
  scratchTop = allocate(scratchBytes);
  scratchEnd = scratchTop + scratchBytes;
}

/** All of the memory, until it next grows. Growing empties the old views. */
export function heap(): Uint8Array {
  if (byteView.length === 0) {
    byteView = new Uint8Array(wasm.memory.buffer);
    dataView = new DataView(wasm.memory.buffer);
  }
  return byteView;
}

export function data(): DataView {
  heap();
  return dataView;
}

/** Zeroed memory, for `wasm.free`. */
export function allocate(size: number): number {
  const address = size < 2 ** 31 ? wasm.malloc(Math.max(size, 1)) : 0;
  if (address === 0) throw new RetconError("outOfMemory", `no room for ${size} bytes`);
  heap().fill(0, address, address + size);
  return address;
}

/** Runs `work`, and then frees all the scratch memory that it took. */
export function scoped<T>(work: () => T): T {
  const top = scratchTop;
  const spills = spilled.length;
  try {
    return work();
  } finally {
    scratchTop = top;
    while (spilled.length > spills) wasm.free(spilled.pop() ?? 0);
  }
}

/** Zeroed memory, until the end of the innermost `scoped`. */
export function scratch(size: number): number {
  const rounded = Math.ceil(Math.max(size, 1) / 16) * 16;
  if (rounded > scratchEnd - scratchTop) {
    const address = allocate(rounded);
    spilled.push(address);
    return address;
  }
  const address = scratchTop;
  scratchTop += rounded;
  heap().fill(0, address, scratchTop);
  return address;
}

export function checkBytes(bytes: Uint8Array, name: string): void {
  if (!(bytes instanceof Uint8Array)) throw new TypeError(`${name} must be a Uint8Array`);
}

export function copyIn(bytes: Uint8Array, name: string, take = scratch): number {
  checkBytes(bytes, name);
  const address = take(bytes.length);
  heap().set(bytes, address);
  return address;
}

export function copyOut(address: number, size: number): Uint8Array<ArrayBuffer> {
  return heap().slice(address, address + size);
}
