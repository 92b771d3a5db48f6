/// <reference lib="esnext.disposable" preserve="true" />
import * as abi from "./abi.js";
import { call, check, checked, filled, forget, found, listen, pointerTo } from "./calls.js";
import * as codec from "./codec.js";
import { messageOf, RetconError } from "./error.js";
import { nowUs } from "./host.js";
import type { Match } from "./match.js";
import { allocate, checkBytes, copyOut, heap, scratch, wasm } from "./memory.js";
import { makeKey, makeToken } from "./secure.js";
import type { AddressFormat, Impairment, Transport } from "./transport.js";

interface Incoming {
  readonly kind: number;
  readonly from?: Uint8Array;
  readonly data?: Uint8Array;
  readonly cause?: string;
}

const plainText: AddressFormat = {
  pack: (address) => new TextEncoder().encode(address),
  unpack: (bytes) => new TextDecoder().decode(bytes).replace(/\0+$/, ""),
};
const longestWaitMs = 1000;

function createDriver(context: number, { sharesAddresses }: Transport): number {
  return call(() => {
    const [send, receive] = [pointerTo("send"), pointerTo("receive")];
    const described = abi.Transport.make({ context, send, receive, sharesAddresses });
    const made = scratch(4);
    check((error) => wasm.retcon_driver_create(described, made, error));
    return codec.u32.read(made);
  });
}

/** Joins a transport to one match after another. It keeps the addresses, and can encrypt. */
export class Driver implements Disposable {
  readonly #transport: Transport;
  readonly #format: AddressFormat;
  readonly #context: number;
  readonly #cause: number;
  readonly #waiters = new Set<() => void>();
  readonly #arrived: Incoming[] = [];
  #handle: number;
  #busy = false;
  #delays = false;

