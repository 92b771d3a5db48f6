// The live figures, all taken from the matches themselves.

import { server, type Match } from "retcon";
import { TARGET } from "./arena.js";
import { Tank, TICK_RATE } from "./game.js";
import { distance } from "./plane.js";
import { remember, type Ruling, type Sights, type Timed } from "./sights.js";

export const SAMPLE_MS = 50;
const AVERAGED_MS = 1500;

interface Sample extends Timed {
  readonly sentBytes: number;
  readonly loss: number;
  readonly shooterLeadMs: number;
  readonly targetLeadMs: number;
  readonly gapMetres: number;
}

export interface Figures {
  readonly roundTripMs: number;
  readonly loss: number;
  readonly bytesPerSecond: number;
  /** How far ahead of the server each client draws the target. */
  readonly shooterLeadMs: number;
  readonly targetLeadMs: number;
  readonly gapMetres: number;
  readonly corrections: number;
  readonly onTarget: number;
  readonly hits: number;
}

export type Machines = Record<"shooter" | "server" | "target", Match>;

function viewTick(match: Match): number {
  const { tick, fraction } = match.viewTime(Tank);
  return tick + fraction;
}

export class Meters {
  private readonly samples: Sample[] = [];
  private onTarget = 0;
  private hits = 0;

  constructor(private readonly machines: Machines) {}

  sample(sights: Sights, predicts: boolean): void {
    const { machines } = this;
    const [seen, truth] = [sights.shooter.tanks[TARGET], sights.server.tanks[TARGET]];
    if (!seen || !truth) return;
    const { tick, sentBytes } = machines.server.stats();
    const msFrom = (ticks: number): number => (ticks * 1000) / TICK_RATE;
    const behind = (client: Match): number => viewTick(client) - viewTick(machines.server);
    remember(this.samples, {
      atMs: sights.nowMs,
      sentBytes,
      loss: machines.server.linkStats(TARGET)?.loss ?? 0,
      shooterLeadMs: msFrom(behind(machines.shooter)),
      targetLeadMs: msFrom(
        predicts ? machines.target.stats().tick - tick : behind(machines.target),
      ),
      gapMetres: distance(seen, truth),
    });
  }

  count(ruling: Ruling): void {
    if (!ruling.shot.lookedOnTarget) return;
    ++this.onTarget;
    if (ruling.hit) ++this.hits;
  }

  forgetShots(): void {
    this.onTarget = this.hits = 0;
  }

  /** Undefined until the match is under way. */
  read(): Figures | undefined {
    const recent = this.samples.slice(-AVERAGED_MS / SAMPLE_MS);
    const [first, last] = [recent[0], recent.at(-1)];
    if (!first || !last || first === last) return undefined;
    const mean = (key: keyof Sample): number =>
      recent.reduce((sum, sample) => sum + sample[key], 0) / recent.length;
    return {
      roundTripMs: (this.machines.shooter.linkStats(server)?.rttUs ?? 0) / 1000,
      loss: mean("loss"),
      bytesPerSecond: (1000 * (last.sentBytes - first.sentBytes)) / (last.atMs - first.atMs),
      shooterLeadMs: mean("shooterLeadMs"),
      targetLeadMs: mean("targetLeadMs"),
      gapMetres: mean("gapMetres"),
      corrections: this.machines.target.stats().corrections,
      onTarget: this.onTarget,
      hits: this.hits,
    };
  }
}
