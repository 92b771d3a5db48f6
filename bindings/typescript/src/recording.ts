import * as abi from "./abi.js";
import { call, check, checked, filled, forget, listen, pointerTo } from "./calls.js";
import { u32 } from "./codec.js";
import { type MatchEvent, readEvent } from "./event.js";
import { checkBytes, copyIn, scratch, wasm } from "./memory.js";

/** How a recording is played back. */
export interface PlaybackOptions extends Partial<
  Omit<abi.PlaybackOptions, "allocator" | "context" | "activity">
> {
  /** Hears of each change of activity, for a profiler. It must not call the match. */
  readonly activity?: (activity: abi.Activity) => void;
}

/** What `Match.clip` takes. */
export interface ClipOptions {
  /** Leaves out the changes and figures, for one that goes to a client. */
  readonly bare?: boolean;
}

/** What a recording says of how its match went. Each list is in order of time. */
export interface RecordingLog {
  readonly figures: abi.Figure[];
  readonly events: MatchEvent[];
}

function withOpen<T>(bytes: Uint8Array, work: (recording: number) => T): T {
  return call(() => {
    const [copy, opened] = [copyIn(bytes, "a recording"), scratch(4)];
    check((error) => wasm.retcon_recording_open(copy, bytes.length, 0, opened, error));
    try {
      return work(u32.read(opened));
    } finally {
      wasm.retcon_recording_close(u32.read(opened));
    }
  });
}

/** A recording, which needs no game until it is played. */
export class Recording {
  private constructor(
    readonly bytes: Uint8Array,
    readonly info: abi.RecordingInfo,
  ) {}

  /** Copies the bytes and checks them. One that was cut off opens up to its last whole block. */
  static open(bytes: Uint8Array): Recording {
    checkBytes(bytes, "a recording");
    const info = withOpen(bytes, (recording) =>
      filled(abi.RecordingInfo, (at) => wasm.retcon_recording_describe(recording, at)),
    );
    return new Recording(new Uint8Array(bytes), info);
  }

  /** Its figures and its events. */
  readLog(): RecordingLog {
    const figures: abi.Figure[] = [];
    const events: MatchEvent[] = [];
    const context = listen({
      figure: (at: number) => figures.push(abi.Figure.read(at)),
      event: (at: number) => events.push(readEvent(at)),
    });
    try {
      withOpen(this.bytes, (recording) => {
        const [figure, event] = [pointerTo("figure"), pointerTo("event")];
        checked((error) =>
          wasm.retcon_recording_read_log(recording, context, figure, event, error),
        );
      });
    } finally {
      forget(context);
    }
    return { figures, events };
  }

  /** The first thing in which the two differ. Its kind is "nowhere" if they agree. */
  compare(other: Recording): abi.Difference {
    return withOpen(this.bytes, (ours) =>
      withOpen(other.bytes, (theirs) =>
        filled(abi.Difference, (at) => {
          check((error) => wasm.retcon_recording_compare(ours, theirs, at, error));
        }),
      ),
    );
  }
}
