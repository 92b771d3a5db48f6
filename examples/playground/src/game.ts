// The game: two tanks, one of which has a beam. All three machines run this one step.

import { box, effect, entity, field, Game, ray, Scenery, vec3 } from "retcon";
import type { Entity, Query, World } from "retcon";
import { HULL, LANES, SHOOTER, TARGET, WALLS, type Area } from "./arena.js";
import { along, angleOf, between, capped, clamp, distance, length } from "./plane.js";
import { plus, times, turn, type Point } from "./plane.js";

export const TICK_RATE = 60;
const SPEED = 7;
const GRIP = 0.12;
const SHOVE = 6;
const BARREL = 1;
const RANGE = 18;
/** Without prediction, a player draws its own tank up to this far from the truth. */
const MUZZLE_SLACK = 8;
const ZERO: Point = { x: 0, y: 0 };

export class Input {
  @field("vec2", { range: [-1, 1], precision: 0.02 }) steer = ZERO;
  @field("angle", { precision: 0.01 }) turret = 0;
  @field("bool", { momentary: true, trigger: true }) fire = false;
  /** The ray is in the input, so that the server tests the one that was on screen. */
  @field("vec2", { range: [-50, 50] }) firedFrom = ZERO;
  @field("f64", { range: [-4, 4] }) firedAlong = 0;
  @field("u32") shotNumber = 0;
  /** A real game would not leave this to its players. */
  @field("bool") compensated = false;
}

@entity<Tank>("tank", {
  capacity: 2,
  preset: "shooter",
  interpolationDelayMs: 150,
  fadeMs: 120,
  tolerance: 0.02,
  hitRadius: 1.1,
  // A long run of losses takes a drawn tank further from the truth than the default allows.
  claimTolerance: 3,
  shapes: () => [box(vec3(), vec3(HULL.x, HULL.y, 0.3))],
})
export class Tank {
  @field("vec2", { position: true, precision: 0.002 }) position = ZERO;
  @field("vec2", { rateOf: "position", precision: 0.01 }) velocity = ZERO;
  @field("angle", { orientation: true }) heading = 0;
  @field("angle", { smooth: true }) turret = 0;
}

@effect("beam", { policy: "runOut", slackTicks: 15 })
export class Beam {
  @field("vec2", { incidental: true, precision: 0.01 }) from = ZERO;
  @field("vec2", { incidental: true, precision: 0.01 }) to = ZERO;
  @field("bool", { incidental: true }) hits = false;
}

export function beamFrom(centre: Point, angle: number, shotNumber = 0): Query {
  const [muzzle, path] = [plus(centre, along(angle, BARREL)), along(angle, RANGE)];
  return ray(vec3(muzzle.x, muzzle.y), vec3(path.x, path.y), BigInt(shotNumber));
}

function drive(tank: Tank, input: Input, lane: Area): void {
  const velocity = between(tank.velocity, times(capped(input.steer), SPEED), GRIP);
  const free = plus(tank.position, times(velocity, 1 / TICK_RATE));
  const x = clamp(free.x, lane.left, lane.right);
  const y = clamp(free.y, lane.top, lane.bottom);
  tank.position = { x, y };
  tank.velocity = { x: x === free.x ? velocity.x : 0, y: y === free.y ? velocity.y : 0 };
  tank.turret = input.turret;
  if (length(input.steer) < 0.1) return;
  // It reverses rather than turn right round.
  const ahead = turn(tank.heading, angleOf(input.steer));
  tank.heading += 0.14 * (Math.abs(ahead) < 2.2 ? ahead : turn(Math.PI, ahead));
}

function fire(world: World, shooter: Entity<Tank>, input: Input): void {
  if (distance(input.firedFrom, shooter.position) > MUZZLE_SLACK) return;
  const beam = beamFrom(input.firedFrom, input.firedAlong, input.shotNumber);
  const moment = input.compensated ? world.seenBy(SHOOTER) : world.now(SHOOTER);
  const receipt = moment.shoot(beam);

  const victim = receipt.hit ? world.find(Tank, receipt.entity) : undefined;
  if (victim) victim.velocity = plus(victim.velocity, along(input.firedAlong, SHOVE));

  const from = beam.shape.centre;
  const isStopped = receipt.hit || receipt.verdict === "blocked";
  const to = isStopped ? receipt.contact.point : plus(from, beam.path);
  world.emit(Beam, { from, to, hits: receipt.hit }, { entity: shooter.id, player: SHOOTER });
}

function blockOf({ left, top, right, bottom }: Area): ReturnType<typeof box> {
  const centre = vec3((left + right) / 2, (top + bottom) / 2);
  return box(centre, vec3((right - left) / 2, (bottom - top) / 2, 1));
}

export const game = new Game({
  name: "playground",
  input: Input,
  entities: [Tank],
  effects: [Beam],
  map: new Scenery(WALLS.map(blockOf)),
  step(world, step) {
    for (const player of [SHOOTER, TARGET] as const) {
      const lane = LANES[player];
      if (step.joined(player)) world.spawn(Tank, { position: { x: 7, y: lane.bottom } }, player);
      const tank = world.controlledBy(Tank, player);
      if (!tank) continue;
      const input = step.input(player);
      drive(tank, input, lane);
      if (player === SHOOTER && input.fire) fire(world, tank, input);
    }
  },
});
