import assert from "node:assert/strict";
import { test } from "node:test";
import { copyOf, entity, field, Game, Match, noPlayer, noRotation, type Type, vec3 } from "retcon";
import { advance, alone, counting, must, Pad, refuses, Score } from "./games.js";

const create = (type: Type): unknown => Match.create(new Game({ input: Pad, entities: [type] }));

class Named {
  @field("text", { size: 8 }) name = "nobody";
}

@entity("everything", { capacity: 1 })
class Everything extends Named {
  @field("bool") bool = false;
  @field("i8") i8 = 0;
  @field("f64") f64 = 0;
  @field("u8") u8 = 0;
  @field("i16") i16 = 0;
  @field("u16") u16 = 0;
  @field("i32") i32 = 0;
  @field("u32") u32 = 0;
  @field("i64") i64 = 0n;
  @field("u64") u64 = 0n;
  @field("f32") f32 = 0;
  @field("vec2", { scalar: "f32" }) vec2 = { x: 0, y: 0 };
  @field("vec3") vec3 = vec3();
  @field("angle") angle = 0;
  @field("quaternion") quaternion = noRotation;
  @field("reference") reference = 0n;
  @field("bytes", { size: 3 }) bytes: readonly number[] = [0, 0, 0];
  @field("i16", { count: 2 }) array: readonly number[] = [0, 0];

  greeting(): string {
    return `hello, ${this.name}`;
  }
}

test("every type of field keeps its value, and an entity keeps its class's methods", () => {
  // prettier-ignore
  const values = {
    name: "Zoë", bool: true, i8: -128, f64: 0.1, u8: 255, i16: -32768, u16: 65535, i32: -(2 ** 31),
    u32: 2 ** 32 - 1, i64: -(2n ** 63n), u64: 2n ** 64n - 1n, f32: 0.5, vec2: { x: 1, y: 2 },
    vec3: vec3(3, 4, 5), bytes: [1, 2, 3], array: [-1, 7],
  };
  using match = alone({
    entities: [Everything],
    setup: (world) => world.spawn(Everything),
    step(world) {
      const all = must(world.first(Everything));
      Object.assign(all, values, {
        reference: all.id,
        angle: 2 * Math.PI + 1,
        quaternion: { x: 0, y: 2, z: 0, w: 0 },
      });
    },
  });
  assert.equal(match.state().first(Everything)?.greeting(), "hello, nobody");
  advance(match, 2);
  const all = must(match.state().first(Everything));
  const { angle, quaternion, reference, ...rest } = copyOf(all);
  assert.deepEqual(rest, values);
  assert.ok(all instanceof Everything && copyOf(all) instanceof Everything);
  assert.equal(reference, all.id);
  assert.equal(all.controller, noPlayer);
  assert.ok(Math.abs(angle - 1) < 0.01, "an angle is kept within pi");
  assert.ok(Math.abs(Math.abs(quaternion.y) - 1) < 0.01, "a quaternion is kept at unit length");
});

test("a range clamps, a precision rounds, and a counter wraps", () => {
  @entity("gauge", { capacity: 1 })
  class Gauge {
    @field("i32", { range: [0, 10], name: "fill_level" }) fillLevel = 0;
    @field("f64", { precision: 0.25 }) height = 0;
    @field("u8", { teleports: true }) jumps = 255;
  }
  using match = alone({
    entities: [Gauge],
    setup: (world) => world.spawn(Gauge),
    step(world, { tick }) {
      const gauge = must(world.first(Gauge));
      if (tick === 0) Object.assign(gauge, { fillLevel: 99, height: 1.3, jumps: gauge.jumps + 1 });
    },
  });
  advance(match, 3);
  assert.deepEqual(
    { ...copyOf(must(match.state().first(Gauge))) },
    { fillLevel: 10, height: 1.25, jumps: 0 },
  );
  assert.equal(match.events().find(({ kind }) => kind === "outOfRange")?.field, "fill_level");
});

test("a bad declaration names its field", () => {
  @entity("a", { capacity: 1 })
  class Backwards {
    @field("i32", { range: [5, 1] }) hp = 0;
  }
  @entity("b", { capacity: 1 })
  class Forgetful {
    @field("i32") hp = 0;
    mana = 0;
  }
  @entity("c", { capacity: 1 })
  class Clashing {
    @field("i32") id = 0;
  }
  @entity("d", { capacity: 1 })
  class Misspelt {
    @field("i32", { smoth: true } as object) hp = 0;
  }
  @entity("e", { capacity: 1, preset: "sniper" as never })
  class Unruly {
    @field("i32") hp = 0;
  }
  @entity("f", { capacity: 1 })
  class Sizeless {
    @field("text") motto = "";
  }
  refuses(() => create(Backwards), "invalidGame", /hp/);
  refuses(() => create(Forgetful), "invalidGame", /Forgetful\.mana has no @field/);
  refuses(() => create(Clashing), "invalidGame", /Clashing\.id/);
  refuses(() => create(Pad), "invalidGame", /Pad has no @entity/);
  assert.throws(() => create(Misspelt), /Misspelt\.hp has the unknown member 'smoth'/);
  assert.throws(() => create(Unruly), /entity 'e'\.preset must be one of arcade, shooter/);
  assert.throws(() => create(Sizeless), /the size of Sizeless\.motto/);
  assert.throws(() => counting.with({ stpe: 1 } as never), /unknown member 'stpe'/);
});

test("bad options are named", () => {
  refuses(() => Match.create(counting, { tickRate: 0 }), "invalidOptions", /tick.rate/);
  refuses(
    () => Match.create(counting, { playerMachines: [0] }),
    "invalidOptions",
    /playerMachines/,
  );
  assert.throws(() => Match.create(counting, { players: 1.5 }), /options\.players must be a whole/);
  assert.throws(() => Match.create(counting, { tick_rate: 30 } as never), /'tick_rate'/);
  assert.throws(() => Match.create(undefined as never), /must be a Game/);
});

test("a value of the wrong type or size names its field", () => {
  using match = alone({
    entities: [Everything],
    setup(world) {
      const all = must(world.spawn(Everything));
      assert.throws(() => (all.i32 = "1" as never), /Everything\.i32 must be a number, not "1"/);
      assert.throws(() => (all.name = "12345678"), /Everything\.name holds 7 bytes/);
      assert.throws(() => (all.array = [1]), /Everything\.array must be an array of 2/);
      assert.throws(() => (all.vec3 = { x: 1, y: 2 } as never), /Everything\.vec3\.z/);
      assert.throws(() => Object.assign(all.vec3, { x: 1 }), TypeError);
      assert.throws(() => Object.assign(all, { extra: 1 }), TypeError);
      refuses(() => world.spawn(Score), "invalidArgument", /no entity Score/);
      assert.equal(world.spawn(Everything), undefined);
    },
    sample: undefined,
  });
  assert.throws(
    () => match.setInput({ add: 256 }),
    /Pad\.add must be a whole number from 0 to 255/,
  );
  assert.throws(() => match.setInput({ ad: 1 } as never), /'ad'/);
  refuses(() => match.setInput({ add: 1 }, 3), "invalidArgument", /player/);
});
