// Written against release 1.0. Never edit it: every later release must compile and run it as it is.
// The C# and Python programs beside it have the same game, and so the same hash.
import assert from "node:assert/strict";
import { test } from "node:test";
import * as retcon from "retcon";
import { add, effect, entity, field, Game, Match, request, server, vec3 } from "retcon";
import { check, Simulator } from "retcon/testkit";
import { Udp } from "retcon/udp";

const hashAfter120Ticks = 0xcc6e301cce3c0b2an;
const link: retcon.Impairment = { rttMs: 100, jitterMs: 10, loss: 0.02 };

class Pad {
  @field("i8", { range: [-1, 1] }) walk = 0;
}

@entity("walker", { capacity: 4, preset: "shooter", hitRadius: 0.5 })
class Walker {
  @field("vec3", { position: true, precision: 0.125 }) position = vec3();
  @field("i32", { authoritative: true, range: [0, 100] }) hp = 50;
}

@entity("badge", { capacity: 4 })
class Badge {
  @field("i32") number = 0;
}

@effect("chime", { policy: "cancellable" })
class Chime {
  @field("i32") tick = 0;
}

@request("heal", { cooldownMs: 5000 })
class Heal {
  @field("i32", { range: [1, 10] }) points = 1;
}

const whim = (player: number, tick: number): Pad => ({
  walk: ((Math.floor(tick / 7) + player) % 3) - 1,
});

const game = new Game({
  name: "range",
  version: 1,
  input: Pad,
  entities: [Walker, Badge],
  effects: [Chime],
  requests: [Heal],
  map: new retcon.Scenery([retcon.box(vec3(0, -6, 0), vec3(999, 1, 999), retcon.noRotation, 9)]),
  sample: whim,
  setup(world, players) {
    for (let player = 0; player < players; ++player)
      world.spawn(Walker, { position: vec3(0, 0, 5 * player) }, player);
  },
  step(world, step) {
    step.seat(world, Badge, (player) => ({ number: 10 + player }));
    step.vacate(world, Walker);
    for (const walker of world.each(Walker))
      walker.position = add(walker.position, vec3(step.input(walker.controller).walk * 0.125));
    if (step.tick % 40 === 10) world.emit(Chime, { tick: step.tick }, { player: 0 });
    for (const heal of world.requests(Heal)) {
      const own = world.controlledBy(Walker, heal.player);
      if (heal.value.points === 7) heal.reject(3);
      else if (own) {
        own.hp += heal.value.points;
        heal.accept();
      }
    }
  },
  shot(world, { player, query }) {
    const target = world.victim(Walker, world.seenBy(player).shoot(query));
    if (target) target.hp -= 20;
  },
});

function walked(player: number, ticks: number): number {
  let total = 0;
  for (let tick = 0; tick < ticks; ++tick) total += whim(player, tick).walk;
  return total * 0.125;
}

function walkerOf(view: retcon.View, player: number): Readonly<retcon.Entity<Walker>> {
  const walker = view.controlledBy(Walker, player);
  assert.ok(walker);
  return walker;
}

function serve(): Simulator<Pad> {
  const byHand = game.with({ sample: undefined });
  const simulator = Simulator.create({ options: { mode: "server" }, link }, byHand);
  simulator.beforeUpdate((_machine, match) => match.setInput({ walk: 1 }));
  simulator.runUntil(3000);
  return simulator;
}

function refuses(status: retcon.Status, work: () => unknown): void {
  assert.throws(work, (error) => error instanceof retcon.RetconError && error.status === status);
}

await retcon.init();

test("peers agree, play each effect once and record", () => {
  const options: retcon.Options = { ticks: 120, inputDelayTicks: 1, recordNotes: "a map" };
  using simulator = Simulator.create({ options, seed: 3, link, record: true }, game);
  const confirmed: number[] = [];
  simulator.afterUpdate((machine, match) => {
    for (const { action, value, cause } of match.effects())
      if (machine === 1 && action === "confirm" && value instanceof Chime && cause.player === 0)
        confirmed.push(value.tick);
  });
  const { ok, machines } = simulator.run();
  assert.ok(ok && machines[0] && machines[0].stats.rollbacks > 0);
  assert.equal(machines[1]?.ending, "finished");
  assert.deepEqual(confirmed, [10, 50, 90]);

  const recording = simulator.recording(0);
  assert.deepEqual([recording.info.game, recording.info.notes], ["range", "a map"]);
  assert.equal(recording.compare(simulator.recording(1)).kind, "nowhere");
  assert.equal(recording.readLog().events[0]?.kind, "started");
  using playback = Match.play(game, recording);
  playback.setSpeed(0);
  playback.seek(60);
  playback.update(0);
  playback.seekBy(-10);
  playback.update(1);
  assert.equal(playback.stats().tick, 50);
  playback.setSpeed(Infinity);
  for (let nowUs = 2; nowUs < 12; ++nowUs) playback.update(nowUs);
  assert.equal(playback.phase, "finished");
  assert.equal(playback.stats().confirmedHash, machines[0].stats.confirmedHash);
});

