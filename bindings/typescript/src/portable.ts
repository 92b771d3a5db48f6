// Trigonometry and random numbers that give the same bits everywhere, which Math's do not.
import { big, u64, wide, wrapping } from "./codec.js";
import { scoped, scratch, wasm } from "./memory.js";

/** The same bits on every platform and in every language. */
export function sin(angle: number): number {
  return wasm.retcon_sin(angle);
}

/** The same bits on every platform and in every language. */
export function cos(angle: number): number {
  return wasm.retcon_cos(angle);
}

/** The same bits on every platform and in every language. */
export function atan2(y: number, x: number): number {
  return wasm.retcon_atan2(y, x);
}

/** SplitMix64, which is no good for secrets. Keep its `state` in a u64 field. */
export class Random {
  /** As a seed, it continues this sequence. */
  state: bigint;

  /** `stream` picks one of many independent sequences. */
  constructor(seed: bigint, stream?: bigint) {
    big(seed, "seed");
    this.state = BigInt.asUintN(
      64,
      stream === undefined ? seed : wasm.retcon_random_stream(seed, big(stream, "stream")),
    );
  }

  /** 64 bits. */
  next(): bigint {
    return BigInt.asUintN(64, this.#draw(wasm.retcon_random_next));
  }

  /** In [0, 1). */
  unit(): number {
    return this.#draw(wasm.retcon_random_unit);
  }

  /** True with that probability. */
  chance(probability: number): boolean {
    return probability > 0 && this.unit() < probability;
  }

  /** From `low` to `high`, both included. */
  between(low: number, high: number): number {
    return Number(
      this.#draw((at) => wasm.retcon_random_between(at, wide(low, "low"), wide(high, "high"))),
    );
  }

  #draw<T>(work: (at: number) => T): T {
    return scoped(() => {
      const at = scratch(8);
      wrapping.u64.write(at, this.state, "state");
      const drawn = work(at);
      this.state = u64.read(at);
      return drawn;
    });
  }
}
