import assert from "node:assert/strict";
import { test } from "node:test";
import * as retcon from "retcon";
import { noRotation, vec3 } from "retcon";
import { must, refuses } from "./games.js";

function near(actual: number, expected: number): void {
  assert.ok(Math.abs(actual - expected) < 1e-9, `${actual} is not ${expected}`);
}

test("shapes are cast against shapes and sceneries", () => {
  const [point, path] = [retcon.sphere(vec3(), 0), vec3(10)];
  near(must(retcon.cast(point, path, retcon.capsule(vec3(5, 2), 2, 1))).share, 0.4);
  assert.equal(retcon.cast(point, path, retcon.sphere(vec3(5, 2), 1)), undefined);
  const scenery = new retcon.Scenery([retcon.box(vec3(8), vec3(1, 1, 1), noRotation, 3)]);
  assert.equal(scenery.cast(point, path)?.part, 3);
  refuses(
    () => new retcon.Scenery([retcon.sphere(vec3(NaN), 1)]).cast(point, path),
    "invalidArgument",
    /shape/,
  );
});

test("vectors blend and turn", () => {
  const halfTurn = { x: 0, y: 0, z: 1, w: 0 };
  assert.deepEqual(retcon.lerp(vec3(), vec3(4, 8), 0.25), vec3(1, 2));
  near(retcon.hermite(vec3(), vec3(8), vec3(), vec3(), 1, 0.5).x, 1);
  near(Math.abs(retcon.lerpAngle(3, -3, 0.5)), Math.PI);
  near(retcon.rotated(vec3(2), retcon.slerp(noRotation, halfTurn, 0.5)).y, 2);
  const quarter = retcon.normalised({ x: 0, y: 0, z: 3, w: 3 });
  near(retcon.multiply(quarter, quarter).z, 1);
  near(retcon.rotated(vec3(0, 1), retcon.inverse(quarter)).x, 1);
  assert.equal(retcon.length(retcon.cross(vec3(3), vec3(0, 4))), 12);
  const pose = retcon.predictPose(
    { position: vec3(), rotation: noRotation },
    vec3(2),
    vec3(0, 0, Math.PI),
    1,
  );
  near(pose.position.x + pose.rotation.z, 3);
});

test("a tracker gives each frame's motion, and its breaks", () => {
  const at = (x: number): retcon.Pose => ({ position: vec3(x), rotation: noRotation });
  const tracker = new retcon.Tracker();
  assert.equal(tracker.frame(at(1)).cause, "spawn");
  assert.deepEqual(tracker.frame(at(3)).translation, vec3(2));
  tracker.interrupt("teleport");
  assert.equal(tracker.frame(at(9)).valid, false);
});

test("an extrapolator follows velocity, within its window and its constraint", () => {
  const guess = new retcon.Extrapolator({
    windowMs: 500,
    constrain: (_known, drawn) => vec3(Math.min(drawn.x, 3)),
  });
  const free = new retcon.Extrapolator({ windowMs: 500 });
  for (const each of [guess, free]) each.observe({ velocity: vec3(10) }, 0, 0);
  near(free.at(900_000).position.x, 5);
  near(guess.at(100_000).position.x, 1);
  assert.deepEqual(guess.at(900_000), { position: vec3(3), stale: true });
  refuses(() => guess.observe({}, -1, 0), "outOfOrder", /./);
  guess.reset();
  assert.equal(guess.at(0).stale, true);
});

test("a curve follows its boundary, and refuses keys out of order", () => {
  const keys = [
    { time: 0, value: vec3() },
    { time: 2, value: vec3(4) },
  ];
  assert.equal(new retcon.Curve(keys).at(3).x, 4);
  assert.equal(new retcon.Curve(keys, "pingPong").at(3).x, 2);
  refuses(() => new retcon.Curve([...keys].reverse()), "invalidArgument", /key/);
});

test("random numbers are SplitMix64's, and trigonometry is close to Math's", () => {
  const random = new retcon.Random(0n);
  assert.equal(random.next(), 0xe220a8397b1dcdafn);
  assert.equal(new retcon.Random(random.state).unit(), random.unit());
  assert.deepEqual(
    new Set(Array.from({ length: 50 }, () => random.between(-1, 1))),
    new Set([-1, 0, 1]),
  );
  assert.deepEqual([random.chance(0), random.chance(1)], [false, true]);
  assert.notEqual(new retcon.Random(0n, 1n).next(), new retcon.Random(0n, 2n).next());
  near(retcon.atan2(retcon.sin(1), retcon.cos(1)), 1);
  near(retcon.sin(1), Math.sin(1));
});
