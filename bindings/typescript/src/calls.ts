// Calls into the module, and its calls back. An exception that passes through wasm runs no
// destructors, so one that a callback throws is held, and thrown again when the call that led to it
// has returned. Only a lack of memory in the testkit or a driver has to take the short way.
import * as abi from "./abi.js";
import { RetconError } from "./error.js";
import { scoped, wasm } from "./memory.js";

/** Named as in wasm/callbacks.c. Each gets the C function's arguments after its context. */
export type Callbacks = Record<string, (...values: never[]) => unknown>;

const listeners = new Map<number, Callbacks>();
let lastContext = 0;
let held: { readonly thrown: unknown } | undefined;

/** Returns the context through which C reaches them. */
export function listen(callbacks: Callbacks): number {
  listeners.set(++lastContext, callbacks);
  return lastContext;
}

export function forget(context: number): void {
  listeners.delete(context);
}

export function pointerTo(callback: string): number {
  return wasm[`address_of_${callback}`]?.() ?? 0;
}

export function importOf(name: string): (context: number, ...values: never[]) => unknown {
  const nothing = name === "hash" ? 0n : 0;
  return (context, ...values) => {
    try {
      return listeners.get(context)?.[name]?.(...values) ?? nothing;
    } catch (thrown) {
      held ??= { thrown };
      return nothing;
    }
  };
}

export function isHoldingException(): boolean {
  return held !== undefined;
}

function swapHeld(next: typeof held): typeof held {
  const last = held;
  held = next;
  return last;
}

/** Runs `work` with scratch memory. A callback's exception comes before any of its own. */
export function call<T>(work: () => T): T {
  const stack = wasm.__stack_pointer;
  const top = stack.value;
  const outer = swapHeld(undefined);
  let result: T;
  try {
    result = scoped(work);
  } catch (thrown) {
    stack.value = top; // frames that it has passed through did not put this back
    throw (swapHeld(outer) ?? { thrown }).thrown;
  }
  const inner = swapHeld(outer);
  if (inner) throw inner.thrown;
  return result;
}

/** For a function that returns a status and fills in an error. It needs scratch memory. */
export function check(work: (error: number) => number): void {
  const error = abi.Error.make();
  const status = work(error);
  if (status !== abi.OK)
    throw new RetconError(abi.Status.wordOf(status), abi.Error.read(error).message);
}

export function checked(work: (error: number) => number): void {
  call(() => check(work));
}

/** The struct that `work` fills in. */
export function filled<T>(
  layout: { make(): number; read(at: number): T },
  work: (at: number) => unknown,
): T {
  return call(() => {
    const at = layout.make();
    work(at);
    return layout.read(at);
  });
}

/** The same, unless `work` returns false. */
export function found<T>(
  layout: { make(): number; read(at: number): T },
  work: (at: number) => number | boolean,
): T | undefined {
  return call(() => {
    const at = layout.make();
    return work(at) ? layout.read(at) : undefined;
  });
}
