import * as abi from "./abi.js";

/** The machine of a server or a relay. */
export const server: number = abi.SERVER;
/** In place of a machine: none, or one that is not known. */
export const noMachine: number = abi.NO_MACHINE;
/** In place of a player: none, or a spectator. */
export const noPlayer: number = abi.NO_PLAYER;
/** In place of a setting: Retcon chooses. */
export const automatic: number = abi.AUTO;
/** In place of an interpolation delay: one that follows the link. */
export const adaptive: number = abi.ADAPTIVE;

export type {
  Action,
  Activity,
  Appearance,
  Arrival,
  Blend,
  Boundary,
  Break,
  Cause,
  Contact,
  Delivery,
  Difference,
  DifferenceKind,
  Display,
  Estimate,
  EventKind,
  FieldStats,
  Figure,
  FigureKind,
  Kinematics,
  LinkStats,
  Mode,
  Motion,
  Outcome,
  Phase,
  PlayerStats,
  Policy,
  Pose,
  Predict,
  Preset,
  Quat,
  RecordingInfo,
  Refusal,
  Scalar,
  Shape,
  ShapeKind,
  Source,
  Stats,
  Status,
  Traffic,
  Vec3,
  Verdict,
  ViewTime,
} from "./abi.js";
export { box, capsule, cast, Scenery, sphere } from "./collision.js";
export { effect, entity, request } from "./decorators.js";
export type { EffectRules, EntityOptions, RequestRules, Rules } from "./decorators.js";
export type { Options } from "./describe.js";
export { Driver } from "./driver.js";
export type { Effect } from "./effect.js";
export { copyOf, type Entity, type EntityId } from "./entity.js";
export { RetconError } from "./error.js";
export type { MatchEvent } from "./event.js";
export { field, type FieldOptions, type FieldTypes } from "./field.js";
export { Game, type GameDefinition, type Opaque, type RegionOptions } from "./game.js";
export { ray, refusalText, sweep } from "./hits.js";
export type { Forecast, Projectile, Query, Receipt, Shot, ShotOptions, Skip } from "./hits.js";
export { init, nowUs } from "./host.js";
export { type Aids, Match } from "./match.js";
export type { Moment } from "./moment.js";
export * from "./motion.js";
export * from "./portable.js";
export { Recording } from "./recording.js";
export type { ClipOptions, PlaybackOptions, RecordingLog } from "./recording.js";
export type { Region } from "./region.js";
export { reason, reasonText } from "./requests.js";
export type { Answer, Readiness, Request, RequestId, RequestOptions } from "./requests.js";
export type { Type } from "./schema.js";
export { type Claims, generateKey, issueToken, readToken } from "./secure.js";
export type { Step } from "./step.js";
export type { Task } from "./task.js";
export type { Datagram, Message } from "./traffic.js";
export type { AddressFormat, Impairment, Inbox, Transport } from "./transport.js";
export * from "./vector.js";
export type { View, World } from "./world.js";
