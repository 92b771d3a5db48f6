import assert from "node:assert/strict";
import { test } from "node:test";
import {
  copyOf,
  Driver,
  effect,
  entity,
  type Entity,
  field,
  Game,
  Match,
  noPlayer,
  ray,
  type Step,
  vec3,
  type World,
} from "retcon";
import { check, Simulator } from "retcon/testkit";
import { advance, alone, counting, must, Pad, refuses, Score } from "./games.js";

const thrown = new Error("the game broke");
const isThrown = (error: unknown): boolean => error === thrown;
function explode(): never {
  throw thrown;
}

test("a step's exception reaches the caller, and no callback runs after it", () => {
  const stepped: number[] = [];
  using match = alone({
    step: function brokenStep(_world, { tick }) {
      stepped.push(tick);
      if (tick === 3) throw new Error("no fourth tick");
    },
  });
  assert.throws(
    () => advance(match, 10),
    ({ stack }: Error) => /no fourth tick[^]*brokenStep/.test(stack ?? ""),
  );
  match.update(1e9);
  assert.deepEqual(stepped, [0, 1, 2, 3]);
  assert.equal(match.phase, "failed");
  assert.match(must(match.events().find(({ kind }) => kind === "ended")).message, /no fourth tick/);
});

test("so does that of each other callback", () => {
  const opaque = { capacity: 4, save: () => new Uint8Array(1), load: () => undefined };
  const castingStep = (world: World): unknown => world.now().cast(ray(vec3(), vec3(1)));
  for (const changes of [
    { setup: explode },
    { sample: explode },
    { confirmed: explode },
    { map: explode, step: castingStep },
    { opaque: { ...opaque, save: explode } },
    { opaque, hash: explode },
  ]) {
    assert.throws(() => {
      using match = alone(changes);
      advance(match, 5);
    }, isThrown);
  }
});

test("thousands of exceptions leave the module whole", () => {
  for (let round = 0; round < 2000; ++round)
    assert.throws(
      () => alone({ setup: explode }, { desyncTrailBytes: 0, maxEffects: 1 }),
      isThrown,
    );
  using match = alone();
  advance(match, 5);
  assert.equal(match.phase, "running");
});

test("the simulator and the check pass exceptions on", () => {
  const options = { ticks: 30 };
  using broken = Simulator.create({ options }, counting.with({ step: explode }));
  assert.throws(() => broken.run(), isThrown);
  using hooked = Simulator.create({ options }, counting);
  hooked.afterUpdate(explode);
  assert.throws(() => hooked.run(), isThrown);
  assert.throws(() => Simulator.create({ options }, explode), isThrown);
  assert.throws(() => check(counting.with({ step: explode }), options), isThrown);
});

test("a closed match refuses every call, and so does all that came from it", () => {
  const match = alone();
  advance(match, 2);
  const view = match.view();
  const score = must(view.first(Score));
  const moment = view.now();
  match.close();
  match.close();
  for (const work of [
    () => match.update(),
    () => match.view(),
    () => match.stats(),
    () => match.phase,
    () => match.events(),
  ])
    refuses(work, "outOfOrder", /this match is closed/);
  refuses(() => view.first(Score), "outOfOrder", /this view was kept past its frame/);
  refuses(() => score.total, "outOfOrder", /Score\.total was kept past its frame/);
  refuses(() => moment.cast(ray(vec3(), vec3(1))), "outOfOrder", /this moment/);
});

test("a view lasts one frame and cannot be changed, and a copy lasts", () => {
  using match = alone();
  advance(match, 4);
  const score = must(match.state().first(Score));
  const copy = copyOf(score);
  const loop = match.state().each(Score);
  loop.next();
  refuses(() => Object.assign(score, { total: 1 }), "notAllowed", /Score\.total cannot be changed/);
  advance(match, 5);
  refuses(() => score.total, "outOfOrder", /kept past its frame/);
  refuses(() => loop.next(), "outOfOrder", /kept past its frame/);
  assert.equal(copy.total, 0 + 1 + 2 + 3);
});

test("what a step is given cannot be used after it", () => {
  let kept: { world: World; step: Step<Pad>; score: Entity<Score> } | undefined;
  using match = alone({
    step: (world, step) => (kept = { world, step, score: must(world.first(Score)) }),
  });
  advance(match, 1);
  const { world, step, score } = must(kept);
  refuses(() => world.spawn(Score), "outOfOrder", /this world was kept past its callback/);
  refuses(() => step.input(0), "outOfOrder", /this step was kept past its callback/);
  refuses(() => (score.total = 1), "outOfOrder", /Score\.total was kept past its callback/);
});

