// WebRTC data channels, unordered and never resent. The game carries one offer and one answer for
// each pair of machines, as text, through its own lobby.
import { Channels } from "./channels.js";
import { Driver } from "./driver.js";
import { RetconError } from "./error.js";

/** Candidates are not trickled, so the text has them all. */
async function describe(connection: RTCPeerConnection, closed: AbortSignal): Promise<string> {
  await connection.setLocalDescription();
  await new Promise<void>((resolve, reject) => {
    const look = (): void => {
      if (closed.aborted) reject(new RetconError("transportFailed", "the connection was closed"));
      else if (connection.iceGatheringState === "complete") resolve();
    };
    connection.addEventListener("icegatheringstatechange", look);
    closed.addEventListener("abort", look);
    look();
  });
  return connection.localDescription?.sdp ?? "";
}

/** Data channels that are unordered and never resend. Your lobby carries the offers and answers. */
export class WebRtc extends Driver {
  readonly #channels: Channels;
  readonly #configuration: RTCConfiguration;
  readonly #peers = new Map<number, { connection: RTCPeerConnection; closing: AbortController }>();

  /** There is no default STUN or TURN server: name yours in `iceServers`. */
  constructor(configuration: RTCConfiguration = {}) {
    const channels = new Channels();
    super(channels);
    this.#channels = channels;
    this.#configuration = configuration;
  }

  /** Starts a connection, in place of any before. Give the text to that machine's `answer`. */
  async offer(machine: number): Promise<string> {
    return describe(...this.#connect(machine));
  }

  /** Give the text to that machine's `accept`. */
  async answer(machine: number, offer: string): Promise<string> {
    const [connection, closed] = this.#connect(machine);
    await connection.setRemoteDescription({ type: "offer", sdp: offer });
    return describe(connection, closed);
  }

  /** The match may start before this: its datagrams are lost until the channel is open. */
  async accept(machine: number, answer: string): Promise<void> {
    const peer = this.#peers.get(machine);
    if (!peer) throw new RetconError("outOfOrder", `no offer was made to machine ${machine}`);
    await peer.connection.setRemoteDescription({ type: "answer", sdp: answer });
  }

  override close(): void {
    super.close();
    for (const machine of this.#peers.keys()) this.#hangUp(machine);
  }

  #connect(machine: number): [RTCPeerConnection, AbortSignal] {
    const address = `machine ${machine}`;
    this.addPeer(machine, address);
    this.#hangUp(machine);
    const [connection, closing] = [
      new RTCPeerConnection(this.#configuration),
      new AbortController(),
    ];
    this.#peers.set(machine, { connection, closing });
    const options = { negotiated: true, id: 0, ordered: false, maxRetransmits: 0 };
    this.#channels.attach(address, connection.createDataChannel("retcon", options));
    return [connection, closing.signal];
  }

  #hangUp(machine: number): void {
    const peer = this.#peers.get(machine);
    this.#peers.delete(machine);
    peer?.connection.close();
    peer?.closing.abort();
  }
}
