// Requests. requests.h describes each type and member.
import * as abi from "./abi.js";
import { readText, whole } from "./codec.js";
import type { EntityId } from "./entity.js";
import type { Lease } from "./lease.js";
import { wasm } from "./memory.js";
import type { Schema } from "./schema.js";

export type RequestId = bigint;

/** Retcon's own reasons. A game's are 0 and above. */
export const reason = Object.freeze({
  coolingDown: abi.REASON_COOLING_DOWN,
  tooFrequent: abi.REASON_TOO_FREQUENT,
  noTarget: abi.REASON_NO_TARGET,
  unanswered: abi.REASON_UNANSWERED,
  expired: abi.REASON_EXPIRED,
  ended: abi.REASON_ENDED,
});

/** A few words for one of those, or "" for a game's own. */
export function reasonText(code: number): string {
  return readText(wasm.retcon_reason_text(whole(code, "reason")));
}

export interface Answer extends Omit<abi.Answer, "type" | "data"> {
  /** What was asked: an instance of its class. */
  readonly data: object;
}

export interface Readiness extends abi.Readiness {
  readonly ready: boolean;
}

/** One of this tick's requests. Unless the step accepts it, it is rejected. */
export class Request<T extends object> {
  readonly id: RequestId;
  readonly player: number;
  readonly target: EntityId;
  readonly data: T;
  readonly #at: number;
  readonly #lease: Lease;

  /** @internal */
  constructor(at: number, schema: Schema<T>, lease: Lease) {
    const raw = abi.Request.read(at);
    this.id = raw.id;
    this.player = raw.player;
    this.target = raw.target;
    this.data = schema.read(raw.data);
    this.#at = at;
    this.#lease = lease;
  }

  /** `cooldownMs` replaces the type's. */
  accept(cooldownMs?: number): void {
    this.#lease.checkWrite("this request");
    abi.Request.write(this.#at, { outcome: "accepted", cooldownMs }, "request");
  }

  reject(why: number, retryMs = 0): void {
    this.#lease.checkWrite("this request");
    abi.Request.write(this.#at, { outcome: "rejected", reason: why, retryMs }, "request");
  }
}
