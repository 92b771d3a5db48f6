// Tests a game with no network: whole matches in simulated time, and a check that steps repeat.
export type { Ending, IncidentKind } from "../abi.js";
export { check, type CheckOptions, type CheckReport } from "./check.js";
export type { LoggedEvent, MachineReport, Report } from "./report.js";
export type { Incident, LinkOverride, MachineModel, Scenario } from "./scenario.js";
export { Simulator } from "./simulator.js";
export type { GameSource, Hook } from "./subject.js";
