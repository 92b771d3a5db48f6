import * as abi from "./abi.js";
import type { Session } from "./session.js";

/** Something to do about an effect. */
export interface Effect extends Omit<abi.Effect, "type" | "data"> {
  /** What was emitted: an instance of its class. */
  readonly value: object;
}

export function readEffect(at: number, { effects }: Session): Effect {
  const { type, data, ...effect } = abi.Effect.read(at);
  return { ...effect, value: effects.at(type).schema.read(data) };
}
