import * as abi from "../abi.js";
import { call } from "../calls.js";
import { checkCallback, checkKeys } from "../codec.js";
import { describeOptions, type Options } from "../describe.js";
import { wasm } from "../memory.js";
import { verdictOf } from "./report.js";
import { type GameSource, type Hook, Subject } from "./subject.js";

/** What `check` takes. */
export interface CheckOptions<Input extends object> {
  /** Sets input and makes requests, in place of the game's `sample`. Not in a playback. */
  readonly beforeUpdate?: Hook<Input>;
  /** Carries out tasks, and looks at the result. */
  readonly afterUpdate?: Hook<Input>;
}

/** Whether every step repeated. */
export interface CheckReport {
  readonly ok: boolean;
  /** Why not, as a sentence. */
  readonly problem: string;
  /** Where a step did not repeat. `theirs` is the value that it first gave. */
  readonly difference: abi.Difference | undefined;
}

/**
 * Finds state that a game does not save. It plays `options.ticks` with every player on one machine,
 * and then again under forced rollbacks and in fresh instances.
 */
export function check<Input extends object>(
  game: GameSource<Input>,
  options: Options,
  hooks: CheckOptions<Input> = {},
): CheckReport {
  checkKeys(hooks, { beforeUpdate: true, afterUpdate: true }, "the hooks");
  checkCallback(hooks.beforeUpdate, "beforeUpdate");
  checkCallback(hooks.afterUpdate, "afterUpdate");
  const subject = new Subject(game);
  subject.before = hooks.beforeUpdate;
  subject.after = hooks.afterUpdate;
  try {
    return call(() => {
      const [described, at] = [describeOptions(options), abi.Difference.make()];
      const verdict = verdictOf((error) =>
        wasm.retcon_check(subject.describe(), described, at, error),
      );
      return { ...verdict, difference: verdict.ok ? undefined : abi.Difference.read(at) };
    });
  } finally {
    subject.close();
  }
}
