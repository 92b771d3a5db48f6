// What goes in and out of a match.
import * as abi from "./abi.js";
import { copyOut } from "./memory.js";

/** Bytes from a client to the server, or back. */
export interface Message {
  readonly from: number;
  readonly delivery: abi.Delivery;
  readonly data: Uint8Array;
}

/** Bytes for a transport to send. */
export interface Datagram {
  /** A machine. */
  readonly to: number;
  readonly data: Uint8Array;
}

export function readMessage(at: number): Message {
  const { from, delivery, data, size } = abi.Message.read(at);
  return { from, delivery, data: copyOut(data, size) };
}

export function readDatagram(at: number): Datagram {
  const { to, data, size } = abi.Datagram.read(at);
  return { to, data: copyOut(data, size) };
}
