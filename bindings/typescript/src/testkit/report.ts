import type * as abi from "../abi.js";
import { check } from "../calls.js";
import { RetconError } from "../error.js";
import type { MatchEvent } from "../event.js";

/** An event of a simulated machine's. */
export interface LoggedEvent extends MatchEvent {
  /** Since the run began. */
  readonly atMs: number;
}

/** How one machine's simulated match went. */
export interface MachineReport extends Omit<abi.MachineReport, "eventCount"> {
  readonly stats: abi.Stats;
  readonly events: LoggedEvent[];
}

/** How a simulated match went. */
export interface Report {
  /** There was no desync, no machine is unfinished, and those that remain agree. */
  readonly ok: boolean;
  /** Otherwise why not, with the seed. */
  readonly problem: string;
  /** Players, spectators, then the server. */
  readonly machines: MachineReport[];
}

/** A test that finds a fault has not failed to run. */
export function verdictOf(work: (error: number) => number): { ok: boolean; problem: string } {
  try {
    check(work);
    return { ok: true, problem: "" };
  } catch (error) {
    if (!(error instanceof RetconError) || error.status !== "checkFailed") throw error;
    return { ok: false, problem: error.message };
  }
}
