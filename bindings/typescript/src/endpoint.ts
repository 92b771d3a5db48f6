// "host:port" for UDP, packed as the native transport packs it, so that hosts can pass them on.
import { isIPv4, isIPv6, SocketAddress } from "node:net";
import type { AddressFormat } from "./transport.js";
import { RetconError } from "./error.js";

export interface Endpoint {
  /** An IPv4 address is never in its mapped form. */
  readonly host: string;
  readonly port: number;
}

const portOffset = 20;

export function badAddress(address: string, cause: string): RetconError {
  return new RetconError("invalidArgument", `bad address "${address}": ${cause}`);
}

export function split(address: string): Endpoint {
  const [, bracketed, plain, port] = /^(?:\[(.+)\]|([^:[\]]+)):(\d+)$/.exec(address) ?? [];
  const host = bracketed ?? plain;
  if (host === undefined)
    throw badAddress(address, "expected host:port, as in 127.0.0.1:7000 or [::1]:7000");
  if (bracketed && !isIPv6(host))
    throw badAddress(address, "the brackets must hold an IPv6 address");
  if (Number(port) > 65535) throw badAddress(address, "the port must be from 0 to 65535");
  return { host: unmapped(host), port: Number(port) };
}

export function join({ host, port }: Endpoint): string {
  const plain = unmapped(host);
  return plain.includes(":") ? `[${plain}]:${port}` : `${plain}:${port}`;
}

function unmapped(host: string): string {
  return host.replace(/^::ffff:(?=\d+\.)/i, "");
}

function groupsOf(host: string): number[] {
  // URL writes any IPv6 address as plain hexadecimal groups.
  const ipv6 = isIPv4(host) ? `::ffff:${host}` : host.replace(/%.*/, "");
  const [head = [], tail = []] = new URL(`udp://[${ipv6}]`).hostname
    .slice(1, -1)
    .split("::")
    .map((half) =>
      half
        .split(":")
        .filter(Boolean)
        .map((group) => parseInt(group, 16)),
    );
  return [...head, ...Array<number>(8 - head.length - tail.length).fill(0), ...tail];
}

/** Parsing costs more than a packet does, so the last answers are kept. */
function remembered<Key, Value>(
  keyOf: (key: Key) => string,
  work: (key: Key) => Value,
): (key: Key) => Value {
  const known = new Map<string, Value>();
  return (key) => {
    if (known.size > 4096) known.clear();
    const text = keyOf(key);
    const value = known.get(text) ?? work(key);
    known.set(text, value);
    return value;
  };
}

export const endpoints: AddressFormat = {
  pack: remembered(String, (address: string) => {
    const { host, port } = split(address);
    if (!isIPv4(host) && !isIPv6(host))
      throw badAddress(address, "look the name up first, with Udp.resolve");
    const packed = Buffer.alloc(portOffset + 4);
    groupsOf(host).forEach((group, index) => packed.writeUInt16BE(group, 2 * index));
    packed.writeUInt32LE(port, portOffset);
    return packed;
  }),
  unpack: remembered(
    (bytes: Uint8Array) => Buffer.from(bytes).toString("latin1"),
    (bytes) => {
      const packed = Buffer.from(bytes);
      const groups = Array.from({ length: 8 }, (_, index) =>
        packed.readUInt16BE(2 * index).toString(16),
      );
      const { address } = new SocketAddress({ address: groups.join(":"), family: "ipv6" });
      return join({ host: address, port: packed.readUInt16LE(portOffset) });
    },
  ),
};
