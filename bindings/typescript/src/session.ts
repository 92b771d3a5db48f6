// Owns one retcon_match and all the memory that goes with it, and decides what may be called when.
import * as abi from "./abi.js";
import { call, check, forget, listen } from "./calls.js";
import type { Catalogue, Declared, DeclaredEntity } from "./catalogue.js";
import * as codec from "./codec.js";
import { Scenery } from "./collision.js";
import type { EffectRules, RequestRules } from "./decorators.js";
import { describeGame } from "./describe.js";
import { messageOf, RetconError } from "./error.js";
import { Game } from "./game.js";
import { hooksOf } from "./hooks.js";
import { Lease } from "./lease.js";
import { allocate, copyIn, scoped, scratch, wasm } from "./memory.js";
import { allocateBlock, type Block } from "./region.js";

type Make = (session: Session, game: number, match: number, error: number) => number;

export class Session {
  readonly entities: Catalogue<DeclaredEntity>;
  readonly effects: Catalogue<Declared<EffectRules>>;
  readonly requests: Catalogue<Declared<RequestRules>>;
  readonly regions: Block[] = [];
  readonly context: number;
  machine: number = abi.NO_MACHINE;
  localPlayers: readonly number[] = Object.freeze([]);
  /** It is a simulator's, to update and to close. */
  simulated = false;
  activity: ((activity: abi.Activity) => void) | undefined;

  readonly #owned: number[] = [];
  #handle = 0;
  #leases: Lease[] = [];
  #frame: Lease | undefined;
  #calls = 0;
  #colliding = false;
  #failed = false;

  private constructor(game: Game<object>) {
    this.entities = game.entities;
    this.effects = game.effects;
    this.requests = game.requests;
    this.context = listen(hooksOf(this, game));
  }

  /** `options` is the address of a retcon_options. */
  static create<Input extends object>(game: Game<Input>, options: number): Session {
    return Session.#open(game, (session, described, match, error) => {
      const { machine, players, playerMachines } = abi.Options.read(options);
      const status = wasm.retcon_match_create(described, options, match, error);
      if (status !== abi.OK) return status;
      const isLocal = (player: number): boolean =>
        (playerMachines ? codec.i32.read(playerMachines + 4 * player) : player) === machine;
      session.machine = machine;
      session.localPlayers = Object.freeze([...Array(players).keys()].filter(isLocal));
      return status;
    });
  }

  /** `describe` gives the address of a retcon_playback_options. */
  static play<Input extends object>(
    game: Game<Input>,
    recorded: Uint8Array,
    describe: (session: Session) => number,
  ): Session {
    return Session.#open(game, (session, described, match, error) => {
      const bytes = copyIn(recorded, "a recording", allocate);
      session.#owned.push(bytes);
      return wasm.retcon_match_play(
        described,
        bytes,
        recorded.length,
        describe(session),
        match,
        error,
      );
    });
  }

  static #open<Input extends object>(game: Game<Input>, make: Make): Session {
    if (!(game instanceof Game)) throw new TypeError("the game must be a Game");
    const session = new Session(game as unknown as Game<object>);
    try {
      call(() => {
        const { map, regions = {} } = game.definition;
        if (map instanceof Scenery) map.tree();
        for (const [name, options] of Object.entries(regions))
          session.regions.push(allocateBlock(name, options));
        const described = describeGame(game, session.context, session.regions);
        const match = scratch(4);
        check((error) => make(session, described, match, error));
        session.#handle = codec.u32.read(match);
      });
    } catch (thrown) {
      session.destroy();
      throw thrown;
    }
    return session;
  }

  get handle(): number {
    if (this.#handle === 0) throw new RetconError("outOfOrder", "this match is closed");
    return this.#handle;
  }

  get firstPlayer(): number {
    const [player] = this.localPlayers;
    if (player === undefined)
      throw new RetconError("invalidArgument", "this machine has no players");
    return player;
  }

  /** For reading, until the match next receives, updates or closes. */
  get frame(): Lease {
    return (this.#frame ??= this.lease("its frame", false));
  }

  /** One that ends when the frame does. */
  lease(span: string, writable: boolean): Lease {
    const lease = new Lease(span, writable);
    this.#leases.push(lease);
    return lease;
  }

  endFrame(): void {
    if (this.#leases.length === 0) return;
    for (const lease of this.#leases) lease.end();
    this.#leases = [];
    this.#frame = undefined;
  }

  /** For what moves the match on, which none of its own callbacks may do. */
  drive<T>(what: string, work: (match: number) => T): T {
    const match = this.handle;
    this.refuseInCallback(what);
    ++this.#calls;
    try {
      return call(() => work(match));
    } finally {
      --this.#calls;
    }
  }

  /** The same, for what also ends the frame. */
  advance<T>(what: string, work: (match: number) => T): T {
    this.refuseIfSimulated(what);
    return this.drive(what, (match) => {
      this.endFrame();
      try {
        return work(match);
      } finally {
        this.endFrame();
      }
    });
  }

  /** Runs a callback of the game's in the course of an update. */
  lend<T>(writable: boolean, work: (lease: Lease) => T): T | undefined {
    const lease = new Lease("its callback", writable);
    this.endFrame();
    try {
      return this.#guard(() => work(lease));
    } finally {
      lease.end();
      this.endFrame();
    }
  }

  /** Runs one in the course of a hit test or a view. */
  collide<T>(work: () => T): T | undefined {
    this.#colliding = true;
    try {
      return this.#guard(work);
    } finally {
      this.#colliding = false;
    }
  }

  refuseIfSimulated(what: string): void {
    if (this.simulated)
      throw new RetconError("notAllowed", `${what} is for the simulator that has this match`);
  }

  refuseInCollider(what: string): void {
    if (this.#colliding)
      throw new RetconError(
        "outOfOrder",
        `${what} cannot be made in map, collider, shapes or constrain`,
      );
  }

  refuseInCallback(what: string): void {
    if (this.#calls > 0)
      throw new RetconError("outOfOrder", `${what} cannot be called from the match's own callback`);
  }

  fail(cause: string): void {
    this.#failed = true;
    scoped(() => wasm.retcon_match_fail(this.#handle, codec.makeText(cause, "cause")));
  }

  destroy(): void {
    this.endFrame();
    forget(this.context);
    if (this.#handle !== 0) wasm.retcon_match_destroy(this.#handle);
    this.#handle = 0;
    for (const { data } of this.regions.splice(0)) wasm.free(data);
    for (const block of this.#owned.splice(0)) wasm.free(block);
  }

  #guard<T>(work: () => T): T | undefined {
    if (this.#failed) return undefined;
    ++this.#calls;
    try {
      return work();
    } catch (thrown) {
      this.fail(messageOf(thrown));
      throw thrown;
    } finally {
      --this.#calls;
    }
  }
}
