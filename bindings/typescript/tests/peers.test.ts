import assert from "node:assert/strict";
import { test } from "node:test";
import { effect, field, type Game, Match, Recording, server } from "retcon";
import { check, Simulator } from "retcon/testkit";
import {
  advance,
  alone,
  countedBy,
  counting,
  link,
  must,
  type Pad,
  refuses,
  Score,
  totalOf,
} from "./games.js";

const options = { ticks: 90 };

for (const mode of ["peers", "lockstep", "relay"] as const) {
  test(`${mode}: three machines and a spectator reach the right state`, () => {
    using simulator = Simulator.create(
      { options: { ...options, mode, players: 3, spectators: 1 }, link },
      counting,
    );
    const report = simulator.run();
    assert.equal(report.problem, "");
    assert.equal(
      report.machines.some(({ id }) => id === server),
      mode === "relay",
    );
    for (const machine of [0, 1, 2, 3])
      assert.equal(totalOf(simulator.match(machine)), countedBy(3, 90));
    assert.equal(simulator.match(0).stats().rollbacks > 0, mode !== "lockstep");
  });
}

test("the simulator can encrypt", () => {
  const [plain, sealed] = [false, true].map((secure) => {
    using simulator = Simulator.create({ options, link: { rttMs: 100 }, secure }, counting);
    assert.ok(simulator.run().ok);
    return must(simulator.events(0).find(({ kind }) => kind === "started")).atMs;
  });
  assert.ok(must(sealed) > must(plain), "its handshake comes first");
});

test("a seed repeats a run, and another does not", () => {
  const bytesSent = (seed: number): number => {
    using simulator = Simulator.create({ options, link, seed }, counting);
    simulator.run();
    return simulator.match(0).stats().sentBytes;
  };
  assert.equal(bytesSent(1), bytesSent(1));
  assert.notEqual(bytesSent(1), bytesSent(2));
});

test("a right guess needs no rollback, and each tick is confirmed once with its hash", () => {
  const confirmed: [number, bigint][] = [];
  const steady = counting.with({
    sample: (_player, tick) => ({ add: tick }),
    guess: (_player, last, age) => ({ add: Math.min(last.add + age, 255) }),
  });
  const watched = steady.with({
    confirmed: (_view, { tick }, hash) => confirmed.push([tick, hash]),
  });
  using simulator = Simulator.create({ options, link }, (machine) =>
    machine === 0 ? watched : steady,
  );
  assert.ok(simulator.run().ok);
  const { rollbacks, confirmedHash } = simulator.match(0).stats();
  assert.ok(rollbacks <= 1, "only the guess before any input is wrong");
  assert.deepEqual(
    confirmed.map(([tick]) => tick),
    [...Array(90).keys()],
  );
  assert.equal(confirmed.at(-1)?.[1], confirmedHash);
});

test("set input reaches the step after its delay, and a step can end the match", () => {
  using match = alone({
    sample: undefined,
    step: (_world, step) => step.input(0).add === 9 && step.endMatch(),
  });
  match.setInputDelay(0, 4);
  match.setInput({ add: 9 });
  advance(match, 100);
  assert.equal(match.phase, "finished");
  assert.equal(match.stats().confirmedTick, 4);
  assert.equal(match.playerStats(0)?.inputDelayTicks, 4);
  assert.equal(match.playerStats(1), undefined);
});

test("a game can make ticks due by itself", () => {
  using match = alone();
  match.allowTicks(2);
  for (let frame = 0; frame < 20; ++frame) match.update(frame * 20_000);
  assert.equal(match.stats().tick, 2);
});

test("a desync names its tick and field, and a state can be taken to mend it", () => {
  const wrong = counting.with({
    step: (world, step) => (must(world.first(Score)).total = step.tick === 20 ? -1 : step.tick),
  });
  const right = counting.with({
    step: (world, step) => (must(world.first(Score)).total = step.tick),
  });
  using simulator = Simulator.create({ options: { ticks: 240, stateTransfer: true } }, (machine) =>
    machine === 0 ? right : wrong,
  );
  simulator.runUntil(2000);
  const { difference } = must(simulator.events(0).find(({ kind }) => kind === "desync"));
  assert.deepEqual(
    [difference?.tick, difference?.field, difference?.ours, difference?.theirs],
    [20, "total", "20", "-1"],
  );
  simulator.match(1).takeState(0);
  const report = simulator.run();
  assert.ok(!report.ok && report.problem !== "");
  assert.ok(simulator.events(1).some(({ kind }) => kind === "stateTaken"));
});

