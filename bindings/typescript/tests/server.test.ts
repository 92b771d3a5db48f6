import assert from "node:assert/strict";
import { test } from "node:test";
import {
  add,
  type Answer,
  box,
  cast,
  entity,
  field,
  Game,
  type GameDefinition,
  type Match,
  type Options,
} from "retcon";
import {
  ray,
  reason,
  reasonText,
  type Receipt,
  request,
  Scenery,
  server,
  sphere,
  subtract,
  vec3,
  type World,
} from "retcon";
import { type Scenario, Simulator } from "retcon/testkit";
import { must, Pad, refuses } from "./games.js";

const head = 7;

@entity("runner", {
  capacity: 4,
  preset: "shooter",
  hitRadius: 1,
  shapes: () => [sphere(vec3(), 0.3, head)],
})
class Runner {
  @field("vec3", { position: true, precision: 0.001 }) position = vec3();
  @field("i32", { authoritative: true }) hp = 100;
  @field("i32", { controllerOnly: true }) secret = 42;
}

@request("heal", { cooldownMs: 5000 })
class Heal {
  @field("u8", { range: [0, 50] }) points = 0;
}

/** Each runner goes along x at 12 m/s, in a lane of its own. */
const running = new Game({
  input: Pad,
  entities: [Runner],
  requests: [Heal],
  sample: () => ({ add: 1 }),
  setup(world, players) {
    for (let player = 0; player < players; ++player)
      world.spawn(Runner, { position: vec3(0, 0, 10 * player) }, player);
  },
  step(world, step) {
    for (const runner of world.each(Runner))
      runner.position = add(runner.position, vec3(0.2 * step.input(runner.controller).add));
    for (const asked of world.requests(Heal)) {
      if (asked.value.points === 13) {
        asked.reject(1);
        continue;
      }
      must(world.controlledBy(Runner, asked.player)).hp += asked.value.points;
      asked.accept();
    }
  },
});

function serve(
  changes: Partial<GameDefinition<Pad>> = {},
  options: Options = {},
  rest: Scenario = {},
): Simulator<Pad> {
  const scenario = {
    options: { mode: "server", ticks: 240, ...options },
    link: { rttMs: 120 },
    ...rest,
  } as const;
  const simulator = Simulator.create(scenario, running.with(changes));
  simulator.runUntil(1500);
  return simulator;
}

const runnerOf = (match: Match<Pad>, player: number): Runner & { id: bigint } =>
  must(match.view().controlledBy(Runner, player));

test("a client is ahead with its own entity and behind with the others, unless its aids are off", () => {
  let received = 0;
  using simulator = serve({ received: (view) => (received += [...view.each(Runner)].length) });
  const [client, host] = [simulator.match(0), simulator.match(server)];
  assert.ok(runnerOf(client, 0).position.x > runnerOf(host, 0).position.x);
  assert.ok(runnerOf(client, 1).position.x < runnerOf(host, 1).position.x - 1);
  assert.deepEqual(
    [0, 1].map((player) => client.appearance(runnerOf(client, player).id)?.source),
    ["simulated", "interpolated"],
  );
  assert.deepEqual([runnerOf(client, 0).secret, runnerOf(client, 1).secret], [42, 0]);
  assert.ok(client.viewTime(Runner).tick < host.stats().tick);
  assert.equal(client.rules(Runner)?.compensationWindowMs, 1500);
  assert.equal(client.congested, false);
  assert.ok(received > 0);
  client.setAids({ prediction: false });
  simulator.runUntil(2500);
  assert.ok(runnerOf(client, 0).position.x < runnerOf(host, 0).position.x);
});

test("a misprediction is corrected and counted by field", () => {
  const shoved = running.with({ step: (world) => (must(world.first(Runner)).position = vec3(5)) });
  using simulator = Simulator.create({ options: { mode: "server", ticks: 60 } }, (machine) =>
    machine === server ? shoved : running,
  );
  simulator.run();
  const [worst] = simulator.match(0).fieldStats();
  assert.equal(worst?.field, "position");
  assert.ok(worst.corrections > 0 && simulator.match(0).stats().corrections > 0);
});

