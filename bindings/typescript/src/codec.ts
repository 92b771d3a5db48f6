// Reads and writes C's values in the module's memory. A write checks its value, and names it.
import { checkBytes, copyIn, copyOut, data, heap, scratch } from "./memory.js";

/** What is left out stays as it was. */
export type Loose<T> = T extends Uint8Array
  ? T
  : T extends object
    ? { readonly [Key in keyof T]?: Loose<T[Key]> | undefined }
    : T;

export interface Codec<T, Given = T> {
  readonly size: number;
  read(at: number): T;
  write(at: number, value: Given, name: string): void;
}

export interface Struct<T> extends Codec<T, Loose<T>> {
  readonly offsets: Readonly<Record<keyof T, number>>;
  /** Makes one in scratch memory, and returns its address. */
  make(value?: Loose<T>, name?: string): number;
  makeAll(values: readonly Loose<T>[], name: string): number;
}

export interface Enumeration<Word> extends Codec<Word> {
  wordOf(code: number): Word;
  codeOf(word: Word, name: string): number;
}

function shown(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

export function expect(value: unknown, type: string, name: string): void {
  if (typeof value === type && value !== null) return;
  throw new TypeError(
    `${name} must be ${type === "object" ? "an" : "a"} ${type}, not ${shown(value)}`,
  );
}

/** An async one would return at its first `await`, and what it throws would reach nobody. */
export function checkCallback(callback: unknown, name: string): void {
  if (callback === undefined) return;
  expect(callback, "function", name);
  if (Object.prototype.toString.call(callback) === "[object AsyncFunction]")
    throw new TypeError(`${name} cannot be async`);
}

export function whole(value: number, name: string, low = -(2 ** 31), high = 2 ** 31 - 1): number {
  expect(value, "number", name);
  if (Number.isInteger(value) && value >= low && value <= high) return value;
  throw new RangeError(`${name} must be a whole number from ${low} to ${high}, not ${value}`);
}

export function big(value: bigint, name: string): bigint {
  expect(value, "bigint", name);
  return value;
}

export function wide(value: number, name: string): bigint {
  return BigInt(whole(value, name, -(2 ** 53), 2 ** 53));
}

/** Refuses a key that is not known, as it is likely a slip. A class's instance may have any. */
export function checkKeys(value: object, known: object, name: string): void {
  expect(value, "object", name);
  if (Object.getPrototypeOf(value) !== Object.prototype) return;
  for (const key in value)
    if (!Object.hasOwn(known, key)) throw new TypeError(`${name} has the unknown member '${key}'`);
}

function primitive<T>(
  size: number,
  type: string,
  read: (at: number) => T,
  write: (at: number, value: T) => void,
): Codec<T> {
  return {
    size,
    read,
    write(at, value, name) {
      expect(value, type, name);
      write(at, value);
    },
  };
}

/** These store a number as a typed array does: it is truncated, and wraps round. */
// prettier-ignore
export const wrapping = {
  bool: primitive(1, "boolean", (at) => data().getUint8(at) !== 0, (at, value) => data().setUint8(at, Number(value))),
  i8: primitive(1, "number", (at) => data().getInt8(at), (at, value) => data().setInt8(at, value)),
  u8: primitive(1, "number", (at) => data().getUint8(at), (at, value) => data().setUint8(at, value)),
  i16: primitive(2, "number", (at) => data().getInt16(at, true), (at, value) => data().setInt16(at, value, true)),
  u16: primitive(2, "number", (at) => data().getUint16(at, true), (at, value) => data().setUint16(at, value, true)),
  i32: primitive(4, "number", (at) => data().getInt32(at, true), (at, value) => data().setInt32(at, value, true)),
  u32: primitive(4, "number", (at) => data().getUint32(at, true), (at, value) => data().setUint32(at, value, true)),
  i64: primitive(8, "bigint", (at) => data().getBigInt64(at, true), (at, value) => data().setBigInt64(at, value, true)),
  u64: primitive(8, "bigint", (at) => data().getBigUint64(at, true), (at, value) => data().setBigUint64(at, value, true)),
  f32: primitive(4, "number", (at) => data().getFloat32(at, true), (at, value) => data().setFloat32(at, value, true)),
  f64: primitive(8, "number", (at) => data().getFloat64(at, true), (at, value) => data().setFloat64(at, value, true)),
};

function exactly(codec: Codec<number>, signed: boolean): Codec<number> {
  const count = 2 ** (8 * codec.size);
  const low = signed ? -count / 2 : 0;
  return {
    ...codec,
    write: (at, value, name) => codec.write(at, whole(value, name, low, low + count - 1), name),
  };
}

function exactlyBig(codec: Codec<bigint>, low: bigint): Codec<bigint> {
  const high = low + 2n ** 64n - 1n;
  return {
    ...codec,
    write(at, value, name) {
      if (big(value, name) < low || value > high)
        throw new RangeError(`${name} must be from ${low} to ${high}, not ${value}`);
      codec.write(at, value, name);
    },
  };
}

/** These refuse a number that does not fit. */
export const exact: typeof wrapping = {
  ...wrapping,
  i8: exactly(wrapping.i8, true),
  u8: exactly(wrapping.u8, false),
  i16: exactly(wrapping.i16, true),
  u16: exactly(wrapping.u16, false),
  i32: exactly(wrapping.i32, true),
  u32: exactly(wrapping.u32, false),
  i64: exactlyBig(wrapping.i64, -(2n ** 63n)),
  u64: exactlyBig(wrapping.u64, 0n),
};
export const { bool, u8, i16, u16, i32, u32, u64, f32, f64 } = exact;

/** Ticks and counts have 64 bits in C, but stay within a number's 53. */
export const i53: Codec<number> = {
  size: 8,
  read: (at) => Number(exact.i64.read(at)),
  write: (at, value, name) => exact.i64.write(at, wide(value, name), name),
};

const decoder = new TextDecoder();
const encoder = new TextEncoder();

export function readText(at: number, size = Infinity): string {
  const rest = heap().subarray(at, at + size);
  const end = rest.indexOf(0);
  return decoder.decode(end < 0 ? rest : rest.subarray(0, end));
}

/** In scratch memory. */
export function makeText(value: string, name: string): number {
  expect(value, "string", name);
  return copyIn(encoder.encode(`${value}\0`), name);
}

export const textPointer: Codec<string> = {
  size: 4,
  read: (at) => (u32.read(at) === 0 ? "" : readText(u32.read(at))),
  write: (at, value, name) => u32.write(at, makeText(value, name), name),
};

function store(at: number, size: number, value: Uint8Array, most: number, name: string): void {
  if (value.length > most)
    throw new RangeError(`${name} holds ${most} bytes, and was given ${value.length}`);
  heap()
    .fill(0, at, at + size)
    .set(value, at);
}

export function text(size: number): Codec<string> {
  return {
    size,
    read: (at) => readText(at, size),
    write(at, value, name) {
      expect(value, "string", name);
      store(at, size, encoder.encode(value), size - 1, name);
    },
  };
}

export function bytes(size: number): Codec<Uint8Array> {
  return {
    size,
    read: (at) => copyOut(at, size),
    write(at, value, name) {
      checkBytes(value, name);
      store(at, size, value, size, name);
    },
  };
}

export function enumeration<Word extends string>(
  first: number,
  words: readonly Word[],
): Enumeration<Word> {
  const wordOf = (code: number): Word => words[code - first] ?? (String(code) as Word);
  const codeOf = (word: Word, name: string): number => {
    if (words.includes(word)) return first + words.indexOf(word);
    throw new RangeError(`${name} must be one of ${words.join(", ")}, not ${shown(word)}`);
  };
  return {
    size: 4,
    wordOf,
    codeOf,
    read: (at) => wordOf(i32.read(at)),
    write: (at, word, name) => i32.write(at, codeOf(word, name), name),
  };
}

type Places<T> = { readonly [Key in keyof T]: readonly [number, Codec<T[Key], never>] };

/** One that is `sized` starts with its `struct_size`, which each write fills in. */
export function struct<T>(size: number, sized: boolean, places: Places<T>): Struct<T> {
  const members = Object.entries<readonly [number, Codec<unknown, never>]>(places);
  const offsets = Object.fromEntries(members.map(([key, [offset]]) => [key, offset]));

  function write(at: number, value: Loose<T>, name: string): void {
    checkKeys(value as object, places, name);
    if (sized) u32.write(at, size, name);
    for (const [key, [offset, codec]] of members) {
      const member = (value as Record<string, unknown>)[key];
      if (member !== undefined) codec.write(at + offset, member as never, `${name}.${key}`);
    }
  }

  return {
    size,
    offsets: offsets as Record<keyof T, number>,
    write,
    read(at) {
      const value: Record<string, unknown> = {};
      for (const [key, [offset, codec]] of members) value[key] = codec.read(at + offset);
      return value as T;
    },
    make(value = {} as Loose<T>, name = "the argument") {
      const at = scratch(size);
      write(at, value, name);
      return at;
    },
    makeAll(values, name) {
      const at = scratch(size * values.length);
      values.forEach((value, index) => write(at + index * size, value, `${name}[${index}]`));
      return at;
    },
  };
}
