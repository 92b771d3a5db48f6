// What each player does in a frame, whether a visitor or a bot has its tank.

import type { Match } from "retcon";
import { SHOOTER, TARGET, type Player } from "./arena.js";
import { isInTheOpen, lap, patrol, steerTo } from "./bots.js";
import { beamFrom, Tank, type Input } from "./game.js";
import type { Pilot } from "./pilot.js";
import { angleOf, minus, type Point } from "./plane.js";
import type { Screen, Shot } from "./sights.js";

const BOT_RELOAD_MS = 1500;
const RELOAD_MS = 250;

function steerBy(pilot: Pilot, at: Point): Point {
  return pilot.goal ? steerTo(pilot.goal, at) : pilot.direction;
}

/** Bots steer by the predicted state, so that they drive alike whatever is switched off. */
function positionOf(match: Match<Input>, player: Player): Point | undefined {
  return match.state().controlledBy(Tank, player)?.position;
}

export function playTarget(match: Match<Input>, screen: Screen, pilot: Pilot): void {
  const [at, drawn] = [positionOf(match, TARGET), screen.tanks[TARGET]];
  if (!at || !drawn) return;
  const steer = pilot.isPlaying ? steerBy(pilot, drawn) : lap(at);
  match.setInput({ steer, turret: drawn.heading });
}

export class Shooter {
  compensated = true;
  /** By number, until their receipts are back. */
  readonly shots = new Map<number, Shot>();
  private fired = 0;
  private firedMs = 0;

  constructor(private readonly pilot: Pilot) {}

  /** Returns the shot, if it fires one. */
  play(match: Match<Input>, screen: Screen, nowMs: number): Shot | undefined {
    const { pilot, compensated } = this;
    const at = positionOf(match, SHOOTER);
    const { [SHOOTER]: self, [TARGET]: seen } = screen.tanks;
    if (!at || !self || !seen) return undefined;

    const trigger = pilot.takeTrigger();
    const pointer = pilot.isPlaying ? pilot.pointer : undefined;
    const aim = trigger === "at the target" ? seen : (trigger ?? pointer ?? seen);
    const turret = angleOf(minus(aim, self));
    const steer = pilot.isPlaying ? pilot.direction : patrol(at, nowMs);
    const waitedMs = nowMs - this.firedMs;
    const looksOnTarget = (): boolean => match.view().now(SHOOTER).cast(beamFrom(self, turret)).hit;
    const fire = pilot.isPlaying
      ? trigger !== undefined && waitedMs > RELOAD_MS
      : waitedMs > BOT_RELOAD_MS && isInTheOpen(seen) && looksOnTarget();
    if (!fire) {
      match.setInput({ steer, turret });
      return undefined;
    }

    const shotNumber = ++this.fired;
    this.firedMs = nowMs;
    const shot = { atMs: nowMs, seen, compensated, lookedOnTarget: looksOnTarget() };
    const ray = { firedFrom: self, firedAlong: turret };
    this.shots.set(shotNumber, shot);
    match.setInput({ steer, turret, fire, ...ray, shotNumber, compensated });
    return shot;
  }
}
