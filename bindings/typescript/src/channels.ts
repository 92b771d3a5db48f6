// A transport over connections that carry messages: WebSockets and data channels are alike in this.
import * as abi from "./abi.js";
import type { Inbox, Transport } from "./transport.js";

/** What is used of a standard WebSocket or RTCDataChannel. The `ws` package's sockets have it too. */
export interface Channel {
  binaryType: string;
  readonly readyState: number | string;
  readonly bufferedAmount: number;
  send(data: Uint8Array<ArrayBuffer>): void;
  close(): void;
  addEventListener(type: "message", listener: (event: { data: unknown }) => void): void;
  addEventListener(type: "close" | "error", listener: () => void): void;
}

// Old datagrams are of no use, so a long queue is refused.
const mostQueuedBytes = 64 * abi.MAX_DATAGRAM_BYTES;

export class Channels implements Transport {
  readonly #byAddress = new Map<string, Channel>();
  #inbox: Inbox | undefined;

  start(inbox: Inbox): void {
    this.#inbox = inbox;
  }

  has(address: string): boolean {
    return this.#byAddress.has(address);
  }

  /** Closes any that had that address. */
  attach(address: string, channel: Channel): void {
    this.detach(address);
    this.#byAddress.set(address, channel);
    channel.binaryType = "arraybuffer";
    const isAttached = (): boolean => this.#byAddress.get(address) === channel;
    const end = (cause: string): void => {
      if (!isAttached()) return;
      this.detach(address);
      this.#inbox?.unreachable(address, cause);
    };
    channel.addEventListener("message", ({ data }) => {
      // One that is closing may go on talking, and its address may be another's by now.
      if (!isAttached()) return;
      if (data instanceof ArrayBuffer && data.byteLength <= abi.MAX_DATAGRAM_BYTES)
        this.#inbox?.deliver(address, new Uint8Array(data));
      else end("it sent a message that is no datagram");
    });
    channel.addEventListener("close", () => end("the connection has closed"));
    channel.addEventListener("error", () => end("the connection has failed"));
  }

  detach(address: string): void {
    const channel = this.#byAddress.get(address);
    this.#byAddress.delete(address);
    channel?.close();
  }

  /** Datagrams are lost while there is no connection. */
  send(to: string, data: Uint8Array<ArrayBuffer>): void {
    const channel = this.#byAddress.get(to);
    if (channel?.readyState !== 1 && channel?.readyState !== "open") return;
    if (channel.bufferedAmount > mostQueuedBytes)
      throw new Error("the connection is too far behind");
    channel.send(data);
  }

  close(): void {
    for (const address of this.#byAddress.keys()) this.detach(address);
  }
}
