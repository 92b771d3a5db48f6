import * as abi from "./abi.js";
import { fillSave } from "./hooks.js";
import type { Lease } from "./lease.js";
import { copyOut } from "./memory.js";
import type { Schema } from "./schema.js";
import type { Session } from "./session.js";
import { Step } from "./step.js";
import { World } from "./world.js";

/** Something for a game without a `step` to do. It lasts until the next is taken. */
export type Task<Input extends object> = { readonly tick: number } & (
  | { readonly kind: "save"; save(bytes: Uint8Array): void }
  | { readonly kind: "load"; readonly data: Uint8Array }
  | {
      readonly kind: "step";
      readonly world: World;
      readonly step: Step<Input>;
      /** The tick has run before, so its picture and sound can be skipped. */
      readonly replay: boolean;
    }
);

export function readTask<Input extends object>(
  at: number,
  session: Session,
  input: Schema<Input>,
  lease: Lease,
): Task<Input> {
  const { kind, tick, save, world, step, replay } = abi.Task.read(at);
  switch (kind) {
    case "save":
      return {
        kind,
        tick,
        save(bytes) {
          lease.check("this task");
          fillSave(save, bytes);
        },
      };
    case "load": {
      const { data, size } = abi.Save.read(save);
      return { kind, tick, data: copyOut(data, size) };
    }
    case "step":
      return {
        kind,
        tick,
        replay,
        world: new World({ session, world, lease }),
        step: new Step(step, input, lease),
      };
  }
}
