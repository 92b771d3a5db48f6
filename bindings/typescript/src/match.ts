/// <reference lib="esnext.disposable" preserve="true" />
import * as abi from "./abi.js";
import { call, check, checked, filled, found, pointerTo } from "./calls.js";
import { big, checkCallback, expect, u32, u64, whole, wide } from "./codec.js";
import { describeOptions, type Options } from "./describe.js";
import type { EntityId } from "./entity.js";
import { RetconError } from "./error.js";
import { type MatchEvent, readEvent } from "./event.js";
import type { Game } from "./game.js";
import { describeQuery, type Query, readReceipt, type Receipt } from "./hits.js";
import { nowUs } from "./host.js";
import { copyIn, copyOut, scratch, wasm } from "./memory.js";
import { Recording } from "./recording.js";
import type { Answer, Readiness, RequestId } from "./requests.js";
import type { Schema, Type } from "./schema.js";
import { Session } from "./session.js";
import { readTask, type Task } from "./task.js";
import type { Rules } from "./types.js";
import { View } from "./world.js";

/** Something to do about an effect. `retcon_effect` in effects.h describes each member. */
export interface Effect extends Omit<abi.Effect, "type" | "data"> {
  /** An instance of its class. */
  readonly data: object;
}

export interface Message {
  readonly from: number;
  readonly delivery: abi.Delivery;
  readonly data: Uint8Array;
}

export interface Datagram {
  readonly to: number;
  readonly data: Uint8Array;
}

/** What a view does to hide delay. Each is on unless it is false. */
export interface Aids {
  readonly prediction?: boolean;
  readonly smoothing?: boolean;
}

/** `retcon_playback_options` in recording.h describes each. */
export interface PlaybackOptions extends Partial<
  Omit<abi.PlaybackOptions, "allocator" | "context" | "activity">
> {
  readonly activity?: (activity: abi.Activity) => void;
}

/**
 * One machine's part in a match. The C function of the same name describes each call. Where a
 * player is optional, it is the first local one.
 */
export class Match<Input extends object = object> implements Disposable {
  /** @internal */
  readonly session: Session;
  readonly #input: Schema<Input>;

  /** @internal */
  constructor(session: Session, game: Game<Input>) {
    this.session = session;
    this.#input = game.input;
  }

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

  // ---- Running ----

  /** What is left out is as the input's class initialises it. */
  setInput(input: Partial<Input>, player = this.session.firstPlayer): void {
    this.#checked((match, error) =>
      wasm.retcon_match_set_input(
        match,
        whole(player, "player"),
        this.#input.make(input),
        this.#input.size,
        error,
      ),
    );
  }

  setInputDelay(ticks: number, player = this.session.firstPlayer): void {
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
    return this.session.drive("datagrams", () =>
      this.#take(wasm.retcon_match_next_datagram, (at) => {
        const { to, data, size } = abi.Datagram.read(at);
        return { to, data: copyOut(data, size) };
      }),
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

  setAids({ prediction = true, smoothing = true }: Aids): void {
    wasm.retcon_match_set_aids(this.session.handle, prediction, smoothing);
  }

  /** Takes what is to be done about effects. Call it after each update. */
  effects(): Effect[] {
    return this.#take(wasm.retcon_match_next_effect, (at) => {
      const { type, data, ...effect } = abi.Effect.read(at);
      return { ...effect, data: this.session.effects.at(type).schema.read(data) };
    });
  }

  // ---- Shots and requests ----

  /** Sends a shot to the server, at what the last view showed. It gets one receipt. */
  shoot(query: Query, player = this.session.firstPlayer, earlierMs = 0): void {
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

  /** It ends in exactly one answer. */
  request<T extends object>(
    type: Type<T>,
    values: Partial<NoInfer<T>> = {},
    target: EntityId = 0n,
    player = this.session.firstPlayer,
  ): RequestId {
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
    return this.#take(wasm.retcon_match_next_answer, (at) => this.#readAnswer(at));
  }

  /** How any of this machine's last 64 requests stands. */
  answer(id: RequestId): Answer | undefined {
    const at = wasm.retcon_match_answer(this.session.handle, big(id, "id"));
    return at === 0 ? undefined : this.#readAnswer(at);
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

  kick(machine: number): void {
    this.#checked((match, error) =>
      wasm.retcon_match_kick(match, whole(machine, "machine"), error),
    );
  }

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
    return this.#take(wasm.retcon_match_next_message, (at) => {
      const { from, delivery, data, size } = abi.Message.read(at);
      return { from, delivery, data: copyOut(data, size) };
    });
  }

  // ---- Figures ----

  stats(): abi.Stats {
    return filled(abi.Stats, (at) => wasm.retcon_match_stats(this.session.handle, at));
  }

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

  /** Takes the next blocks to append to the recording's file. */
  recorded(): Uint8Array[] {
    return this.#take(wasm.retcon_match_next_recorded, (at) => {
      const { data, size } = abi.Bytes.read(at);
      return copyOut(data, size);
    });
  }

  /** A whole recording, from the last key frame at or before `from`. A bare one is smaller. */
  clip(from = 0, kind: "whole" | "bare" = "whole"): Uint8Array {
    return call(() => {
      const [match, first, size] = [this.session.handle, wide(from, "from"), scratch(4)];
      const flags = kind === "bare" ? abi.CLIP_BARE : 0;
      wasm.retcon_match_clip(match, first, flags, 0, 0, size, 0);
      const bytes = scratch(u32.read(size));
      check((error) =>
        wasm.retcon_match_clip(match, first, flags, bytes, u32.read(size), size, error),
      );
      return copyOut(bytes, u32.read(size));
    });
  }

  // ---- For a match from `play` ----

  /** 0 pauses, and Infinity takes as many steps as an update may. */
  setSpeed(speed: number): void {
    expect(speed, "number", "speed");
    this.#checked((match, error) => wasm.retcon_match_set_speed(match, speed, error));
  }

  seek(tick: number): void {
    this.#checked((match, error) => wasm.retcon_match_seek(match, wide(tick, "tick"), error));
  }

  /** Pauses, and goes that many ticks on, or back. */
  step(ticks = 1): void {
    this.#checked((match, error) => wasm.retcon_match_step(match, whole(ticks, "ticks"), error));
  }

  /** Makes the view that player's, with the others `behindMs` earlier. */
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

  #readAnswer(at: number): Answer {
    const { type, data, ...answer } = abi.Answer.read(at);
    return { ...answer, data: this.session.requests.at(type).schema.read(data) };
  }
}
