// Loads the module, and gives it what it imports.
import { read } from "#read";
import { importOf } from "./calls.js";
import { RetconError } from "./error.js";
import { adopt, data, type Exports, heap } from "./memory.js";

// As WASI numbers them.
const notSupported = 52;
const calendarClock = 0;
let loading: Promise<void> | undefined;

/** The steady clock that drivers go by, in microseconds. */
export function nowUs(): number {
  return Math.floor(performance.now() * 1000);
}

function tellTime(clock: number, _precision: bigint, at: number): number {
  const us = clock === calendarClock ? Date.now() * 1000 : nowUs();
  data().setBigUint64(at, BigInt(us) * 1000n, true);
  return 0;
}

function drawRandom(at: number, size: number): number {
  heap().set(crypto.getRandomValues(new Uint8Array(size)), at);
  return 0;
}

function exhausted(): never {
  throw new RetconError("outOfMemory", "the wasm module has run out of memory");
}

async function load(source: URL | string | Uint8Array): Promise<void> {
  const bytes = source instanceof Uint8Array ? new Uint8Array(source) : await read(source);
  const module = await WebAssembly.compile(bytes);
  const callbacks: WebAssembly.ModuleImports = {};
  const system: WebAssembly.ModuleImports = { clock_time_get: tellTime, random_get: drawRandom };
  for (const { module: group, name } of WebAssembly.Module.imports(module)) {
    if (group === "callbacks") callbacks[name] = importOf(name);
    // The C library links its files in, though nothing here uses one.
    else system[name] ??= (): number => notSupported;
  }
  const imports = { callbacks, host: { exhausted }, wasi_snapshot_preview1: system };
  adopt((await WebAssembly.instantiate(module, imports)).exports as unknown as Exports);
}

/**
 * Loads retcon.wasm, once. Await it before making a match; declaring a game does not need it.
 * `source` is the file's URL, its path in Node, or its bytes.
 */
export function init(source?: URL | string | Uint8Array): Promise<void> {
  loading ??= load(source ?? new URL("./retcon.wasm", import.meta.url)).catch((error: unknown) => {
    loading = undefined;
    throw error;
  });
  return loading;
}
