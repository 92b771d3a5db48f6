import assert from "node:assert/strict";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import {
  Driver,
  generateKey,
  type Inbox,
  issueToken,
  Match,
  type MatchEvent,
  readToken,
  server,
} from "retcon";
import { Udp } from "retcon/udp";
import { type Channel, WebSockets } from "retcon/websocket";
import { WebSocket, WebSocketServer } from "ws";
import { countedBy, counting, drive, must, patient, refuses, totalOf } from "./games.js";
import { nodePlayer, play, setting } from "./programs.js";

const options = { ...patient, ticks: 20 };

async function assertPeersAgree(host: Driver, guest: Driver): Promise<void> {
  using first = Match.create(counting, { ...options, machine: 0 });
  using second = Match.create(counting, { ...options, machine: 1 });
  await Promise.all([drive(host, first), drive(guest, second)]);
  assert.deepEqual([first.phase, second.phase], ["finished", "finished"]);
  assert.deepEqual([first, second].map(totalOf), [countedBy(2, 20), countedBy(2, 20)]);
}

test("peers play over UDP, where the host learns its guest's address, and then play again", async () => {
  using host = await Udp.open("localhost:0");
  using guest = await Udp.open("127.0.0.1:0");
  guest.addPeer(0, await Udp.resolve(`localhost:${host.port}`));
  assert.equal(host.address(1), undefined);
  await assertPeersAgree(host, guest);
  assert.equal(host.address(1), `127.0.0.1:${guest.port}`);
  guest.impair({ rttMs: 40, loss: 0.1 });
  await assertPeersAgree(host, guest);
  assert.ok(host.traffic().receivedPackets > 0);
});

test("peers play over IPv6", async () => {
  using host = await Udp.open("[::1]:0");
  using guest = await Udp.open("[::1]:0");
  guest.addPeer(0, `[::1]:${host.port}`);
  await assertPeersAgree(host, guest);
  assert.equal(host.address(1), `[::1]:${guest.port}`);
});

test("peers with a shared key play", async () => {
  using host = await Udp.open("127.0.0.1:0");
  using guest = await Udp.open("127.0.0.1:0");
  const key = generateKey();
  assert.notDeepEqual(key, generateKey());
  assert.throws(() => host.useSharedKey(key.subarray(1), 0), /a key has 32 bytes, not 31/);
  host.useSharedKey(key, 0);
  guest.useSharedKey(key, 1);
  guest.addPeer(0, `127.0.0.1:${host.port}`);
  await assertPeersAgree(host, guest);
});

test("a server admits a good token, and not one that has expired or none", async () => {
  const key = generateKey();
  const now = Math.floor(Date.now() / 1000);
  using host = await Udp.open("127.0.0.1:0");
  host.admitTokens(key, 5n);
  const alone = { ...options, mode: "server", players: 1 } as const;
  using served = Match.create(counting, { ...alone, machine: server, awaitedMachines: [0] });
  const claims = {
    room: 5n,
    machine: 0,
    user: 77n,
    issuedUnixS: now - 7200,
    expiresUnixS: now + 3600,
  };
  const good = issueToken(key, claims);
  assert.deepEqual(readToken(good), claims);

  for (const token of [undefined, issueToken(key, { ...claims, expiresUnixS: now - 3600 }), good]) {
    using guest = await Udp.open("127.0.0.1:0");
    using client = Match.create(counting, alone);
    guest.addPeer(server, `127.0.0.1:${host.port}`);
    if (token) guest.useToken(token);
    const refused = host.traffic().refusedPackets;
    while (token !== good && host.traffic().refusedPackets < refused + 2) {
      guest.update(client);
      host.update(served);
      assert.equal(served.stats().receivedPackets, 0);
      await guest.wait(client);
    }
    if (token !== good) continue;
    await Promise.all([drive(host, served), drive(guest, client)]);
    assert.deepEqual([client.phase, totalOf(client)], ["finished", totalOf(served)]);
  }
});

test("UDP names what is wrong with an address", async () => {
  using udp = await Udp.open("127.0.0.1:0");
  await assert.rejects(Udp.open(`127.0.0.1:${udp.port}`), /cannot open .*EADDRINUSE/);
  await assert.rejects(Udp.open("7000"), /expected host:port/);
  refuses(() => udp.addPeer(0, "127.0.0.1:0"), "invalidArgument", /port cannot be 0/);
  refuses(() => udp.addPeer(0, "127.0.0.1:70000"), "invalidArgument", /port must be/);
  refuses(() => udp.addPeer(0, `localhost:${udp.port}`), "invalidArgument", /Udp\.resolve/);
  refuses(() => udp.addPeer(5000, `127.0.0.1:${udp.port}`), "invalidArgument", /machine 5000/);
  udp.addPeer(0, `[0:0::1]:${udp.port}`);
  assert.equal(udp.address(0), `[::1]:${udp.port}`);
  udp.close();
  refuses(() => udp.traffic(), "outOfOrder", /this driver is closed/);
});

