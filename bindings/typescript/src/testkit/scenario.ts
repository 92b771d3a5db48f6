// The conditions that a simulated match is played under.
import * as abi from "../abi.js";
import { checkKeys, whole } from "../codec.js";
import { describeOptions, type Options } from "../describe.js";
import type { Impairment } from "../transport.js";

/** Something that happens to a simulated match. Its kind says which members mean something. */
export interface Incident extends Partial<Omit<abi.Incident, "link">> {
  readonly kind: abi.IncidentKind;
  readonly link?: Impairment;
}

/** Replaces the impairment of one direction. */
export interface LinkOverride {
  readonly from: number;
  readonly to: number;
  readonly link: Impairment;
}

/** The clock and frame rate of a simulated machine. */
export interface MachineModel extends Partial<abi.MachineModel> {
  readonly id: number;
}

/** A match to simulate. */
export interface Scenario {
  /** For every machine. The simulator sets `machine` and `nonce`. */
  readonly options?: Options;
  readonly seed?: number;
  /** Every direction of every link. */
  readonly link?: Impairment;
  readonly overrides?: readonly LinkOverride[];
  readonly machines?: readonly MachineModel[];
  readonly incidents?: readonly Incident[];
  /** Keeps each machine's recording, for `Simulator.recording`. */
  readonly record?: boolean;
  /** Encrypts all traffic. */
  readonly secure?: boolean;
}

/** In scratch memory. */
export function describeScenario(scenario: Scenario): number {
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
