// Carries each datagram as one binary WebSocket message, as the native transport does.
import { type Channel, Channels } from "./channels.js";
import { Driver } from "./driver.js";
import { RetconError } from "./error.js";

export type { Channel };

type Connect = (url: string) => Channel;

const redialMs = 250;

/** Sending makes a connection, and makes it again if it breaks. */
class Dialler extends Channels {
  readonly peers = new Map<string, { readonly url: string; dialledMs: number }>();

  constructor(readonly connect: Connect) {
    super();
  }

  override send(to: string, data: Uint8Array<ArrayBuffer>): void {
    const peer = this.peers.get(to);
    if (peer && !this.has(to) && performance.now() >= peer.dialledMs + redialMs) {
      peer.dialledMs = performance.now();
      this.attach(to, this.connect(peer.url));
    }
    super.send(to, data);
  }
}

/** Carries each datagram as one binary WebSocket message. */
export class WebSockets extends Driver {
  readonly #dialler: Dialler;
  #accepted = 0;

  /** Node before 22 has no WebSocket of its own: give `(url) => new WebSocket(url)` from `ws`. */
  constructor(connect: Connect = (url) => new WebSocket(url)) {
    const dialler = new Dialler(connect);
    super(dialler);
    this.#dialler = dialler;
  }

  /** `url` is "ws://..." or "wss://...". Of two machines, only one may be given the other's. */
  override addPeer(machine: number, url: string): void {
    if (!/^wss?:\/\//.test(url) || !URL.canParse(url))
      throw new RetconError("invalidArgument", `bad address "${url}": expected ws://host:port`);
    const address = `machine ${machine}`;
    super.addPeer(machine, address);
    this.#dialler.detach(address);
    this.#dialler.peers.set(address, { url, dialledMs: -Infinity });
  }

  /** Takes a connection that your own server has accepted. Its greeting says which machine it is. */
  accept(socket: Channel): void {
    this.assertOpen();
    this.#dialler.attach(`connection ${++this.#accepted}`, socket);
  }
}
