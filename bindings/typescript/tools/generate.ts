// Turns abi.json into the raw layer, so that it cannot drift from the C headers.
//
//   generate ABI_JSON GLOSSARY_JSON TYPESCRIPT_OUT LINKER_OPTIONS_OUT
import { readFileSync, writeFileSync } from "node:fs";

type Member = [name: string, type: string];
interface Signature {
  header: string;
  returns: string;
  parameters: Member[];
}
interface Abi {
  constants: Record<string, number>;
  typedefs: Record<string, string>;
  structs: Record<string, Member[] | null>;
  functions: Record<string, Signature>;
}
type Glossary = Record<string, Record<string, string>>;

/** A C type as wasm32 lays it out, with the names of its TypeScript type and its codec. */
interface Mapped {
  size: number;
  alignment: number;
  type: string;
  codec: string;
}

const nativeHeaders = /^(enet|heap|ice|udp|websocket)\.h$/;
// These block, or are for the driver, or are of no use to JavaScript.
const omitted =
  /^retcon_(fixed_|gate_|version|motion_between|driver_(wait|flush|now|update|transport)|match_(set_)?address|match_report)/;

// The prefix of each enum's constants. Two have none, and go by their first constant.
const enums: Record<string, string> = {
  action: "ACTION_",
  activity: "ACTIVITY_",
  blend: "BLEND_",
  boundary: "BOUNDARY_",
  break: "BREAK_",
  delivery: "DELIVERY_",
  difference_kind: "DIFFERS_",
  display: "DISPLAY_",
  ending: "ENDING_",
  event_kind: "EVENT_",
  field_kind: "KIND_",
  figure_kind: "FIGURE_",
  incident_kind: "INCIDENT_",
  mode: "MODE_",
  moment_kind: "MOMENT_",
  outcome: "OUTCOME_",
  phase: "PHASE_",
  policy: "POLICY_",
  prediction: "PREDICT_",
  preset: "PRESET_",
  refusal: "REFUSAL_",
  scalar: "BOOL",
  shape_kind: "SHAPE_",
  source: "SOURCE_",
  status: "OK",
  task_kind: "TASK_",
  verdict: "VERDICT_",
};

const primitives: Record<string, [size: number, type: string, codec: string]> = {
  bool: [1, "boolean", "bool"],
  uint8_t: [1, "number", "u8"],
  int16_t: [2, "number", "i16"],
  uint16_t: [2, "number", "u16"],
  int32_t: [4, "number", "i32"],
  uint32_t: [4, "number", "u32"],
  size_t: [4, "number", "u32"],
  int64_t: [8, "number", "i53"],
  uint64_t: [8, "bigint", "u64"],
  float: [4, "number", "f32"],
  double: [8, "number", "f64"],
  "const char *": [4, "string", "textPointer"],
};

const [abiPath = "", glossaryPath = "", sourcePath = "", exportsPath = ""] = process.argv.slice(2);
const abi = JSON.parse(readFileSync(abiPath, "utf8")) as Abi;
const glossary = JSON.parse(readFileSync(glossaryPath, "utf8")) as Glossary;
const lines = ["// Generated from abi.json.", 'import * as codec from "./codec.js";'];
const declared = new Map<string, Mapped>();

const bare = (name: string): string => name.replace(/^retcon_/i, "");
const camel = (name: string): string =>
  name.toLowerCase().replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
const pascal = (name: string): string => camel(`_${name}`);
const roundUp = (size: number, step: number): number => Math.ceil(size / step) * step;

