// The decorator that declares one member of an input, entity, effect or request.
import * as abi from "./abi.js";
import * as codec from "./codec.js";
import type { Vec2 } from "./vector.js";

/** What each type of field holds. */
export interface FieldTypes {
  bool: boolean;
  i8: number;
  u8: number;
  i16: number;
  u16: number;
  i32: number;
  u32: number;
  i64: bigint;
  u64: bigint;
  f32: number;
  f64: number;
  vec2: Vec2;
  vec3: abi.Vec3;
  /** In radians, kept within ±π. */
  angle: number;
  quaternion: abi.Quat;
  /** An entity's id. */
  reference: bigint;
  /** Up to `size - 1` bytes of UTF-8. */
  text: string;
  /** `size` of them. */
  bytes: readonly number[];
}

const flags = {
  momentary: abi.FIELD_MOMENTARY,
  trigger: abi.FIELD_TRIGGER,
  predicted: abi.FIELD_PREDICTED,
  authoritative: abi.FIELD_AUTHORITATIVE,
  consensus: abi.FIELD_CONSENSUS,
  controllerOnly: abi.FIELD_CONTROLLER_ONLY,
  position: abi.FIELD_POSITION,
  orientation: abi.FIELD_ORIENTATION,
  smooth: abi.FIELD_SMOOTH,
  teleports: abi.FIELD_TELEPORTS,
  rewindable: abi.FIELD_REWINDABLE,
  life: abi.FIELD_LIFE,
  shield: abi.FIELD_SHIELD,
  evasion: abi.FIELD_EVASION,
  incidental: abi.FIELD_INCIDENTAL,
};

/** What `@field` takes. */
export interface FieldOptions {
  /** An input that means "just now", such as a tap: no guess or gap repeats it. */
  readonly momentary?: boolean;
  /** An input that, while not zero, says what its player sees: for `seenBy`. */
  readonly trigger?: boolean;
  /** A client steps it ahead of the server, as is usual in a predicted type. */
  readonly predicted?: boolean;
  /** A client sees it as last received, whatever its step writes. */
  readonly authoritative?: boolean;
  /** Authoritative, never blended, and changes together with all such fields. */
  readonly consensus?: boolean;
  /** No other client is sent it. */
  readonly controllerOnly?: boolean;
  /** It places the entity, and is smooth and rewindable. */
  readonly position?: boolean;
  /** It turns the entity, and is smooth and rewindable. */
  readonly orientation?: boolean;
  /** A view blends it. Any other field changes in one step. */
  readonly smooth?: boolean;
  /** A counter: add one for each jump, and nothing glides across that. */
  readonly teleports?: boolean;
  /** A hit test sees it as the shooter did. */
  readonly rewindable?: boolean;
  /** A counter of respawns: a shot at one life cannot touch the next. */
  readonly life?: boolean;
  /** While it is not zero now, the entity blocks shots. */
  readonly shield?: boolean;
  /** While it is not zero now, shots pass through. */
  readonly evasion?: boolean;
  /** Of an effect, which is the same effect whatever this holds. */
  readonly incidental?: boolean;
  /** In place of the member's own, to agree with a game in another language. */
  readonly name?: string;
  /** After each step, a value outside is clamped and reported. */
  readonly range?: readonly [low: number, high: number];
  /** After each step, a float is rounded to this. */
  readonly precision?: number;
  /** In place of the entity's. */
  readonly tolerance?: number;
  /** In place of the entity's. */
  readonly snapThreshold?: number;
  /** The name of the field that this one changes, per second. */
  readonly rateOf?: string;
  /** Of a vector, angle or quaternion, in place of f64. */
  readonly scalar?: "f32" | "f64";
  /** In bytes, of text or bytes. */
  readonly size?: number;
}

export interface Declared {
  readonly key: string;
  readonly type: keyof FieldTypes;
  readonly options: FieldOptions & { readonly count?: number };
}

export interface Shaped {
  readonly codec: codec.Codec<unknown>;
  readonly alignment: number;
  readonly description: codec.Loose<abi.Field>;
}

type FieldDecorator<Value> = <Member extends Value>(
  target: undefined,
  context: ClassFieldDecoratorContext<unknown, Member>,
) => (initial: Member) => Member;

let collected: Declared[] | undefined;

/**
 * Declares a member. With `count` it is an array. Vectors and arrays are read as frozen copies, so
 * assign a whole one.
 */
