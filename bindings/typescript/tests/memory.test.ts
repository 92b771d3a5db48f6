// The module has 16 MiB here, as on a device that has no more to give.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";
import { Driver, Match, RetconError } from "retcon";
import { check, Simulator } from "retcon/testkit";

setFlagsFromString("--wasm-max-mem-pages=256");
const { alone, countedBy, counting, link, refuses, totalOf } = await import("./games.js");

const newDriver = (): Driver => new Driver({ start: () => undefined, send: () => undefined });

/** Runs `work` with less room left than one driver takes. */
function whenFull(work: () => void): void {
  const hoard: Disposable[] = [];
  try {
    const fill = (): never => {
      for (;;) hoard.push(newDriver());
    };
    refuses(fill, "outOfMemory", /./);
    work();
  } finally {
    for (const each of hoard) each[Symbol.dispose]();
  }
}

function assertWhole(): void {
  using simulator = Simulator.create({ options: { ticks: 30 }, link }, counting);
  assert.ok(simulator.run().ok);
  assert.equal(totalOf(simulator.match(0)), countedBy(2, 30));
}

test("whatever is made without room is refused, however often", () => {
  whenFull(() => {
    refuses(() => alone({}, { recordBytes: 1 << 20 }), "outOfMemory", /./);
    refuses(() => check(counting, { ticks: 30 }), "outOfMemory", /./);
    // More than the module's stack would hold, if each left its frames there.
    for (let round = 0; round < 20_000; ++round) assert.throws(newDriver, RetconError);
  });
  assertWhole();
});

test("a driver that has no room to hold a packet says so, and plays on once it has", () => {
  let sent = 0;
  using driver = new Driver({ start: () => undefined, send: () => ++sent });
  using match = Match.create(counting, { connectTimeoutMs: 0 });
  driver.addPeer(1, "nobody");
  driver.impair({ rttMs: 60_000 });
  let time = 0;
  const greet = (): void => {
    match.update((time += 1e6));
    driver.send(match);
  };
  whenFull(() =>
    refuses(
      () => {
        for (let round = 0; round < 4000; ++round) greet();
      },
      "outOfMemory",
      /has run out of memory/,
    ),
  );
  driver.impair({});
  greet();
  assert.ok(sent > 0);
  assertWhole();
});

test("a simulator that runs out of room stops, and can be closed", () => {
  using simulator = Simulator.create(
    { options: { ticks: 1e6, recordBytes: 1 << 16 }, link, record: true },
    counting,
  );
  whenFull(() => refuses(() => simulator.run(), "outOfMemory", /has run out of memory/));
  refuses(() => simulator.runUntil(1e9), "outOfMemory", /has run out of memory/);
  const match = simulator.match(0);
  simulator.close();
  refuses(() => match.stats(), "outOfOrder", /this match is closed/);
  assertWhole();
});