test("the other peer hears at once of a step that throws", async () => {
  using host = await Udp.open("127.0.0.1:0");
  using guest = await Udp.open("127.0.0.1:0");
  guest.addPeer(0, `127.0.0.1:${host.port}`);
  using sound = Match.create(counting, { ...options, machine: 0 });
  using broken = Match.create(
    counting.with({ step: (_world, { tick }) => assert.ok(tick < 5, "too far") }),
    { ...options, machine: 1 },
  );
  const failure = assert.rejects(drive(guest, broken), /too far/).then(() => drive(guest, broken));
  await Promise.all([drive(host, sound), failure]);
  assert.equal(sound.phase, "finished");
  assert.equal(sound.events().find(({ kind }) => kind === "left")?.player, 1);
});

test("peers play over WebSocket, after a first connection that sends text and is closed", async (context) => {
  const listener = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  context.after(() => listener.close());
  await once(listener, "listening");
  using host = new WebSockets();
  using guest = new WebSockets();
  let connections = 0;
  listener.on("connection", (socket: WebSocket) =>
    ++connections === 1 ? socket.send("hello") : host.accept(socket),
  );
  guest.addPeer(0, `ws://127.0.0.1:${(listener.address() as AddressInfo).port}`);
  await assertPeersAgree(host, guest);
  assert.equal(connections, 2);
  refuses(() => guest.addPeer(0, "127.0.0.1:1"), "invalidArgument", /expected ws:/);
});

test("a game's own transport carries a match, and its failures are events", async () => {
  const inboxes = new Map<string, Inbox>();
  let failures = 1;
  const open = (name: string): Driver =>
    new Driver({
      start: (inbox) => inboxes.set(name, inbox),
      send(to, data) {
        if (failures-- > 0) throw new Error("the string broke");
        must(inboxes.get(to)).deliver(name, data);
      },
    });
  using host = open("host");
  using guest = open("guest");
  guest.addPeer(server, "host");
  assert.throws(() => guest.addPeer(0, "x".repeat(33)), /over 32 bytes/);
  using served = Match.create(counting, {
    ...options,
    mode: "server",
    players: 1,
    machine: server,
    awaitedMachines: [0],
  });
  using client = Match.create(counting, { ...options, mode: "server", players: 1 });
  must(inboxes.get("host")).deliver("stranger", new Uint8Array(5000));
  await Promise.all([drive(host, served), drive(guest, client)]);
  assert.equal(client.stats().confirmedHash, served.stats().confirmedHash);
  assert.equal(served.stats().invalidPackets, 1);
  assert.match(
    must(client.events().find(({ kind }: MatchEvent) => kind === "transportError")).message,
    /the string broke/,
  );
});

test("a transport may use its buffer again once it has delivered it", async () => {
  const inboxes = new Map<string, Inbox>();
  const buffer = new Uint8Array(1200);
  const open = (name: string): Driver =>
    new Driver({
      start: (inbox) => inboxes.set(name, inbox),
      send(to, data) {
        buffer.set(data);
        must(inboxes.get(to)).deliver(name, buffer.subarray(0, data.length));
        buffer.fill(0);
      },
    });
  using host = open("host");
  using guest = open("guest");
  guest.addPeer(0, "host");
  await assertPeersAgree(host, guest);
});

test("a connection that has been closed for sending text is heard no more", () => {
  const socket = Object.assign(new EventTarget(), { readyState: 1, close: () => undefined });
  using host = new WebSockets();
  using match = Match.create(counting, options);
  host.accept(socket as unknown as Channel);
  for (const data of [new ArrayBuffer(8), "text", new ArrayBuffer(8)])
    socket.dispatchEvent(new MessageEvent("message", { data }));
  host.update(match);
  assert.equal(host.traffic().receivedPackets, 1);
});

test("UDP's queue has an end when the game never yields", async () => {
  using host = await Udp.open("127.0.0.1:0");
  using guest = await Udp.open("127.0.0.1:0");
  guest.addPeer(0, `127.0.0.1:${host.port}`);
  using match = Match.create(counting, { machine: 1, connectTimeoutMs: 0 });
  for (let round = 0; round < 17_000; ++round) {
    match.update(round * 200_000);
    guest.send(match);
  }
  assert.equal(guest.traffic().sentPackets, 16_384);
  assert.ok(match.events().some(({ message }) => message.includes("too far behind")));
});

test("a step that closes its driver and throws is not hidden by that", async () => {
  using udp = await Udp.open("127.0.0.1:0");
  const step = (): never => {
    udp.close();
    throw new Error("the game broke");
  };
  using match = Match.create(counting.with({ step }), { players: 1 });
  await assert.rejects(drive(udp, match), /the game broke/);
});

test("a match needs no driver", () => {
  using first = Match.create(counting, { ticks: 20, machine: 0 });
  using second = Match.create(counting, { ticks: 20, machine: 1 });
  for (let time = 0; first.active || second.active; time += 10_000) {
    for (const [from, to, machine] of [
      [first, second, 0],
      [second, first, 1],
    ] as const) {
      from.update(time);
      for (const { data } of from.datagrams()) to.receive(machine, data, time);
    }
  }
  assert.deepEqual([first, second].map(totalOf), [countedBy(2, 20), countedBy(2, 20)]);
});

test("the example prints what the C++ one does", async () => {
  for (const flags of ["--players 4", "--mode peers --players 4"])
    assert.deepEqual(await play(nodePlayer, flags), await play(setting("RETCON_TANKS"), flags));
});
