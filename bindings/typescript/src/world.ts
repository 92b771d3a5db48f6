// What a step works on, and what a frame draws.
import * as abi from "./abi.js";
import { filled } from "./calls.js";
import type { DeclaredEntity } from "./catalogue.js";
import * as codec from "./codec.js";
import type { Entity, EntityId } from "./entity.js";
import { RetconError } from "./error.js";
import type { Receipt } from "./hits.js";
import type { Lease } from "./lease.js";
import { heap, scoped, wasm } from "./memory.js";
import { Moment } from "./moment.js";
import { Region } from "./region.js";
import { Request } from "./requests.js";
import type { Schema, Type } from "./schema.js";
import type { Session } from "./session.js";

/** A retcon_world, and the right to use it. */
export interface Place {
  readonly session: Session;
  readonly world: number;
  readonly lease: Lease;
}

function tableOf({ world, lease }: Place, { index }: DeclaredEntity): abi.Entities {
  lease.check(lease.writable ? "this world" : "this view");
  return filled(abi.Entities, (table) => wasm.retcon_world_entities(table, world, index));
}

export function entityAt(
  place: Place,
  declared: DeclaredEntity,
  slot: number,
  { data, slots } = tableOf(place, declared),
): object {
  const { Live, schema } = declared;
  return new Live(place.lease, data + slot * schema.size, slots + slot * abi.Slot.size);
}

/** Entities that can be read. It lasts for its callback, or until the match's next update. */
export class View {
  /** @internal */
  protected readonly place: Place;

  /** @internal */
  constructor(place: Place) {
    this.place = place;
  }

  /** In slot order. A loop over them may spawn and despawn. */
  *each<T extends object>(type: Type<T>): IterableIterator<Readonly<Entity<T>>> {
    const declared = this.place.session.entities.of(type);
    const table = tableOf(this.place, declared);
    for (let slot = 0; slot < table.count; ++slot) {
      if (codec.u64.read(table.slots + slot * abi.Slot.size + abi.Slot.offsets.entity) !== 0n)
        yield entityAt(this.place, declared, slot, table) as Entity<T>;
      this.place.lease.check("this loop over entities");
    }
  }

  /** Undefined if it is gone, or of another type. */
  find<T extends object>(type: Type<T>, id: EntityId): Readonly<Entity<T>> | undefined {
    const declared = this.place.session.entities.of(type);
    const table = tableOf(this.place, declared);
    const slot = wasm.retcon_world_find(this.place.world, declared.index, codec.big(id, "id"));
    return slot < 0 ? undefined : (entityAt(this.place, declared, slot, table) as Entity<T>);
  }

  /** For types of which there is one, such as a score board. */
  first<T extends object>(type: Type<T>): Readonly<Entity<T>> | undefined {
    const [entity] = this.each(type);
    return entity;
  }

  /** The first that `player` controls. */
  controlledBy<T extends object>(type: Type<T>, player: number): Readonly<Entity<T>> | undefined {
    for (const entity of this.each(type)) if (entity.controller === player) return entity;
    return undefined;
  }

  /** What a shot has hit, if that is of this type. Undefined if it missed or was blocked. */
  victim<T extends object>(type: Type<T>, receipt: Receipt): Readonly<Entity<T>> | undefined {
    return this.find(type, receipt.hit ? receipt.entity : 0n);
  }

  /** Regions are as the newest step left them, even in a view. */
  region(name: string): Region {
    const block = this.place.session.regions.find((each) => each.name === name);
    if (!block) throw new RetconError("invalidArgument", `the game has no region '${name}'`);
    return new Region(block, this.place.lease);
  }

  /** For hit tests on this world as it is. They never touch what `player` controls. */
  now(player: number = abi.NO_PLAYER): Moment {
    return new Moment(this.place, { kind: "now", player });
  }

  /** As that player saw it when it pulled a trigger or fired a shot. */
  seenBy(player: number): Moment {
    return new Moment(this.place, { kind: "seen", player });
  }

  /** On a server, as it was. */
  at(time: abi.ViewTime, player: number = abi.NO_PLAYER): Moment {
    return new Moment(this.place, { kind: "past", player, time });
  }
}

/** Entities that can be changed. It lasts for its callback. */
export class World extends View {
  declare each: <T extends object>(type: Type<T>) => IterableIterator<Entity<T>>;
  declare find: <T extends object>(type: Type<T>, id: EntityId) => Entity<T> | undefined;
  declare first: <T extends object>(type: Type<T>) => Entity<T> | undefined;
  declare controlledBy: <T extends object>(type: Type<T>, player: number) => Entity<T> | undefined;
  declare victim: <T extends object>(type: Type<T>, receipt: Receipt) => Entity<T> | undefined;

  /** Gives undefined when the type is at its capacity, or there is no such player. */
  spawn<T extends object>(
    type: Type<T>,
    values: Partial<NoInfer<T>> = {},
    controller: number = abi.NO_PLAYER,
  ): Entity<T> | undefined {
    const declared = this.place.session.entities.of(type);
    const { index, schema } = declared;
    return scoped(() => {
      const given = schema.make(values);
      const slot = wasm.retcon_world_spawn(
        this.#world(),
        index,
        codec.whole(controller, "controller"),
      );
      if (slot < 0) return undefined;
      const table = tableOf(this.place, declared);
      heap().copyWithin(table.data + slot * schema.size, given, given + schema.size);
      return entityAt(this.place, declared, slot, table) as Entity<T>;
    });
  }

  /** False if it was gone already. */
  despawn(id: EntityId): boolean {
    return wasm.retcon_world_despawn(this.#world(), codec.big(id, "id")) !== 0;
  }

  /** Gives an entity to a player, or to `noPlayer`. The server is then its authority. */
  setController(id: EntityId, player: number): boolean {
    return this.#hand(id, player, false);
  }

  /** Gives an entity to a player, whose machine then decides its predicted fields. */
  delegate(id: EntityId, player: number): boolean {
    return this.#hand(id, player, true);
  }

  /** False if this tick has had as many as the effect's rules allow. */
  emit<T extends object>(
    type: Type<T>,
    values: Partial<NoInfer<T>> = {},
    cause: Partial<abi.Cause> = {},
  ): boolean {
    const { index, schema } = this.place.session.effects.of(type);
    return scoped(() => {
      const by = abi.Cause.make({ ...cause, player: cause.player ?? abi.NO_PLAYER }, "cause");
      return wasm.retcon_world_emit(this.#world(), index, schema.make(values), by) !== 0;
    });
  }

  /** This tick's. One that the step neither accepts nor rejects is rejected. */
  requests<T extends object>(type: Type<T>): Request<T>[] {
    const { index, schema } = this.place.session.requests.of(type);
    const all: Request<T>[] = [];
    for (let next = 0, at; (at = wasm.retcon_world_request(this.#world(), next)); ++next) {
      if (codec.u32.read(at + abi.Request.offsets.type) === index)
        all.push(new Request(at, schema as Schema<T>, this.place.lease));
    }
    return all;
  }

  #world(): number {
    this.place.lease.checkWrite("this world");
    return this.place.world;
  }

  #hand(id: EntityId, player: number, delegated: boolean): boolean {
    const to = codec.whole(player, "player");
    return (
      wasm.retcon_world_set_controller(this.#world(), codec.big(id, "id"), to, delegated) !== 0
    );
  }
}
