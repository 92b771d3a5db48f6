import * as abi from "./abi.js";

/** What a match tells its game. Its kind says which members mean something. */
export interface MatchEvent extends Omit<abi.Event, "difference"> {
  /** Of a desync. */
  readonly difference: abi.Difference | undefined;
}

export function readEvent(at: number): MatchEvent {
  const event = abi.Event.read(at);
  return {
    ...event,
    difference: event.difference ? abi.Difference.read(event.difference) : undefined,
  };
}
