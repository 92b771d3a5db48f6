// The C API's callbacks, in terms of a game's own.
import * as abi from "./abi.js";
import type { Callbacks } from "./calls.js";
import * as codec from "./codec.js";
import { Scenery } from "./collision.js";
import type { Entity } from "./entity.js";
import type { Game } from "./game.js";
import { readShot } from "./hits.js";
import type { Lease } from "./lease.js";
import { checkBytes, copyOut, heap, wasm } from "./memory.js";
import type { Session } from "./session.js";
import { Step } from "./step.js";
import { entityAt, View, World } from "./world.js";

export function fillSave(at: number, bytes: Uint8Array): void {
  checkBytes(bytes, "a save");
  const { data, capacity } = abi.Save.read(at);
  if (bytes.length > capacity)
    throw new RangeError(`a save has ${bytes.length} bytes, and opaque.capacity is ${capacity}`);
  heap().set(bytes, data);
  abi.Save.write(at, { size: bytes.length }, "save");
}

function give(contact: abi.Contact | undefined, at: number): boolean {
  if (contact) abi.Contact.write(at, contact, "contact");
  return Boolean(contact);
}

/** Those that are asked during a hit test or a view, and may make neither. */
function colliderHooks<Input extends object>(session: Session, game: Game<Input>): Callbacks {
  const { map, collider } = game.definition;
  return {
    map(moving: number, path: number, contact: number) {
      if (map instanceof Scenery)
        return wasm.retcon_scenery_cast(map.tree(), moving, path, contact);
      return session.collide(() =>
        give(map?.(abi.Shape.read(moving), abi.Vec3.read(path)), contact),
      );
    },
    collider: (moving: number, path: number, target: number, contact: number) =>
      session.collide(() =>
        give(
          collider?.(abi.Shape.read(moving), abi.Vec3.read(path), abi.Shape.read(target)),
          contact,
        ),
      ),
    constrain: (type: number, known: number, drawn: number) =>
      session.collide(() => {
        const { options, schema } = game.entities.at(type);
        const changed = schema.read(drawn);
        options.constrain?.(schema.read(known), changed);
        schema.write(drawn, changed);
      }),
    shapes: (type: number, entity: number, first: number) =>
      session.collide(() => {
        const { name, options, schema } = game.entities.at(type);
        const shapes = options.shapes?.(schema.read(entity)) ?? [];
        const count = codec.whole(
          shapes.length,
          `the number of shapes of '${name}'`,
          0,
          abi.MAX_SHAPES,
        );
        heap().fill(0, first, first + count * abi.Shape.size);
        shapes.forEach((shape, index) =>
          abi.Shape.write(first + index * abi.Shape.size, shape, "shape"),
        );
        return count;
      }),
  };
}

export function hooksOf<Input extends object>(session: Session, game: Game<Input>): Callbacks {
  const { definition: given, input } = game;
  const change = (world: number, work: (world: World, lease: Lease) => void): unknown =>
    session.lend(true, (lease) => work(new World({ session, world, lease }), lease));
  const look = (world: number, work: (view: View, lease: Lease) => unknown): unknown =>
    session.lend(false, (lease) => work(new View({ session, world, lease }), lease));

  return {
    ...colliderHooks(session, game),
    setup: (at: number, players: number) => change(at, (world) => given.setup?.(world, players)),
    inherit: (at: number, tick: bigint) =>
      change(at, (world) => given.inherit?.(world, Number(tick))),
    shot: (at: number, shot: number) => change(at, (world) => given.shot?.(world, readShot(shot))),
    step: (at: number, step: number) =>
      change(at, (world, lease) => given.step?.(world, new Step(step, input, lease))),
    confirmed: (at: number, step: number, hash: bigint) =>
      look(at, (view, lease) => {
        given.confirmed?.(view, new Step(step, input, lease), BigInt.asUintN(64, hash));
      }),
    received: (at: number, tick: bigint) =>
      look(at, (view) => given.received?.(view, Number(tick))),
    visible: (world: number, player: number, type: number, slot: number) =>
      look(world, (view, lease) => {
        const declared = game.entities.at(type);
        const entity = entityAt({ session, world, lease }, declared, slot) as Entity<object>;
        return Boolean(declared.options.visible?.(view, player, entity));
      }),
    sample: (player: number, tick: bigint, at: number) =>
      session.lend(false, () => input.write(at, given.sample?.(player, Number(tick)) as never)),
    guess: (player: number, _tick: bigint, ageTicks: number, at: number) =>
      session.lend(false, () =>
        input.write(at, given.guess?.(player, input.read(at), ageTicks) as never),
      ),
    save: (at: number) => session.lend(false, () => fillSave(at, given.opaque?.save?.() as never)),
    load: (at: number, size: number) =>
      session.lend(false, () => void given.opaque?.load?.(copyOut(at, size))),
    hash: () => session.lend(false, () => codec.big(given.hash?.() as never, "the game's hash")),
    activity: (code: number) =>
      session.lend(false, () => void session.activity?.(abi.Activity.wordOf(code))),
  };
}