test("machines whose declarations differ refuse each other, and say why", () => {
  class Wider {
    @field("u16") add = 0;
  }
  using simulator = Simulator.create({ options }, (machine) =>
    machine === 0 ? counting : counting.with({ input: Wider }),
  );
  assert.ok(!simulator.run().ok);
  assert.match(must(simulator.events(0).find(({ kind }) => kind === "refused")).message, /input/);
});

test("incidents and a link that changes take effect", () => {
  using simulator = Simulator.create(
    {
      options: { ticks: 300, players: 3, timeoutMs: 500 },
      incidents: [{ atMs: 500, kind: "kill", machine: 2 }],
      machines: [{ id: 1, frameRate: 144 }],
    },
    counting,
  );
  assert.ok(simulator.runUntil(1500));
  assert.ok(must(simulator.match(0).linkStats(1)).rttUs < 40_000);
  simulator.schedule({ kind: "setAllLinks", link: { rttMs: 120 } });
  simulator.runUntil(4000);
  assert.ok(must(simulator.match(0).linkStats(1)).rttUs > 100_000);
  simulator.match(1).leave();
  assert.deepEqual(
    simulator.run().machines.map(({ ending }) => ending),
    ["finished", "left", "killed"],
  );
  refuses(() => simulator.match(7), "invalidArgument", /no machine 7/);
});

test("an effect that was guessed wrongly is cancelled, and a true one is confirmed once", () => {
  @effect("chime")
  class Chime {
    @field("i32") tick = 0;
  }
  const game = counting.with({
    effects: [Chime],
    sample: (player, tick) => ({ add: player === 1 && tick >= 20 && tick < 30 ? 1 : 0 }),
    step: (world, step) =>
      step.input(1).add && world.emit(Chime, { tick: step.tick }, { player: 1 }),
  });
  using simulator = Simulator.create({ options, link }, game);
  const ticks = { start: [] as number[], cancel: [] as number[], confirm: [] as number[] };
  simulator.afterUpdate((machine, match) => {
    for (const { action, value } of match.effects())
      if (machine === 0 && value instanceof Chime) ticks[action].push(value.tick);
  });
  assert.ok(simulator.run().ok);
  assert.deepEqual(ticks.confirm, [20, 21, 22, 23, 24, 25, 26, 27, 28, 29]);
  assert.ok(ticks.cancel.length > 0 && ticks.cancel.every((tick) => tick >= 30));
});

test("a region rolls back, and is checked at its ends", () => {
  const game = counting.with({
    regions: { tally: { size: 1000 } },
    setup: (world) => world.region("tally").write(0, Uint8Array.of(1, 2)),
    step(world, step) {
      const tally = world.region("tally");
      tally.set("i32", 996, tally.get("i32", 996) + step.input(0).add + step.input(1).add);
      assert.throws(() => tally.set("i32", 997, 0), /an offset in region 'tally'/);
    },
  });
  using simulator = Simulator.create({ options, link }, game);
  assert.ok(simulator.run().ok);
  const tally = simulator.match(0).state().region("tally");
  assert.ok(simulator.match(0).stats().rollbacks > 0);
  assert.equal(tally.get("i32", 996), countedBy(2, 90));
  assert.deepEqual(tally.read(0, 3), Uint8Array.of(1, 2, 0));
  refuses(() => tally.set("u8", 0, 0), "notAllowed", /region 'tally' cannot be changed/);
});

/** Keeps its total outside the entities. */
function opaqueGame(total = new Int32Array(1)): Game<Pad> {
  const bytes = new Uint8Array(total.buffer);
  return counting.with({
    opaque: { capacity: 4, save: () => bytes, load: (saved) => bytes.set(saved) },
    step: (_world, step) => total.set([(total[0] ?? 0) + step.input(0).add + step.input(1).add]),
  });
}

