// What a Driver needs of anything that moves datagrams.
import type * as abi from "./abi.js";

/** How bad one direction of a link is made, on a socket or in the simulator. `{}` is perfect. */
export type Impairment = Partial<abi.Impairment>;

/** Where a transport puts what arrives, at any time. */
export interface Inbox {
  /** It copies `data`. */
  deliver(from: string, data: Uint8Array): void;
  /** That address does not answer, or has hung up. */
  unreachable(from: string, cause: string): void;
  /** Receiving has failed. */
  fail(cause: string): void;
}

/** Turns addresses into at most 32 bytes, and back. */
export interface AddressFormat {
  pack(address: string): Uint8Array;
  unpack(bytes: Uint8Array): string;
}

/** Moves datagrams of up to 1,200 bytes. It may lose, repeat and reorder them. */
export interface Transport {
  /** Called once, by its driver. */
  start(inbox: Inbox): void;
  /** What it throws becomes a "transportError" event. */
  send(to: string, data: Uint8Array<ArrayBuffer>): void;
  close?(): void;
  /** Without it, an address is its own UTF-8. */
  readonly format?: AddressFormat;
  /** An address means the same on every machine, which host migration needs. */
  readonly sharesAddresses?: boolean;
}