test("a shot hits what its shooter saw, which has since moved on", () => {
  const judged: Record<string, unknown> = {};
  using simulator = serve({
    shot(world, { player, query }) {
      const seen = world.seenBy(player);
      const receipt = seen.shoot(query);
      const target = must(world.find(Runner, receipt.entity));
      target.hp -= 10;
      judged.now = world.now(player).cast(query).verdict;
      const recalled = seen.recall(Runner, target.id);
      judged.recalled = recalled instanceof Runner && recalled.position;
      judged.near = seen.overlap(sphere(receipt.contact.point, 0.1)).map(({ entity }) => entity);
      assert.equal(world.at({ tick: 1e6, fraction: 0 }).recall(Runner, target.id), "inFuture");
      assert.equal(seen.recall(Runner, 999n), "none");
    },
  });
  const client = simulator.match(0);
  const [from, { position: to, id }] = [runnerOf(client, 0).position, runnerOf(client, 1)];
  client.shoot(ray(from, subtract(to, from), 2n ** 63n));
  const receipts: Receipt[] = [];
  simulator.afterUpdate((machine, match) => machine === 0 && receipts.push(...match.receipts()));
  assert.ok(simulator.run().ok);
  assert.deepEqual(
    receipts.map(({ hit, entity, tag, contact, capped }) => [
      hit,
      entity,
      tag,
      contact.part,
      capped,
    ]),
    [[true, id, 2n ** 63n, head, false]],
  );
  assert.deepEqual(judged, { now: "miss", recalled: to, near: [id] });
  assert.equal(runnerOf(simulator.match(1), 1).hp, 90);
});

test("a forecast ends where the projectile does, over a scenery or the game's own map", () => {
  const ground = box(vec3(0, -6, 0), vec3(1000, 1, 1000));
  const maps: GameDefinition<Pad>["map"][] = [
    new Scenery([ground]),
    (moving, path) => cast(moving, path, ground),
  ];
  for (const map of maps) {
    using simulator = serve({ map, collider: () => undefined });
    const now = simulator.match(0).view().now();
    const shell = {
      position: vec3(0, 0, -20),
      velocity: vec3(3, 4, 0),
      gravity: vec3(0, -10, 0),
      bounces: 1,
      restitution: 0.5,
    };
    const { points, end } = now.forecast(shell, 600);
    let ticks = 1;
    while (now.fly(shell).verdict === "miss") ++ticks;
    assert.deepEqual(
      [points.length, points.at(-1), end.verdict, shell.bounces],
      [ticks, shell.position, "blocked", 0],
    );
    const down = ray(add(runnerOf(simulator.match(0), 1).position, vec3(0, 2)), vec3(0, -20));
    assert.equal(now.cast(down).verdict, "blocked", "the game's collider touches no entity");
    assert.equal(now.cast({ ...down, skip: { map: true } }).verdict, "miss");
  }
});

test("a projectile catches up from what its shooter saw", () => {
  let flown = 0;
  using simulator = serve({
    shot(world, { player }) {
      const shell = { position: vec3(0, 50), velocity: vec3(10) };
      world.seenBy(player).catchUp(shell);
      flown = shell.position.x;
    },
  });
  simulator.match(0).view();
  simulator.match(0).shoot(ray(vec3(), vec3(1)));
  simulator.run();
  assert.ok(flown > 1.2, "for over a round trip");
});

test("an overlap gives every entity, however many", () => {
  @entity("pebble", { capacity: 50, hitRadius: 1 })
  class Pebble {
    @field("vec3", { position: true }) position = vec3();
  }
  const setup = (world: World): unknown => Array.from({ length: 50 }, () => world.spawn(Pebble));
  using simulator = serve({ entities: [Pebble], setup, step: () => undefined });
  const found = simulator.match(server).state().now().overlap(sphere(vec3(), 1));
  assert.equal(new Set(found.map(({ entity }) => entity)).size, 50);
});

