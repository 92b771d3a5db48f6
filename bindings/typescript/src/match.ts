/// <reference lib="esnext.disposable" preserve="true" />
import * as abi from "./abi.js";
import { call, check, checked, filled, found, pointerTo } from "./calls.js";
import { big, checkCallback, checkKeys, expect, u32, u64, whole, wide } from "./codec.js";
import type { Rules } from "./decorators.js";
import { describeOptions, type Options } from "./describe.js";
import { type Effect, readEffect } from "./effect.js";
import type { EntityId } from "./entity.js";
import { RetconError } from "./error.js";
import { type MatchEvent, readEvent } from "./event.js";
import type { Game } from "./game.js";
import { describeQuery, type Query, readReceipt, type Receipt, type ShotOptions } from "./hits.js";
import { nowUs } from "./host.js";
import { copyIn, copyOut, scratch, wasm } from "./memory.js";
import { type ClipOptions, type PlaybackOptions, Recording } from "./recording.js";
import { readAnswer } from "./requests.js";
import type { Answer, Readiness, RequestId, RequestOptions } from "./requests.js";
import type { Schema, Type } from "./schema.js";
import { Session } from "./session.js";
import { readTask, type Task } from "./task.js";
import { type Datagram, type Message, readDatagram, readMessage } from "./traffic.js";
import { View } from "./world.js";

/** What a view does to hide delay. Each is on unless it is false. */
export interface Aids {
  readonly prediction?: boolean;
  readonly smoothing?: boolean;
}

/** One machine's part in a match. Where a player is optional, it is the first local one. */
export class Match<Input extends object = object> implements Disposable {
  /** @internal */
  readonly session: Session;
  readonly #input: Schema<Input>;

  private constructor(session: Session, game: Game<Input>) {
    this.session = session;
    this.#input = game.input;
  }

  /** @internal */
  static of<Input extends object>(session: Session, game: Game<Input>): Match<Input> {
    return new Match(session, game);
  }

  /** Reserves all the memory that the match will use, and calls the game's `setup`. */
  static create<Input extends object>(game: Game<Input>, options: Options = {}): Match<Input> {
    // Each page and process starts its clock again, so the time cannot tell matches apart.
    const nonce = options.nonce ?? crypto.getRandomValues(new BigUint64Array(1))[0];
    return call(
      () => new Match(Session.create(game, describeOptions({ ...options, nonce })), game),
    );
  }

  /** A match that steps the game with a recording's inputs. */
  static play<Input extends object>(
    game: Game<Input>,
    recording: Recording,
    { activity, ...options }: PlaybackOptions = {},
  ): Match<Input> {
    if (!(recording instanceof Recording)) throw new TypeError("the recording must be a Recording");
    checkCallback(activity, "activity");
    const describe = (session: Session): number => {
      session.activity = activity;
      const hook = { context: session.context, activity: activity ? pointerTo("activity") : 0 };
      return abi.PlaybackOptions.make({ ...options, ...hook, allocator: undefined }, "options");
    };
    return new Match(Session.play(game, recording.bytes, describe), game);
  }

  /** Frees the match. Closing it again does nothing, and any other call then throws. */
  close(): void {
    if (this.session.simulated)
      throw new RetconError("notAllowed", "close this match's simulator instead");
    this.session.refuseInCallback("close");
    this.session.destroy();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** This one; `noMachine` in a playback. */
  get machine(): number {
    return this.session.machine;
  }

  /** Those on this machine. */
  get localPlayers(): readonly number[] {
    return this.session.localPlayers;
  }

  // ---- Running ----

  /**
   * Sets what a local player holds. What is left out is as the input's class initialises it.
   * Without `player`, it does nothing on a machine that has none.
   */
  setInput(input: Partial<Input>, player = this.localPlayers[0]): void {
    this.#checked((match, error) =>
      player === undefined
        ? abi.OK
        : wasm.retcon_match_set_input(
            match,
            whole(player, "player"),
            this.#input.make(input),
            this.#input.size,
            error,
          ),
    );
  }

