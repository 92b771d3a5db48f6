// A game under test: makes the matches that the simulator or the check asks for.
import * as abi from "../abi.js";
import { forget, isHoldingException, listen, pointerTo } from "../calls.js";
import { u32 } from "../codec.js";
import type { Game } from "../game.js";
import { Match } from "../match.js";
import { copyOut } from "../memory.js";
import { Session } from "../session.js";

/** A game with opaque state needs a fresh copy for each match, so give a function that makes one. */
export type GameSource<Input extends object> = Game<Input> | ((machine: number) => Game<Input>);

/** Is called with a machine and its match, in each of its frames. */
export type Hook<Input extends object> = (machine: number, match: Match<Input>) => void;

export class Subject<Input extends object> {
  readonly matches = new Map<number, Match<Input>>();
  before: Hook<Input> | undefined;
  after: Hook<Input> | undefined;
  readonly #context: number;

  constructor(source: GameSource<Input>) {
    const gameOf = (machine: number): Game<Input> =>
      typeof source === "function" ? source(machine) : source;
    this.#context = listen({
      create: (options: number, made: number) => {
        const game = gameOf(abi.Options.read(options).machine);
        return this.#adopt(Session.create(game, options), game, made);
      },
      play: (data: number, size: number, options: number, made: number) => {
        const game = gameOf(abi.NO_MACHINE);
        return this.#adopt(
          Session.play(game, copyOut(data, size), () => options),
          game,
          made,
        );
      },
      release: (handle: number) => {
        this.matches.get(handle)?.session.destroy();
        this.matches.delete(handle);
      },
      before: (handle: number) => this.#visit(handle, this.before),
      after: (handle: number) => this.#visit(handle, this.after),
    });
  }

  /** In scratch memory. */
  describe(): number {
    return abi.Subject.make({
      context: this.#context,
      create: pointerTo("create"),
      play: pointerTo("play"),
      release: pointerTo("release"),
      beforeUpdate: pointerTo("before"),
      afterUpdate: pointerTo("after"),
    });
  }

  /** Any match may be updated next, so none may have a view out. */
  endFrames(): void {
    for (const { session } of this.matches.values()) session.endFrame();
  }

  /** The library has released its matches by now, unless it ran out of memory part-way. */
  close(): void {
    for (const { session } of this.matches.values()) session.destroy();
    this.matches.clear();
    forget(this.#context);
  }

  #adopt(session: Session, game: Game<Input>, made: number): number {
    session.simulated = true;
    this.matches.set(session.handle, Match.of(session, game));
    u32.write(made, session.handle, "match");
    return abi.OK;
  }

  #visit(handle: number, hook: Hook<Input> | undefined): boolean {
    const match = this.matches.get(handle);
    if (!match || isHoldingException()) return false;
    // A view that a hook takes of any match lasts until that match's own hooks come round.
    match.session.endFrame();
    hook?.(match.session.machine, match);
    match.session.endFrame();
    return true;
  }
}
