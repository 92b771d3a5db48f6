import * as abi from "./abi.js";
import { call } from "./calls.js";
import * as codec from "./codec.js";
import type { EntityId } from "./entity.js";
import { describeQuery, describeSkip, readReceipt } from "./hits.js";
import type { Forecast, Projectile, Query, Receipt, Skip } from "./hits.js";
import { scratch, wasm } from "./memory.js";
import type { Type } from "./schema.js";
import { vec3 } from "./vector.js";
import type { Place } from "./world.js";

/** A world at one moment, for hit tests. It lasts as that world does. */
export class Moment {
  readonly #place: Place;
  readonly #moment: codec.Loose<abi.Moment>;

  /** @internal */
  constructor(place: Place, moment: codec.Loose<abi.Moment>) {
    this.#place = place;
    this.#moment = moment;
  }

  /** The first thing that the query's shape touches along its path. */
  cast(query: Query): Receipt {
    return this.#test((world, moment, receipt) => {
      wasm.retcon_world_cast(world, moment, describeQuery(query), receipt);
    });
  }

  /** A cast whose receipt both the authority and the shooter get from `Match.receipts`. */
  shoot(query: Query): Receipt {
    return this.#test((world, moment, receipt) => {
      wasm.retcon_world_shoot(world, moment, describeQuery(query), receipt);
    });
  }

  /** A receipt for each entity that the shape overlaps, or one refusal. */
  overlap(shape: abi.Shape, skip: Skip = {}): Receipt[] {
    return this.#ask((world, moment) => {
      const query = describeQuery({ shape, path: vec3(), skip });
      for (let capacity = 16; ;) {
        const first = abi.Receipt.makeAll(Array<object>(capacity).fill({}), "receipts");
        const length = wasm.retcon_world_overlap(world, moment, query, first, capacity);
        if (length <= capacity)
          return Array.from({ length }, (_, index) =>
            readReceipt(first + index * abi.Receipt.size),
          );
        capacity = length;
      }
    });
  }

  /** A copy of an entity as hit tests have it; or why not, which is "none" if it was not there. */
  recall<T extends object>(type: Type<T>, id: EntityId): T | abi.Refusal {
    const { index, schema } = this.#place.session.entities.of(type);
    return this.#ask((world, moment) => {
      const [value, why] = [scratch(schema.size), scratch(4)];
      if (wasm.retcon_world_recall(world, moment, index, codec.big(id, "id"), value, why))
        return schema.read(value) as T;
      return abi.Refusal.read(why);
    });
  }

  /** Moves `projectile` on by one tick. The verdict is "miss" while it is still flying. */
  fly(projectile: Projectile, skip?: Skip): Receipt {
    return this.#move(projectile, (world, moment, flown, receipt) => {
      wasm.retcon_world_fly(world, moment, flown, describeSkip(skip), receipt);
    });
  }

  /** Flies it for each whole tick from this moment to now. */
  catchUp(projectile: Projectile, skip?: Skip, tag = 0n): Receipt {
    return this.#move(projectile, (world, moment, flown, receipt) => {
      wasm.retcon_world_catch_up(
        world,
        moment,
        flown,
        describeSkip(skip),
        codec.big(tag, "tag"),
        receipt,
      );
    });
  }

  /** Its flight for up to `ticks`, if nothing else moves. */
  forecast(projectile: Projectile, ticks: number, skip?: Skip): Forecast {
    let points: abi.Vec3[] = [];
    const end = this.#test((world, moment, receipt) => {
      const first = scratch(codec.whole(ticks, "ticks", 0) * abi.Vec3.size);
      const flown = abi.Projectile.make(projectile, "projectile");
      const skips = describeSkip(skip);
      const length = wasm.retcon_world_forecast(world, moment, flown, skips, first, ticks, receipt);
      points = Array.from({ length }, (_, index) => abi.Vec3.read(first + index * abi.Vec3.size));
    });
    return { points, end };
  }

  #ask<T>(work: (world: number, moment: number) => T): T {
    const { session, world, lease } = this.#place;
    lease.check("this moment");
    session.refuseInCollider("a hit test");
    return call(() => work(world, abi.Moment.make(this.#moment, "moment")));
  }

  #test(work: (world: number, moment: number, receipt: number) => void): Receipt {
    return this.#ask((world, moment) => {
      const receipt = abi.Receipt.make();
      work(world, moment, receipt);
      return readReceipt(receipt);
    });
  }

  #move(
    projectile: Projectile,
    work: (world: number, moment: number, flown: number, receipt: number) => void,
  ): Receipt {
    return this.#test((world, moment, receipt) => {
      const flown = abi.Projectile.make(projectile, "projectile");
      work(world, moment, flown, receipt);
      const { position, velocity, bounces } = abi.Projectile.read(flown);
      Object.assign(projectile, { position, velocity, bounces });
    });
  }
}
