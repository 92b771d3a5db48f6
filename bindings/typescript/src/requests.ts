// What a player asks for, and how that ends.
import * as abi from "./abi.js";
import { readText, whole } from "./codec.js";
import type { EntityId } from "./entity.js";
import type { Lease } from "./lease.js";
import { wasm } from "./memory.js";
import type { Schema } from "./schema.js";
import type { Session } from "./session.js";

/** The same for the machine that asks and for every step. Never 0n. */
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

/** What `Match.request` takes. */
export interface RequestOptions {
  /** The entity that it is about. */
  readonly target?: EntityId;
  /** By default, the first local one. */
  readonly player?: number;
}

/** How a request stands. */
export interface Answer extends Omit<abi.Answer, "type" | "data"> {
  /** What was asked: an instance of its class. */
  readonly value: object;
  /** The outcome is "accepted". */
  readonly accepted: boolean;
}

export function readAnswer(at: number, { requests }: Session): Answer {
  const { type, data, ...answer } = abi.Answer.read(at);
  const value = requests.at(type).schema.read(data);
  return { ...answer, value, accepted: answer.outcome === "accepted" };
}

/** All that a button needs. */
export interface Readiness extends abi.Readiness {
  /** None is pending, and there is no wait. */
  readonly ready: boolean;
}

/** One of this tick's requests. Unless the step accepts it, it is rejected. */
export class Request<T extends object> {
  readonly id: RequestId;
  readonly player: number;
  readonly target: EntityId;
  /** What is asked. */
  readonly value: T;
  readonly #at: number;
  readonly #lease: Lease;

  /** @internal */
  constructor(at: number, schema: Schema<T>, lease: Lease) {
    const raw = abi.Request.read(at);
    this.id = raw.id;
    this.player = raw.player;
    this.target = raw.target;
    this.value = schema.read(raw.data);
    this.#at = at;
    this.#lease = lease;
  }

  /** `cooldownMs` replaces the type's. */
  accept(cooldownMs?: number): void {
    this.#lease.checkWrite("this request");
    abi.Request.write(this.#at, { outcome: "accepted", cooldownMs }, "request");
  }

  /** `reason` is the game's own, from 0 up. The asker's readiness follows `retryMs`. */
  reject(reason: number, retryMs = 0): void {
    this.#lease.checkWrite("this request");
    abi.Request.write(this.#at, { outcome: "rejected", reason, retryMs }, "request");
  }
}
