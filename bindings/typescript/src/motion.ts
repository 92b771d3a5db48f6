// The parts of display that need no match. motion.h describes each type and call.
import * as abi from "./abi.js";
import { call, check, filled, forget, listen, pointerTo } from "./calls.js";
import { type Loose, wide } from "./codec.js";
import { copyIn, copyOut, scratch, wasm } from "./memory.js";

const vector = (value: abi.Vec3): number => abi.Vec3.make(value, "a vector");
const pose = (value: abi.Pose): number => abi.Pose.make(value, "a pose");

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

export function motionBetween(
  last: abi.Pose,
  now: abi.Pose,
  cause: abi.Break = "none",
): abi.Motion {
  return filled(abi.Motion, (at) => {
    wasm.retcon_motion_between(at, pose(last), pose(now), abi.Break.codeOf(cause, "cause"));
  });
}

/** Follows one thing from frame to frame. */
export class Tracker {
  #state: Loose<abi.Tracker> = {};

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
      const tracker = abi.Tracker.make(this.#state);
      work(tracker);
      this.#state = abi.Tracker.read(tracker);
    });
  }
}

export interface Extrapolation extends Partial<Omit<abi.Extrapolation, "constrain" | "context">> {
  /** Keeps a guess out of walls and within range. */
  readonly constrain?: (known: abi.Vec3, drawn: abi.Vec3) => abi.Vec3;
}

/** Carries the newest truth forward. */
export class Extrapolator {
  readonly #constrain: Extrapolation["constrain"];
  #state: Uint8Array;

  constructor({ constrain, ...given }: Extrapolation = {}) {
    this.#constrain = constrain;
    this.#state = call(() => {
      const [rules, state] = [abi.Extrapolation.make(), scratch(abi.Extrapolator.size)];
      wasm.retcon_extrapolation_defaults(rules);
      abi.Extrapolation.write(
        rules,
        { ...given, constrain: constrain ? pointerTo("keep") : 0 },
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

  at(nowUs: number): abi.Estimate {
    return this.#use((state) =>
      filled(abi.Estimate, (at) => wasm.retcon_extrapolator_at(at, state, wide(nowUs, "nowUs"))),
    );
  }

  // Its state stays in JavaScript between calls, so there is nothing to close.
  #use<T>(work: (state: number) => T): T {
    const context = listen({
      keep: (known: number, drawn: number) => {
        const kept = this.#constrain?.(abi.Vec3.read(known), abi.Vec3.read(drawn));
        abi.Vec3.write(drawn, kept as never, "what constrain returns");
      },
    });
    try {
      return call(() => {
        const state = copyIn(this.#state, "state");
        abi.Extrapolator.write(state, { rules: { context } }, "state");
        const result = work(state);
        this.#state = copyOut(state, abi.Extrapolator.size);
        return result;
      });
    } finally {
      forget(context);
    }
  }
}

export interface Keyframe extends Partial<abi.Keyframe> {
  readonly time: number;
  readonly value: abi.Vec3;
}

/** Values at times, with a rule for what lies outside them. */
export class Curve {
  readonly #keys: Uint8Array;
  readonly #rules: Loose<abi.Curve>;

  constructor(
    keys: readonly Keyframe[],
    boundary: abi.Boundary = "clamp",
    blend: abi.Blend = "linear",
  ) {
    this.#keys = call(() =>
      copyOut(abi.Keyframe.makeAll(keys, "keys"), keys.length * abi.Keyframe.size),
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
