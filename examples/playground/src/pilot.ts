// A visitor's keys, mouse and touch on one player's screen.

import { HEIGHT, WIDTH } from "./arena.js";
import { capped, plus, type Point } from "./plane.js";

const IDLE_MS = 6000;

const DIRECTIONS: Partial<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
  KeyA: { x: -1, y: 0 },
  KeyD: { x: 1, y: 0 },
  KeyW: { x: 0, y: -1 },
  KeyS: { x: 0, y: 1 },
};

export class Pilot {
  /** Where the pointer is over the arena. */
  pointer: Point | undefined;
  /** Where it last pressed or dragged, until a key is used. */
  goal: Point | undefined;
  private readonly held = new Map<string, Point>();
  private trigger: Point | "at the target" | undefined;
  private idleMs = Infinity;

  /** `onUse` hears of each press. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly onUse: () => void,
  ) {
    canvas.addEventListener("keydown", (event) => {
      this.press(event);
    });
    canvas.addEventListener("keyup", (event) => this.held.delete(event.code));
    canvas.addEventListener("blur", () => {
      this.held.clear();
    });
    // A finger may only be scrolling past, so it counts once it has tapped or dragged sideways.
    canvas.addEventListener("pointerdown", (event) => {
      if (event.pointerType !== "touch" && event.button === 0) this.point(event);
    });
    canvas.addEventListener("pointerup", (event) => {
      if (event.pointerType === "touch") this.point(event);
    });
    canvas.addEventListener("pointermove", (event) => {
      this.pointer = this.place(event);
      if (!this.isPlaying) return;
      this.idleMs = 0;
      if (event.buttons === 1) this.goal = this.pointer;
    });
    canvas.addEventListener("pointerleave", () => (this.pointer = undefined));
  }

  get isPlaying(): boolean {
    return this.idleMs < IDLE_MS;
  }

  get direction(): Point {
    return capped([...this.held.values()].reduce(plus, { x: 0, y: 0 }));
  }

  /** Lets time pass, after enough of which the bot has the tank again. */
  wait(ms: number): void {
    if (this.held.size === 0) this.idleMs += ms;
  }

  /** Gives the tank back to the bot. */
  release(): void {
    this.idleMs = Infinity;
  }

  /** Where the visitor has asked to fire since the last call. */
  takeTrigger(): Point | "at the target" | undefined {
    const { trigger } = this;
    this.trigger = undefined;
    return trigger;
  }

  /** Returns whether the key is one that plays. */
  press(event: KeyboardEvent): boolean {
    const direction = DIRECTIONS[event.code];
    if (event.ctrlKey || event.metaKey || event.altKey) return false;
    if (direction) this.held.set(event.code, direction);
    else if (event.code === "Space") this.trigger = "at the target";
    else return false;
    event.preventDefault();
    this.goal = undefined;
    this.use();
    return true;
  }

  private point(event: PointerEvent): void {
    this.goal = this.trigger = this.place(event);
    this.use();
  }

  private use(): void {
    this.idleMs = 0;
    this.onUse();
  }

  private place(event: PointerEvent): Point {
    return {
      x: (event.offsetX / this.canvas.clientWidth) * WIDTH,
      y: (event.offsetY / this.canvas.clientHeight) * HEIGHT,
    };
  }
}