test("a despawned entity does not turn into the next in its slot", () => {
  using match = alone({
    setup(world) {
      const first = must(world.spawn(Score));
      assert.ok(world.despawn(first.id));
      world.spawn(Score, { total: 7 });
      refuses(() => (first.total = 1), "outOfOrder", /Score\.total was used after .* despawned/);
      assert.equal(world.find(Score, first.id), undefined);
    },
  });
  assert.equal(match.state().first(Score)?.total, 7);
});

test("a callback cannot update or close what is running it", () => {
  let steps = 0;
  using match: Match<Pad> = alone({
    map: () => void match.view(),
    step() {
      refuses(() => match.update(), "outOfOrder", /update cannot be called from/);
      refuses(() => match.close(), "outOfOrder", /close cannot be called from/);
      ++steps;
    },
  });
  advance(match, 2);
  assert.equal(steps, 2);
  refuses(
    () =>
      match
        .view()
        .now()
        .cast(ray(vec3(), vec3(1))),
    "outOfOrder",
    /a view cannot be made in map/,
  );

  using simulator = Simulator.create({ options: { ticks: 5 } }, counting);
  using driver = new Driver({ start: () => undefined, send: () => assert.fail() });
  simulator.afterUpdate((_machine, simulated) => {
    refuses(() => simulator.close(), "outOfOrder", /cannot run or close its simulator/);
    refuses(() => simulated.update(), "notAllowed", /simulator/);
    refuses(() => simulated.datagrams(), "notAllowed", /datagrams is for the simulator/);
    refuses(() => driver.send(simulated), "notAllowed", /send is for the simulator/);
    refuses(() => simulated.close(), "notAllowed", /simulator/);
  });
  assert.ok(simulator.run().ok);
  const simulated = simulator.match(0);
  simulator.close();
  refuses(() => simulated.stats(), "outOfOrder", /this match is closed/);
  refuses(() => simulator.run(), "outOfOrder", /this simulator is closed/);
});

test("an entity stays valid while the module's memory grows", () => {
  using match = alone();
  advance(match, 4);
  const score = must(match.state().first(Score));
  using large = Match.create(counting, { recordBytes: 64 << 20 });
  assert.ok(large.stats().memoryBytes > 64 << 20);
  assert.equal(score.total, 6);
});

test("an error whose message is no text still fails the match and reaches the caller", () => {
  const odd = Object.assign(new Error(), { message: { code: 7 } });
  using match = alone({
    step() {
      throw odd;
    },
  });
  assert.throws(
    () => advance(match, 2),
    (error) => error === odd,
  );
  match.update(1e9);
  assert.equal(match.phase, "failed");
});

test("an async callback is refused by name", () => {
  const later = (async () => await Promise.resolve(false)) as never;
  for (const name of ["step", "sample", "map"])
    assert.throws(
      () => alone({ [name]: later }),
      new TypeError(`the game's ${name} cannot be async`),
    );

  @entity("spy", { capacity: 1, visible: later })
  class Spy {
    @field("u8") secret = 0;
  }
  assert.throws(() => alone({ entities: [Score, Spy] }), /visible of entity 'spy' cannot be async/);

  const options = { ticks: 5 };
  using simulator = Simulator.create({ options }, counting);
  assert.throws(() => simulator.beforeUpdate(later), /beforeUpdate cannot be async/);
  assert.throws(() => simulator.afterUpdate(later), /afterUpdate cannot be async/);
  assert.throws(() => check(counting, options, { afterUpdate: later }), /cannot be async/);
  assert.throws(() => check(counting, options, { after: explode } as never), /member 'after'/);
});

test("a bigint that does not fit an input is refused", () => {
  class Wide {
    @field("u64") unsigned = 0n;
    @field("i64") signed = 0n;
  }
  using match = Match.create(new Game({ input: Wide, entities: [Score], step: () => undefined }));
  match.setInput({ unsigned: 2n ** 64n - 1n, signed: -(2n ** 63n) });
  for (const input of [{ unsigned: -1n }, { unsigned: 2n ** 64n }, { signed: 2n ** 63n }])
    assert.throws(() => match.setInput(input), /RangeError: Wide\.\w+ must be from/);
});

test("a member that is undefined is as one left out", () => {
  @effect("spark", { perTick: undefined, fadeMs: undefined })
  class Spark {
    @field("u8") size = 0;
  }
  using match = Match.create(
    new Game({
      input: Pad,
      entities: [Score],
      effects: [Spark],
      step: (world) => assert.ok(world.emit(Spark, {}, { player: undefined })),
    }),
    { players: 1 },
  );
  advance(match, 1);
  assert.equal(match.effects()[0]?.cause.player, noPlayer);

  const [first, second] = [0, 1].map(() => {
    using greeter = Match.create(counting, { nonce: undefined });
    greeter.update(0);
    return must(greeter.datagrams()[0]).data;
  });
  assert.notDeepEqual(first, second);
});