test("opaque state rolls back through callbacks", () => {
  const totals = [new Int32Array(1), new Int32Array(1)];
  using simulator = Simulator.create({ options, link }, (machine) => opaqueGame(totals[machine]));
  assert.ok(simulator.run().ok);
  assert.deepEqual(
    totals.map(([total]) => total),
    [countedBy(2, 90), countedBy(2, 90)],
  );
  assert.throws(() => {
    using match = alone({
      opaque: { capacity: 1, save: () => new Uint8Array(2), load: () => undefined },
    });
    advance(match, 2);
  }, /a save has 2 bytes, and opaque\.capacity is 1/);
});

test("or through tasks", () => {
  const totals = [0, 0];
  let replays = 0;
  using simulator = Simulator.create(
    { options, link },
    counting.with({ step: undefined, opaque: { capacity: 16 } }),
  );
  simulator.afterUpdate((machine, match) => {
    for (const task of match.tasks()) {
      const total = must(totals[machine]);
      if (task.kind === "save") task.save(new TextEncoder().encode(String(total)));
      else if (task.kind === "load") totals[machine] = Number(new TextDecoder().decode(task.data));
      else totals[machine] = total + task.step.input(0).add + task.step.input(1).add;
      if (task.kind === "step" && task.replay) ++replays;
    }
  });
  assert.ok(simulator.run().ok);
  assert.deepEqual(totals, [countedBy(2, 90), countedBy(2, 90)]);
  assert.ok(replays > 0);
});

test("a game can fail its match", () => {
  using match = alone();
  advance(match, 2);
  match.fail("out of ink");
  match.update(1e6);
  assert.equal(match.phase, "failed");
  assert.match(must(match.events().at(-1)).message, /out of ink/);
});

test("the check passes a sound game, and finds state that is not saved", () => {
  assert.equal(check(counting, { ticks: 30 }).problem, "");
  assert.equal(check(() => opaqueGame(), { ticks: 30 }).problem, "");
  const leaky = (): Game<Pad> => {
    let hidden = 0;
    return counting.with({ step: (world) => (must(world.first(Score)).total = ++hidden) });
  };
  const { ok, difference } = check(leaky, { ticks: 30 });
  assert.deepEqual([ok, difference?.entityType, difference?.field], [false, "score", "total"]);
});

test("a recording describes itself, compares, plays back and seeks", () => {
  using simulator = Simulator.create(
    { options: { ticks: 150, recordNotes: "a map" }, link, record: true },
    counting,
  );
  assert.ok(simulator.run().ok);
  const recording = simulator.recording(0);
  const { notes, endTick, players, phase } = recording.info;
  assert.deepEqual([notes, endTick, players, phase], ["a map", 150, 2, "finished"]);
  assert.equal(recording.compare(simulator.recording(1)).kind, "nowhere");
  const { figures, events } = recording.readLog();
  assert.ok(figures.some(({ kind, value }) => kind === "rollbacks" && value > 0));
  assert.equal(events[0]?.kind, "started");

  const activities = new Set<string>();
  using playback = Match.play(counting, recording, {
    activity: (activity) => activities.add(activity),
  });
  playback.setSpeed(Infinity);
  playback.setViewer(0, 50);
  let time = 0;
  while (playback.active) playback.update((time += 20_000));
  assert.equal(totalOf(playback), countedBy(2, 150));
  assert.ok(activities.has("step"));
  playback.setSpeed(0);
  playback.seek(40);
  playback.update((time += 20_000));
  playback.seekBy(-3);
  playback.update(time + 20_000);
  assert.equal(totalOf(playback), countedBy(2, 37));

  const damaged = recording.bytes.map((byte, index) => (index === 100 ? ~byte : byte));
  refuses(() => Recording.open(damaged), "badRecording", /./);
  refuses(() => Match.play(counting.with({ name: "other" }), recording), "badRecording", /game/);
});

test("a match gives its recording in blocks, and as a clip", () => {
  using match = alone({}, { ticks: 100, recordBytes: 1 << 18 });
  advance(match, 200);
  assert.equal(Recording.open(match.clip()).info.endTick, 100);
  assert.ok(match.clip(0, { bare: true }).length < match.clip().length);
  assert.equal(Recording.open(match.recorded()).info.cutOff, false);
  refuses(() => match.seek(0), "notAllowed", /./);
});
