/// <reference lib="esnext.disposable" preserve="true" />
import * as abi from "../abi.js";
import { call, check, checked, filled, found } from "../calls.js";
import { bool, checkCallback, expect, f64, u32, whole } from "../codec.js";
import { RetconError } from "../error.js";
import { readEvent } from "../event.js";
import type { Match } from "../match.js";
import { copyOut, scratch, wasm } from "../memory.js";
import { Recording } from "../recording.js";
import { type LoggedEvent, type MachineReport, type Report, verdictOf } from "./report.js";
import { describeScenario, type Incident, type Scenario } from "./scenario.js";
import { type GameSource, type Hook, Subject } from "./subject.js";

/** Plays a match over simulated links. The same scenario gives the same run. */
export class Simulator<Input extends object> implements Disposable {
  readonly #subject: Subject<Input>;
  #handle = 0;
  #running = false;
  #exhausted: RetconError | undefined;

  private constructor(game: GameSource<Input>) {
    this.#subject = new Subject(game);
  }

  /** Makes every machine's match. */
  static create<Input extends object>(
    scenario: Scenario,
    game: GameSource<Input>,
  ): Simulator<Input> {
    const simulator = new Simulator(game);
    try {
      call(() => {
        const [described, subject, made] = [
          describeScenario(scenario),
          simulator.#subject.describe(),
          scratch(4),
        ];
        check((error) => wasm.retcon_simulator_create(described, subject, made, error));
        simulator.#handle = u32.read(made);
      });
    } catch (error) {
      simulator.close();
      throw error;
    }
    return simulator;
  }

  /** In each frame of each machine, to set input. */
  beforeUpdate(hook: Hook<Input>): void {
    checkCallback(hook, "beforeUpdate");
    this.#subject.before = hook;
  }

  /** In each frame of each machine, to look at the result. The simulator takes the events. */
  afterUpdate(hook: Hook<Input>): void {
    checkCallback(hook, "afterUpdate");
    this.#subject.after = hook;
  }

  /** Runs until every machine is done. Throws what a callback or a hook throws. */
  run(): Report {
    this.#run((simulator) => check((error) => wasm.retcon_simulator_run(simulator, error)));
    return this.report();
  }

  /** Returns false once every machine is done. */
  runUntil(ms: number): boolean {
    expect(ms, "number", "ms");
    return this.#run((simulator) => {
      const running = scratch(1);
      check((error) => wasm.retcon_simulator_run_until(simulator, ms, running, error));
      return bool.read(running);
    });
  }

  /** Since the run began. */
  get nowMs(): number {
    return wasm.retcon_simulator_now_ms(this.#open());
  }

  /** Without `atMs`, it happens now. */
  schedule(incident: Incident): void {
    checked((error) => {
      const described = abi.Incident.make(
        { ...incident, atMs: incident.atMs ?? this.nowMs },
        "incident",
      );
      return wasm.retcon_simulator_schedule(this.#open(), described, error);
    });
  }

  /** That machine's. A rejoin closes it, and makes another. */
  match(machine: number): Match<Input> {
    const handle = wasm.retcon_simulator_match(this.#open(), whole(machine, "machine"));
    const match = this.#subject.matches.get(handle);
    if (!match) throw new RetconError("invalidArgument", `there is no machine ${machine}`);
    return match;
  }

  /** That machine's so far, from the one at index `first`. */
  events(machine: number, first = 0): LoggedEvent[] {
    whole(machine, "machine");
    whole(first, "first", 0);
    return call(() => {
      const [all, time] = [[] as LoggedEvent[], scratch(8)];
      for (;;) {
        const at = wasm.retcon_simulator_event(this.#open(), machine, first + all.length, time);
        if (at === 0) return all;
        all.push({ ...readEvent(at), atMs: f64.read(time) });
      }
    });
  }

  /** That machine's so far, with `record`. A relay or a client makes none. */
  recording(machine: number): Recording {
    const { data, size } = filled(abi.Bytes, (at) => {
      wasm.retcon_simulator_recorded(at, this.#open(), whole(machine, "machine"));
    });
    if (size === 0)
      throw new RetconError("invalidArgument", `machine ${machine} has recorded nothing`);
    return Recording.open(copyOut(data, size));
  }

  /** How the run has gone so far. */
  report(): Report {
    const machines: MachineReport[] = [];
    const next = (at: number): number =>
      wasm.retcon_simulator_report(this.#open(), machines.length, at);
    for (let each; (each = found(abi.MachineReport, next));) {
      const { id, ending, seconds } = each;
      machines.push({
        id,
        ending,
        seconds,
        stats: this.match(id).stats(),
        events: this.events(id),
      });
    }
    return {
      ...call(() => verdictOf((error) => wasm.retcon_simulator_verdict(this.#open(), error))),
      machines,
    };
  }

  /** Closes its matches too. */
  close(): void {
    this.#refuseInHook();
    if (this.#handle !== 0) wasm.retcon_simulator_destroy(this.#handle);
    this.#handle = 0;
    this.#subject.close();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #open(): number {
    if (this.#handle === 0) throw new RetconError("outOfOrder", "this simulator is closed");
    return this.#handle;
  }

  #refuseInHook(): void {
    if (this.#running)
      throw new RetconError("outOfOrder", "a callback cannot run or close its simulator");
    for (const { session } of this.#subject.matches.values())
      session.refuseInCallback("the simulator");
  }

  #run<T>(work: (simulator: number) => T): T {
    const simulator = this.#open();
    this.#refuseInHook();
    if (this.#exhausted) throw this.#exhausted;
    this.#running = true;
    this.#subject.endFrames();
    try {
      return call(() => work(simulator));
    } catch (thrown) {
      // That leaves the run in the middle of a frame, from which it cannot go on.
      if (thrown instanceof RetconError && thrown.status === "outOfMemory")
        this.#exhausted = thrown;
      throw thrown;
    } finally {
      this.#running = false;
    }
  }
}
