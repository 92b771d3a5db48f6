// Tanks drive about, snipe at each other and lob shells. The folders beside this one have the same
// game in other languages, and any of them can play any other.
import { add, box, effect, entity, field, Game, scale, Scenery, vec3 } from "retcon";
import type { EntityId, Projectile, Shot, Step, Vec3, View, World } from "retcon";

export const tickRate = 30;
const grid = 0.001;

export class Input {
  @field("i8", { range: [-1, 1] }) right = 0;
  @field("i8", { range: [-1, 1] }) forward = 0;
  @field("bool", { momentary: true }) lob = false;
}

@entity("tank", {
  capacity: 8,
  preset: "shooter",
  predictionTicks: 8,
  historyTicks: 64,
  hitRadius: 1,
})
export class Tank {
  @field("vec3", { predicted: true, precision: grid, position: true }) position = vec3();
  @field("vec3", { predicted: true, precision: grid }) velocity = vec3();
  @field("i32", { authoritative: true, range: [0, 100] }) hp = 100;
}

@entity("shell", { capacity: 4, predictedSpawns: true })
export class Shell {
  @field("vec3", { precision: grid, position: true }) position = vec3();
  @field("vec3", { precision: grid }) velocity = vec3();
}

@effect("blast")
export class Blast {
  @field("vec3", { precision: grid, incidental: true }) at = vec3();
}

function projectileOf({ position, velocity }: Shell): Projectile {
  const precisions = { positionPrecision: grid, velocityPrecision: grid };
  return { position, velocity, gravity: vec3(0, -10, 0), radius: 0.25, ...precisions };
}

function lobbedFrom(tank: Tank): Shell {
  return { position: add(tank.position, vec3(0, 2, 0)), velocity: vec3(0, 5, 8) };
}

// The forecast: where a shell lobbed now would come down, for an aiming arc.
export function landingPoint(view: View, player: number, tank: Tank): Vec3 | undefined {
  const { points } = view.now(player).forecast(projectileOf(lobbedFrom(tank)), 90);
  return points.at(-1);
}

function damage(world: World, id: EntityId, points: number): void {
  const tank = world.find(Tank, id);
  if (tank) tank.hp = Math.max(0, tank.hp - points);
}

// The hit hook: judged on what the shooter saw, and applied now.
function judge(world: World, shot: Shot): void {
  const receipt = world.seenBy(shot.player).shoot(shot.query);
  if (receipt.hit) damage(world, receipt.entity, 5);
}

function step(world: World, step: Step<Input>): void {
  for (let player = 0; player < step.players; ++player) {
    if (step.joined(player)) world.spawn(Tank, { position: vec3(0, 1, 10 * player) }, player);
    if (step.left(player)) world.despawn(world.controlledBy(Tank, player)?.id ?? 0n);
  }
  for (const shell of world.each(Shell)) {
    const flown = projectileOf(shell);
    const receipt = world.now(shell.controller).fly(flown);
    shell.position = flown.position;
    shell.velocity = flown.velocity;
    if (receipt.verdict === "miss") continue;
    damage(world, receipt.entity, 20);
    world.emit(Blast, { at: flown.position }, { player: shell.controller });
    world.despawn(shell.id);
  }
  for (const tank of world.each(Tank)) {
    const input = step.input(tank.controller);
    if (input.lob) world.spawn(Shell, lobbedFrom(tank), tank.controller);
    tank.velocity = add(scale(tank.velocity, 0.9), vec3(input.right * 0.5, 0, input.forward * 0.5));
    tank.position = add(tank.position, scale(tank.velocity, 1 / tickRate));
  }
}

export const game = new Game({
  name: "tanks",
  input: Input,
  entities: [Tank, Shell],
  effects: [Blast],
  map: new Scenery([box(vec3(0, -1, 0), vec3(1000, 1, 1000))]),
  shot: judge,
  step,
});

// What a player holds at a tick.
export function bot(player: number, tick: number): Input {
  return {
    right: ((Math.floor(tick / 15) + player) % 3) - 1,
    forward: ((Math.floor(tick / 20) + player) % 3) - 1,
    lob: tick % 20 === player,
  };
}
