import * as abi from "./abi.js";
import * as codec from "./codec.js";
import type { Lease } from "./lease.js";
import { scoped, scratch } from "./memory.js";
import type { Schema } from "./schema.js";

/** One tick's inputs. They are the same in a replay, unless a guess was wrong. */
export class Step<Input extends object> {
  readonly tick: number;
  readonly players: number;
  readonly #at: number;
  readonly #raw: abi.Step;
  readonly #input: Schema<Input>;
  readonly #lease: Lease;

  /** @internal */
  constructor(at: number, input: Schema<Input>, lease: Lease) {
    this.#at = at;
    this.#raw = abi.Step.read(at);
    this.#input = input;
    this.#lease = lease;
    this.tick = this.#raw.tick;
    this.players = this.#raw.players;
  }

  /** That player is in the match at this tick. */
  present(player: number): boolean {
    return this.#flag(this.#raw.present, player);
  }

  /** This is the first tick with that player. */
  joined(player: number): boolean {
    return this.present(player) && !this.#flag(this.#raw.wasPresent, player);
  }

  /** This is the first tick without that player. */
  left(player: number): boolean {
    return !this.present(player) && this.#flag(this.#raw.wasPresent, player);
  }

  /** All zero for a player who is absent or does not exist. */
  input(player: number): Input {
    if (!this.present(player)) return scoped(() => this.#input.read(scratch(this.#input.size)));
    return this.#input.read(this.#raw.inputs + player * this.#raw.inputStride);
  }

  /** Makes this tick the last, once it is final. A rollback takes it back; a client has no say. */
  endMatch(): void {
    this.#lease.checkWrite("this step");
    codec.bool.write(this.#at + abi.Step.offsets.endsMatch, true, "endsMatch");
  }

  #flag(flags: number, player: number): boolean {
    this.#lease.check("this step");
    return (
      codec.whole(player, "player") >= 0 && player < this.players && codec.bool.read(flags + player)
    );
  }
}
