import * as abi from "./abi.js";
import * as codec from "./codec.js";
import type { Lease } from "./lease.js";
import { scoped, scratch } from "./memory.js";
import type { Schema, Type } from "./schema.js";
import type { World } from "./world.js";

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

  /**
   * Spawns `make(player)` for each player who joins in this tick, if the type has room, and
   * despawns those whose controller has left. Call it in every step.
   */
  seat<T extends object>(
    world: World,
    type: Type<T>,
    make: (player: number) => Partial<NoInfer<T>>,
  ): void {
    for (const { id, controller } of world.each(type)) if (this.left(controller)) world.despawn(id);
    for (let player = 0; player < this.players; ++player)
      if (this.joined(player)) world.spawn(type, make(player), player);
  }

  /** Gives each entity whose controller has left to `noPlayer`. Call it in every step. */
  vacate(world: World, type: Type): void {
    for (const { id, controller } of world.each(type))
      if (this.left(controller)) world.setController(id, abi.NO_PLAYER);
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