  constructor(transport: Transport) {
    this.#transport = transport;
    this.#format = transport.format ?? plainText;
    this.#cause = allocate(abi.MAX_TEXT_BYTES);
    this.#context = listen({
      send: (to: number, data: number, size: number) => this.#transmit(to, copyOut(data, size)),
      receive: (incoming: number) => this.#handOver(incoming),
    });
    try {
      this.#handle = createDriver(this.#context, transport);
    } catch (thrown) {
      this.#free();
      throw thrown;
    }
    transport.start({
      deliver: (from, data) => {
        checkBytes(data, "a datagram");
        // One byte too many is kept, so that an oversized datagram is not cut to a valid size.
        const most = abi.MAX_DATAGRAM_BYTES + 1;
        const kept = new Uint8Array(data.subarray(0, most));
        this.#keep({ kind: abi.INCOMING_DATAGRAM, from: this.#pack(from), data: kept });
      },
      unreachable: (from, cause) =>
        this.#keep({ kind: abi.INCOMING_UNREACHABLE, from: this.#pack(from), cause }),
      fail: (cause) => this.#keep({ kind: abi.INCOMING_FAILURE, cause }),
    });
  }

  /** Of two machines only one needs the other's address: the other learns it from the greeting. */
  addPeer(machine: number, address: string): void {
    checked((error) => {
      const packed = abi.Address.make({ bytes: this.#pack(address) });
      return wasm.retcon_driver_add_peer(
        this.#idle(),
        codec.whole(machine, "machine"),
        packed,
        error,
      );
    });
  }

  /** Undefined if it is neither given nor learnt. */
  address(machine: number): string | undefined {
    const known = found(abi.Address, (at) =>
      wasm.retcon_driver_address(this.#open(), codec.whole(machine, "machine"), at),
    );
    return known && this.#format.unpack(known.bytes);
  }

  /** Encrypts all traffic, among machines that trust each other with one key. `machine` is this one. */
  useSharedKey(key: Uint8Array, machine: number): void {
    checked((error) =>
      wasm.retcon_driver_use_shared_key(
        this.#idle(),
        makeKey(key),
        codec.whole(machine, "machine"),
        error,
      ),
    );
  }

  /** For a server or relay: encrypts, and admits those whose tokens were issued with `key` for `room`. */
  admitTokens(key: Uint8Array, room = 0n): void {
    checked((error) =>
      wasm.retcon_driver_admit_tokens(this.#idle(), makeKey(key), codec.big(room, "room"), error),
    );
  }

  /** Encrypts, for a client of one that admits tokens. */
  useToken(token: Uint8Array): void {
    checked((error) => wasm.retcon_driver_use_token(this.#idle(), makeToken(token), error));
  }

  /** Loses, doubles and delays all that the match sends from now on. `{}` ends it. */
  impair(link: Impairment, seed = 1): void {
    checked((error) =>
      wasm.retcon_driver_impair(
        this.#idle(),
        abi.Impairment.make(link, "link"),
        codec.wide(seed, "seed"),
        error,
      ),
    );
    this.#delays ||= Boolean(link.rttMs) || Boolean(link.jitterMs) || Boolean(link.kbps);
  }

  /** Receives, updates the match and sends. Throws what a callback of the game's throws. */
  update<Input extends object>(match: Match<Input>): void {
    const atUs = nowUs();
    this.receive(match, atUs);
    try {
      match.update(atUs);
    } finally {
      // The others should hear of a match that has failed, unless a callback has closed the driver.
      if (this.#handle !== 0) this.send(match);
    }
  }

  /** The first part of `update`, for a game that carries out tasks or has its own clock. */
  receive<Input extends object>(match: Match<Input>, atUs = nowUs()): void {
    const time = codec.wide(atUs, "the time");
    this.#use((driver) =>
      match.session.advance("receive", (handle) =>
        wasm.retcon_driver_receive(driver, handle, time),
      ),
    );
  }

  /** The last part of `update`. */
  send<Input extends object>(match: Match<Input>): void {
    match.session.refuseIfSimulated("send");
    this.#use((driver) =>
      match.session.drive("send", (handle) => wasm.retcon_driver_send(driver, handle)),
    );
  }

  /** Waits until the match has work to do or a datagram arrives: for a loop that does not draw. */
  wait<Input extends object>(match: Match<Input>): Promise<void> {
    this.#open();
    const isDue = !match.active || this.#arrived.length > 0;
    // Held packets leave only in `send`.
    const mostMs = this.#delays ? 1 : longestWaitMs;
    const ms = isDue ? 0 : Math.min(mostMs, Math.ceil((match.nextUpdateUs - nowUs()) / 1000));
    return new Promise((resolve) => {
      const wake = (): void => {
        clearTimeout(timer);
        this.#waiters.delete(wake);
        resolve();
      };
      const timer = setTimeout(wake, Math.max(ms, 0));
      this.#waiters.add(wake);
    });
  }

  /** What the transport has carried. */
  traffic(): abi.Traffic {
    return filled(abi.Traffic, (at) => wasm.retcon_driver_traffic(this.#open(), at));
  }

  /** Sends any held packets, and closes the transport. Closing it again does nothing. */
  close(): void {
    if (this.#handle === 0) return;
    this.#use((driver) => call(() => wasm.retcon_driver_destroy(driver)));
    this.#handle = 0;
    this.#arrived.length = 0;
    this.#free();
    for (const wake of this.#waiters) wake();
    this.#transport.close?.();
  }

  [Symbol.dispose](): void {
    this.close();
  }

  /** @internal */
  protected assertOpen(): void {
    this.#open();
  }

  #free(): void {
    forget(this.#context);
    wasm.free(this.#cause);
  }

  #open(): number {
    if (this.#handle === 0) throw new RetconError("outOfOrder", "this driver is closed");
    return this.#handle;
  }

  #idle(): number {
    if (this.#busy)
      throw new RetconError("outOfOrder", "a driver cannot be used from its own callback");
    return this.#open();
  }

  #use(work: (driver: number) => void): void {
    const driver = this.#idle();
    this.#busy = true;
    try {
      work(driver);
    } finally {
      this.#busy = false;
    }
  }

  #pack(address: string): Uint8Array {
    codec.expect(address, "string", "an address");
    const bytes = this.#format.pack(address);
    if (bytes.length > abi.Address.size)
      throw new RangeError(`the address "${address}" has over ${abi.Address.size} bytes`);
    return bytes;
  }

  // As a socket's buffer does, a full inbox loses what is new.
  #keep(incoming: Incoming): void {
    if (this.#handle === 0) return;
    if (this.#arrived.length < abi.DRIVER_MAX_READS) this.#arrived.push(incoming);
    for (const wake of this.#waiters) wake();
  }

  #handOver(at: number): number {
    const incoming = this.#arrived.shift();
    if (!incoming) return abi.INCOMING_NOTHING;
    const { kind, from, data: bytes, cause } = incoming;
    abi.Incoming.write(at, { from: { bytes: from }, size: bytes?.length, bytes }, "incoming");
    if (cause !== undefined)
      codec.u32.write(at + abi.Incoming.offsets.cause, this.#explain(cause), "cause");
    return kind;
  }

  #transmit(to: number, data: Uint8Array<ArrayBuffer>): number {
    try {
      this.#transport.send(this.#format.unpack(abi.Address.read(to).bytes), data);
      return 0;
    } catch (thrown) {
      return this.#explain(messageOf(thrown));
    }
  }

  /** The text lasts until the next. */
  #explain(cause: string): number {
    const room = heap()
      .subarray(this.#cause, this.#cause + abi.MAX_TEXT_BYTES)
      .fill(0);
    new TextEncoder().encodeInto(cause, room.subarray(0, -1));
    return this.#cause;
  }
}
