// Shapes and the built-in collider.
import * as abi from "./abi.js";
import { call, check, found } from "./calls.js";
import { u32 } from "./codec.js";
import { scratch, wasm } from "./memory.js";
import { noRotation, vec3 } from "./vector.js";

/** `part` is the game's own name for it, which a contact gives back. */
export function sphere(centre: abi.Vec3, radius: number, part = 0): abi.Shape {
  return { kind: "sphere", part, centre, rotation: noRotation, halfSize: vec3(), radius };
}

/** The centres of its two caps are `halfLength` from its own, along its y axis. */
export function capsule(
  centre: abi.Vec3,
  halfLength: number,
  radius: number,
  rotation = noRotation,
  part = 0,
): abi.Shape {
  return { kind: "capsule", part, centre, rotation, halfSize: vec3(0, halfLength, 0), radius };
}

/** It reaches `halfSize` from its centre, along each of its axes. */
export function box(
  centre: abi.Vec3,
  halfSize: abi.Vec3,
  rotation = noRotation,
  part = 0,
): abi.Shape {
  return { kind: "box", part, centre, rotation, halfSize, radius: 0 };
}

/** The first contact of `moving`, along `path`, with `target`. */
export function cast(
  moving: abi.Shape,
  path: abi.Vec3,
  target: abi.Shape,
): abi.Contact | undefined {
  return found(abi.Contact, (contact) =>
    wasm.retcon_shape_cast(
      abi.Shape.make(moving, "moving"),
      abi.Vec3.make(path, "path"),
      abi.Shape.make(target, "target"),
      contact,
    ),
  );
}

const unreachable = new FinalizationRegistry<number>((tree) => wasm.retcon_scenery_destroy(tree));

/** A map of shapes that never move. Any number of games may share one. */
export class Scenery {
  readonly #shapes: readonly abi.Shape[];
  #tree = 0;

  constructor(shapes: readonly abi.Shape[]) {
    this.#shapes = [...shapes];
  }

  /** The first contact of `moving`, along `path`, with the map. */
  cast(moving: abi.Shape, path: abi.Vec3): abi.Contact | undefined {
    return found(abi.Contact, (contact) =>
      wasm.retcon_scenery_cast(
        this.tree(),
        abi.Shape.make(moving, "moving"),
        abi.Vec3.make(path, "path"),
        contact,
      ),
    );
  }

  /**
   * Built at first use, so that a game can be declared before `init`.
   * @internal
   */
  tree(): number {
    this.#tree ||= call(() => {
      const shapes = abi.Shape.makeAll(this.#shapes, "shapes");
      const made = scratch(4);
      check((error) => wasm.retcon_scenery_create(shapes, this.#shapes.length, 0, made, error));
      unreachable.register(this, u32.read(made));
      return u32.read(made);
    });
    return this.#tree;
  }
}