test("the rest play on when one dies", () => {
  using simulator = Simulator.create(
    {
      options: { players: 3, ticks: 150, timeoutMs: 500 },
      link,
      incidents: [{ kind: "kill", machine: 2, atMs: 1500 }],
    },
    game,
  );
  assert.equal(simulator.run().machines[2]?.ending, "killed");
  const left = simulator.events(0).find(({ kind }) => kind === "left");
  assert.ok(left?.player === 2 && left.atMs > 1500);
  const state = simulator.match(0).state();
  assert.equal(walkerOf(state, 1).position.x, walked(1, 150));
  assert.equal([...state.each(Badge)].map(({ number }) => number).join(), "10,11");
  assert.equal(walkerOf(state, retcon.noPlayer).position.z, 10);
});

test("a game carries the datagrams", () => {
  const matches = [0, 1].map((machine) => Match.create(game, { machine, ticks: 120 }));
  for (let nowUs = 0; nowUs < 5e6; nowUs += 10_000) {
    for (const match of matches) {
      match.update(nowUs);
      for (const { to, data } of match.datagrams())
        matches[to]?.receive(match.machine, data, nowUs);
    }
  }
  for (const match of matches) {
    assert.deepEqual([match.phase, match.active], ["finished", false]);
    assert.equal(match.stats().confirmedHash, hashAfter120Ticks);
    match.close();
  }
});

test("a client predicts its own and hits what it sees", () => {
  using simulator = serve();
  const [client, host] = [simulator.match(0), simulator.match(server)];
  const [own, other] = [walkerOf(client.view(), 0), walkerOf(client.view(), 1)];
  assert.ok(own.position.x > walkerOf(host.state(), 0).position.x);
  assert.ok(other.position.x < walkerOf(host.state(), 1).position.x - 0.5);
  assert.equal(client.appearance(own.id)?.source, "simulated");
  assert.equal(client.rules(Walker)?.prediction, "own");

  client.shoot(retcon.ray(add(other.position, vec3(0, 3)), vec3(0, -6), 8n), { player: 0 });
  simulator.runUntil(4000);
  const [receipt] = client.receipts();
  assert.ok(receipt?.hit && receipt.rewoundMs > 50);
  assert.deepEqual([receipt.entity, receipt.tag], [other.id, 8n]);
  assert.equal(retcon.copyOf(walkerOf(host.state(), 1)).hp, 30);
});

test("hit tests see the map, the present and the past", () => {
  using simulator = serve();
  const host = simulator.match(server);
  const state = host.state();
  const { id, position } = walkerOf(state, 1);
  const found = state.now().overlap(retcon.sphere(position, 1));
  assert.deepEqual(
    found.map(({ entity }) => entity),
    [id],
  );
  const past = state.at({ tick: host.stats().tick - 8, fraction: 0 }).recall(Walker, id);
  assert.ok(past instanceof Walker && past.position.x < position.x);
  const stone = { position: vec3(0, 0, -9), velocity: vec3(), gravity: vec3(0, -10) };
  const { points, end } = state.now().forecast(stone, 300);
  assert.deepEqual([end.verdict, end.contact.part], ["blocked", 9]);
  state.now().fly(stone);
  assert.deepEqual(stone.position, points[0]);
});

test("requests are answered and messages arrive", () => {
  using simulator = serve();
  const [client, host] = [simulator.match(0), simulator.match(server)];
  assert.ok(client.readiness(Heal).ready);
  const ids = [7, 4, 5].map((points) => client.request(Heal, { points }, { player: 0 }));
  client.send(server, Uint8Array.of(1, 2));
  simulator.runUntil(4500);
  assert.deepEqual(
    client.answers().map(({ id, accepted, reason }) => [id, accepted, reason]),
    [
      [ids[0], false, 3],
      [ids[1], true, 0],
      [ids[2], false, retcon.reason.coolingDown],
    ],
  );
  assert.equal(walkerOf(client.state(), 0).hp, 54);
  assert.deepEqual(
    host.messages().map(({ from, data }) => [from, ...data]),
    [[0, 1, 2]],
  );
  assert.ok((client.linkStats(server)?.rttUs ?? 0) > 80_000);
  refuses("notAllowed", () => client.kick(1));
  host.kick(0);
  simulator.runUntil(14_000);
  assert.equal(client.phase, "dropped");
});

