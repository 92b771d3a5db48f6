// UDP, for Node.
import { createSocket, type Socket } from "node:dgram";
import { lookup } from "node:dns/promises";
import { once } from "node:events";
import { isIPv4 } from "node:net";
import { Driver } from "./driver.js";
import { badAddress, endpoints, join, split } from "./endpoint.js";
import { messageOf, RetconError } from "./error.js";
import type { Inbox, Transport } from "./transport.js";

const bufferBytes = 4 << 20;
// Node queues without limit while the socket is full, or the game does not yield.
const mostUnsent = 16_384;

class UdpTransport implements Transport {
  readonly format = endpoints;
  readonly sharesAddresses = true;
  readonly #socket: Socket;
  readonly #isIpv6: boolean;
  #inbox: Inbox | undefined;
  #unsent = 0;
  #closing = false;

  constructor(socket: Socket) {
    this.#socket = socket;
    this.#isIpv6 = socket.address().family === "IPv6";
  }

  start(inbox: Inbox): void {
    this.#inbox = inbox;
    this.#socket.on("message", (data, { address, port }) =>
      inbox.deliver(join({ host: address, port }), data),
    );
    this.#socket.on("error", (error) => inbox.fail(error.message));
  }

  send(to: string, data: Uint8Array): void {
    if (this.#unsent >= mostUnsent) throw new Error("the socket is too far behind");
    const { host, port } = split(to);
    if (!this.#isIpv6 && !isIPv4(host)) throw new Error("the socket is IPv4");
    this.#socket.send(
      data,
      port,
      this.#isIpv6 && isIPv4(host) ? `::ffff:${host}` : host,
      (error) => {
        if (error) this.#inbox?.unreachable(to, error.message);
        if (--this.#unsent === 0 && this.#closing) this.#socket.close();
      },
    );
    ++this.#unsent;
  }

  // Node sends later, and would lose a farewell if the socket closed first.
  close(): void {
    this.#closing = true;
    if (this.#unsent === 0) this.#socket.close();
  }
}

/** One UDP socket. An address is "127.0.0.1:7000" or "[::1]:7000". */
export class Udp extends Driver {
  /** The one that it is bound to. */
  readonly port: number;

  private constructor(socket: Socket) {
    super(new UdpTransport(socket));
    this.port = socket.address().port;
  }

  /** Port 0 takes a free port, and "[::]" serves both IPv4 and IPv6. */
  static async open(address: string): Promise<Udp> {
    const { host, port } = split(await Udp.resolve(address));
    const type = isIPv4(host) ? "udp4" : "udp6";
    const socket = createSocket({ type, recvBufferSize: bufferBytes, sendBufferSize: bufferBytes });
    try {
      await once(socket.bind(port, host), "listening");
      return new Udp(socket);
    } catch (error) {
      socket.close();
      if (error instanceof RetconError) throw error;
      throw new RetconError("transportFailed", `cannot open ${address}: ${messageOf(error)}`);
    }
  }

  /** Turns "name:7000" into an address for `addPeer`: the name's IPv4 one, if it has one. */
  static async resolve(address: string): Promise<string> {
    const { host, port } = split(address);
    const all = await lookup(host, { all: true }).catch(() => []);
    const best = all.find(({ family }) => family === 4) ?? all[0];
    if (!best) throw badAddress(address, "cannot find the host");
    return join({ host: best.address, port });
  }

  override addPeer(machine: number, address: string): void {
    const { host, port } = split(address);
    if (port === 0) throw badAddress(address, "a peer's port cannot be 0");
    if (host === "0.0.0.0" || host === "::")
      throw badAddress(address, "a wildcard is for listening, and names no peer");
    super.addPeer(machine, address);
  }
}
