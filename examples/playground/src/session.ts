// The match: a server and two clients in Retcon's simulator, watched in each of their frames.

import { server, type Match, type Pose as SpacePose, type Receipt } from "retcon";
import { Simulator } from "retcon/testkit";
import { SHOOTER, TARGET, type Player } from "./arena.js";
import { Beam, game, Tank, TICK_RATE, type Input } from "./game.js";
import { Meters, SAMPLE_MS } from "./meters.js";
import type { Pilot } from "./pilot.js";
import { distance, type Pose } from "./plane.js";
import { playTarget, Shooter } from "./players.js";
import { remember, type Ruling, type Screen, type Sights } from "./sights.js";

/** Enough for slow motion to be smooth. */
const FRAME_RATE = 180;

export interface Settings {
  readonly roundTripMs: number;
  readonly loss: number;
  readonly prediction: boolean;
  readonly smoothing: boolean;
  readonly compensation: boolean;
}

function linkOf({ roundTripMs, loss }: Settings): Record<"rttMs" | "jitterMs" | "loss", number> {
  return { rttMs: roundTripMs, jitterMs: roundTripMs / 40, loss };
}

function onFloor({ position, rotation }: SpacePose): Pose {
  return { x: position.x, y: position.y, heading: 2 * Math.atan2(rotation.z, rotation.w) };
}

function watch(match: Match<Input>, screen: Screen, atMs: number): void {
  screen.tanks = {};
  for (const { controller, position, heading, turret } of match.view().each(Tank)) {
    screen.tanks[controller as Player] = { ...position, heading, turret };
    if (controller === TARGET) remember(screen.trail, { ...position, atMs });
  }
  for (const { action, value, lateMs } of match.effects()) {
    if (action !== "start" || !(value instanceof Beam)) continue;
    screen.beam = { from: value.from, to: value.to, hits: value.hits, atMs: atMs - lateMs };
  }
}

export class Session {
  readonly sights: Sights = {
    nowMs: 0,
    shooter: { tanks: {}, trail: [] },
    server: { tanks: {}, trail: [] },
    target: { tanks: {}, trail: [] },
    snapshots: [],
    rulings: [],
  };
  readonly meters: Meters;
  private readonly simulator: Simulator<Input>;
  private readonly shooter: Shooter;
  private corrections = 0;
  private nextSampleMs = 0;

  constructor(
    private settings: Settings,
    private readonly pilots: Record<Player, Pilot>,
  ) {
    const simulator = Simulator.create(
      {
        options: {
          mode: "server",
          players: 2,
          tickRate: TICK_RATE,
          snapshotEveryTicks: 4,
          maxPredictionTicks: 60,
        },
        link: linkOf(settings),
        machines: [SHOOTER, TARGET, server].map((id) => ({ id, frameRate: FRAME_RATE })),
      },
      game,
    );
    simulator.afterUpdate((machine, match) => {
      if (machine === SHOOTER) this.shooterFrame(match, simulator.nowMs);
      else if (machine === TARGET) this.targetFrame(match, simulator.nowMs);
      else this.serverFrame(match, simulator.nowMs);
    });
    this.simulator = simulator;
    this.shooter = new Shooter(pilots[SHOOTER]);
    this.meters = new Meters({
      shooter: simulator.match(SHOOTER),
      server: simulator.match(server),
      target: simulator.match(TARGET),
    });
    this.change(settings);
  }

  change(settings: Settings): void {
    const { prediction, smoothing, compensation } = settings;
    if (compensation !== this.settings.compensation) this.meters.forgetShots();
    this.settings = settings;
    this.shooter.compensated = compensation;
    this.simulator.schedule({ kind: "setAllLinks", link: linkOf(settings) });
    for (const client of [SHOOTER, TARGET]) {
      this.simulator.match(client).setAids({ prediction, smoothing });
    }
  }

  advance(ms: number): void {
    const { sights } = this;
    const endMs = sights.nowMs + ms;
    while (sights.nowMs < endMs) {
      sights.nowMs = Math.min(endMs, this.nextSampleMs);
      if (!this.simulator.runUntil(sights.nowMs)) throw new Error("the match has ended");
      if (sights.nowMs < this.nextSampleMs) break;
      this.meters.sample(sights, this.settings.prediction);
      this.nextSampleMs += SAMPLE_MS;
    }
  }

  /** Plays on until the server has judged another shot, if it does within a few laps. */
  advanceToRuling(): void {
    const { sights } = this;
    const [last, endMs] = [sights.rulings.at(-1), sights.nowMs + 15_000];
    while (sights.rulings.at(-1) === last && sights.nowMs < endMs) this.advance(10);
  }

  private shooterFrame(match: Match<Input>, atMs: number): void {
    const { sights, shooter } = this;
    watch(match, sights.shooter, atMs);
    const received = match.state().controlledBy(Tank, TARGET)?.position;
    const before = sights.snapshots.at(-1);
    if (received && (!before || distance(received, before) > 0)) {
      remember(sights.snapshots, { ...received, atMs });
    }
    for (const receipt of match.receipts()) {
      const answer = this.rulingOf(receipt, atMs);
      if (answer) sights.answer = answer;
      shooter.shots.delete(Number(receipt.tag));
    }
    sights.shot = shooter.play(match, sights.shooter, atMs) ?? sights.shot;
  }

  private targetFrame(match: Match<Input>, atMs: number): void {
    watch(match, this.sights.target, atMs);
    const { corrections } = match.stats();
    if (corrections > this.corrections) this.sights.correctedMs = atMs;
    this.corrections = corrections;
    playTarget(match, this.sights.target, this.pilots[TARGET]);
  }

  private serverFrame(match: Match<Input>, atMs: number): void {
    watch(match, this.sights.server, atMs);
    for (const receipt of match.receipts()) {
      const ruling = this.rulingOf(receipt, atMs);
      if (!ruling) continue;
      remember(this.sights.rulings, ruling);
      // One that was on its way when the switch was thrown belongs to the old count.
      if (ruling.shot.compensated === this.settings.compensation) this.meters.count(ruling);
    }
  }

  private rulingOf(receipt: Receipt, atMs: number): Ruling | undefined {
    const shot = this.shooter.shots.get(Number(receipt.tag));
    if (!shot) return undefined;
    const ruling = { atMs, shot, hit: receipt.hit, rewoundMs: receipt.rewoundMs };
    if (receipt.subject === 0n) return ruling;
    const poses = { tested: onFloor(receipt.tested), present: onFloor(receipt.present) };
    return { ...ruling, poses };
  }
}