  /** Sets a local player's delay, or `automatic`, before or during play. */
  setInputDelay(player: number, ticks: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_set_input_delay(
        match,
        whole(player, "player"),
        whole(ticks, "ticks"),
        error,
      ),
    );
  }

  /** Makes ticks due in place of the clock. */
  allowTicks(ticks: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_allow_ticks(match, whole(ticks, "ticks"), error),
    );
  }

  /** Hands over one datagram. `from` is `noMachine` for an unknown address. A driver calls this. */
  receive(from: number, datagram: Uint8Array, atUs = nowUs()): abi.Arrival {
    return this.session.advance("receive", (match) =>
      filled(abi.Arrival, (arrival) => {
        const bytes = copyIn(datagram, "a datagram");
        wasm.retcon_match_receive(
          arrival,
          match,
          whole(from, "from"),
          bytes,
          datagram.length,
          wide(atUs, "the time"),
        );
      }),
    );
  }

  /** Rolls back if need be and runs the ticks that are due. Throws what a callback throws. */
  update(atUs = nowUs()): void {
    this.session.advance("update", (match) => {
      check((error) => wasm.retcon_match_update(match, wide(atUs, "the time"), error));
    });
  }

  /** For a game without a `step`: carry out all of these after each update. */
  *tasks(): IterableIterator<Task<Input>> {
    const { session } = this;
    for (;;) {
      const at = session.drive("tasks", (match) => {
        session.endFrame();
        return wasm.retcon_match_next_task(match);
      });
      if (at === 0) return;
      yield readTask(at, session, this.#input, session.lease("its task", true));
    }
  }

  /** Takes what is to be sent. A driver calls this. */
  datagrams(): Datagram[] {
    this.session.refuseIfSimulated("datagrams");
    return this.session.drive("datagrams", () =>
      this.#take(wasm.retcon_match_next_datagram, readDatagram),
    );
  }

  /** When the next update has work to do. */
  get nextUpdateUs(): number {
    return Number(wasm.retcon_match_next_update_us(this.session.handle));
  }

  get phase(): abi.Phase {
    return abi.Phase.wordOf(wasm.retcon_match_phase(this.session.handle));
  }

  /** True until the match is over and the others have all that they need from this machine. */
  get active(): boolean {
    return wasm.retcon_match_active(this.session.handle) !== 0;
  }

  /** Takes those that are waiting. */
  events(): MatchEvent[] {
    return this.#take(wasm.retcon_match_next_event, readEvent);
  }

  /** Mends a desync with another machine's state. Needs `stateTransfer`. */
  takeState(from: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_take_state(match, whole(from, "from"), error),
    );
  }

  /** Keep updating while the match is active, so that the others hear it. */
  leave(): void {
    call(() => wasm.retcon_match_leave(this.session.handle));
  }

  /** Ends the match as an exception in a callback does: for a task that cannot be carried out. */
  fail(cause: string): void {
    expect(cause, "string", "cause");
    if (this.phase !== "failed") this.session.fail(cause);
  }

  // ---- Drawing ----

  /** What to draw, until the next update. */
  view(): View {
    this.session.refuseInCollider("a view");
    return this.#viewOf(call(() => wasm.retcon_match_view(this.session.handle)));
  }

  /** The newest state, as it was simulated or received, until the next update. */
  state(): View {
    return this.#viewOf(wasm.retcon_match_state(this.session.handle));
  }

  /** When the view has that type's entities, but for those that a client steps. */
  viewTime(type: Type): abi.ViewTime {
    this.session.refuseInCollider("a view");
    const { index } = this.session.entities.of(type);
    return filled(abi.ViewTime, (at) =>
      wasm.retcon_match_view_time(at, this.session.handle, index),
    );
  }

  /** Undefined if the view does not have that entity. */
  appearance(id: EntityId): abi.Appearance | undefined {
    this.session.refuseInCollider("a view");
    return found(abi.Appearance, (at) =>
      wasm.retcon_match_appearance(this.session.handle, big(id, "id"), at),
    );
  }

  /** Switch one off to feel what it is for. Neither changes the simulation. */
  setAids({ prediction = true, smoothing = true }: Aids): void {
    wasm.retcon_match_set_aids(this.session.handle, prediction, smoothing);
  }

  /** Takes what is to be done about effects. Call it after each update. */
  effects(): Effect[] {
    return this.#take(wasm.retcon_match_next_effect, (at) => readEffect(at, this.session));
  }

  // ---- Shots and requests ----

  /** Sends a shot to the server, at what the last view showed. It gets one receipt. */
  shoot(query: Query, options: ShotOptions = {}): void {
    checkKeys(options, { player: true, earlierMs: true }, "the options");
    const { player = this.session.firstPlayer, earlierMs } = options;
    this.#checked((match, error) =>
      wasm.retcon_match_shoot(
        match,
        abi.Shot.make({ player, query: describeQuery(query), earlierMs }, "shot"),
        error,
      ),
    );
  }

  /** Takes those that are waiting. */
  receipts(): Receipt[] {
    return this.#take(wasm.retcon_match_next_receipt, readReceipt);
  }

  /** Asks on behalf of a local player. It ends in exactly one answer. */
  request<T extends object>(
    type: Type<T>,
    values: Partial<NoInfer<T>> = {},
    options: RequestOptions = {},
  ): RequestId {
    checkKeys(options, { target: true, player: true }, "the options");
    const { target = 0n, player = this.session.firstPlayer } = options;
    const { index, schema } = this.session.requests.of(type);
    return call(() => {
      const [asked, id] = [schema.make(values), scratch(8)];
      this.#checked((match, error) =>
        wasm.retcon_match_request(
          match,
          whole(player, "player"),
          index,
          asked,
          big(target, "target"),
          id,
          error,
        ),
      );
      return u64.read(id);
    });
  }

  /** Takes the requests that have ended. */
  answers(): Answer[] {
    return this.#take(wasm.retcon_match_next_answer, (at) => readAnswer(at, this.session));
  }

  /** How any of this machine's last 64 requests stands. */
  answer(id: RequestId): Answer | undefined {
    const at = wasm.retcon_match_answer(this.session.handle, big(id, "id"));
    return at === 0 ? undefined : readAnswer(at, this.session);
  }

  /** All that a button needs. */
  readiness(type: Type, player = this.session.firstPlayer): Readiness {
    const { index } = this.session.requests.of(type);
    const raw = found(abi.Readiness, (at) =>
      wasm.retcon_match_readiness(this.session.handle, whole(player, "player"), index, at),
    );
    if (!raw) throw new RetconError("invalidArgument", `player ${player} is not on this machine`);
    return { ...raw, ready: raw.pending === 0 && raw.waitMs === 0 };
  }

  // ---- Server mode ----

  /** An entity that is delegated to a local player, to change until the next update. */
  edit<T extends object>(type: Type<T>, id: EntityId): T | undefined {
    const { index, Live } = this.session.entities.of(type);
    const at = wasm.retcon_match_edit(this.session.handle, index, big(id, "id"));
    return at === 0 ? undefined : (new Live(this.session.lease("its frame", true), at, 0) as T);
  }

  /** A server drops a client, or a peer drops a spectator or another peer. */
  kick(machine: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_kick(match, whole(machine, "machine"), error),
    );
  }

  /** On the server: replaces `clientBytesPerSecond` until that client goes. */
  setBudget(machine: number, bytesPerSecond: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_set_budget(
        match,
        whole(machine, "machine"),
        whole(bytesPerSecond, "bytesPerSecond"),
        error,
      ),
    );
  }

  /** From a client to the server, or back. The error's status is "bufferFull" while there is no room. */
  send(to: number, data: Uint8Array, delivery: abi.Delivery = "reliable"): void {
    this.#checked((match, error) => {
      const code = abi.Delivery.codeOf(delivery, "delivery");
      return wasm.retcon_match_send(
        match,
        whole(to, "to"),
        copyIn(data, "a message"),
        data.length,
        code,
        error,
      );
    });
  }

  /** Takes those that have arrived. */
  messages(): Message[] {
    return this.#take(wasm.retcon_match_next_message, readMessage);
  }

  // ---- Figures ----

  stats(): abi.Stats {
    return filled(abi.Stats, (at) => wasm.retcon_match_stats(this.session.handle, at));
  }

  /** Whether any of this machine's links is. */
  get congested(): boolean {
    return wasm.retcon_match_congested(this.session.handle) !== 0;
  }

  /** Undefined if this machine has no link to that one. */
  linkStats(machine: number): abi.LinkStats | undefined {
    return found(
      abi.LinkStats,
      (at) =>
        wasm.retcon_match_link_stats(this.session.handle, whole(machine, "machine"), at, 0) ===
        abi.OK,
    );
  }

  /** Undefined if there is no such player. */
  playerStats(player: number): abi.PlayerStats | undefined {
    return found(
      abi.PlayerStats,
      (at) =>
        wasm.retcon_match_player_stats(this.session.handle, whole(player, "player"), at, 0) ===
        abi.OK,
    );
  }

  /** Every field, the most often mispredicted first. */
  fieldStats(): abi.FieldStats[] {
    const all: abi.FieldStats[] = [];
    for (;;) {
      const next = found(abi.FieldStats, (at) =>
        wasm.retcon_match_field_stats(this.session.handle, all.length, at),
      );
      if (!next) return all.sort((a, b) => b.corrections - a.corrections);
      all.push(next);
    }
  }

  /** With nothing left automatic. Undefined on a relay, which has no entities. */
  rules(type: Type): Rules | undefined {
    const { index } = this.session.entities.of(type);
    return found(abi.Rules, (at) => wasm.retcon_match_rules(this.session.handle, index, at));
  }

  // ---- Recording, with `recordBytes` ----

  /** Takes the next bytes to append to the recording's file, if there are any. */
  recorded(): Uint8Array {
    const blocks = this.#take(wasm.retcon_match_next_recorded, (at) => {
      const { data, size } = abi.Bytes.read(at);
      return copyOut(data, size);
    });
    const all = new Uint8Array(blocks.reduce((size, { length }) => size + length, 0));
    let end = 0;
    for (const block of blocks) {
      all.set(block, end);
      end += block.length;
    }
    return all;
  }

  /** A whole recording of what is final, from the last key frame at or before `from`. */
  clip(from = 0, options: ClipOptions = {}): Uint8Array {
    checkKeys(options, { bare: true }, "the options");
    return call(() => {
      const [match, first, size] = [this.session.handle, wide(from, "from"), scratch(4)];
      const flags = options.bare ? abi.CLIP_BARE : 0;
      wasm.retcon_match_clip(match, first, flags, 0, 0, size, 0);
      const bytes = scratch(u32.read(size));
      check((error) =>
        wasm.retcon_match_clip(match, first, flags, bytes, u32.read(size), size, error),
      );
      return copyOut(bytes, u32.read(size));
    });
  }

  // ---- Playback ----

  /** In a playback: 1 at first. 0 pauses, and Infinity takes as many steps as an update may. */
  setSpeed(speed: number): void {
    expect(speed, "number", "speed");
    this.#checked((match, error) => wasm.retcon_match_set_speed(match, speed, error));
  }

  /** In a playback: goes to that state in the next updates, and starts no effect. */
  seek(tick: number): void {
    this.#checked((match, error) => wasm.retcon_match_seek(match, wide(tick, "tick"), error));
  }

  /** In a playback: pauses, and goes that many ticks on, or back. */
  seekBy(ticks: number): void {
    this.#checked((match, error) => wasm.retcon_match_seek_by(match, whole(ticks, "ticks"), error));
  }

  /** In a playback: makes the view that player's, with the others `behindMs` earlier. */
  setViewer(player: number, behindMs = 0): void {
    expect(behindMs, "number", "behindMs");
    this.#checked((match, error) =>
      wasm.retcon_match_set_viewer(match, whole(player, "player"), behindMs, error),
    );
  }

  #checked(work: (match: number, error: number) => number): void {
    checked((error) => work(this.session.handle, error));
  }

  #take<T>(next: (match: number) => number, read: (at: number) => T): T[] {
    const match = this.session.handle;
    return call(() => {
      const all: T[] = [];
      for (let at = next(match); at !== 0; at = next(match)) all.push(read(at));
      return all;
    });
  }

  #viewOf(world: number): View {
    return new View({ session: this.session, world, lease: this.session.frame });
  }
}