/** What the glossary says of a type or of one of its members, if anything. */
function comment(key: string, member = ""): string[] {
  const text = glossary[key]?.[member]?.replace(/(?<=[`.])[a-z_]+(?=`)/g, camel);
  return text ? [`/** ${text} */`] : [];
}

function declareEnum(key: string, start: string): Mapped {
  const name = key === "prediction" ? "Predict" : pascal(key);
  const prefix = start.endsWith("_") ? start : "";
  const all = Object.entries(abi.constants).filter(([each]) => bare(each).startsWith(prefix));
  const rest = prefix ? all : all.slice(all.findIndex(([each]) => bare(each) === start));
  const lowest = rest[0]?.[1] ?? 0;
  const count = rest.findIndex(([, value], index) => value !== lowest + index);
  if (prefix && count >= 0) throw new Error(`the constants of ${key} are not in a row`);
  const words = rest
    .slice(0, count < 0 ? undefined : count)
    .map(([each]) => JSON.stringify(camel(bare(each).slice(prefix.length))));
  lines.push(
    ...comment(key),
    `export type ${name} = ${words.join(" | ")};`,
    `export const ${name} = codec.enumeration<${name}>(${lowest}, [${words.join(", ")}]);`,
  );
  return { size: 4, alignment: 4, type: name, codec: name };
}

function declareStruct(key: string, members: Member[]): Mapped {
  const name = pascal(key);
  let size = 0;
  let alignment = 1;
  const types: string[] = [];
  const places: string[] = [];
  for (const [member, type] of members) {
    const mapped = map(type);
    const offset = roundUp(size, mapped.alignment);
    size = offset + mapped.size;
    alignment = Math.max(alignment, mapped.alignment);
    if (["struct_size", "reserved", "opaque"].includes(member) && type !== "bool") continue;
    types.push(...comment(key, member), `  readonly ${camel(member)}: ${mapped.type};`);
    places.push(`  ${camel(member)}: [${offset}, ${mapped.codec}],`);
  }
  size = roundUp(size, alignment);
  const sized = String(members[0]?.[0] === "struct_size");
  lines.push(...comment(key), `export interface ${name} {`, ...types, "}");
  lines.push(`export const ${name} = codec.struct<${name}>(${size}, ${sized}, {`, ...places, "});");
  return { size, alignment, type: name, codec: name };
}

function map(type: string): Mapped {
  const primitive = primitives[type];
  if (primitive) {
    const [size, name, codec] = primitive;
    return { size, alignment: size, type: name, codec: `codec.${codec}` };
  }
  if (type.includes("*")) return map("uint32_t");
  const [, element, count] = /^(\w+)\[(\d+)\]$/.exec(type) ?? [];
  if (element) {
    const [name, codec] = element === "char" ? ["string", "text"] : ["Uint8Array", "bytes"];
    const alignment = primitives[element]?.[0] ?? 1;
    const size = alignment * Number(count);
    return { size, alignment, type: name, codec: `codec.${codec}(${size})` };
  }
  const [start, members, alias] = [enums[bare(type)], abi.structs[type], abi.typedefs[type]];
  let mapped = declared.get(type);
  if (start) mapped ??= declareEnum(bare(type), start);
  else if (members) mapped ??= declareStruct(bare(type), members);
  else if (alias) mapped ??= map(alias);
  else throw new Error(`abi.json has the unknown type ${type}`);
  declared.set(type, mapped);
  return mapped;
}

// Wasm passes 64 bits as a bigint, and a struct by its address.
function signatureOf(name: string, { returns, parameters }: Signature): string {
  const passed = (type: string): string =>
    /^u?int64_t$/.test(abi.typedefs[type] ?? type) ? "bigint" : "number";
  const list = parameters.map(
    ([each, type]) => `${camel(each)}: ${type === "bool" ? "boolean" : passed(type)}`,
  );
  const givesStruct = Boolean(abi.structs[returns]);
  if (givesStruct) list.unshift("result: number");
  const result = givesStruct || returns === "void" ? "void" : passed(returns);
  return `  readonly ${name}: (${list.join(", ")}) => ${result};`;
}

for (const [name, value] of Object.entries(abi.constants))
  lines.push(`export const ${bare(name)} = ${value};`);
for (const name of Object.keys(enums)) map(`retcon_${name}`);
for (const [name, members] of Object.entries(abi.structs))
  if (members && !/^retcon_(gate|heap|ice|packet)/.test(name)) map(name);

const functions = Object.entries(abi.functions).filter(
  ([name, { header }]) => !nativeHeaders.test(header) && !omitted.test(name),
);
lines.push("export interface Functions {", ...functions.map((each) => signatureOf(...each)), "}");

writeFileSync(sourcePath, `${lines.join("\n")}\n`);
const exported = ["malloc", "free", ...functions.map(([name]) => name)];
writeFileSync(exportsPath, exported.map((name) => `-Wl,--export=${name}\n`).join(""));
