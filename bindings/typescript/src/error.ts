import type { Status } from "./abi.js";

/** A call that Retcon has refused. A value of the wrong type is a TypeError or RangeError. */
export class RetconError extends Error {
  override readonly name = "RetconError";

  constructor(
    readonly status: Status,
    message: string,
  ) {
    super(message);
  }
}

export function messageOf(thrown: unknown): string {
  const message: unknown = thrown instanceof Error ? thrown.message : thrown;
  return typeof message === "string" ? message : "something was thrown";
}
