// Small games, and ways to run them, that several suites share.
import assert from "node:assert/strict";
import {
  type Driver,
  entity,
  field,
  Game,
  type GameDefinition,
  init,
  Match,
  type Options,
  RetconError,
  type Status,
} from "retcon";

await init();

export const link = { rttMs: 100, jitterMs: 10, loss: 0.05 };

export class Pad {
  @field("u8") add = 0;
}

@entity("score", { capacity: 4 })
export class Score {
  @field("i32") total = 0;
}

/** Each player adds to one score, by an amount that changes too often to be guessed. */
export const counting: Game<Pad> = new Game({
  input: Pad,
  entities: [Score],
  setup: (world) => world.spawn(Score),
  sample: (player, tick) => ({ add: (tick * (player + 1)) % 5 }),
  step(world, step) {
    for (let player = 0; player < step.players; ++player)
      must(world.first(Score)).total += step.input(player).add;
  },
});

export function countedBy(players: number, ticks: number): number {
  let total = 0;
  for (let tick = 0; tick < ticks; ++tick)
    for (let player = 0; player < players; ++player) total += (tick * (player + 1)) % 5;
  return total;
}

export function totalOf(match: Match<Pad>): number {
  return must(match.state().first(Score)).total;
}

export function must<T>(value: T | undefined): T {
  assert.notEqual(value, undefined);
  return value as T;
}

export function alone(
  changes: Partial<GameDefinition<Pad>> = {},
  options: Options = {},
): Match<Pad> {
  return Match.create(counting.with(changes), { players: 1, ...options });
}

/** Updates a match that has no others, on a clock of its own, until it has run that many ticks. */
export function advance<Input extends object>(match: Match<Input>, ticks: number): void {
  for (let frame = 0; match.active && match.stats().tick < ticks; ++frame) {
    assert.ok(frame < 10_000, "the match is stuck");
    match.update(frame === 0 && match.phase === "connecting" ? 0 : match.nextUpdateUs);
  }
}

export function refuses(work: () => unknown, status: Status, message: RegExp): void {
  assert.throws(work, (error) => {
    assert.ok(error instanceof RetconError, String(error));
    assert.match(error.message, message);
    assert.equal(error.status, status);
    return true;
  });
}

/** For real time, on however slow a machine. */
export const patient = { timeoutMs: 120_000, connectTimeoutMs: 120_000 };

export async function drive(driver: Driver, match: Match<Pad>): Promise<void> {
  while (match.active) {
    driver.update(match);
    await driver.wait(match);
  }
}