test("a check finds what is not saved", () => {
  let unsaved = 0;
  const counting = (saves: boolean): Game<Pad> =>
    game.with({
      regions: { counts: { size: 8 } },
      step(world) {
        const counts = world.region("counts");
        counts.set("u8", 0, counts.get("u8", 0) + 1);
        for (const walker of world.each(Walker))
          walker.hp = (saves ? counts.get("u8", 0) : ++unsaved) % 100;
      },
    });
  assert.ok(check(counting(true), { ticks: 20 }).ok);
  assert.equal(check(() => counting(false), { ticks: 20 }).difference?.field, "hp");
});

test("a game carries out tasks", () => {
  const totals = [Int8Array.of(0), Int8Array.of(0)];
  const bare = new Game({ input: Pad, opaque: { capacity: 16 }, sample: whim });
  using simulator = Simulator.create({ options: { ticks: 60 }, link }, () => bare);
  simulator.afterUpdate((machine, match) => {
    const total = totals[machine] ?? assert.fail();
    for (const task of match.tasks()) {
      if (task.kind === "save") task.save(Uint8Array.from(total));
      else if (task.kind === "load") total.set(task.data);
      else if (task.kind === "step") total[0] = (total[0] ?? 0) + task.step.input(1).walk;
    }
  });
  assert.ok(simulator.run().ok);
  for (const total of totals) assert.equal(total[0], walked(1, 60) * 8);
});

async function play(...drivers: retcon.Driver[]): Promise<void> {
  const key = retcon.generateKey();
  const seats = drivers.map((driver, machine) => {
    driver.useSharedKey(key, machine);
    return { driver, match: Match.create(game, { machine, ticks: 120, timeoutMs: 600_000 }) };
  });
  for (let nowUs = 0; seats.some(({ match }) => match.active); nowUs += 10_000) {
    for (const { driver, match } of seats) {
      driver.receive(match, nowUs);
      match.update(nowUs);
      driver.send(match);
    }
    await new Promise(setImmediate);
  }
  for (const { driver, match } of seats) {
    assert.equal(match.stats().confirmedHash, hashAfter120Ticks);
    assert.ok(driver.traffic().receivedPackets > 0);
    match.close();
  }
}

test("UDP", async () => {
  using first = await Udp.open("127.0.0.1:0");
  using second = await Udp.open("127.0.0.1:0");
  first.addPeer(1, `127.0.0.1:${second.port}`);
  await play(first, second);
});

test("a game's own transport", async () => {
  const inboxes: retcon.Inbox[] = [];
  const wire = (own: number): retcon.Transport => ({
    start: (inbox) => void (inboxes[own] = inbox),
    send: (_to, data) => inboxes[1 - own]?.deliver("other", data),
  });
  using first = new retcon.Driver(wire(0));
  using second = new retcon.Driver(wire(1));
  first.addPeer(1, "other");
  await play(first, second);
});

test("a token holds its claims", () => {
  const claims: retcon.Claims = { room: 2n, machine: 1, user: 77n, expiresUnixS: 4e9 };
  const { room, machine, user } = retcon.readToken(retcon.issueToken(retcon.generateKey(), claims));
  assert.deepEqual([room, machine, user], [2n, 1, 77n]);
});

test("errors", () => {
  refuses("invalidOptions", () => Match.create(game, { players: 0 }));
  refuses("badRecording", () => retcon.Recording.open(new Uint8Array(20)));
  const broken = game.with({ step: () => assert.fail("the game's own") });
  using simulator = Simulator.create({ options: { ticks: 9 } }, broken);
  assert.throws(() => simulator.run(), /the game's own/);
});

test("helpers", () => {
  assert.equal(new retcon.Random(0n).next(), 0xe220a8397b1dcdafn);
  assert.ok(Math.abs(retcon.atan2(retcon.sin(1), retcon.cos(1)) - 1) < 1e-9);
  assert.deepEqual(retcon.lerp(vec3(), vec3(4, 8), 0.25), vec3(1, 2));
  const keys: retcon.CurveKey[] = [
    { time: 0, value: vec3() },
    { time: 2, value: vec3(4) },
  ];
  assert.deepEqual(new retcon.Curve(keys, "loop").at(3), vec3(2));
  const extrapolator = new retcon.Extrapolator({ windowMs: 500 });
  extrapolator.observe({ velocity: vec3(8) }, 0, 0);
  assert.deepEqual(extrapolator.at(250_000).position, vec3(2));
});
