import { type Match, type Options, ray, RetconError, subtract, type Vec3, vec3 } from "retcon";
import { type Input, landingPoint, Tank } from "./tanks.js";

/** A shot is refused past the last tick, or while too many are on their way. Then it is just lost. */
export function snipe(match: Match<Input>, from: Vec3, to: Vec3): void {
  try {
    match.shoot(ray(from, subtract(to, from)));
  } catch (error) {
    if (!(error instanceof RetconError)) throw error;
  }
}

/** What a game would do with its screen: aim, and show what happens. */
export class Crew {
  hits = 0;
  blasts = 0;
  landing = vec3();
  #nextShot = 0;

  constructor(
    readonly machine: number,
    readonly options: Options,
  ) {}

  afterUpdate(match: Match<Input>, shoots = true): void {
    this.hits += match.receipts().filter((receipt) => receipt.hit).length;
    this.blasts += match.effects().filter((effect) => effect.action === "confirm").length;

    const { machine: player, options } = this;
    const view = match.view();
    const own = view.controlledBy(Tank, player);
    if (player < 0 || !own || match.phase !== "running") return;
    this.landing = landingPoint(view, player, own) ?? this.landing;
    const target = view.controlledBy(Tank, (player + 1) % (options.players ?? 2));
    if (!shoots || options.mode !== "server" || !target) return;
    const { tick } = match.stats();
    if (tick < this.#nextShot) return;
    this.#nextShot = tick + 15;
    snipe(match, own.position, target.position);
  }

  /** One line of JSON. */
  summary(match: Match<Input>): string {
    const { confirmedTick, confirmedHash } = match.stats();
    return JSON.stringify({
      machine: this.machine,
      finished: match.phase === "finished",
      tick: confirmedTick,
      hash: confirmedHash.toString(16).padStart(16, "0"),
      hits: this.hits,
      blasts: this.blasts,
      landing_z: Number(this.landing.z.toFixed(3)),
    });
  }
}