export function field<Type extends keyof FieldTypes>(
  type: Type,
  options: FieldOptions & { readonly count: number },
): FieldDecorator<readonly FieldTypes[Type][]>;
export function field<Type extends keyof FieldTypes>(
  type: Type,
  options?: FieldOptions,
): FieldDecorator<FieldTypes[Type]>;
export function field(type: keyof FieldTypes, options: FieldOptions = {}): FieldDecorator<unknown> {
  return (_target, context) => {
    const { kind, name: key } = context as Partial<ClassMemberDecoratorContext>;
    if (kind !== "field" || typeof key !== "string" || context.static || context.private)
      throw new TypeError("@field is for a plain public member, with experimentalDecorators off");
    return (initial) => {
      collected?.push({ key, type, options });
      return initial;
    };
  };
}

/** Makes one instance, and notes the fields as they are initialised: a base class's come first. */
export function probe<T>(type: new () => T): [instance: T, fields: Declared[]] {
  const outer = collected;
  const fields: Declared[] = (collected = []);
  try {
    return [new type(), fields];
  } finally {
    collected = outer;
  }
}

function vectorOf(element: codec.Codec<unknown>, axes: readonly string[]): codec.Codec<unknown> {
  return {
    size: element.size * axes.length,
    read(at) {
      const vector: Record<string, unknown> = {};
      axes.forEach((axis, index) => (vector[axis] = element.read(at + index * element.size)));
      return Object.freeze(vector);
    },
    write(at, value, name) {
      codec.expect(value, "object", name);
      axes.forEach((axis, index) => {
        const part = (value as Record<string, unknown>)[axis];
        element.write(at + index * element.size, part, `${name}.${axis}`);
      });
    },
  };
}

function arrayOf(element: codec.Codec<unknown>, length: number): codec.Codec<unknown> {
  return {
    size: element.size * length,
    read: (at) =>
      Object.freeze(Array.from({ length }, (_, index) => element.read(at + index * element.size))),
    write(at, value, name) {
      if (!Array.isArray(value) || value.length !== length)
        throw new TypeError(`${name} must be an array of ${length}`);
      for (let index = 0; index < length; ++index)
        element.write(at + index * element.size, value[index], `${name}[${index}]`);
    },
  };
}

function elementOf(
  { type, options }: Declared,
  scalars: typeof codec.exact,
  label: string,
): [abi.Scalar, abi.FieldKind, codec.Codec<unknown>] {
  const real = options.scalar === "f32" ? "f32" : "f64";
  const size = (): number => codec.whole(options.size as never, `the size of ${label}`, 1, 1 << 20);
  switch (type) {
    case "vec2":
      return [real, "numbers", vectorOf(scalars[real], ["x", "y"])];
    case "vec3":
      return [real, "numbers", vectorOf(scalars[real], ["x", "y", "z"])];
    case "quaternion":
      return [real, "quaternion", vectorOf(scalars[real], ["x", "y", "z", "w"])];
    case "angle":
      return [real, "angle", scalars[real]];
    case "reference":
      return ["u64", "reference", scalars.u64];
    case "text":
      return ["u8", "text", codec.text(size())];
    case "bytes":
      return ["u8", "bytes", arrayOf(scalars.u8, size())];
    default:
      if (!Object.hasOwn(scalars, type))
        throw new TypeError(`${label} has the unknown type '${type}'`);
      return [type, "numbers", scalars[type]];
  }
}

/** How a field is stored, and all that the core is told of it but its offset. */
export function shapeOf(declared: Declared, scalars: typeof codec.exact, label: string): Shaped {
  const { name, range, precision, tolerance, snapThreshold, rateOf, count, ...rest } =
    declared.options;
  codec.checkKeys(rest, { ...flags, scalar: true, size: true }, `the declaration of ${label}`);
  const [scalar, kind, element] = elementOf(declared, scalars, label);
  const stored =
    count === undefined
      ? element
      : arrayOf(element, codec.whole(count, `the count of ${label}`, 1, 1 << 20));
  const alignment = scalars[scalar].size;
  const description = {
    name: name ?? declared.key,
    scalar,
    kind,
    count: stored.size / alignment,
    flags: flagsOf(rest, flags),
    low: range?.[0],
    high: range?.[1],
    precision,
    tolerance,
    snapThreshold,
    rateOf,
  };
  return { codec: stored, alignment, description };
}

export function flagsOf<Key extends string>(
  given: Readonly<Partial<Record<NoInfer<Key>, boolean | undefined>>>,
  bits: Readonly<Record<Key, number>>,
): number {
  let all = 0;
  for (const key in bits) if (given[key]) all |= bits[key];
  return all;
}
