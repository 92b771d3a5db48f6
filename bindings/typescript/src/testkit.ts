/// <reference lib="esnext.disposable" preserve="true" />
// Whole matches in one process, in simulated time. testkit.h describes each type and call.
import * as abi from "./abi.js";
import { call, check as checkStatus, checked, filled, found } from "./calls.js";
import { bool, checkCallback, checkKeys, expect, f64, u32, whole } from "./codec.js";
import { describeOptions, type Options } from "./describe.js";
import { RetconError } from "./error.js";
import { type MatchEvent, readEvent } from "./event.js";
import type { Match } from "./match.js";
import { copyOut, scratch, wasm } from "./memory.js";
import { type GameSource, type Hook, Subject } from "./subject.js";

export type { GameSource, Hook };
export type { Ending, IncidentKind } from "./abi.js";

export interface Incident extends Partial<Omit<abi.Incident, "link">> {
  readonly kind: abi.IncidentKind;
  readonly link?: Partial<abi.Impairment>;
}

export interface LinkOverride {
  readonly from: number;
  readonly to: number;
  readonly link: Partial<abi.Impairment>;
}

export interface MachineModel extends Partial<abi.MachineModel> {
  readonly id: number;
}

export interface Scenario {
  /** For every machine. The simulator sets `machine` and `nonce`. */
  readonly options?: Options;
  readonly seed?: number;
  /** Every direction of every link. */
  readonly link?: Partial<abi.Impairment>;
  readonly overrides?: readonly LinkOverride[];
  readonly machines?: readonly MachineModel[];
  readonly incidents?: readonly Incident[];
  /** Keeps each machine's recording, for `Simulator.recorded`. */
  readonly record?: boolean;
  /** Encrypts all traffic. */
  readonly secure?: boolean;
}

export interface LoggedEvent extends MatchEvent {
  readonly atMs: number;
}

export interface MachineReport extends Omit<abi.MachineReport, "eventCount"> {
  readonly events: LoggedEvent[];
}

export interface Report {
  /** There was no desync, no machine is unfinished, and those that remain agree. */
  readonly ok: boolean;
  /** Otherwise why not, with the seed. */
  readonly problem: string;
  readonly machines: MachineReport[];
}

export interface CheckReport {
  readonly ok: boolean;
  readonly problem: string;
  readonly difference: abi.Difference;
}

/** A test that finds a fault has not failed to run. */
function verdictOf(work: (error: number) => number): { ok: boolean; problem: string } {
  try {
    checkStatus(work);
    return { ok: true, problem: "" };
  } catch (error) {
    if (!(error instanceof RetconError) || error.status !== "checkFailed") throw error;
    return { ok: false, problem: error.message };
  }
}

function describeScenario(scenario: Scenario): number {
  const {
    options = {},
    seed = 1,
    link,
    overrides = [],
    machines = [],
    incidents = [],
    record,
    secure,
    ...rest
  } = scenario;
  checkKeys(rest, {}, "the scenario");
  const description = {
    options: describeOptions(options),
    seed: BigInt(whole(seed, "scenario.seed", 0, 2 ** 53)),
    link,
    overrides: abi.LinkOverride.makeAll(overrides, "scenario.overrides"),
    overrideCount: overrides.length,
    machines: abi.MachineModel.makeAll(machines, "scenario.machines"),
    machineCount: machines.length,
    incidents: abi.Incident.makeAll(incidents, "scenario.incidents"),
    incidentCount: incidents.length,
    record,
    secure,
  };
  return abi.Scenario.make(description, "scenario");
}

/** Plays a match over simulated links. The same scenario gives the same run. */
export class Simulator<Input extends object> implements Disposable {
  readonly #subject: Subject<Input>;
  #handle = 0;
  #running = false;

  private constructor(game: GameSource<Input>) {
    this.#subject = new Subject(game);
  }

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
        checkStatus((error) => wasm.retcon_simulator_create(described, subject, made, error));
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
    this.#run((simulator) => checkStatus((error) => wasm.retcon_simulator_run(simulator, error)));
    return this.report();
  }

  /** Returns false once every machine is done. */
  runUntil(ms: number): boolean {
    expect(ms, "number", "ms");
    return this.#run((simulator) => {
      const running = scratch(1);
      checkStatus((error) => wasm.retcon_simulator_run_until(simulator, ms, running, error));
      return bool.read(running);
    });
  }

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

  /** A rejoin closes it, and makes another. */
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

  /** That machine's recording so far. */
  recorded(machine: number): Uint8Array {
    const { data, size } = filled(abi.Bytes, (at) => {
      wasm.retcon_simulator_recorded(at, this.#open(), whole(machine, "machine"));
    });
    return copyOut(data, size);
  }

  report(): Report {
    const machines: MachineReport[] = [];
    const next = (at: number): number =>
      wasm.retcon_simulator_report(this.#open(), machines.length, at);
    for (let each; (each = found(abi.MachineReport, next));) {
      const { id, ending, seconds } = each;
      machines.push({ id, ending, seconds, events: this.events(id) });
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
    this.#running = true;
    this.#subject.endFrames();
    try {
      return call(() => work(simulator));
    } finally {
      this.#running = false;
    }
  }
}

/**
 * Finds state that a game does not save. It plays `options.ticks` with every player on one machine,
 * and then again under forced rollbacks and in fresh instances.
 */
export function check<Input extends object>(
  game: GameSource<Input>,
  options: Options,
  hooks: { readonly beforeUpdate?: Hook<Input>; readonly afterUpdate?: Hook<Input> } = {},
): CheckReport {
  checkKeys(hooks, { beforeUpdate: true, afterUpdate: true }, "the hooks");
  checkCallback(hooks.beforeUpdate, "beforeUpdate");
  checkCallback(hooks.afterUpdate, "afterUpdate");
  const subject = new Subject(game);
  subject.before = hooks.beforeUpdate;
  subject.after = hooks.afterUpdate;
  try {
    return call(() => {
      const [described, at] = [describeOptions(options), abi.Difference.make()];
      const verdict = verdictOf((error) =>
        wasm.retcon_check(subject.describe(), described, at, error),
      );
      return { ...verdict, difference: abi.Difference.read(at) };
    });
  } finally {
    subject.close();
  }
}