test("requests are accepted, rejected and cooled down", () => {
  using simulator = serve();
  const client = simulator.match(0);
  assert.ok(client.readiness(Heal).ready);
  refuses(() => client.request(Heal, { points: 51 }), "invalidArgument", /points/);
  const ids = [13, 20, 30].map((points) => client.request(Heal, { points }));
  assert.equal(client.readiness(Heal).pending, 3);
  assert.equal(client.answer(must(ids[0]))?.outcome, "pending");
  simulator.runUntil(2500);
  const brief = ({ id, outcome, reason, value }: Answer): unknown => [
    ids.indexOf(id),
    outcome,
    reason,
    value instanceof Heal && value.points,
  ];
  assert.deepEqual(client.answers().map(brief), [
    [0, "rejected", 1, 13],
    [1, "accepted", 0, 20],
    [2, "rejected", reason.coolingDown, 30],
  ]);
  assert.match(reasonText(reason.coolingDown), /cool/);
  assert.ok(client.readiness(Heal).waitMs > 3000);
  assert.equal(runnerOf(client, 0).hp, 120);
});

test("messages arrive, and only the server may kick or set a budget", () => {
  using simulator = serve();
  const [client, host] = [simulator.match(1), simulator.match(server)];
  const data = Uint8Array.from({ length: 5000 }, (_, index) => index);
  client.send(server, data);
  host.send(1, Uint8Array.of(9), "unreliable");
  host.setBudget(0, 20_000);
  simulator.runUntil(2500);
  assert.deepEqual(host.messages(), [{ from: 1, delivery: "reliable", data }]);
  assert.deepEqual(client.messages(), [
    { from: server, delivery: "unreliable", data: Uint8Array.of(9) },
  ]);
  refuses(() => client.kick(0), "notAllowed", /server/);
  host.kick(1);
  simulator.run();
  assert.equal(client.phase, "dropped");
});

test("a filter hides entities, a delegate edits its own, and a constraint holds a guess", () => {
  @entity("prop", {
    capacity: 2,
    delegable: true,
    visible: (_view, player, prop) => player === prop.controller,
  })
  class Prop {
    @field("i32") height = 0;
  }
  @entity("ball", {
    capacity: 1,
    preset: "observer",
    display: "extrapolate",
    constrain: (_known: Readonly<Ball>, drawn: Ball) =>
      (drawn.position = { ...drawn.position, y: 3 }),
  })
  class Ball {
    @field("vec3", { position: true }) position = vec3();
  }
  using simulator = serve({
    entities: [Prop, Ball],
    setup: (world) => [world.spawn(Prop), world.spawn(Prop), world.spawn(Ball)],
    step(world, { tick }) {
      const [first, second] = world.each(Prop);
      if (tick === 5 && first && second)
        assert.ok(world.delegate(first.id, 0) && world.setController(second.id, 1));
      for (const ball of world.each(Ball)) ball.position = vec3(tick / 10);
    },
  });
  const client = simulator.match(0);
  const props = [...client.view().each(Prop)];
  assert.deepEqual(
    props.map(({ controller, delegated }) => [controller, delegated]),
    [[0, true]],
  );
  const held = must(client.edit(Prop, must(props[0]).id));
  held.height = 8;
  simulator.runUntil(2000);
  refuses(() => (held.height = 9), "outOfOrder", /kept past its frame/);
  assert.equal(simulator.match(server).state().first(Prop)?.height, 8);
  simulator.schedule({ kind: "cut", machine: server, to: 0 });
  simulator.runUntil(2400);
  assert.equal(client.view().first(Ball)?.position.y, 3);
});

test("a client takes over from a server that has gone", () => {
  let heirs = 0;
  using simulator = serve(
    { inherit: (world) => (must(world.first(Runner)).hp = ++heirs) },
    { hostMigration: true, timeoutMs: 500, ticks: 300 },
    { incidents: [{ atMs: 2000, kind: "kill", machine: server }] },
  );
  simulator.run();
  assert.deepEqual(
    [0, 1].map((machine) => runnerOf(simulator.match(machine), 0).hp),
    [1, 1],
  );
  assert.equal(simulator.match(1).phase, "finished");
});
