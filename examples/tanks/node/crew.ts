import { type Match, type Options, ray, subtract, vec3 } from "retcon";
import { type Input, landingPoint, Tank } from "./tanks.js";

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
    const { tick } = match.stats();
    if (!shoots || options.mode !== "server" || !target || tick < this.#nextShot) return;
    this.#nextShot = tick + 15;
    match.shoot(ray(own.position, subtract(target.position, own.position)));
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
