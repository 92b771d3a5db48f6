// The parts of display that need no match.
import * as abi from "./abi.js";
import { call, check, filled, listen, pointerTo } from "./calls.js";
import { type Loose, wide } from "./codec.js";
import { copyIn, copyOut, scratch, wasm } from "./memory.js";

const vector = (value: abi.Vec3): number => abi.Vec3.make(value, "a vector");
const pose = (value: abi.Pose): number => abi.Pose.make(value, "a pose");

/** `from` at a share of 0 and `to` at 1. It carries on outside those. */
export function lerp(from: abi.Vec3, to: abi.Vec3, share: number): abi.Vec3 {
  return filled(abi.Vec3, (at) => wasm.retcon_lerp(at, vector(from), vector(to), share));
}

/** The cubic with those velocities, per second, at two ends that are `seconds` apart. */
export function hermite(
  from: abi.Vec3,
  fromVelocity: abi.Vec3,
  to: abi.Vec3,
  toVelocity: abi.Vec3,
  seconds: number,
  share: number,
): abi.Vec3 {
  return filled(abi.Vec3, (at) => {
    wasm.retcon_hermite(
      at,
      vector(from),
      vector(fromVelocity),
      vector(to),
      vector(toVelocity),
      seconds,
      share,
    );
  });
}

/** The shorter way round. */
export function lerpAngle(from: number, to: number, share: number): number {
  return wasm.retcon_lerp_angle(from, to, share);
}

/** At a steady rate along the shortest arc. */
export function slerp(from: abi.Quat, to: abi.Quat, share: number): abi.Quat {
  return filled(abi.Quat, (at) =>
    wasm.retcon_slerp(at, abi.Quat.make(from, "from"), abi.Quat.make(to, "to"), share),
  );
}

/** Where a head or hand will be after `seconds`. */
export function predictPose(
  now: abi.Pose,
  velocity: abi.Vec3,
  angularVelocity: abi.Vec3,
  seconds: number,
): abi.Pose {
  return filled(abi.Pose, (at) => {
    check((error) =>
      wasm.retcon_predict_pose(
        pose(now),
        vector(velocity),
        vector(angularVelocity),
        seconds,
        at,
        error,
      ),
    );
  });
}

/** Follows one thing from frame to frame. */
export class Tracker {
  #state: Uint8Array = new Uint8Array(abi.Tracker.size);

  /** Gives the next frame's motion that cause. */
  interrupt(cause: abi.Break): void {
    this.#change((tracker) =>
      wasm.retcon_tracker_interrupt(tracker, abi.Break.codeOf(cause, "cause")),
    );
  }

  /** Call it once a frame, with the pose that is drawn. */
  frame(drawn: abi.Pose): abi.Motion {
    return filled(abi.Motion, (at) => {
      this.#change((tracker) =>
        check((error) => wasm.retcon_tracker_frame(tracker, pose(drawn), at, error)),
      );
    });
  }

  #change(work: (tracker: number) => void): void {
    call(() => {
      const tracker = copyIn(this.#state, "state");
      work(tracker);
      this.#state = copyOut(tracker, abi.Tracker.size);
    });
  }
}

/** The rules of an extrapolator. */
export interface Extrapolation extends Partial<Omit<abi.Extrapolation, "constrain" | "context">> {
  /** Keeps a guess out of walls and within range. */
  readonly constrain?: (known: abi.Vec3, drawn: abi.Vec3) => abi.Vec3;
}

// All extrapolators share one context, which asks the constraint of whichever is in a call.
let running: Extrapolation["constrain"];
const keeper = listen({
  keep(known: number, drawn: number) {
    const kept = running?.(abi.Vec3.read(known), abi.Vec3.read(drawn));
    abi.Vec3.write(drawn, kept as never, "what constrain returns");
  },
});

/** Carries the newest truth forward. */
export class Extrapolator {
  readonly #constrain: Extrapolation["constrain"];
  #state: Uint8Array;

  constructor({ constrain, ...given }: Extrapolation = {}) {
    this.#constrain = constrain;
    this.#state = call(() => {
      const [rules, state] = [abi.Extrapolation.make(), scratch(abi.Extrapolator.size)];
      wasm.retcon_extrapolation_init(rules, abi.Extrapolation.size);
      abi.Extrapolation.write(
        rules,
        { ...given, context: keeper, constrain: constrain ? pointerTo("keep") : 0 },
        "rules",
      );
      check((error) => wasm.retcon_extrapolator_init(state, rules, error));
      return copyOut(state, abi.Extrapolator.size);
    });
  }

  /** Takes what was true at `truthUs` and is learnt at `nowUs`. Says why the estimate jumps. */
  observe(truth: Partial<abi.Kinematics>, truthUs: number, nowUs: number): abi.Break {
    return this.#use((state) => {
      const [given, cause] = [abi.Kinematics.make(truth, "truth"), scratch(4)];
      check((error) =>
        wasm.retcon_extrapolator_observe(
          state,
          given,
          wide(truthUs, "truthUs"),
          wide(nowUs, "nowUs"),
          cause,
          error,
        ),
      );
      return abi.Break.read(cause);
    });
  }

  /** Forgets the truth, so that the next is shown at once. */
  reset(): void {
    this.#use(wasm.retcon_extrapolator_reset);
  }

  /** Where to draw it. */
  at(nowUs: number): abi.Estimate {
    return this.#use((state) =>
      filled(abi.Estimate, (at) => wasm.retcon_extrapolator_at(at, state, wide(nowUs, "nowUs"))),
    );
  }

  // Its state stays in JavaScript between calls, so there is nothing to close.
  #use<T>(work: (state: number) => T): T {
    const outer = running;
    running = this.#constrain;
    try {
      return call(() => {
        const state = copyIn(this.#state, "state");
        const result = work(state);
        this.#state = copyOut(state, abi.Extrapolator.size);
        return result;
      });
    } finally {
      running = outer;
    }
  }
}

/** A curve's value at one time. */
export interface CurveKey extends Partial<abi.CurveKey> {
  readonly time: number;
  readonly value: abi.Vec3;
}

/** Values at times, with a rule for what lies outside them. */
export class Curve {
  readonly #keys: Uint8Array;
  readonly #rules: Loose<abi.Curve>;

  constructor(
    keys: readonly CurveKey[],
    boundary: abi.Boundary = "clamp",
    blend: abi.Blend = "linear",
  ) {
    this.#keys = call(() =>
      copyOut(abi.CurveKey.makeAll(keys, "keys"), keys.length * abi.CurveKey.size),
    );
    this.#rules = { count: keys.length, boundary, blend };
    call(() => check((error) => wasm.retcon_curve_check(this.#describe(), error)));
  }

  at(time: number): abi.Vec3 {
    return filled(abi.Vec3, (at) =>
      check((error) => wasm.retcon_curve_at(this.#describe(), time, at, error)),
    );
  }

  #describe(): number {
    return abi.Curve.make({ ...this.#rules, keys: copyIn(this.#keys, "keys") }, "curve");
  }
}
