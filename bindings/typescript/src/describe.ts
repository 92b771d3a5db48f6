// Turns a game and its options into the C API's descriptors, in scratch memory.
import * as abi from "./abi.js";
import { pointerTo } from "./calls.js";
import type { Declared, DeclaredEntity } from "./catalogue.js";
import * as codec from "./codec.js";
import { Scenery } from "./collision.js";
import type { EffectRules, RequestRules } from "./decorators.js";
import { RetconError } from "./error.js";
import { flagsOf } from "./field.js";
import type { Game } from "./game.js";
import { scratch, wasm } from "./memory.js";
import type { Block } from "./region.js";
import type { Schema } from "./schema.js";

type Pointers = "allocator" | "playerMachines" | "awaitedMachines" | "awaitedMachineCount";

/** How a match is set up. The nonce is random unless it is given. */
export interface Options extends Partial<Omit<abi.Options, Pointers>> {
  /** One for each player. Without it, player p is on machine p. */
  readonly playerMachines?: readonly number[];
  /** A server starts once these are connected. */
  readonly awaitedMachines?: readonly number[];
}

function listOf(machines: readonly number[] = [], name: string): number {
  if (machines.length === 0) return 0;
  const at = scratch(4 * machines.length);
  machines.forEach((machine, index) => codec.i32.write(at + 4 * index, machine, name));
  return at;
}

export function describeOptions(options: Options): number {
  const at = abi.Options.make();
  wasm.retcon_options_init(at, abi.Options.size);
  const { playerMachines, awaitedMachines } = options;
  const lists = {
    allocator: undefined,
    playerMachines: listOf(playerMachines, "options.playerMachines"),
    awaitedMachines: listOf(awaitedMachines, "options.awaitedMachines"),
    awaitedMachineCount: awaitedMachines?.length,
  };
  abi.Options.write(at, { ...options, ...lists }, "options");
  if (playerMachines?.length && playerMachines.length !== abi.Options.read(at).players)
    throw new RetconError("invalidOptions", "playerMachines must name one machine for each player");
  return at;
}

function describeStruct({ members, size, type }: Schema): codec.Loose<abi.RequestType> {
  const fields = scratch(members.length * abi.Field.size);
  members.forEach(({ description, offset, label }, index) => {
    abi.Field.write(fields + index * abi.Field.size, { ...description, offset }, label);
  });
  return { name: type.name, size, fields, fieldCount: members.length };
}

function describeEntity({ name, schema, options }: DeclaredEntity): codec.Loose<abi.EntityType> {
  const { capacity, visible, constrain, shapes, ...given } = options;
  for (const [key, callback] of Object.entries({ visible, constrain, shapes }))
    codec.checkCallback(callback, `${key} of entity '${name}'`);
  const rules = abi.Rules.make();
  wasm.retcon_rules_init(rules, abi.Rules.size);
  const asked = { filtered: !!visible, constrained: !!constrain, shaped: !!shapes };
  abi.Rules.write(rules, { ...given, ...asked }, `entity '${name}'`);
  return { ...describeStruct(schema), name, capacity, rules };
}

function describeEffect({
  name,
  schema,
  options,
}: Declared<EffectRules>): codec.Loose<abi.EffectType> {
  const {
    decoration,
    personal,
    predicted,
    fadeMs = abi.AUTO,
    perTick = abi.AUTO,
    ...given
  } = options;
  const flags = flagsOf(
    { decoration, personal, unpredicted: predicted === false },
    {
      decoration: abi.EFFECT_DECORATION,
      personal: abi.EFFECT_PERSONAL,
      unpredicted: abi.EFFECT_UNPREDICTED,
    },
  );
  return { fadeMs, perTick, ...given, ...describeStruct(schema), name, flags };
}

function describeRequest({
  name,
  schema,
  options,
}: Declared<RequestRules>): codec.Loose<abi.RequestType> {
  const { predicted, timeoutMs = abi.AUTO, ...given } = options;
  const flags = predicted === false ? abi.REQUEST_UNPREDICTED : 0;
  return { timeoutMs, ...given, ...describeStruct(schema), name, flags };
}

export function describeGame<Input extends object>(
  game: Game<Input>,
  context: number,
  regions: readonly Block[],
): number {
  const { definition: given, entities, effects, requests } = game;
  const hook = (name: string, callback: unknown): number => {
    if (callback === undefined) return 0;
    if (name !== "map" || !(callback instanceof Scenery))
      codec.checkCallback(callback, `the game's ${name}`);
    return pointerTo(name);
  };
  const input = describeStruct(game.input);
  const description = {
    name: given.name ?? "game",
    version: given.version,
    settings: given.settings,
    inputSize: input.size,
    inputFields: input.fields,
    inputFieldCount: input.fieldCount,
    entityTypes: abi.EntityType.makeAll(entities.all.map(describeEntity), "entities"),
    entityTypeCount: entities.all.length,
    effectTypes: abi.EffectType.makeAll(effects.all.map(describeEffect), "effects"),
    effectTypeCount: effects.all.length,
    requestTypes: abi.RequestType.makeAll(requests.all.map(describeRequest), "requests"),
    requestTypeCount: requests.all.length,
    requestsPerSecond: given.requestsPerSecond,
    regions: abi.Region.makeAll(regions, "regions"),
    regionCount: regions.length,
    opaque: given.opaque !== undefined,
    opaqueCapacity: given.opaque && codec.whole(given.opaque.capacity, "opaque.capacity", 1),
    context,
    setup: hook("setup", given.setup),
    step: hook("step", given.step),
    save: hook("save", given.opaque?.save),
    load: hook("load", given.opaque?.load),
    hash: hook("hash", given.hash),
    sample: hook("sample", given.sample),
    guess: hook("guess", given.guess),
    confirmed: hook("confirmed", given.confirmed),
    received: hook("received", given.received),
    shot: hook("shot", given.shot),
    inherit: hook("inherit", given.inherit),
    visible: pointerTo("visible"),
    constrain: pointerTo("constrain"),
    shapes: pointerTo("shapes"),
    collider: { context, shape: hook("collider", given.collider), map: hook("map", given.map) },
  };
  return abi.Game.make(description, "the game");
}
